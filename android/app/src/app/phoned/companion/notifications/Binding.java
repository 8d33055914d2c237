package app.phoned.companion.notifications;

import android.app.NotificationManager;
import android.content.ComponentName;
import android.content.Context;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import java.util.concurrent.atomic.AtomicReference;

/** Where the listener and the accessibility service meet. Android starts and stops each without regard to the other. */
public final class Binding {
    private static final AtomicReference<NotificationListenerService> LISTENER = new AtomicReference<>();
    private static final AtomicReference<Feed> FEED = new AtomicReference<>();

    private Binding() {}

    public static void connected(NotificationListenerService listener) {
        LISTENER.set(listener);
        restartFeed();
    }

    /** Android may say so twice, or after it has connected another instance. */
    public static void disconnected(NotificationListenerService listener) {
        if (LISTENER.compareAndSet(listener, null)) {
            restartFeed();
        }
    }

    /** With no daemon following, it is not even looked at. */
    public static void changed(StatusBarNotification notification, boolean isRemoved) {
        Feed feed = FEED.get();
        if (feed != null && notification != null) {
            feed.add(notification, isRemoved);
        }
    }

    public static boolean isBound() {
        return listener() != null;
    }

    public static boolean isAllowed(Context context, ComponentName component) {
        return context.getSystemService(NotificationManager.class).isNotificationListenerAccessGranted(component);
    }

    /** Null while it is not bound. */
    static NotificationListenerService listener() {
        return LISTENER.get();
    }

    /** Null while no daemon follows. */
    static Feed feed() {
        return FEED.get();
    }

    /** Ends the feed that it replaces. May be null. */
    static void setFeed(Feed feed) {
        Feed old = FEED.getAndSet(feed);
        if (old != null) {
            old.stop();
        }
    }

    private static void restartFeed() {
        Feed feed = FEED.get();
        if (feed != null) {
            feed.askForShowing();
        }
    }
}
