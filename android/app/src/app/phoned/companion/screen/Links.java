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
        for (Link link : linksOf(node)) {
            words.add(node.getText().subSequence(link.start, link.end).toString());
        }
        return words;
    }

    /**
     * The spans of the links with those words that a read would list for {@code node}, in its order. The node must
     * have no links yet, and is refreshed.
     */
    static List<ClickableSpan> listedSpans(FetchedNode node, String words) {
        new Links(new Budget()).addTo(Collections.singletonList(node));
        List<ClickableSpan> found = new ArrayList<>();
        for (Link link : node.links) {
            if (words.equals(link.lines.get(0).text)) {
                found.add(link.span);
            }
        }
        return found;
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
        List<Link> links = linksOf(node.info);
        if (links.isEmpty() || textsLeft == 0 || charsLeft <= 0 || !CharacterBoxes.areOffered(node.info)
                || !budget.mayFetch()) {
            return;
        }
        textsLeft--;
        String text = node.info.getText().toString();
        int end = 0;
        for (Link link : links) {
            end = Math.max(end, link.end);
        }
        CharacterBoxes boxes = CharacterBoxes.fetch(node.info, links.get(0).start, end);
        charsLeft -= boxes.measured();
        for (Link link : links) {
            String words = text.substring(link.start, link.end);
            List<Rect> lines = boxes.linesOf(link.start, link.end, node.listed.bounds);
            if (!lines.isEmpty() && !hasChildFor(node, words, lines.get(0))) {
                addLines(node, link, words, lines);
            }
        }
    }

    private void addLines(FetchedNode node, Link link, String words, List<Rect> lines) {
        for (int line = 0; line < lines.size(); line++) {
            Node listed = node.listed.link(words, lines.get(line), line > 0, budget);
            if (listed != null) {
                link.lines.add(listed);
            }
        }
        if (!link.lines.isEmpty()) {
            node.links.add(link);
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
     * In the text's order. An app's own spans cannot leave its process, so Android sends stand-ins that are
     * {@code ClickableSpan}s too.
     */
    private static List<Link> linksOf(AccessibilityNodeInfo node) {
        Map<Integer, Link> byStart = new TreeMap<>();
        if (node.getText() instanceof Spanned && !node.isEditable() && !node.isPassword()) {
            Spanned text = (Spanned) node.getText();
            for (ClickableSpan span : text.getSpans(0, text.length(), ClickableSpan.class)) {
                int start = text.getSpanStart(span);
                // Of two in one place, a touch fires the first.
                if (start >= 0 && start < text.getSpanEnd(span) && !byStart.containsKey(start)) {
                    byStart.put(start, new Link(span, start, text.getSpanEnd(span)));
                }
            }
        }
        return new ArrayList<>(byStart.values());
    }
}
