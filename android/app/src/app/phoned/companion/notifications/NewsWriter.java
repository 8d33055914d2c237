package app.phoned.companion.notifications;

import android.content.ComponentName;
import android.content.Context;
import android.content.pm.PackageManager;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONObject;

/** Puts what the listener hears into the protocol's JSON. It belongs to one feed's thread. */
final class NewsWriter {
    private static final int MAX_SHOWING = 256;
    /** At three bytes a character, a fifth of the largest frame. */
    private static final int MAX_SHOWING_CHARS = 2_000_000;
    private static final int MAX_LABELS = 256;

    private final Context context;
    private final ComponentName component;
    private final Map<String, String> labels = new HashMap<>();
    /** By key, those of the last list that have had no news since. */
    private final Map<String, Listed> listed = new HashMap<>();
    private boolean isOff;

    NewsWriter(Context context, ComponentName component) {
        this.context = context;
        this.component = component;
    }

    boolean saidOff() {
        return isOff;
    }

    /** Either {@code showing} or {@code off}. */
    String showing() {
        listed.clear();
        labels.clear();
        NotificationListenerService listener = Binding.listener();
        if (listener == null) {
            return off();
        }
        isOff = false;
        return "{\"showing\":{\"notifications\":[" + list(listener.getActiveNotifications()) + "]}}";
    }

    String off() {
        isOff = true;
        return "{\"off\":{\"is_allowed\":" + Binding.isAllowed(context, component) + "}}";
    }

    /** Null if it is no news. */
    String posted(StatusBarNotification notification) {
        if (!Content.isForDaemon(context, notification)) {
            return null;
        }
        String json = encode(notification);
        Listed known = listed.get(notification.getKey());
        if (known != null && known.covers(notification.getPostTime(), json)) {
            return null;
        }
        listed.remove(notification.getKey());
        return "{\"posted\":" + json + "}";
    }

    /** Null if it is no news. */
    String removed(StatusBarNotification notification) {
        if (!Content.isForDaemon(context, notification)) {
            return null;
        }
        listed.remove(notification.getKey());
        return "{\"removed\":{\"key\":" + JSONObject.quote(notification.getKey()) + "}}";
    }

    private String list(StatusBarNotification... active) {
        List<StatusBarNotification> wanted = new ArrayList<>();
        for (int i = 0; active != null && i < active.length; i++) {
            if (Content.isForDaemon(context, active[i])) {
                wanted.add(active[i]);
            }
        }
        wanted.sort(new OldestFirst());
        List<String> items = new ArrayList<>();
        int chars = 0;
        for (int i = Math.max(0, wanted.size() - MAX_SHOWING); i < wanted.size(); i++) {
            String json = encode(wanted.get(i));
            listed.put(wanted.get(i).getKey(), new Listed(wanted.get(i).getPostTime(), json));
            items.add(json);
            chars += json.length();
            while (chars > MAX_SHOWING_CHARS) {
                chars -= removeLongest(items);
            }
        }
        return String.join(",", items);
    }

    /** Not the oldest, or one app's huge notifications would push out all others. Returns its length. */
    private static int removeLongest(List<String> items) {
        int longest = 0;
        for (int i = 1; i < items.size(); i++) {
            if (items.get(i).length() > items.get(longest).length()) {
                longest = i;
            }
        }
        return items.remove(longest).length();
    }

    private String encode(StatusBarNotification notification) {
        return new Content(notification).toJson(labelOf(notification.getPackageName()));
    }

    private String labelOf(String packageName) {
        if (!labels.containsKey(packageName)) {
            if (labels.size() >= MAX_LABELS) {
                labels.clear();
            }
            labels.put(packageName, loadLabel(packageName));
        }
        return labels.get(packageName);
    }

    @SuppressWarnings("deprecation") // Its successor needs Android 13.
    private String loadLabel(String packageName) {
        PackageManager packages = context.getPackageManager();
        try {
            return Texts.clean(packages.getApplicationLabel(packages.getApplicationInfo(packageName, 0)));
        } catch (PackageManager.NameNotFoundException | RuntimeException e) {
            return "";
        }
    }

    /** Android's callbacks trail its list, so one that follows the list may tell of the same post, or an earlier. */
    private static final class Listed {
        private final long postedMs;
        private final int hash;

        Listed(long postedMs, String json) {
            this.postedMs = postedMs;
            hash = json.hashCode();
        }

        boolean covers(long otherMs, String json) {
            // Once the clock has been set back, an earlier time is a later post.
            return otherMs == postedMs && json.hashCode() == hash
                    || otherMs < postedMs && postedMs <= System.currentTimeMillis();
        }
    }
}
