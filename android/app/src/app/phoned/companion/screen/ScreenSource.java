package app.phoned.companion.screen;

import android.graphics.Rect;
import android.os.Build;
import android.util.DisplayMetrics;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/** One display. Nothing that it hands out belongs to another. */
public final class ScreenSource {
    private static final int ANDROID_17 = 37;

    private final Screens screens;
    private final Display display;

    ScreenSource(Screens screens, Display display) {
        this.screens = screens;
        this.display = display;
    }

    public int id() {
        return display.getDisplayId();
    }

    public boolean isMain() {
        return id() == Display.DEFAULT_DISPLAY;
    }

    public Display display() {
        return display;
    }

    /** Topmost first. Nodes that are fetched after this are fresh too. */
    public List<AccessibilityWindowInfo> freshWindows() {
        return screens.freshWindows(id());
    }

    /** The whole display in its current rotation, system bars included. */
    public Rect displayBounds() {
        DisplayMetrics metrics = metrics();
        return new Rect(0, 0, metrics.widthPixels, metrics.heightPixels);
    }

    public int densityDpi() {
        return metrics().densityDpi;
    }

    /** May be null. Android does not say which display the active window is on, so it counts only if there is one. */
    AccessibilityNodeInfo activeRoot() {
        return isMain() && screens.countDisplays() == 1 ? screens.activeRoot() : null;
    }

    /**
     * The one of this display's windows that receives its keys, or null. Android 17 has a switch with which only the
     * display that the owner is using reports focus. On another, the topmost window of an app then stands in.
     */
    AccessibilityWindowInfo focusedAmong(List<AccessibilityWindowInfo> topmostFirst) {
        AccessibilityWindowInfo topmostApp = null;
        for (AccessibilityWindowInfo window : topmostFirst) {
            if (window.isFocused()) {
                return window;
            }
            if (topmostApp == null && window.getType() == AccessibilityWindowInfo.TYPE_APPLICATION
                    && !window.isInPictureInPictureMode()) {
                topmostApp = window;
            }
        }
        return isMain() || Build.VERSION.SDK_INT < ANDROID_17 ? null : topmostApp;
    }

    @SuppressWarnings("deprecation") // Its successor needs a Context, which the shell reader lacks.
    private DisplayMetrics metrics() {
        DisplayMetrics metrics = new DisplayMetrics();
        display.getRealMetrics(metrics);
        return metrics;
    }
}
