package app.phoned.companion.notifications;

/** An app's text as the daemon gets it, which is also how it comes back when a notification is used. */
final class Texts {
    static final int MAX_CHARS = 4_000;
    private static final int REPLACEMENT = 0xfffd;

    private Texts() {}

    /** Null is empty. The cut counts code points, and half of a surrogate pair would not survive UTF-8. */
    static String clean(CharSequence text) {
        String whole = text == null ? "" : text.toString();
        StringBuilder kept = new StringBuilder();
        int next = 0;
        for (int count = 0; count < MAX_CHARS && next < whole.length(); count++) {
            int point = whole.codePointAt(next);
            next += Character.charCount(point);
            kept.appendCodePoint(Character.getType(point) == Character.SURROGATE ? REPLACEMENT : point);
        }
        return kept.toString();
    }
}
