package app.phoned.companion.screen;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.RangeInfo;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** The wire crate's {@code Node}, without its depth. All that it holds has been charged to a budget. */
final class Node {
    private static final char PASSWORD_DOT = '•';

    final Rect bounds;
    final int flags;
    final String className;
    final String text;
    /** Names by id. */
    final Map<Integer, String> actions = new LinkedHashMap<>();
    String id = "";
    String description = "";
    String hint = "";
    String state = "";
    String error = "";
    int drawingOrder;
    /** Null if it has none. */
    RangeInfo range;

    private Node(Rect bounds, int flags, String className, String text) {
        this.bounds = bounds;
        this.flags = flags;
        this.className = className;
        this.text = text;
    }

    /** Null if the budget has no room for it. */
    static Node of(AccessibilityNodeInfo info, Rect bounds, Budget budget) {
        if (!budget.takeObject()) {
            return null;
        }
        Node node = new Node(
                bounds, NodeFlags.of(info), budget.takeText(info.getClassName()), budget.takeText(maskedText(info)));
        node.id = budget.takeText(info.getViewIdResourceName());
        node.description = budget.takeText(info.getContentDescription());
        node.hint = budget.takeText(info.getHintText());
        // A toolkit may give a field's value as its state.
        node.state = info.isPassword() ? "" : budget.takeText(info.getStateDescription());
        node.error = budget.takeText(info.getError());
        node.drawingOrder = info.getDrawingOrder();
        RangeInfo range = Offers.rangeOf(info);
        if (range != null && budget.takeObject()) {
            // A copy, since Android 11 wipes the original when its node is refreshed.
            node.range = new RangeInfo(range.getType(), range.getMin(), range.getMax(), range.getCurrent());
        }
        for (Map.Entry<Integer, String> action : Offers.actionsOf(info).entrySet()) {
            if (budget.takeObject()) {
                node.actions.put(action.getKey(), budget.takeText(action.getValue()));
            }
        }
        return node;
    }

    /** One line of a link in this node's text. Null if the budget has no room for it. */
    Node link(CharSequence words, Rect line, boolean continued, Budget budget) {
        return budget.takeObject()
                ? new Node(line, NodeFlags.ofLink(flags, continued), budget.takeText("link"), budget.takeText(words))
                : null;
    }

    /** Android leaves the last typed character of a password readable, and some toolkits all of it. */
    private static CharSequence maskedText(AccessibilityNodeInfo info) {
        CharSequence text = info.getText();
        if (text == null || !info.isPassword() || info.isShowingHintText()) {
            return text;
        }
        char[] dots = new char[text.length()];
        Arrays.fill(dots, PASSWORD_DOT);
        return new String(dots);
    }
}
