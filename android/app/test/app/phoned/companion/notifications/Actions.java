package app.phoned.companion.notifications;

import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.content.Intent;
import org.robolectric.RuntimeEnvironment;

/** Actions as apps make them. Each sends an intent whose action is its title. */
final class Actions {
    static final String RESULT_KEY = "answer";

    private Actions() {}

    static PendingIntent broadcast(String name, int flags) {
        return PendingIntent.getBroadcast(RuntimeEnvironment.getApplication(), 0, new Intent(name), flags);
    }

    static PendingIntent activity(String name) {
        return PendingIntent.getActivity(
                RuntimeEnvironment.getApplication(), 0, new Intent(name), PendingIntent.FLAG_IMMUTABLE);
    }

    static Notification.Action.Builder of(String title, PendingIntent intent) {
        return new Notification.Action.Builder(null, title, intent);
    }

    static Notification.Action.Builder press(String title) {
        return of(title, broadcast(title, PendingIntent.FLAG_IMMUTABLE));
    }

    static Notification.Action.Builder reply(String title) {
        return reply(title, broadcast(title, PendingIntent.FLAG_MUTABLE));
    }

    static Notification.Action.Builder reply(String title, PendingIntent intent) {
        return of(title, intent).addRemoteInput(new RemoteInput.Builder(RESULT_KEY).build())
                .setSemanticAction(Notification.Action.SEMANTIC_ACTION_REPLY);
    }
}
