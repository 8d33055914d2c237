package app.phoned.companion;

import android.content.ComponentName;
import android.content.Context;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import app.phoned.companion.notifications.Binding;
import app.phoned.companion.notifications.ListenerNotice;

/** Android binds this once the owner allows it. It shares the main thread with Pause, so it only passes things on. */
public final class NotificationListener extends NotificationListenerService {
    static ComponentName component(Context context) {
        return new ComponentName(context, NotificationListener.class);
    }

    @Override
    public void onListenerConnected() {
        if (Status.running() == null) {
            // Android may bring back only this service after the process was killed.
            ListenerNotice.remove(this);
        }
        Binding.connected(this);
        Status.changed();
    }

    @Override
    public void onListenerDisconnected() {
        Binding.disconnected(this);
        Status.changed();
    }

    @Override
    public void onNotificationPosted(StatusBarNotification posted) {
        Binding.changed(posted, false);
    }

    @Override
    public void onNotificationRemoved(StatusBarNotification removed) {
        Binding.changed(removed, true);
    }
}
