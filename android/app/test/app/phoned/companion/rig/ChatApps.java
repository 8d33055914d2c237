package app.phoned.companion.rig;

import static org.robolectric.Shadows.shadowOf;

import android.app.Application;
import android.app.Notification;
import android.app.Notification.MessagingStyle;
import android.app.PendingIntent;
import android.app.Person;
import android.app.RemoteInput;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.os.Bundle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONArray;
import org.json.JSONObject;
import org.robolectric.RuntimeEnvironment;

/** Messaging apps that post notifications and take their answers, as docs/companion.md describes for the host. */
public final class ChatApps extends BroadcastReceiver {
    private static final String USED = "com.example.chat.USED";
    private static final String RESULT_KEY = "answer";
    private static final Person USER = new Person.Builder().setName("You").setKey("user").build();

    private final Application context = RuntimeEnvironment.getApplication();
    private final Shade shade;
    private final Map<List<String>, Chat> chats = new HashMap<>();
    private final List<Map<String, String>> used = new ArrayList<>();
    private int lastRequestCode;

    public ChatApps(Shade shade) {
        this.shade = shade;
        context.registerReceiver(this, new IntentFilter(USED), Context.RECEIVER_EXPORTED);
    }

    /** Returns its key. */
    public String post(Json wanted) {
        if (wanted.text("package").isEmpty()) {
            throw new IllegalArgumentException("it needs a package");
        }
        Chat chat = chats.computeIfAbsent(idOf(wanted), Chat::new);
        if (chat.key != null && !shade.shows(chat.key)) {
            chat.messages.clear();
        }
        chat.wanted = wanted;
        chat.opened = false;
        if (wanted.text("sender").isEmpty()) {
            chat.messages.clear();
        } else {
            chat.add(wanted.text("text"), new Person.Builder().setName(wanted.text("sender")).build());
        }
        chat.post();
        return chat.key;
    }

    /** False if it is not showing. */
    public boolean cancel(Json which) {
        Chat chat = chats.get(idOf(which));
        boolean shows = chat != null && shade.shows(chat.key);
        if (shows) {
            shade.cancel(chat.key);
        }
        return shows;
    }

    /** All that the apps have received, oldest first. */
    public JSONArray used() {
        MainLoop.turn();
        noteOpened();
        return new JSONArray(used.stream().map(JSONObject::new).toList());
    }

    @Override
    public void onReceive(Context ignored, Intent intent) {
        noteOpened();
        Chat chat = chatOf(intent);
        String did = intent.getStringExtra("did");
        if ("reply".equals(did)) {
            Bundle results = RemoteInput.getResultsFromIntent(intent);
            String text = results == null ? "" : String.valueOf(results.getCharSequence(RESULT_KEY));
            chat.note(did, text);
            if (!chat.messages.isEmpty()) {
                chat.add(text, null);
            }
            chat.post();
        } else if ("press".equals(did) || !chat.opened) {
            // A listener can remove an opened notification only by dismissing it, which is no second deed.
            chat.note(did, intent.getStringExtra("text"));
        }
    }

    private void noteOpened() {
        List<Intent> started = new ArrayList<>();
        while (shadowOf(context).peekNextStartedActivity() != null) {
            // The latest comes first.
            started.add(0, shadowOf(context).getNextStartedActivity());
        }
        for (Intent intent : started) {
            if (USED.equals(intent.getAction())) {
                chatOf(intent).opened = true;
                chatOf(intent).note("open", "");
            }
        }
    }

    private Chat chatOf(Intent intent) {
        return chats.get(List.of(intent.getStringExtra("package"), intent.getStringExtra("tag")));
    }

    private static List<String> idOf(Json wanted) {
        return List.of(wanted.text("package"), wanted.text(wanted.at("tag").value() == null ? "title" : "tag"));
    }

    /** One notification, through all its updates. */
    private final class Chat {
        final String packageName;
        final String tag;
        final List<MessagingStyle.Message> messages = new ArrayList<>();
        Json wanted;
        String key;
        boolean opened;

        Chat(List<String> id) {
            packageName = id.get(0);
            tag = id.get(1);
        }

        void add(String text, Person sender) {
            long after = messages.isEmpty() ? 0 : messages.get(messages.size() - 1).getTimestamp() + 1;
            messages.add(new MessagingStyle.Message(text, Math.max(after, System.currentTimeMillis()), sender));
        }

        void note(String did, String text) {
            Map<String, String> deed = new LinkedHashMap<>();
            deed.put("package", packageName);
            deed.put("tag", tag);
            deed.put("did", did);
            deed.put("text", text);
            used.add(deed);
        }

        void post() {
            lastRequestCode++;
            Notification.Builder builder = Shade.builder(wanted.text("title"), wanted.text("text"))
                    .setAutoCancel(true).setOngoing(asks("ongoing"))
                    .setContentIntent(PendingIntent.getActivity(
                            context, lastRequestCode, intent("open", ""), PendingIntent.FLAG_IMMUTABLE))
                    .setDeleteIntent(broadcast("dismiss", "", PendingIntent.FLAG_IMMUTABLE));
            if (asks("reply")) {
                builder.addAction(action("Reply", broadcast("reply", "", PendingIntent.FLAG_MUTABLE))
                        .addRemoteInput(new RemoteInput.Builder(RESULT_KEY).build())
                        .setSemanticAction(Notification.Action.SEMANTIC_ACTION_REPLY).build());
            }
            for (Json title : wanted.list("actions")) {
                builder.addAction(
                        action(title.text(), broadcast("press", title.text(), PendingIntent.FLAG_IMMUTABLE)).build());
            }
            if (!messages.isEmpty()) {
                builder.setStyle(style());
            }
            Notification notification = builder.build();
            // The style makes up a title from the last sender, and a scenario finds the notification by its own.
            notification.extras.putCharSequence(Notification.EXTRA_TITLE, wanted.text("title"));
            key = shade.post(packageName, tag, notification);
        }

        private MessagingStyle style() {
            MessagingStyle style = new MessagingStyle(USER);
            if (!wanted.text("conversation").isEmpty()) {
                style.setConversationTitle(wanted.text("conversation")).setGroupConversation(true);
            }
            messages.forEach(style::addMessage);
            return style;
        }

        private boolean asks(String flag) {
            return "true".equals(wanted.text(flag));
        }

        private Notification.Action.Builder action(String title, PendingIntent intent) {
            Notification.Action.Builder action = new Notification.Action.Builder(null, title, intent);
            return asks("needs_unlock") ? action.setAuthenticationRequired(true) : action;
        }

        private PendingIntent broadcast(String did, String text, int flags) {
            lastRequestCode++;
            return PendingIntent.getBroadcast(context, lastRequestCode, intent(did, text), flags);
        }

        private Intent intent(String did, String text) {
            return new Intent(USED).putExtra("package", packageName).putExtra("tag", tag).putExtra("did", did)
                    .putExtra("text", text);
        }
    }
}
