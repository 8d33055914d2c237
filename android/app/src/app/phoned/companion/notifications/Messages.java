package app.phoned.companion.notifications;

import android.app.Notification;
import android.app.Notification.MessagingStyle.Message;
import android.app.Person;
import android.os.Parcelable;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/**
 * The messages of a conversation. The history of replies is left out: it has no times, so a reply that an app keeps
 * there would seem to answer every later message.
 */
final class Messages {
    private static final int MAX_MESSAGES = 10;

    private Messages() {}

    /** The last few as JSON, oldest first. */
    static List<String> of(Extras extras) {
        List<String> messages = new ArrayList<>();
        Parcelable[] bundles = extras.get(Notification.EXTRA_MESSAGES, Parcelable[].class);
        if (bundles != null) {
            Person user = userOf(extras);
            for (int i = Math.max(0, bundles.length - MAX_MESSAGES); i < bundles.length; i++) {
                for (Message message : unpack(bundles[i])) {
                    // One that is unreadable has no sender either, and would pass for the user's.
                    if (message.getText() != null) {
                        messages.add(toJson(message, user));
                    }
                }
            }
        }
        return messages;
    }

    /** One at a time, so that a bad one does not take the others with it. */
    private static List<Message> unpack(Parcelable bundle) {
        try {
            return Message.getMessagesFromBundleArray(new Parcelable[] {bundle});
        } catch (RuntimeException | LinkageError | StackOverflowError | OutOfMemoryError e) {
            return new ArrayList<>();
        }
    }

    @SuppressWarnings("deprecation") // Old apps give only the name.
    private static Person userOf(Extras extras) {
        Person user = extras.get(Notification.EXTRA_MESSAGING_PERSON, Person.class);
        return user == null
                ? new Person.Builder().setName(extras.text(Notification.EXTRA_SELF_DISPLAY_NAME)).build()
                : user;
    }

    private static String toJson(Message message, Person user) {
        Person sender = message.getSenderPerson() == null ? user : message.getSenderPerson();
        return "{\"sender\":" + JSONObject.quote(Texts.clean(sender.getName()))
                + ",\"text\":" + JSONObject.quote(Texts.clean(message.getText()))
                + ",\"time_ms\":" + Math.max(0, message.getTimestamp())
                + ",\"is_own\":" + (message.getSenderPerson() == null || isSame(sender, user)) + "}";
    }

    /** Keys come first, since a stranger can take the user's name. Where Android hides a code, nobody has a name. */
    private static boolean isSame(Person sender, Person user) {
        if (sender.getKey() != null) {
            return sender.getKey().equals(user.getKey());
        }
        String name = Texts.clean(sender.getName());
        return user.getKey() == null && !name.isEmpty() && name.equals(Texts.clean(user.getName()));
    }
}
