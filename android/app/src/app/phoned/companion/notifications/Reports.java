package app.phoned.companion.notifications;

import android.app.Notification;
import android.app.NotificationManager;
import android.content.Context;
import android.service.notification.StatusBarNotification;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.overlay.ForeignText;
import java.util.ArrayList;
import java.util.List;

/** Tells the owner how a task went, in notifications that outlast the daemon. */
public final class Reports {
    private static final int ID = 1;
    /** Past 50, Android drops an app's new notifications, and the one that names the listeners must always fit. */
    private static final int MAX_KEPT = 20;

    private final Context context;
    private final NotificationManager manager;

    public Reports(Context context) {
        this.context = context;
        manager = context.getSystemService(NotificationManager.class);
    }

    public Outcome post(Call report) throws CallFailure {
        String tag = Texts.clean(text(report, "tag"));
        String title = ForeignText.tame(text(report, "title"));
        String text = ForeignText.tameLines(text(report, "text"));
        Channel channel = report.has("is_failure") && report.flag("is_failure") ? Channel.FAILURES : Channel.RESULTS;
        if (!channel.open(context)) {
            throw new CallFailure(Failure.REJECTED, "Android does not let the companion post that notification");
        }
        makeRoomFor(tag);
        // A private one is shown in full unless the phone hides sensitive content, and Android ignores the visibility
        // that an app gives a channel. Only a secret one stays off the lock screen.
        manager.notify(tag, ID, channel.builder(context, title, text)
                .setVisibility(Notification.VISIBILITY_SECRET).setShowWhen(true).build());
        return Outcome.DONE;
    }

    private void makeRoomFor(String tag) {
        List<StatusBarNotification> others = new ArrayList<>();
        for (StatusBarNotification own : manager.getActiveNotifications()) {
            if (own.getId() == ID && !tag.equals(own.getTag())) {
                others.add(own);
            }
        }
        others.sort(new OldestFirst());
        for (int i = 0; i <= others.size() - MAX_KEPT; i++) {
            manager.cancel(others.get(i).getTag(), ID);
        }
    }

    private static String text(Call report, String key) throws CallFailure {
        return report.has(key) ? report.text(key) : "";
    }
}
