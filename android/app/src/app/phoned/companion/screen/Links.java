package app.phoned.companion.screen;

import android.graphics.Rect;
import android.text.Spanned;
import android.text.style.ClickableSpan;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gives the links inside texts nodes of their own, within the limits of one read. */
final class Links {
    /** Each text is one more trip to its app's UI thread, which then measures every character. */
    private static final int MAX_TEXTS = 40;
    private static final int MAX_CHARS = 30_000;

    private final Budget budget;
    private int textsLeft = MAX_TEXTS;
    private int charsLeft = MAX_CHARS;

    Links(Budget budget) {
        this.budget = budget;
    }

    /** The words of each link in a node's text. */
    static List<String> wordsOf(AccessibilityNodeInfo node) {
        List<String> words = new ArrayList<>();
        for (Map.Entry<Integer, Integer> span : spansOf(node).entrySet()) {
            words.add(node.getText().subSequence(span.getKey(), span.getValue()).toString());
        }
        return words;
    }

    void addTo(List<FetchedNode> nodes) {
        for (FetchedNode node : nodes) {
            // Every link of a web page is a node already.
            if (node.page == null && node.level < Budget.MAX_DEPTH) {
                addTo(node);
            }
        }
    }

    private void addTo(FetchedNode node) {
        Map<Integer, Integer> spans = spansOf(node.info);
        if (spans.isEmpty() || textsLeft == 0 || charsLeft <= 0 || !CharacterBoxes.areOffered(node.info)
                || !budget.mayFetch()) {
            return;
        }
        textsLeft--;
        String text = node.info.getText().toString();
        CharacterBoxes boxes =
                CharacterBoxes.fetch(node.info, Collections.min(spans.keySet()), Collections.max(spans.values()));
        charsLeft -= boxes.measured();
        for (Map.Entry<Integer, Integer> span : spans.entrySet()) {
            String words = text.substring(span.getKey(), span.getValue());
            List<Rect> lines = boxes.linesOf(span.getKey(), span.getValue(), node.listed.bounds);
            if (!lines.isEmpty() && !hasChildFor(node, words, lines.get(0))) {
                addLines(node, words, lines);
            }
        }
    }

    private void addLines(FetchedNode node, String words, List<Rect> lines) {
        for (int line = 0; line < lines.size(); line++) {
            Node link = node.listed.link(words, lines.get(line), line > 0, budget);
            if (link != null) {
                node.links.add(link);
            }
        }
    }

    private static boolean hasChildFor(FetchedNode node, String words, Rect line) {
        for (FetchedNode child : node.children()) {
            Node listed = child.listed;
            if (listed != null && child.info.isClickable() && Rect.intersects(listed.bounds, line)
                    && (listed.bounds.contains(line.centerX(), line.centerY())
                            || words.equals(listed.text) || words.equals(listed.description))) {
                return true;
            }
        }
        return false;
    }

    /**
     * Ends by starts, in order. An app's own spans cannot leave its process, so Android sends stand-ins that are
     * {@code ClickableSpan}s too.
     */
    private static Map<Integer, Integer> spansOf(AccessibilityNodeInfo node) {
        Map<Integer, Integer> spans = new TreeMap<>();
        if (node.getText() instanceof Spanned && !node.isEditable() && !node.isPassword()) {
            Spanned text = (Spanned) node.getText();
            for (ClickableSpan span : text.getSpans(0, text.length(), ClickableSpan.class)) {
                int start = text.getSpanStart(span);
                // Of two in one place, a touch fires the first.
                if (start >= 0 && start < text.getSpanEnd(span) && !spans.containsKey(start)) {
                    spans.put(start, text.getSpanEnd(span));
                }
            }
        }
        return spans;
    }
}
