package app.phoned.companion.screen;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A node that an app has sent, whether the user can see it, and those of its children that have been fetched. */
final class FetchedNode {
    private static final String WEB_VIEW = "android.webkit.WebView";
    /** Chromium's mark, among a node's extras, for what is scrolled away. */
    private static final String OFF_SCREEN_EXTRA = "AccessibilityNodeInfo.offscreen";

    final AccessibilityNodeInfo info;
    final Sight sight;
    /** How many ancestors it has, listed or not. */
    final int level;
    /** The bounds of the web page that it is, or is in. Null outside one. */
    final Rect page;
    final List<Link> links = new ArrayList<>();
    /** What a read says of it. Null if it is left out. */
    Node listed;

    private final Rect bounds = new Rect();
    /** The part that lies within every ancestor. Views clip their own bounds, but other toolkits may not. */
    private final Rect unclipped;
    private final Map<Integer, FetchedNode> childrenByIndex = new TreeMap<>();

    enum Sight {
        /** Visible, or under the keyboard. */
        ON_SCREEN,
        /** In a web page, and scrolled away. */
        OFF_SCREEN,
        /** Invisible, though a child may be visible. */
        HIDDEN_ITSELF,
        /** Invisible with all that is in it. */
        HIDDEN
    }

    /** A root, which is always listed. {@code outerPage} is null unless it lies within a page. */
    FetchedNode(AccessibilityNodeInfo info, Rect outerPage) {
        this.info = info;
        info.getBoundsInScreen(bounds);
        unclipped = bounds;
        sight = Sight.ON_SCREEN;
        level = 0;
        page = outerPage == null && isWebView() ? bounds : outerPage;
    }

    private FetchedNode(AccessibilityNodeInfo info, FetchedNode parent, KeyboardCover cover, Rect display) {
        this.info = info;
        info.getBoundsInScreen(bounds);
        level = parent.level + 1;
        // In a page, a box that is empty or scrolled away says nothing of where its children are.
        boolean clips = parent.page == null || !bounds.isEmpty();
        unclipped = new Rect(parent.unclipped);
        if (clips && !unclipped.intersect(bounds)) {
            unclipped.setEmpty();
        }
        sight = sightUnder(parent, cover, display);
        page = parent.page == null && isWebView() ? bounds : parent.page;
    }

    FetchedNode addChild(int index, AccessibilityNodeInfo child, KeyboardCover cover, Rect display) {
        FetchedNode fetched = new FetchedNode(child, this, cover, display);
        childrenByIndex.put(index, fetched);
        return fetched;
    }

    /** Null if it has not been fetched. */
    FetchedNode child(int index) {
        return childrenByIndex.get(index);
    }

    Collection<FetchedNode> children() {
        return childrenByIndex.values();
    }

    /** Chromium flattens whatever is scrolled away against the edge of the page that it lies beyond. */
    boolean isBeyondSameEdgeAs(FetchedNode other) {
        return sight == Sight.OFF_SCREEN && other.sight == Sight.OFF_SCREEN
                && (bounds.height() == 0 && other.bounds.height() == 0 && bounds.top == other.bounds.top
                        || bounds.width() == 0 && other.bounds.width() == 0 && bounds.left == other.bounds.left);
    }

    private Sight sightUnder(FetchedNode parent, KeyboardCover cover, Rect display) {
        if (parent.page != null && isScrolledAway(parent.page, display)) {
            return Sight.OFF_SCREEN;
        }
        // Under a parent that is hidden for a reason of its own, the keyboard explains nothing.
        boolean mayBeCovered = parent.sight != Sight.HIDDEN_ITSELF || parent.bounds.isEmpty();
        if (info.isVisibleToUser() || mayBeCovered && !unclipped.isEmpty() && cover.hides(bounds)) {
            return Sight.ON_SCREEN;
        }
        // A view hides its children, but a node that a toolkit makes up, which has no drawing order, may not.
        // A page's nodes call themselves visible even while its WebView is not.
        boolean madeUp = parent.page != null || info.getDrawingOrder() == 0 && !unclipped.isEmpty();
        return madeUp && !isWebView() ? Sight.HIDDEN_ITSELF : Sight.HIDDEN;
    }

    /**
     * Visibility does not tell. Chromium calls such a node visible, and Android then calls it invisible for its empty
     * bounds, but only while another window, such as the status bar, lies above the page's.
     */
    private boolean isScrolledAway(Rect viewport, Rect display) {
        if (bounds.isEmpty()) {
            return !Rect.intersects(bounds, viewport) || Boolean.TRUE.equals(Extras.get(info, OFF_SCREEN_EXTRA));
        }
        return !Rect.intersects(bounds, display) || !info.isVisibleToUser() && !Rect.intersects(bounds, viewport);
    }

    private boolean isWebView() {
        return WEB_VIEW.equals(String.valueOf(info.getClassName()));
    }
}
