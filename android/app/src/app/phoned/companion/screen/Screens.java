package app.phoned.companion.screen;

import android.util.SparseArray;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import java.util.Collections;
import java.util.List;

/** What an accessibility service and a UiAutomation both offer, though they share no type. It spans all displays. */
public abstract class Screens {
    private final Object windowCache = new Object();

    /** Drops cached nodes and windows. Only events invalidate them, and events come late or, from some apps, never. */
    protected abstract void clearCache();

    /** By display, and topmost first. */
    protected abstract SparseArray<List<AccessibilityWindowInfo>> cachedWindows();

    /** It may be on any display, or null. */
    protected abstract AccessibilityNodeInfo activeRoot();

    /** Null if there is no such display. */
    protected abstract Display display(int id);

    protected abstract int countDisplays();

    public final ScreenSource main() {
        return new ScreenSource(this, display(Display.DEFAULT_DISPLAY));
    }

    public final ScreenSource of(int displayId) throws CallFailure {
        Display display = display(displayId);
        if (display == null) {
            throw new CallFailure(Failure.WINDOW_CHANGED, "display " + displayId + " is gone");
        }
        return new ScreenSource(this, display);
    }

    final List<AccessibilityWindowInfo> freshWindows(int displayId) {
        // Or a read on another thread could put an older list into the cache between the two steps.
        synchronized (windowCache) {
            clearCache();
            return cachedWindows().get(displayId, Collections.<AccessibilityWindowInfo>emptyList());
        }
    }
}
