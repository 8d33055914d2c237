package app.phoned.companion.screen;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;

/** One window of a read, and the nodes that have been fetched from it. */
final class FetchedWindow {
    /** Null for the active window, when Android lists none. */
    final AccessibilityWindowInfo info;
    final boolean isFocused;
    final boolean isActive;
    final String title;
    final String packageName;
    /** Null if the window has no root. */
    final NodeWalk walk;

    FetchedWindow(AccessibilityWindowInfo info, boolean isFocused, boolean isActive, AccessibilityNodeInfo root,
            KeyboardCover cover, Rect display, Budget budget) {
        this.info = info;
        this.isFocused = isFocused;
        this.isActive = isActive;
        title = budget.takeText(info == null ? null : info.getTitle());
        packageName = budget.takeText(root == null ? null : root.getPackageName());
        walk = root == null ? null : new NodeWalk(root, cover, display, budget);
    }
}
