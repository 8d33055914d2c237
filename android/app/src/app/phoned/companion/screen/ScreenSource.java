package app.phoned.companion.screen;

import android.graphics.Rect;
import android.util.DisplayMetrics;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/** What an accessibility service and a UiAutomation both offer, though they share no type. */
public abstract class ScreenSource {
    /** Drops cached nodes. Only events invalidate them, and events come late or, from some apps, never. */
    public abstract void forgetNodes();

    /** Topmost first. */
    public abstract List<AccessibilityWindowInfo> windows();

    /** May be null. */
    public abstract AccessibilityNodeInfo activeRoot();

    public abstract Display display();

    /** The whole display in its current rotation, system bars included. */
    public final Rect displayBounds() {
        DisplayMetrics metrics = metrics();
        return new Rect(0, 0, metrics.widthPixels, metrics.heightPixels);
    }

    public final int densityDpi() {
        return metrics().densityDpi;
    }

    @SuppressWarnings("deprecation") // Its successor needs a Context, which the shell reader lacks.
    private DisplayMetrics metrics() {
        DisplayMetrics metrics = new DisplayMetrics();
        display().getRealMetrics(metrics);
        return metrics;
    }
}
