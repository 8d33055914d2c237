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
    public static final Scene EMPTY = new Scene(null, null, null, null, null, null);

    private static final int MAX_LIST_ITEMS = 32;
    private static final long MAX_COUNTDOWN_MS = 24 * 3_600_000L;

    final Card card;
    final Banner banner;
    final Approval approval;
    final Background background;
    /** Those on the reader mark. */
    final Readers readers;
    /** Those who listen to notifications. They are not on the screen, unless {@link #withListenersMarked}. */
    public final Readers listeners;

    private Scene(Card card, Banner banner, Approval approval, Background background, Readers readers,
            Readers listeners) {
        this.card = card;
        this.banner = banner;
        this.approval = approval;
        this.background = background;
        this.readers = readers;
        this.listeners = listeners;
    }

    public static Scene of(Call show) throws CallFailure {
        return new Scene(
                show.has("card") ? new Card(show.part("card")) : null,
                show.has("banner") ? new Banner(show.part("banner")) : null,
                show.has("approval") ? new Approval(show.part("approval")) : null,
                show.has("background") ? new Background(show.part("background")) : null,
                show.has("readers") ? new Readers(show.part("readers"), Reading.SCREEN) : null,
                show.has("listeners") ? new Readers(show.part("listeners"), Reading.NOTIFICATIONS) : null);
    }

    /** For when no notification can name the listeners, of whom there must be some. */
    public Scene withListenersMarked() {
        Readers marked = readers == null ? listeners : new Readers(readers, listeners);
        return new Scene(card, banner, approval, background, marked, null);
    }

    /** The agents that have a banner, for either display. */
    public List<String> holders() {
        List<String> holders = new ArrayList<>();
        if (banner != null) {
            holders.add(banner.agent);
        }
        if (background != null) {
            holders.add(background.banner.agent);
        }
        return holders;
    }

    /** Whether it has a card or an approval that the earlier scene lacked. */
    public boolean asksAnew(Scene earlier) {
        return card != null && (earlier.card == null || earlier.card.id != card.id)
                || approval != null && (earlier.approval == null || earlier.approval.id != approval.id);
    }

    /** Whether either banner has a message or a need that the earlier scene lacked. */
    public boolean tellsAnew(Scene earlier) {
        return banner != null && banner.tellsAnew(earlier.banner)
                || background != null && background.banner.tellsAnew(earlier.bannerOf(true));
    }

    /** May be null. */
    Banner bannerOf(boolean inBackground) {
        if (inBackground) {
            return background == null ? null : background.banner;
        }
        return banner;
    }

    /** Whether one agent works in the background in both scenes. */
    boolean keepsBackgroundOf(Scene earlier) {
        return background != null && earlier.background != null
                && background.banner.agent.equals(earlier.background.banner.agent);
    }

    /** Whether it has readers, and not just those of the earlier scene. */
    boolean marksAnew(Scene earlier) {
        Readers before = earlier.readers;
        return readers != null && (before == null || before.reading != readers.reading
                || before.count != readers.count || !before.names.equals(readers.names));
    }

    /** Whether an agent has the screen or asks for something, as one that reads or is in the background does not. */
    boolean hasDriver() {
        return card != null || banner != null || approval != null;
    }

    boolean isEmpty() {
        return !hasDriver() && background == null && readers == null;
    }

    private static String text(Call part, String key) throws CallFailure {
        return part.has(key) ? ForeignText.tame(part.text(key)) : "";
    }

    private static long number(Call part, String key) throws CallFailure {
        return part.has(key) ? part.count(key) : 0;
    }

    private static int displayOf(Call part) throws CallFailure {
        int display = part.has("display") ? part.integer("display") : 0;
        if (display < 0) {
            throw Call.malformed("display");
        }
        return display;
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
        final boolean isBackground;
        final List<String> grants;
        final List<String> standing;

        Card(Call part) throws CallFailure {
            super(part);
            agent = text(part, "agent");
            note = text(part, "note");
            needsUnlock = part.has("needs_unlock") && part.flag("needs_unlock");
            isBackground = part.has("is_background") && part.flag("is_background");
            grants = texts(part, "grants");
            standing = texts(part, "standing");
        }
    }

    static final class Approval extends Question {
        final String question;
        final List<String> facts;
        /** Null if there is nothing to mark. */
        final Rect target;
        /** The one that the target is on. */
        final int display;
        final boolean offersAlways;
        final boolean isForOnce;

        Approval(Call part) throws CallFailure {
            super(part);
            question = text(part, "question");
            facts = texts(part, "facts");
            target = part.has("target") ? part.rect("target") : null;
            display = displayOf(part);
            offersAlways = part.has("offers_always") && part.flag("offers_always");
            isForOnce = part.has("is_for_once") && part.flag("is_for_once");
        }
    }

    static final class Background {
        /** 0 until the display is there. */
        final int display;
        final Banner banner;

        Background(Call part) throws CallFailure {
            display = displayOf(part);
            banner = new Banner(part.part("banner"));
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

        /** Whether it has a message or a need that {@code before}, which may be null, lacked. */
        boolean tellsAnew(Banner before) {
            return !message.isEmpty() && (before == null || !before.message.equals(message))
                    || !needsOwner.isEmpty() && (before == null || !before.needsOwner.equals(needsOwner));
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
