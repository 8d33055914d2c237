package app.phoned.companion.screen;

import android.os.Build;
import android.view.Display;
import android.view.accessibility.AccessibilityEvent;
import app.phoned.companion.link.Server;
import java.util.Collections;
import java.util.Set;

/**
 * Decides which events the daemon hears of. It runs on the main thread and asks Android nothing: each read of the
 * main display tells it which windows to ignore, so a new overlay or status bar costs one needless read.
 */
public final class ChangeFilter {
    /** The events after which a read may differ. */
    public static final int EVENT_TYPES = AccessibilityEvent.TYPE_WINDOWS_CHANGED
            | AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED
            | AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED
            | AccessibilityEvent.TYPE_VIEW_SCROLLED
            | AccessibilityEvent.TYPE_VIEW_TEXT_CHANGED
            | AccessibilityEvent.TYPE_VIEW_FOCUSED
            | AccessibilityEvent.TYPE_VIEW_SELECTED
            | AccessibilityEvent.TYPE_VIEW_CLICKED;

    private volatile Set<Integer> overlays = Collections.emptySet();
    private volatile Set<Integer> statusBars = Collections.emptySet();

    /** An event that Android could not place, as from a window that has just gone, counts for both displays. */
    public void report(AccessibilityEvent event, Server server) {
        if (!isChange(event)) {
            return;
        }
        int display = displayOf(event);
        if (display == Display.INVALID_DISPLAY) {
            server.screenChanged();
        } else {
            server.displayChanged(display != Display.DEFAULT_DISPLAY);
        }
    }

    /** Events name no display before Android 13, which has no background display either. */
    static int displayOf(AccessibilityEvent event) {
        return Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU ? event.getDisplayId() : Display.DEFAULT_DISPLAY;
    }

    /** Goes by window id, because an event about the list of windows names no package. No two displays share an id. */
    private boolean isChange(AccessibilityEvent event) {
        if ((event.getEventType() & EVENT_TYPES) == 0 || overlays.contains(event.getWindowId())) {
            return false;
        }
        // A ticking clock is no change, but a bar that grows into the notification shade is.
        return !statusBars.contains(event.getWindowId())
                || event.getEventType() == AccessibilityEvent.TYPE_WINDOWS_CHANGED;
    }

    void ignoreOverlays(Set<Integer> windowIds) {
        overlays = windowIds;
    }

    void ignoreStatusBars(Set<Integer> windowIds) {
        statusBars = windowIds;
    }
}
