package app.phoned.companion.screen;

import android.graphics.Rect;
import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.link.Deadline;
import java.util.ArrayDeque;
import java.util.Deque;

/** In the order of {@code uiautomator dump}: the root, then every descendant that is visible or under the keyboard. */
final class NodeWalk {
    /** Each trip to an app's UI thread then brings a full batch of descendants, not just those ready in time. */
    private static final int PREFETCH = AccessibilityNodeInfo.FLAG_PREFETCH_DESCENDANTS_HYBRID
            | AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE;
    /** A null that takes this long is an app that did not answer. A quick one is a view that has just gone. */
    private static final int UNANSWERED_MS = 1_000;

    private final KeyboardCover cover;
    private final Budget budget;
    private final Deque<Level> path = new ArrayDeque<>();

    /** The walk starts on the root. */
    NodeWalk(AccessibilityNodeInfo root, KeyboardCover cover, Budget budget) {
        this.cover = cover;
        this.budget = budget;
        path.push(new Level(root, boundsOf(root)));
    }

    /** Null if the app does not answer, or hides the whole window from services. */
    static AccessibilityNodeInfo rootOf(AccessibilityWindowInfo window) {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            return window.getRoot(PREFETCH);
        }
        return window.getRoot();
    }

    AccessibilityNodeInfo node() {
        return path.element().node;
    }

    int depth() {
        return path.size() - 1;
    }

    /** Moves to the next node. False at the end of the tree or of the budget. */
    boolean advance() {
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
                if (child != null && enter(child, level)) {
                    return true;
                }
            } else {
                path.clear();
            }
        }
        return false;
    }

    private boolean enter(AccessibilityNodeInfo child, Level parent) {
        Rect bounds = boundsOf(child);
        Rect unclipped = new Rect(bounds);
        if (!unclipped.intersect(parent.unclipped)) {
            unclipped.setEmpty();
        }
        boolean listed = child.isVisibleToUser() || !unclipped.isEmpty() && cover.hides(bounds);
        if (listed) {
            path.push(new Level(child, unclipped));
        }
        return listed;
    }

    private static Rect boundsOf(AccessibilityNodeInfo node) {
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        return bounds;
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
        /** The part that lies within every ancestor. Views clip their own bounds, but other toolkits may not. */
        final Rect unclipped;
        int nextChild;

        Level(AccessibilityNodeInfo node, Rect unclipped) {
            this.node = node;
            this.unclipped = unclipped;
        }
    }
}
