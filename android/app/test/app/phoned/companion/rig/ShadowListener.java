package app.phoned.companion.rig;

import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowNotificationListenerService;

/** Sends the listener's calls to the {@link Shade} that bound it. */
@Implements(NotificationListenerService.class)
public class ShadowListener extends ShadowNotificationListenerService {
    volatile Shade shade;

    @Implementation
    @Override
    protected StatusBarNotification[] getActiveNotifications(String[] keys, int trim) {
        return shade.fetch(keys);
    }

    @Implementation
    @Override
    protected void cancelNotification(String key) {
        shade.dismiss(key);
    }
}
