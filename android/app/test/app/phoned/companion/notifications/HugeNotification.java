package app.phoned.companion.notifications;

import android.app.Notification;
import android.os.Bundle;
import app.phoned.companion.rig.Shade;
import java.util.stream.Stream;

/** What an app can post by going round Android's builder, which would cut the texts. */
final class HugeNotification {
    private HugeNotification() {}

    static Notification titled(String title) {
        Bundle message = new Bundle();
        message.putCharSequence("text", "x".repeat(5_000));
        message.putCharSequence("sender", "y".repeat(5_000));
        message.putLong("time", -1);
        Notification notification = Shade.builder(title, "").build();
        notification.extras.putParcelableArray(
                Notification.EXTRA_MESSAGES, Stream.generate(() -> message).limit(12).toArray(Bundle[]::new));
        return notification;
    }
}
