package app.phoned.companion.notifications;

import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.os.Build;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/** One of a notification's actions. */
final class Offer {
    private static final int MAX_ACTIONS = 8;

    final String title;
    final PendingIntent intent;
    /** Null unless it takes free text. */
    final RemoteInput input;
    private final Notification.Action action;

    private Offer(Notification.Action action) {
        this.action = action;
        title = Texts.clean(action.title);
        intent = action.actionIntent;
        input = freeInputOf(action);
    }

    /** Those that do something. Some apps offer a reply only to a watch, and that one then comes last. */
    static List<Offer> allOf(Notification notification) {
        List<Offer> offers = new ArrayList<>();
        boolean hasReply = false;
        Notification.Action[] actions = notification.actions;
        for (int i = 0; actions != null && i < actions.length && offers.size() < MAX_ACTIONS; i++) {
            if (actions[i] != null && actions[i].actionIntent != null) {
                Offer offer = new Offer(actions[i]);
                offers.add(offer);
                hasReply |= offer.input != null;
            }
        }
        Offer forWatch = hasReply || offers.size() == MAX_ACTIONS ? null : replyForWatch(notification);
        if (forWatch != null) {
            offers.add(forWatch);
        }
        return offers;
    }

    /** Android 11 does not say. There a reply is taken to stay in the background, as it is meant to. */
    boolean takesScreen() {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.S) {
            return intent.isActivity();
        }
        return input == null;
    }

    boolean needsUnlock() {
        return Build.VERSION.SDK_INT >= Build.VERSION_CODES.S && action.isAuthenticationRequired();
    }

    /** Android would send it without the text, and report no failure. Android 11 does not say. */
    boolean dropsText() {
        return Build.VERSION.SDK_INT >= Build.VERSION_CODES.S && intent.isImmutable();
    }

    String toJson() {
        return "{\"title\":" + JSONObject.quote(title) + ",\"takes_text\":" + (input != null)
                + ",\"takes_screen\":" + takesScreen() + ",\"needs_unlock\":" + needsUnlock()
                + ",\"semantic\":" + Math.max(0, action.getSemanticAction()) + "}";
    }

    /** The last, which is the one that the shade fills. */
    private static RemoteInput freeInputOf(Notification.Action action) {
        RemoteInput[] inputs = action.getRemoteInputs();
        for (int i = inputs == null ? -1 : inputs.length - 1; i >= 0; i--) {
            if (inputs[i] != null && inputs[i].getAllowFreeFormInput()) {
                return inputs[i];
            }
        }
        return null;
    }

    /** These lie in the extras, so they can fail in all the ways that {@link Extras} names. */
    private static Offer replyForWatch(Notification notification) {
        try {
            for (Notification.Action action : new Notification.WearableExtender(notification).getActions()) {
                if (action != null && action.actionIntent != null && freeInputOf(action) != null) {
                    return new Offer(action);
                }
            }
            return null;
        } catch (RuntimeException | LinkageError | StackOverflowError | OutOfMemoryError e) {
            return null;
        }
    }
}
