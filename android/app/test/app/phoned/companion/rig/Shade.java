package app.phoned.companion.rig;

import static org.robolectric.Shadows.shadowOf;

import android.app.Notification;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.ComponentName;
import android.content.Context;
import android.os.Handler;
import android.os.Looper;
import android.os.Parcel;
import android.os.Process;
import android.os.UserHandle;
import android.service.notification.StatusBarNotification;
import app.phoned.companion.NotificationListener;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.robolectric.Robolectric;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.shadow.api.Shadow;

/** Stands in for the system's notification service. The listener gets copies through a parcel, on the main thread. */
public final class Shade {
    private static final int APP_UID = 10_123;

    /** Runs on the caller's thread whenever the listener asks for notifications. */
    public volatile Runnable duringFetch = () -> { };
    private final Map<String, StatusBarNotification> showing = new ConcurrentHashMap<>();
    private volatile NotificationListener listener;
    private volatile boolean allowed;
    private long lastPostedMs;

    /** A notification of that app's, which the test may fill in further. */
    public static Notification.Builder builder(String title, String text) {
        return new Notification.Builder(RuntimeEnvironment.getApplication(), "any")
                .setSmallIcon(android.R.drawable.stat_notify_chat).setContentTitle(title).setContentText(text);
    }

    /** The companion's own notifications. */
    public static List<Notification> own() {
        return shadowOf(manager()).getAllNotifications();
    }

    public static NotificationManager manager() {
        return RuntimeEnvironment.getApplication().getSystemService(NotificationManager.class);
    }

    /** The owner's switch alone: Android binds or unbinds a moment later. */
    public void setAllowed(boolean wanted) {
        Context context = RuntimeEnvironment.getApplication();
        allowed = wanted;
        shadowOf(manager())
                .setNotificationListenerAccessGranted(new ComponentName(context, NotificationListener.class), wanted);
    }

    public void turnListenerOn() {
        setAllowed(true);
        if (listener == null) {
            listener = Robolectric.setupService(NotificationListener.class);
            Shadow.<ShadowListener>extract(listener).shade = this;
            listener.onListenerConnected();
        }
    }

    public void turnListenerOff() {
        setAllowed(false);
        if (listener != null) {
            listener.onDestroy();
            listener = null;
        }
    }

    /** Returns its key. */
    public String post(String packageName, String tag, Notification notification) {
        return post(packageName, tag, notification, Process.myUserHandle());
    }

    public String post(String packageName, String tag, Notification notification, UserHandle user) {
        lastPostedMs = Math.max(lastPostedMs + 1, System.currentTimeMillis());
        return post(new StatusBarNotification(
                packageName, packageName, 1, tag, APP_UID, 0, notification, user, null, lastPostedMs));
    }

    public String post(StatusBarNotification posted) {
        showing.put(posted.getKey(), posted);
        tell(bound -> bound.onNotificationPosted(copy(posted), null));
        return posted.getKey();
    }

    /** As its app does it. */
    public void cancel(String key) {
        StatusBarNotification removed = showing.remove(key);
        if (removed != null) {
            tell(bound -> bound.onNotificationRemoved(copy(removed), null, 0));
        }
    }

    public boolean shows(String key) {
        return showing.containsKey(key);
    }

    StatusBarNotification[] fetch(String... keys) {
        duringFetch.run();
        checkAllowed();
        return showing.values().stream().filter(posted -> keys == null || List.of(keys).contains(posted.getKey()))
                .map(Shade::copy).toArray(StatusBarNotification[]::new);
    }

    /** Android leaves an ongoing one alone, and tells the app of any other. */
    void dismiss(String key) {
        checkAllowed();
        StatusBarNotification posted = showing.get(key);
        if (posted != null && !posted.isOngoing()) {
            cancel(key);
            PendingIntent deleted = posted.getNotification().deleteIntent;
            if (deleted != null) {
                try {
                    deleted.send();
                } catch (PendingIntent.CanceledException e) {
                    throw new AssertionError(e);
                }
            }
        }
    }

    private void checkAllowed() {
        if (!allowed) {
            throw new SecurityException("unknown listener");
        }
    }

    private void tell(Consumer<NotificationListener> callback) {
        NotificationListener bound = listener;
        if (bound != null) {
            new Handler(Looper.getMainLooper()).post(() -> callback.accept(bound));
        }
    }

    /** Writing a notification to a parcel is not safe on two threads at once. */
    private static synchronized StatusBarNotification copy(StatusBarNotification original) {
        Parcel parcel = Parcel.obtain();
        try {
            original.writeToParcel(parcel, 0);
            parcel.setDataPosition(0);
            return new StatusBarNotification(parcel);
        } finally {
            parcel.recycle();
        }
    }
}
