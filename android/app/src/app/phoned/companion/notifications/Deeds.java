package app.phoned.companion.notifications;

import android.app.ActivityOptions;
import android.app.KeyguardManager;
import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.content.Context;
import android.content.Intent;
import android.os.Build;
import android.os.Bundle;
import android.os.Process;
import android.os.UserHandle;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import app.phoned.companion.calls.Guard;
import app.phoned.companion.calls.MainDisplay;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;

/** Does to a notification what the owner could do in the shade. Only the shade enforces the lock, so this must too. */
public final class Deeds {
    /** The id of the user to whom Android posts what is for all users. A handle's hash code is its id. */
    private static final int ALL_USERS = -1;
    private static final int ANDROID_16 = 36;
    /** Android 16's {@code MODE_BACKGROUND_ACTIVITY_START_ALLOW_ALWAYS}, which the build's framework lacks. */
    private static final int ALLOW_ALWAYS = 3;

    private final Context context;

    public Deeds(Context context) {
        this.context = context;
    }

    public Outcome perform(Call use, Guard guard) throws CallFailure {
        Call deed = use.part("deed");
        NotificationListenerService listener = Binding.listener();
        if (listener == null) {
            throw listenerOff(null);
        }
        if (deed.has("reply")) {
            Call reply = deed.part("reply");
            act(fetch(listener, use), reply, reply.text("text"), guard);
        } else if (deed.has("press")) {
            act(fetch(listener, use), deed.part("press"), null, guard);
        } else if (deed.has("open")) {
            open(listener, fetch(listener, use), guard);
        } else if (deed.has("dismiss")) {
            dismiss(listener, fetch(listener, use), guard);
        } else {
            throw Call.malformed("deed");
        }
        return Outcome.DONE;
    }

    private Content fetch(NotificationListenerService listener, Call use) throws CallFailure {
        long postedMs = use.count("posted_ms");
        String title = use.text("title");
        StatusBarNotification[] found;
        try {
            found = listener.getActiveNotifications(new String[] {use.text("key")});
        } catch (SecurityException e) {
            throw listenerOff(e);
        }
        if (found == null || found.length == 0 || !Content.isForDaemon(context, found[0])) {
            throw new CallFailure(Failure.NOT_FOUND, "that notification has gone");
        }
        Content content = new Content(found[0]);
        if (content.postedMs() != postedMs || !content.title.equals(title)) {
            throw changed();
        }
        return content;
    }

    /** {@code text} is null for a press. */
    private void act(Content content, Call deed, String text, Guard guard) throws CallFailure {
        long index = deed.count("index");
        String title = deed.text("action");
        boolean mayTakeScreen = deed.flag("may_take_screen");
        if (index >= content.offers.size() || !content.offers.get((int) index).title.equals(title)) {
            throw changed();
        }
        Offer offer = content.offers.get((int) index);
        if (text == null && offer.input != null) {
            throw rejected("that action takes a text");
        }
        Intent answer = text == null ? null : answer(offer, text);
        boolean takesScreen = offer.takesScreen();
        if (takesScreen && !mayTakeScreen) {
            throw rejected("that action takes the screen");
        }
        if (offer.needsUnlock() && !isOwnProfile(content.posted.getUser())) {
            throw new CallFailure(Failure.LOCKED, "that action needs its profile unlocked, whose lock cannot be seen");
        }
        if (takesScreen || offer.needsUnlock()) {
            checkUnlocked();
        }
        guard.check();
        send(offer.intent, answer, mayTakeScreen);
    }

    private static Intent answer(Offer offer, String text) throws CallFailure {
        if (offer.input == null) {
            throw rejected("that action takes no text");
        }
        if (offer.dropsText()) {
            throw rejected("the app has made that action in a way that would lose the text");
        }
        Bundle results = new Bundle();
        results.putCharSequence(offer.input.getResultKey(), text);
        // Without the flag, a broadcast may wait behind the background ones for many seconds.
        Intent answer = new Intent().addFlags(Intent.FLAG_RECEIVER_FOREGROUND);
        RemoteInput.addResultsToIntent(new RemoteInput[] {offer.input}, answer, results);
        RemoteInput.setResultsSource(answer, RemoteInput.SOURCE_FREE_FORM_INPUT);
        return answer;
    }

    private void open(NotificationListenerService listener, Content content, Guard guard) throws CallFailure {
        PendingIntent intent = content.posted.getNotification().contentIntent;
        if (intent == null) {
            throw rejected("a tap on that notification does nothing");
        }
        checkUnlocked();
        guard.check();
        send(intent, null, true);
        // A tap leaves a bubble's notification too, since the bubble would go with it.
        if (content.hasFlag(Notification.FLAG_AUTO_CANCEL)
                && !content.hasFlag(Notification.FLAG_FOREGROUND_SERVICE | Notification.FLAG_BUBBLE)) {
            try {
                listener.cancelNotification(content.posted.getKey());
            } catch (SecurityException ignored) {
                // The listener has just been turned off, but the notification was opened.
            }
        }
    }

    private static void dismiss(NotificationListenerService listener, Content content, Guard guard) throws CallFailure {
        if (!content.posted.isClearable()) {
            throw rejected("that notification cannot be dismissed");
        }
        guard.check();
        try {
            listener.cancelNotification(content.posted.getKey());
        } catch (SecurityException e) {
            throw listenerOff(e);
        }
    }

    private void send(PendingIntent intent, Intent answer, boolean mayTakeScreen) throws CallFailure {
        try {
            intent.send(context, 0, answer, null, null, null, options(mayTakeScreen));
        } catch (PendingIntent.CanceledException e) {
            throw new CallFailure(Failure.REJECTED, "the app has withdrawn that action", e);
        }
    }

    /**
     * Whether the app may borrow this service's right to start an activity from the background. From Android 14 it may
     * not unless that is said, and saying no would also keep it from starting a foreground service. Before 13 it may.
     */
    @SuppressWarnings("deprecation") // Its successor needs Android 14.
    private static Bundle options(boolean mayTakeScreen) {
        ActivityOptions options = MainDisplay.options();
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE) {
            int mode = Build.VERSION.SDK_INT >= ANDROID_16
                    ? ALLOW_ALWAYS : ActivityOptions.MODE_BACKGROUND_ACTIVITY_START_ALLOWED;
            return mayTakeScreen ? options.setPendingIntentBackgroundActivityStartMode(mode).toBundle() : null;
        }
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            options.setPendingIntentBackgroundActivityLaunchAllowed(mayTakeScreen);
            return options.toBundle();
        }
        return null;
    }

    private void checkUnlocked() throws CallFailure {
        KeyguardManager keyguard = context.getSystemService(KeyguardManager.class);
        if (keyguard.isKeyguardLocked() || keyguard.isDeviceLocked()) {
            throw new CallFailure(Failure.LOCKED, "that needs the phone unlocked");
        }
    }

    private static boolean isOwnProfile(UserHandle user) {
        return Process.myUserHandle().equals(user) || user.hashCode() == ALL_USERS;
    }

    private static CallFailure listenerOff(Throwable cause) {
        return new CallFailure(Failure.UNSUPPORTED, "the companion's access to notifications is off", cause);
    }

    private static CallFailure changed() {
        return new CallFailure(Failure.WINDOW_CHANGED, "that notification has changed since it was read");
    }

    private static CallFailure rejected(String why) {
        return new CallFailure(Failure.REJECTED, why);
    }
}
