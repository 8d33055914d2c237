package app.phoned.companion.screen;

import android.os.SystemClock;
import android.text.TextUtils;
import android.view.accessibility.AccessibilityEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Recent toasts. They are in no window list, and nothing announces that one has gone. */
public final class Toasts {
    /** A long toast stays for 3.5 s, then fades. */
    private static final int SHOWN_MS = 4_000;
    private static final int CAPACITY = 8;

    private final Deque<Toast> oldestFirst = new ArrayDeque<>();

    /** Returns whether the event was a toast. Notifications come as the same type, and are not kept. */
    public synchronized boolean record(AccessibilityEvent event) {
        if (event.getEventType() != AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                || !String.valueOf(event.getClassName()).startsWith("android.widget.Toast")) {
            return false;
        }
        if (oldestFirst.size() == CAPACITY) {
            oldestFirst.remove();
        }
        oldestFirst.add(new Toast(event));
        return true;
    }

    public synchronized List<Toast> showing() {
        while (!oldestFirst.isEmpty() && SystemClock.uptimeMillis() - oldestFirst.element().atMs > SHOWN_MS) {
            oldestFirst.remove();
        }
        return new ArrayList<>(oldestFirst);
    }

    /** A copy, since Android reuses an event once it has been delivered. */
    public static final class Toast {
        final long atMs = SystemClock.uptimeMillis();
        final CharSequence packageName;
        final String text;

        Toast(AccessibilityEvent event) {
            packageName = event.getPackageName();
            text = TextUtils.join(" ", event.getText());
        }
    }
}
