package app.phoned.companion.screen;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/** Finds the view that has input focus. */
public final class InputFocus {
    private InputFocus() {}

    /** A field if there is one. Null if nothing has focus, or it is hidden from services, or is the app's overlay. */
    public static AccessibilityNodeInfo find(ScreenSource screen) {
        List<AccessibilityWindowInfo> windows = screen.freshWindows();
        Rect display = screen.displayBounds();
        AccessibilityWindowInfo window = screen.focusedAmong(windows);
        if (window == null) {
            return under(screen.activeRoot(), KeyboardCover.NONE, display);
        }
        AccessibilityNodeInfo root = NodeWalk.rootOf(window);
        return ScreenReader.isOwnOverlay(window, root)
                ? null
                : under(root, KeyboardCover.of(window, windows, display), display);
    }

    private static AccessibilityNodeInfo under(AccessibilityNodeInfo root, KeyboardCover cover, Rect display) {
        if (root == null) {
            return null;
        }
        AccessibilityNodeInfo focus = root.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        if (focus != null && focus.isEditable()) {
            return focus;
        }
        // Toolkits that draw their own fields may answer with the view that hosts them, or with nothing.
        for (FetchedNode node : new NodeWalk(root, cover, display, new Budget()).onScreen()) {
            if (node.info.isFocused() && node.info.isEditable()) {
                return node.info;
            }
        }
        return focus;
    }
}
