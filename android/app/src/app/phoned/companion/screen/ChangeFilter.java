package app.phoned.companion.screen;

import android.view.accessibility.AccessibilityEvent;
import java.util.Collections;
import java.util.Set;

/**
 * Decides which events the daemon hears of. It runs on the main thread and asks Android nothing: each read tells it
 * which windows to ignore, so a new overlay or status bar costs one needless read.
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

    /** Goes by window id, because an event about the list of windows names no package. */
    public boolean isChange(AccessibilityEvent event) {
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
