package app.phoned.companion.screen;

import android.graphics.Rect;
import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.screen.FetchedNode.Sight;
import java.util.ArrayList;
import java.util.List;

/** Fetches a tree: at once what is on the screen, and on request what a web page has off it. */
final class NodeWalk {
    /** Each trip to an app's UI thread then brings a full batch of descendants, not just those ready in time. */
    private static final int PREFETCH = AccessibilityNodeInfo.FLAG_PREFETCH_DESCENDANTS_HYBRID
            | AccessibilityNodeInfo.FLAG_PREFETCH_UNINTERRUPTIBLE;
    /** A null that takes this long is an app that did not answer. A quick one is a view that has just gone. */
    private static final int UNANSWERED_MS = 1_000;
    /** Of a page's long run of siblings, this many at each end are all looked at: fixed bars and dialogs are there. */
    private static final int RUN_END = 100;
    /** Between those ends, one in this many is, until the run comes onto the screen. */
    private static final int STRIDE = 50;
    /** How far into each box that is off the screen the search for a fixed bar goes. */
    private static final int SHALLOW_LEVELS = 2;
    private static final int SHALLOW_CHILDREN = 20;

    final FetchedNode root;
    private final KeyboardCover cover;
    private final Rect display;
    private final Budget budget;
    private final List<FetchedNode> onScreen = new ArrayList<>();
    /** The outermost nodes that are off the screen. */
    private final List<FetchedNode> offScreen = new ArrayList<>();

    NodeWalk(AccessibilityNodeInfo root, KeyboardCover cover, Rect display, Budget budget) {
        this(new FetchedNode(root, null), cover, display, budget);
    }

    private NodeWalk(FetchedNode root, KeyboardCover cover, Rect display, Budget budget) {
        this.root = root;
        this.cover = cover;
        this.display = display;
        this.budget = budget;
        enter(root);
    }

    /** Null if the app does not answer, or hides the whole window from services. */
    static AccessibilityNodeInfo rootOf(AccessibilityWindowInfo window) {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            return window.getRoot(PREFETCH);
        }
        return window.getRoot();
    }

    /** One of this walk's nodes and all that is in it, fetched anew. Null if it is gone. */
    FetchedNode refetch(FetchedNode node) {
        if (!node.info.refresh()) {
            return null;
        }
        NodeWalk part = new NodeWalk(new FetchedNode(node.info, node.page), cover, display, new Budget());
        part.listOffScreen(part.budget.setAsideForOffScreen());
        return part.root;
    }

    /**
     * A bar that is fixed on the screen may belong to a header or a footer that is not. The search works inwards from
     * both ends of the page, for as long as {@code spare} lasts.
     */
    void findFixedBars(Budget spare) {
        int count = offScreen.size();
        for (int turn = 0; turn < count; turn++) {
            search(offScreen.get(turn % 2 == 0 ? count - 1 - turn / 2 : turn / 2), SHALLOW_LEVELS, spare);
        }
    }

    /** For as long as {@code spare} lasts. */
    void listOffScreen(Budget spare) {
        if (!offScreen.isEmpty()) {
            list(root, spare);
        }
    }

    /** The root, then every descendant that is visible or under the keyboard, in the order of a dump. */
    List<FetchedNode> onScreen() {
        return onScreen;
    }

    private void enter(FetchedNode node) {
        if (node.sight == Sight.ON_SCREEN) {
            node.listed = Node.of(node.info, TreeWriter.boundsOf(node.info, display), budget);
            if (node.listed != null) {
                onScreen.add(node);
                enterChildren(node);
            }
        } else if (node.sight == Sight.OFF_SCREEN) {
            offScreen.add(node);
        } else if (budget.takeObject() && node.sight == Sight.HIDDEN_ITSELF) {
            enterChildren(node);
        }
    }

    private void enterChildren(FetchedNode parent) {
        int index = 0;
        while (index < parent.info.getChildCount() && mayFetchUnder(parent, budget)) {
            FetchedNode child = childOf(parent, index, budget);
            if (child != null) {
                enter(child);
            }
            index += child != null && staysOffScreen(parent, index, child) ? STRIDE : 1;
        }
    }

    /** Each sibling costs a trip to the app, and a table may have thousands of rows. */
    private boolean staysOffScreen(FetchedNode parent, int index, FetchedNode child) {
        if (child.sight != Sight.OFF_SCREEN || index < RUN_END
                || index + STRIDE >= parent.info.getChildCount() - RUN_END) {
            return false;
        }
        FetchedNode later = childOf(parent, index + STRIDE, budget);
        return later != null && later.isBeyondSameEdgeAs(child);
    }

    /** Looks for nodes on the screen among the first few descendants of a box that is off it. */
    private void search(FetchedNode box, int levels, Budget spare) {
        for (int index = 0; index < Math.min(box.info.getChildCount(), SHALLOW_CHILDREN); index++) {
            FetchedNode child = spareChildOf(box, index, spare);
            if (child != null && child.sight != Sight.ON_SCREEN && levels > 1) {
                search(child, levels - 1, spare);
            }
        }
    }

    /** In document order, so that a page that is too long is listed from its top without holes. */
    private void list(FetchedNode node, Budget spare) {
        if (node.sight == Sight.OFF_SCREEN) {
            Node listed = Node.of(node.info, new Rect(), spare);
            // Half a text would pass for a whole one.
            node.listed = spare.isTruncated() ? null : listed;
        }
        for (int index = 0; index < node.info.getChildCount() && !spare.isTruncated(); index++) {
            FetchedNode child = node.page == null ? node.child(index) : spareChildOf(node, index, spare);
            if (child != null && child.sight != Sight.HIDDEN) {
                list(child, spare);
            }
        }
    }

    /** A child that turns out to be on the screen is read whole, at the cost of the read's own budget. */
    private FetchedNode spareChildOf(FetchedNode parent, int index, Budget spare) {
        if (parent.child(index) != null || !mayFetchUnder(parent, spare)) {
            return parent.child(index);
        }
        FetchedNode child = childOf(parent, index, spare);
        if (child != null && child.sight == Sight.ON_SCREEN) {
            enter(child);
        }
        return child;
    }

    private static boolean mayFetchUnder(FetchedNode parent, Budget payer) {
        if (parent.level >= Budget.MAX_DEPTH) {
            payer.markTruncated();
            return false;
        }
        return payer.mayFetch();
    }

    private FetchedNode childOf(FetchedNode parent, int index, Budget payer) {
        if (parent.child(index) != null) {
            return parent.child(index);
        }
        Deadline patience = Deadline.inMillis(UNANSWERED_MS);
        AccessibilityNodeInfo child = Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU
                ? parent.info.getChild(index, PREFETCH)
                : parent.info.getChild(index);
        if (child == null && patience.hasPassed()) {
            payer.markTruncated();
        }
        return child == null ? null : parent.addChild(index, child, cover, display);
    }
}
