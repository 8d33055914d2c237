package app.phoned.companion.notifications;

import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.content.Context;
import app.phoned.companion.R;

/** The kinds of the companion's own notifications, each of which the owner can turn off in Settings. */
enum Channel {
    RESULTS("results", R.string.channel_results, NotificationManager.IMPORTANCE_LOW),
    FAILURES("failures", R.string.channel_failures, NotificationManager.IMPORTANCE_DEFAULT),
    LISTENERS("listeners", R.string.channel_listeners, NotificationManager.IMPORTANCE_LOW);

    private final String id;
    private final int label;
    private final int importance;

    Channel(String id, int label, int importance) {
        this.id = id;
        this.label = label;
        this.importance = importance;
    }

    /** Makes the channel if it is missing. Android drops what it may not show without a word, so this comes first. */
    boolean open(Context context) {
        NotificationManager manager = context.getSystemService(NotificationManager.class);
        if (manager.getNotificationChannel(id) == null) {
            manager.createNotificationChannel(new NotificationChannel(id, context.getString(label), importance));
        }
        NotificationChannel channel = manager.getNotificationChannel(id);
        return manager.areNotificationsEnabled()
                && channel != null && channel.getImportance() != NotificationManager.IMPORTANCE_NONE;
    }

    /** Android would otherwise turn a link or a number in the daemon's text into a button of the companion's. */
    Notification.Builder builder(Context context, String title, String text) {
        return new Notification.Builder(context, id)
                .setSmallIcon(R.drawable.notification)
                .setContentTitle(title)
                .setContentText(text)
                .setStyle(new Notification.BigTextStyle().bigText(text))
                .setVisibility(Notification.VISIBILITY_PRIVATE)
                .setAllowSystemGeneratedContextualActions(false);
    }
}
