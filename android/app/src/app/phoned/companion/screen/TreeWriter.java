package app.phoned.companion.screen;

import android.graphics.Rect;
import android.util.JsonWriter;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.io.IOException;
import java.util.Arrays;

/** Writes windows and their nodes as the wire crate's {@code Window} and {@code Node}. */
public final class TreeWriter {
    static final String OTHER_KIND = "other";

    private static final char PASSWORD_DOT = '•';

    private final JsonWriter json;
    private final Rect display;
    private final Budget budget;

    TreeWriter(JsonWriter json, Rect display, Budget budget) {
        this.json = json;
        this.display = display;
        this.budget = budget;
    }

    /** The bounds that a read reports: the part on the display, or all zeros, as in a dump. */
    public static Rect boundsOf(AccessibilityNodeInfo node, Rect display) {
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        return clip(bounds, display);
    }

    static Rect boundsOf(AccessibilityWindowInfo window, Rect display) {
        Rect bounds = new Rect();
        window.getBoundsInScreen(bounds);
        return clip(bounds, display);
    }

    /** A window with a null root is still listed, since it covers what lies below. */
    void window(AccessibilityWindowInfo window, AccessibilityNodeInfo root, KeyboardCover cover) throws IOException {
        json.beginObject().name("id").value(window.getId()).name("kind").value(kindOf(window));
        text("title", window.getTitle());
        rect("bounds", boundsOf(window, display));
        json.name("active").value(window.isActive()).name("focused").value(window.isFocused());
        if (root != null) {
            contents(root, cover);
        }
        json.endObject();
    }

    /** The active window, when its root is all that is known of it. */
    void activeWindow(AccessibilityNodeInfo root) throws IOException {
        json.beginObject().name("id").value(root.getWindowId()).name("kind").value("application");
        rect("bounds", boundsOf(root, display));
        json.name("active").value(true).name("focused").value(true);
        contents(root, KeyboardCover.NONE);
        json.endObject();
    }

    private void contents(AccessibilityNodeInfo root, KeyboardCover cover) throws IOException {
        text("package", root.getPackageName());
        json.name("nodes").beginArray();
        NodeWalk walk = new NodeWalk(root, cover, budget);
        do {
            node(walk.node(), walk.depth());
        } while (walk.advance());
        json.endArray();
    }

    private void node(AccessibilityNodeInfo node, int depth) throws IOException {
        json.beginObject().name("d").value(depth);
        text("c", node.getClassName());
        text("i", node.getViewIdResourceName());
        text("t", maskedText(node));
        text("s", node.getContentDescription());
        text("h", node.getHintText());
        json.name("f").value(NodeFlags.of(node));
        rect("b", boundsOf(node, display));
        json.name("o").value(node.getDrawingOrder()).endObject();
    }

    /** Android leaves the last typed character of a password readable, and some toolkits all of it. */
    private static CharSequence maskedText(AccessibilityNodeInfo node) {
        CharSequence text = node.getText();
        if (text == null || !node.isPassword() || node.isShowingHintText()) {
            return text;
        }
        char[] dots = new char[text.length()];
        Arrays.fill(dots, PASSWORD_DOT);
        return new String(dots);
    }

    private void text(String key, CharSequence value) throws IOException {
        String text = budget.takeText(value);
        if (!text.isEmpty()) {
            json.name(key).value(text);
        }
    }

    private void rect(String key, Rect rect) throws IOException {
        json.name(key).beginArray().value(rect.left).value(rect.top).value(rect.right).value(rect.bottom).endArray();
    }

    private static Rect clip(Rect bounds, Rect display) {
        return bounds.intersect(display) ? bounds : new Rect();
    }

    static String kindOf(AccessibilityWindowInfo window) {
        switch (window.getType()) {
            case AccessibilityWindowInfo.TYPE_APPLICATION:
                return "application";
            case AccessibilityWindowInfo.TYPE_INPUT_METHOD:
                return "keyboard";
            case AccessibilityWindowInfo.TYPE_SYSTEM:
                return "system";
            default:
                return OTHER_KIND;
        }
    }
}
