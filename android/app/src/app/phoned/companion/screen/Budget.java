package app.phoned.companion.screen;

import app.phoned.companion.link.Deadline;

/** The limits of one read. Apps decide what their trees hold, cycles included. */
final class Budget {
    static final int MAX_DEPTH = 500;
    static final int MAX_TEXT_CHARS = 100_000;

    private static final int MAX_NODES = 20_000;
    /** A character takes at most six bytes of JSON, which keeps a reply under the daemon's 32 MiB. */
    private static final int MAX_TOTAL_CHARS = 4_000_000;
    private static final int MAX_MS = 3_000;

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

    /** Whether one more node may be fetched. */
    boolean takeNode() {
        if (nodesLeft == 0 || deadline.hasPassed()) {
            truncated = true;
            return false;
        }
        nodesLeft--;
        return true;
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
}
