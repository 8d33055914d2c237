package app.phoned.companion.overlay;

/**
 * Words that are not the app's own. Each is shown in a view of its own, under a label of the app's, and loses here
 * whatever could start a line, reorder its neighbours or draw over them.
 */
public final class ForeignText {
    private static final int MAX_CHARS = 2_000;
    /** More than any script stacks on one letter. */
    private static final int MAX_MARKS = 4;
    private static final int NON_JOINER = 0x200c;
    private static final int JOINER = 0x200d;
    private static final int FIRST_FLAG_TAG = 0xe0020;
    private static final int LAST_FLAG_TAG = 0xe007f;
    /** Letters and symbols that draw nothing, and so could push words onto a line of their own. */
    private static final String BLANK_GLYPHS = "\u115f\u1160\u2800\u3164\uffa0";

    private ForeignText() {}

    /** For a text with nothing after it that a line could pass for. Empty lines in a row become one. */
    public static String tameLines(String text) {
        StringBuilder tamed = new StringBuilder();
        String gap = "";
        for (String line : text.split("\\R")) {
            String words = tame(line);
            if (!words.isEmpty()) {
                tamed.append(gap).append(words);
                gap = "\n";
            } else if (tamed.length() > 0) {
                gap = "\n\n";
            }
            if (tamed.length() > MAX_CHARS) {
                int end = Character.isLowSurrogate(tamed.charAt(MAX_CHARS)) ? MAX_CHARS - 1 : MAX_CHARS;
                return tamed.substring(0, end) + '…';
            }
        }
        return tamed.toString();
    }

    public static String tame(String text) {
        StringBuilder tamed = new StringBuilder();
        boolean gap = false;
        int marks = 0;
        int next = 0;
        while (next < text.length()) {
            int point = text.codePointAt(next);
            next += Character.charCount(point);
            if (isBlank(point)) {
                gap = tamed.length() > 0;
            } else if (!isHiddenControl(point)) {
                marks = takesNoRoom(point) ? marks + 1 : 0;
                if (tamed.length() >= MAX_CHARS) {
                    return tamed.append('…').toString();
                }
                if (marks <= MAX_MARKS || isFlagTag(point)) {
                    tamed.append(gap ? " " : "").appendCodePoint(point);
                    gap = false;
                }
            }
        }
        return tamed.toString();
    }

    private static boolean isBlank(int point) {
        return Character.isSpaceChar(point) || Character.isISOControl(point) || BLANK_GLYPHS.indexOf(point) >= 0;
    }

    /** Bidi controls are of this kind. Joiners and tags stay, since emoji, Persian and Indic scripts need them. */
    private static boolean isHiddenControl(int point) {
        int type = Character.getType(point);
        return type == Character.SURROGATE
                || type == Character.FORMAT && point != NON_JOINER && point != JOINER && !isFlagTag(point);
    }

    private static boolean isFlagTag(int point) {
        return point >= FIRST_FLAG_TAG && point <= LAST_FLAG_TAG;
    }

    private static boolean takesNoRoom(int point) {
        int type = Character.getType(point);
        return type == Character.NON_SPACING_MARK || type == Character.ENCLOSING_MARK || type == Character.FORMAT;
    }
}
