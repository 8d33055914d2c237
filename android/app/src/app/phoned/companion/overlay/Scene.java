package app.phoned.companion.overlay;

import android.content.Context;
import android.graphics.Rect;
import android.os.SystemClock;
import app.phoned.companion.R;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import java.util.ArrayList;
import java.util.List;

/** All that the daemon wants on the screen, with every text made safe to show. A part that is not wanted is null. */
public final class Scene {
    public static final Scene EMPTY = new Scene(null, null, null, null, null);

    private static final int MAX_LIST_ITEMS = 32;
    private static final long MAX_COUNTDOWN_MS = 24 * 3_600_000L;

    final Card card;
    final Banner banner;
    final Approval approval;
    /** Those on the reader mark. */
    final Readers readers;
    /** Those who listen to notifications. They are not on the screen, unless {@link #withListenersMarked}. */
    public final Readers listeners;

    private Scene(Card card, Banner banner, Approval approval, Readers readers, Readers listeners) {
        this.card = card;
        this.banner = banner;
        this.approval = approval;
        this.readers = readers;
        this.listeners = listeners;
    }

    public static Scene of(Call show) throws CallFailure {
        return new Scene(
                show.has("card") ? new Card(show.part("card")) : null,
                show.has("banner") ? new Banner(show.part("banner")) : null,
                show.has("approval") ? new Approval(show.part("approval")) : null,
                show.has("readers") ? new Readers(show.part("readers"), Reading.SCREEN) : null,
                show.has("listeners") ? new Readers(show.part("listeners"), Reading.NOTIFICATIONS) : null);
    }

    /** For when no notification can name the listeners, of whom there must be some. */
    public Scene withListenersMarked() {
        return new Scene(card, banner, approval, readers == null ? listeners : new Readers(readers, listeners), null);
    }

    /** The agent on the banner, or null if there is no banner. */
    public String holder() {
        return banner == null ? null : banner.agent;
    }

    /** Whether it has a card or an approval that the earlier scene lacked. */
    public boolean asksAnew(Scene earlier) {
        return card != null && (earlier.card == null || earlier.card.id != card.id)
                || approval != null && (earlier.approval == null || earlier.approval.id != approval.id);
    }

    /** Whether its banner has a message or a need that the earlier scene lacked. */
    public boolean tellsAnew(Scene earlier) {
        if (banner == null) {
            return false;
        }
        Banner before = earlier.banner;
        return !banner.message.isEmpty() && (before == null || !before.message.equals(banner.message))
                || !banner.needsOwner.isEmpty() && (before == null || !before.needsOwner.equals(banner.needsOwner));
    }

    /** Whether it has readers, and not just those of the earlier scene. */
    boolean marksAnew(Scene earlier) {
        Readers before = earlier.readers;
        return readers != null && (before == null || before.reading != readers.reading
                || before.count != readers.count || !before.names.equals(readers.names));
    }

    /** Whether an agent has the phone or asks for something, as one that only reads does not. */
    boolean hasDriver() {
        return card != null || banner != null || approval != null;
    }

    boolean isEmpty() {
        return !hasDriver() && readers == null;
    }

    private static String text(Call part, String key) throws CallFailure {
        return part.has(key) ? ForeignText.tame(part.text(key)) : "";
    }

    private static long number(Call part, String key) throws CallFailure {
        return part.has(key) ? part.count(key) : 0;
    }

    /** Too long a list is refused, not cut: the owner must be able to see all that they allow. */
    private static List<String> texts(Call part, String key) throws CallFailure {
        List<String> texts = new ArrayList<>();
        if (part.has(key)) {
            for (String text : part.texts(key, MAX_LIST_ITEMS)) {
                texts.add(ForeignText.tame(text));
            }
        }
        return texts;
    }

    /** A card or an approval: it has an id, and time runs out on it. */
    static class Question {
        final long id;
        private final long endsAtMs;

        Question(Call part) throws CallFailure {
            id = number(part, "id");
            endsAtMs = SystemClock.uptimeMillis() + Math.min(number(part, "remaining_ms"), MAX_COUNTDOWN_MS);
        }

        long millisLeft() {
            return Math.max(0, endsAtMs - SystemClock.uptimeMillis());
        }

        int secondsLeft() {
            return (int) ((millisLeft() + 999) / 1000);
        }
    }

    static final class Card extends Question {
        final String agent;
        final String note;
        final boolean needsUnlock;
        final List<String> grants;
        final List<String> standing;

        Card(Call part) throws CallFailure {
            super(part);
            agent = text(part, "agent");
            note = text(part, "note");
            needsUnlock = part.has("needs_unlock") && part.flag("needs_unlock");
            grants = texts(part, "grants");
            standing = texts(part, "standing");
        }
    }

    static final class Approval extends Question {
        final String question;
        final List<String> facts;
        /** Null if there is nothing to mark. */
        final Rect target;
        final boolean offersAlways;
        final boolean isForOnce;

        Approval(Call part) throws CallFailure {
            super(part);
            question = text(part, "question");
            facts = texts(part, "facts");
            target = part.has("target") ? part.rect("target") : null;
            offersAlways = part.has("offers_always") && part.flag("offers_always");
            isForOnce = part.has("is_for_once") && part.flag("is_for_once");
        }
    }

    static final class Banner {
        final String agent;
        final String note;
        final String doing;
        final long waiting;
        final String message;
        /** 0 unless the message is a question. */
        final long question;
        final String needsOwner;
        final boolean handedBack;
        /** The agent only asks, while the owner keeps the screen. */
        final boolean isOffScreen;

        Banner(Call part) throws CallFailure {
            agent = text(part, "agent");
            note = text(part, "note");
            doing = text(part, "doing");
            waiting = number(part, "waiting");
            message = text(part, "message");
            question = number(part, "question");
            needsOwner = text(part, "needs_owner");
            handedBack = part.has("handed_back") && part.flag("handed_back");
            isOffScreen = part.has("is_off_screen") && part.flag("is_off_screen");
        }
    }

    public static final class Readers {
        /** The latest to start comes first. There may be fewer than {@link #count}, or none. */
        public final List<String> names;
        /** At least 1. */
        public final long count;
        final Reading reading;

        Readers(Call part, Reading reading) throws CallFailure {
            this.reading = reading;
            names = texts(part, "names");
            count = Math.max(number(part, "count"), Math.max(names.size(), 1));
        }

        /** One who is named in both counts once. */
        Readers(Readers screen, Readers notifications) {
            reading = Reading.BOTH;
            List<String> more = new ArrayList<>(notifications.names);
            more.removeAll(screen.names);
            names = new ArrayList<>(screen.names);
            names.addAll(more);
            count = screen.count + notifications.count - (notifications.names.size() - more.size());
        }

        /** The words for so many who are not named. */
        public static String others(Context context, long count) {
            if (count == 0) {
                return "";
            }
            return count == 1 ? context.getString(R.string.one_other) : context.getString(R.string.others, count);
        }
    }
}
