package app.phoned.companion.notifications;

import android.app.Notification;
import android.app.NotificationManager;
import android.content.Context;
import android.os.Handler;
import android.os.Looper;
import android.service.notification.StatusBarNotification;
import android.util.Log;
import app.phoned.companion.R;
import app.phoned.companion.link.Server;
import app.phoned.companion.overlay.Scene;
import java.util.ArrayList;
import java.util.List;

/** The ongoing notification that names who listens to notifications. Main thread only. */
public final class ListenerNotice implements Runnable {
    private static final int ID = 2;
    /** The owner can block it or swipe it away, and Android drops updates that come fast. One look covers all three. */
    private static final int CHECK_MS = 5_000;
    private static final String EXTRA_WORDS = "app.phoned.companion.WORDS";

    private final Context context;
    private final NotificationManager manager;
    private final Runnable onBlockedChanged;
    private final Handler main = new Handler(Looper.getMainLooper());
    /** Empty while nobody listens. */
    private String wanted = "";
    private boolean blocked;

    public ListenerNotice(Context context, Runnable onBlockedChanged) {
        this.context = context;
        this.onBlockedChanged = onBlockedChanged;
        manager = context.getSystemService(NotificationManager.class);
    }

    /** A notification outlives the process that posted it. */
    public static void remove(Context context) {
        context.getSystemService(NotificationManager.class).cancel(ID);
    }

    /** Null takes it down. */
    public void show(Scene.Readers listeners) {
        String words = listeners == null ? "" : describe(listeners);
        if (!words.equals(wanted)) {
            wanted = words;
            update();
        }
    }

    /** Whether there are listeners that the owner must be shown in another way. */
    public boolean isBlocked() {
        return blocked;
    }

    @Override
    public void run() {
        boolean was = blocked;
        update();
        if (blocked != was) {
            onBlockedChanged.run();
        }
    }

    private void update() {
        main.removeCallbacks(this);
        if (wanted.isEmpty()) {
            blocked = false;
            remove(context);
            return;
        }
        main.postDelayed(this, CHECK_MS);
        try {
            blocked = !Channel.LISTENERS.open(context);
            if (!blocked && !isUp()) {
                post();
            }
        } catch (RuntimeException e) {
            Log.w(Server.LOG_TAG, "cannot name the listeners", e);
            blocked = true;
        }
    }

    private void post() {
        Notification notice = Channel.LISTENERS.builder(context, context.getString(R.string.listeners_title), wanted)
                .setOngoing(true).setOnlyAlertOnce(true).setLocalOnly(true).build();
        // Android cuts a long text, so that would never be found equal.
        notice.extras.putString(EXTRA_WORDS, wanted);
        manager.notify(ID, notice);
    }

    private boolean isUp() {
        for (StatusBarNotification own : manager.getActiveNotifications()) {
            if (own.getId() == ID && wanted.equals(own.getNotification().extras.getString(EXTRA_WORDS))) {
                return true;
            }
        }
        return false;
    }

    private String describe(Scene.Readers listeners) {
        List<String> names = new ArrayList<>();
        for (String name : listeners.names) {
            if (!name.isEmpty()) {
                names.add(name);
            }
        }
        if (names.isEmpty()) {
            names.add(context.getString(R.string.an_agent));
        }
        String others = Scene.Readers.others(context, listeners.count - names.size());
        return String.join(", ", names) + (others.isEmpty() ? "" : " " + others);
    }
}
