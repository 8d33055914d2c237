package app.phoned.companion.notifications;

import android.service.notification.StatusBarNotification;
import java.util.Comparator;

/** Android lists notifications by rank, or in no order at all. */
final class OldestFirst implements Comparator<StatusBarNotification> {
    @Override
    public int compare(StatusBarNotification one, StatusBarNotification other) {
        return Long.compare(one.getPostTime(), other.getPostTime());
    }
}
