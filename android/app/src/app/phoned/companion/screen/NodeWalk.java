package app.phoned.companion.screen;

import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.link.Deadline;
import java.util.ArrayDeque;
import java.util.Deque;

/** The nodes that {@code uiautomator dump} would list, in its order: the root, then every visible descendant. */
public final class NodeWalk {
    /** Each trip to an app's UI thread then brings a full batch of descendants, not just those ready in time. */
    private static final int PREFETCH = AccessibilityNodeInfo.FLAG_PREFETCH_DESCENDANTS_HYBRID
            | AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE;
    /** A null that takes this long is an app that did not answer. A quick one is a view that has just gone. */
    private static final int UNANSWERED_MS = 1_000;

    private final Budget budget;
    private final Deque<Level> path = new ArrayDeque<>();

    /** The walk starts on the root. */
    public NodeWalk(AccessibilityNodeInfo root, Budget budget) {
        this.budget = budget;
        path.push(new Level(root));
    }

    /** Null if the app does not answer, or hides the whole window from services. */
    public static AccessibilityNodeInfo rootOf(AccessibilityWindowInfo window) {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            return window.getRoot(PREFETCH);
        }
        return window.getRoot();
    }

    public AccessibilityNodeInfo node() {
        return path.element().node;
    }

    int depth() {
        return path.size() - 1;
    }

    /** Moves to the next node. False at the end of the tree or of the budget. */
    public boolean advance() {
        while (!path.isEmpty()) {
            Level level = path.element();
            if (level.nextChild >= level.node.getChildCount()) {
                path.pop();
            } else if (depth() >= Budget.MAX_DEPTH) {
                budget.markTruncated();
                path.pop();
            } else if (budget.takeNode()) {
                AccessibilityNodeInfo child = childOf(level.node, level.nextChild);
                level.nextChild++;
                if (child != null && child.isVisibleToUser()) {
                    path.push(new Level(child));
                    return true;
                }
            } else {
                path.clear();
            }
        }
        return false;
    }

    private AccessibilityNodeInfo childOf(AccessibilityNodeInfo parent, int index) {
        Deadline patience = Deadline.inMillis(UNANSWERED_MS);
        AccessibilityNodeInfo child = Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU
                ? parent.getChild(index, PREFETCH)
                : parent.getChild(index);
        if (child == null && patience.hasPassed()) {
            budget.markTruncated();
        }
        return child;
    }

    private static final class Level {
        final AccessibilityNodeInfo node;
        int nextChild;

        Level(AccessibilityNodeInfo node) {
            this.node = node;
        }
    }
}
