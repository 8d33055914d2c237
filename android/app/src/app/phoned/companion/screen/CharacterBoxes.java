package app.phoned.companion.screen;

import android.graphics.Rect;
import android.graphics.RectF;
import android.os.Build;
import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import java.util.List;

/** Where the characters of one text are on the display. */
final class CharacterBoxes {
    private static final String KEY = AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_KEY;
    /** The answer must fit in one Binder transaction. */
    private static final int MAX_CHARS = 5_000;
    /** The rest of a link's line is measured too, to tell which other words lie between its parts. */
    private static final int LINE_CHARS = 150;

    private final int first;
    /** Null for a space, or a character that is out of sight. */
    private final RectF[] boxes;

    private CharacterBoxes(int first, RectF... boxes) {
        this.first = first;
        this.boxes = boxes;
    }

    static boolean areOffered(AccessibilityNodeInfo node) {
        return node.getAvailableExtraData().contains(KEY);
    }

    /** Refreshes {@code node}. If its text or its place has changed since it was read, no character has a box. */
    static CharacterBoxes fetch(AccessibilityNodeInfo node, int start, int end) {
        String text = node.getText().toString();
        Rect bounds = boundsOf(node);
        // An older TextView crashes its app when asked to start past the last line that an ellipsis has left.
        int first = Build.VERSION.SDK_INT >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE
                ? Math.max(0, start - LINE_CHARS)
                : 0;
        RectF[] boxes = new RectF[Math.min(Math.min(end + LINE_CHARS, text.length()) - first, MAX_CHARS)];
        Bundle arguments = new Bundle();
        arguments.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_START_INDEX, first);
        arguments.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_LENGTH, boxes.length);
        boolean same = ask(node, arguments)
                && text.equals(String.valueOf(node.getText())) && bounds.equals(boundsOf(node));
        Object extra = same ? Extras.get(node, KEY) : null;
        Object[] answer = extra instanceof Object[] ? (Object[]) extra : new Object[0];
        for (int i = 0; i < Math.min(answer.length, boxes.length); i++) {
            // The space at which a line wraps has a box, but a touch there may miss the link.
            if (answer[i] instanceof RectF && !((RectF) answer[i]).isEmpty()
                    && !Character.isWhitespace(text.charAt(first + i))) {
                boxes[i] = (RectF) answer[i];
            }
        }
        return new CharacterBoxes(first, boxes);
    }

    /**
     * From Android 12 an app that is just finishing a request for a node may answer the next one with the same node,
     * which lacks the boxes. So such an answer is asked for once more.
     */
    private static boolean ask(AccessibilityNodeInfo node, Bundle arguments) {
        return node.refreshWithExtraData(KEY, arguments)
                && (Extras.get(node, KEY) != null || node.refreshWithExtraData(KEY, arguments));
    }

    /** How many characters the app was asked about. */
    int measured() {
        return boxes.length;
    }

    /** One rectangle for each line that shows some of those characters within {@code clip}, and no other text. */
    List<Rect> linesOf(int start, int end, Rect clip) {
        int from = start - first;
        int to = Math.min(end - first, boxes.length);
        List<RectF> runs = new ArrayList<>();
        for (int i = from; i < to; i++) {
            if (boxes[i] == null || isPiledUp(i)) {
                continue;
            }
            RectF run = runs.isEmpty() ? null : runs.get(runs.size() - 1);
            if (run != null && continues(run, boxes[i], from, to)) {
                run.union(boxes[i]);
            } else {
                runs.add(new RectF(boxes[i]));
            }
        }
        List<Rect> lines = new ArrayList<>();
        for (RectF run : runs) {
            Rect line = new Rect();
            run.round(line);
            if (line.intersect(clip) && !line.isEmpty()) {
                lines.add(line);
            }
        }
        return lines;
    }

    /** Before Android 14 the characters that an ellipsis stands for keep their widths, and all begin in one place. */
    private boolean isPiledUp(int index) {
        return index > 0 && sharesAnEdge(boxes[index], boxes[index - 1])
                || index + 1 < boxes.length && sharesAnEdge(boxes[index], boxes[index + 1]);
    }

    private static boolean sharesAnEdge(RectF box, RectF other) {
        return other != null && box.top == other.top && (box.left == other.left || box.right == other.right);
    }

    /** Where a line changes direction, other words may stand between two parts of a link. */
    private boolean continues(RectF run, RectF box, int from, int to) {
        if (box.centerY() <= run.top || box.centerY() >= run.bottom) {
            return false;
        }
        float gapLeft = Math.min(run.right, box.right);
        float gapRight = Math.max(run.left, box.left);
        for (int i = 0; gapRight - gapLeft > 1 && i < boxes.length; i++) {
            RectF other = i < from || i >= to ? boxes[i] : null;
            if (other != null && other.centerX() > gapLeft && other.centerX() < gapRight
                    && other.centerY() > run.top && other.centerY() < run.bottom) {
                return false;
            }
        }
        return true;
    }

    private static Rect boundsOf(AccessibilityNodeInfo node) {
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        return bounds;
    }
}
