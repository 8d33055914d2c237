package app.phoned.companion.screen;

import app.phoned.companion.link.Deadline;
import java.util.concurrent.TimeUnit;

/** The limits of one read. Apps decide what their trees hold, cycles included. */
final class Budget {
    static final int MAX_DEPTH = 500;
    static final int MAX_TEXT_CHARS = 100_000;

    private static final int MAX_NODES = 20_000;
    /** A character takes at most six bytes of JSON, which keeps a reply under the daemon's 32 MiB. */
    private static final int MAX_TOTAL_CHARS = 4_000_000;
    private static final int MAX_MS = 3_000;
    /** What a web page has off the screen is seldom wanted, and every read pays for it. */
    private static final int OFF_SCREEN_NODES = 3_000;
    private static final int OFF_SCREEN_CHARS = 300_000;
    private static final int OFF_SCREEN_MS = 200;
    private static final int FIXED_BARS_MS = 100;

    private final Deadline deadline;
    private int nodesLeft;
    private int charsLeft;
    private boolean truncated;

    Budget() {
        this(MAX_NODES, MAX_TOTAL_CHARS, MAX_MS);
    }

    Budget(int nodes, int chars, int millis) {
        nodesLeft = nodes;
        charsLeft = chars;
        deadline = Deadline.inMillis(millis);
    }

    /** Whether an app may be asked for one more node. */
    boolean mayFetch() {
        boolean allowed = nodesLeft > 0 && !deadline.hasPassed();
        truncated |= !allowed;
        return allowed;
    }

    /** Whether one more node, range or action may be sent. The daemon counts them all as nodes. */
    boolean takeObject() {
        if (nodesLeft == 0) {
            truncated = true;
            return false;
        }
        nodesLeft--;
        return true;
    }

    /** A part of what is left, for content that a read can do without: running out of it truncates nothing. */
    Budget setAsideForOffScreen() {
        Budget part = new Budget(Math.min(OFF_SCREEN_NODES, nodesLeft), Math.min(OFF_SCREEN_CHARS, charsLeft),
                atMostLeft(OFF_SCREEN_MS));
        nodesLeft -= part.nodesLeft;
        charsLeft -= part.charsLeft;
        return part;
    }

    /** Likewise, but only time: what the search finds is charged to this budget. */
    Budget setAsideForFixedBars() {
        return new Budget(nodesLeft, 0, atMostLeft(FIXED_BARS_MS));
    }

    /** As much of the text as may be sent; empty for null. */
    String takeText(CharSequence text) {
        String whole = text == null ? "" : text.toString();
        int length = Math.min(whole.length(), Math.min(charsLeft, MAX_TEXT_CHARS));
        if (length < whole.length()) {
            truncated = true;
            if (length > 0 && Character.isHighSurrogate(whole.charAt(length - 1))) {
                length--;
            }
        }
        charsLeft -= length;
        return whole.substring(0, length);
    }

    void markTruncated() {
        truncated = true;
    }

    boolean isTruncated() {
        return truncated;
    }

    private int atMostLeft(int millis) {
        return (int) Math.min(millis, deadline.remaining(TimeUnit.MILLISECONDS));
    }
}
