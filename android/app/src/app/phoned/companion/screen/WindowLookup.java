package app.phoned.companion.screen;

import android.graphics.Point;
import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/**
 * Names the windows that the wire crate's {@code Tree::focused_window} and {@code Tree::window_at} would find in a read
 * made now. It asks no app for its nodes unless the window list is empty, so a hung app does not hold it up.
 */
public final class WindowLookup {
    private final List<AccessibilityWindowInfo> topmostFirst;
    /** May be null. */
    private final AccessibilityWindowInfo focused;
    /** What a read reports in place of an empty list. Otherwise null. */
    private final AccessibilityNodeInfo activeRoot;
    private final Rect display;

    public WindowLookup(ScreenSource screen) {
        topmostFirst = screen.freshWindows();
        focused = screen.focusedAmong(topmostFirst);
        activeRoot = topmostFirst.isEmpty() ? screen.activeRoot() : null;
        display = screen.displayBounds();
    }

    /** The app's own overlay counts, though a read leaves it out: while that has focus, no listed window does. */
    public boolean isFocused(int id) {
        if (focused != null) {
            return focused.getId() == id;
        }
        return activeRoot != null && activeRoot.getWindowId() == id;
    }

    /** The id of the window that a touch there reaches, or null if there is none. */
    public Integer topmostAt(Point point) {
        for (AccessibilityWindowInfo window : topmostFirst) {
            if (!TreeWriter.OTHER_KIND.equals(TreeWriter.kindOf(window))
                    && TreeWriter.boundsOf(window, display).contains(point.x, point.y)) {
                return window.getId();
            }
        }
        boolean inActiveRoot =
                activeRoot != null && TreeWriter.boundsOf(activeRoot, display).contains(point.x, point.y);
        return inActiveRoot ? Integer.valueOf(activeRoot.getWindowId()) : null;
    }
}
