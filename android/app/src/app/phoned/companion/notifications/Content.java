package app.phoned.companion.notifications;

import android.app.Notification;
import android.content.Context;
import android.os.Bundle;
import android.service.notification.StatusBarNotification;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/** What another app's notification says and offers. */
final class Content {
    final StatusBarNotification posted;
    final String title;
    final List<Offer> offers;
    private final Notification notification;
    private final Extras extras;

    Content(StatusBarNotification posted) {
        this.posted = posted;
        notification = posted.getNotification();
        extras = new Extras(notification.extras == null ? new Bundle() : notification.extras);
        String plain = extras.text(Notification.EXTRA_TITLE);
        title = plain.isEmpty() ? extras.text(Notification.EXTRA_TITLE_BIG) : plain;
        offers = Offer.allOf(notification);
    }

    /** An agent must not see or dismiss what the owner is told about it. A key cannot be cut, as a text can. */
    static boolean isForDaemon(Context context, StatusBarNotification posted) {
        return !context.getPackageName().equals(posted.getPackageName())
                && posted.getKey().length() <= Texts.MAX_CHARS;
    }

    String toJson(String appLabel) {
        List<String> actions = new ArrayList<>();
        for (Offer offer : offers) {
            actions.add(offer.toJson());
        }
        return "{\"key\":" + JSONObject.quote(posted.getKey())
                + ",\"posted_ms\":" + postedMs()
                + ",\"package\":" + JSONObject.quote(posted.getPackageName())
                + ",\"app_label\":" + JSONObject.quote(appLabel)
                + ",\"title\":" + JSONObject.quote(title)
                + ",\"text\":" + JSONObject.quote(text())
                + ",\"conversation\":" + JSONObject.quote(extras.text(Notification.EXTRA_CONVERSATION_TITLE))
                + ",\"is_group_conversation\":" + extras.flag(Notification.EXTRA_IS_GROUP_CONVERSATION)
                + ",\"messages\":[" + String.join(",", Messages.of(extras))
                + "],\"actions\":[" + String.join(",", actions)
                + "],\"can_open\":" + (notification.contentIntent != null)
                + ",\"can_dismiss\":" + posted.isClearable()
                + ",\"is_ongoing\":" + hasFlag(Notification.FLAG_ONGOING_EVENT | Notification.FLAG_FOREGROUND_SERVICE)
                + ",\"is_summary\":" + hasFlag(Notification.FLAG_GROUP_SUMMARY) + "}";
    }

    long postedMs() {
        return Math.max(0, posted.getPostTime());
    }

    /** Whether it has any of these. */
    boolean hasFlag(int flags) {
        return (notification.flags & flags) != 0;
    }

    private String text() {
        String text = extras.text(Notification.EXTRA_BIG_TEXT);
        if (text.isEmpty()) {
            text = extras.lines(Notification.EXTRA_TEXT_LINES);
        }
        return text.isEmpty() ? extras.text(Notification.EXTRA_TEXT) : text;
    }
}
