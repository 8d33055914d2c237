package app.phoned.companion.screen;

import android.os.SystemClock;
import android.text.TextUtils;
import android.view.Display;
import android.view.accessibility.AccessibilityEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Recent toasts. They are in no window list, and nothing announces that one has gone. */
public final class Toasts {
    /** A long toast stays for 3.5 s, then fades. */
    private static final int SHOWN_MS = 4_000;
    private static final int CAPACITY = 8;

    private final Deque<Toast> oldestFirst = new ArrayDeque<>();
    /** A toast's event names no window, and so no display. This is where each app's last other event came from. */
    private final Map<String, Integer> displayByApp = new HashMap<>();

    /** Returns whether the event was a toast. Notifications come as the same type, and are not kept. */
    public synchronized boolean record(AccessibilityEvent event) {
        String app = String.valueOf(event.getPackageName());
        if (ChangeFilter.displayOf(event) != Display.INVALID_DISPLAY) {
            displayByApp.put(app, ChangeFilter.displayOf(event));
        }
        if (event.getEventType() != AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                || !String.valueOf(event.getClassName()).startsWith("android.widget.Toast")) {
            return false;
        }
        if (oldestFirst.size() == CAPACITY) {
            oldestFirst.remove();
        }
        oldestFirst.add(new Toast(event, displayByApp.getOrDefault(app, Display.DEFAULT_DISPLAY)));
        return true;
    }

    /** The background display gets only those of its own apps, since the rest are the owner's business. */
    public synchronized List<Toast> showingOn(ScreenSource screen) {
        while (!oldestFirst.isEmpty() && SystemClock.uptimeMillis() - oldestFirst.element().atMs > SHOWN_MS) {
            oldestFirst.remove();
        }
        List<Toast> showing = new ArrayList<>();
        for (Toast toast : oldestFirst) {
            if (screen.isMain() || toast.display == screen.id()) {
                showing.add(toast);
            }
        }
        return showing;
    }

    /** A copy, since Android reuses an event once it has been delivered. */
    public static final class Toast {
        final long atMs = SystemClock.uptimeMillis();
        final CharSequence packageName;
        final String text;
        final int display;

        Toast(AccessibilityEvent event, int display) {
            this.display = display;
            packageName = event.getPackageName();
            text = TextUtils.join(" ", event.getText());
        }
    }
}
