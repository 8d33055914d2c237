package app.phoned.companion.notifications;

import android.content.ComponentName;
import android.content.Context;
import android.service.notification.NotificationListenerService;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.NewsLine;
import app.phoned.companion.link.Outcome;

/** Starts the news for a connection that asks for it, and ends it with that connection. */
public final class Following {
    private final Context context;
    private final ComponentName component;

    public Following(Context context, ComponentName component) {
        this.context = context;
        this.component = component;
    }

    public Outcome follow(NewsLine line) throws CallFailure, InterruptedException {
        if (!Binding.isBound() && Binding.isAllowed(context, component)) {
            NotificationListenerService.requestRebind(component);
        }
        Feed feed = Binding.feed();
        if (feed == null || !feed.serves(line)) {
            feed = new Feed(line, new NewsWriter(context, component));
            Binding.setFeed(feed);
        }
        if (!feed.awaitShowing()) {
            throw new CallFailure(Failure.INTERNAL, "the notifications could not be listed");
        }
        return Outcome.DONE;
    }

    public void end() {
        Binding.setFeed(null);
    }
}
