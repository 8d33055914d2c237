package app.phoned.companion.screen;

import android.graphics.Rect;
import android.util.DisplayMetrics;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/** What an accessibility service and a UiAutomation both offer, though they share no type. */
public abstract class ScreenSource {
    private final Object windowCache = new Object();

    /** Drops cached nodes and windows. Only events invalidate them, and events come late or, from some apps, never. */
    protected abstract void clearCache();

    /** Topmost first. */
    protected abstract List<AccessibilityWindowInfo> cachedWindows();

    /** May be null. */
    public abstract AccessibilityNodeInfo activeRoot();

    public abstract Display display();

    /** Topmost first. Nodes that are fetched after this are fresh too. */
    public final List<AccessibilityWindowInfo> freshWindows() {
        // Or a read on another thread could put an older list into the cache between the two steps.
        synchronized (windowCache) {
            clearCache();
            return cachedWindows();
        }
    }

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
