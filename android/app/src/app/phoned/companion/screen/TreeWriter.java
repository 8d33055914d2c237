package app.phoned.companion.screen;

import android.graphics.Rect;
import android.util.JsonWriter;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.RangeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Writes windows and their nodes as the wire crate's {@code Window} and {@code Node}. */
public final class TreeWriter {
    static final String OTHER_KIND = "other";

    private final JsonWriter json;
    private final Rect display;

    TreeWriter(JsonWriter json, Rect display) {
        this.json = json;
        this.display = display;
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

    void write(List<FetchedWindow> windows) throws IOException {
        for (FetchedWindow window : windows) {
            json.beginObject();
            if (window.info == null) {
                activeWindow(window.walk.root);
            } else {
                window(window.info);
            }
            json.name("active").value(window.isActive).name("focused").value(window.isFocused);
            text("title", window.title);
            text("package", window.packageName);
            // A window with no root is still listed, since it covers what lies below.
            if (window.walk != null) {
                json.name("nodes").beginArray();
                subtree(window.walk.root, 0);
                json.endArray();
            }
            json.endObject();
        }
    }

    private void window(AccessibilityWindowInfo window) throws IOException {
        json.name("id").value(window.getId()).name("kind").value(kindOf(window));
        rect("bounds", boundsOf(window, display));
        if (window.isInPictureInPictureMode()) {
            json.name("picture_in_picture").value(true);
        }
    }

    /** The active window, when its root is all that is known of it. */
    private void activeWindow(FetchedNode root) throws IOException {
        json.name("id").value(root.info.getWindowId()).name("kind").value("application");
        rect("bounds", boundsOf(root.info, display));
    }

    /** The children of a node that is not listed take its place. */
    private void subtree(FetchedNode node, int depth) throws IOException {
        if (node.listed != null) {
            node(node.listed, depth);
        }
        for (Link link : node.links) {
            for (Node line : link.lines) {
                node(line, depth + 1);
            }
        }
        for (FetchedNode child : node.children()) {
            subtree(child, node.listed == null ? depth : depth + 1);
        }
    }

    private void node(Node node, int depth) throws IOException {
        json.beginObject().name("d").value(depth);
        text("c", node.className);
        text("i", node.id);
        text("t", node.text);
        text("s", node.description);
        text("h", node.hint);
        json.name("f").value(node.flags);
        rect("b", node.bounds);
        json.name("o").value(node.drawingOrder);
        text("v", node.state);
        text("e", node.error);
        if (node.range != null) {
            range(node.range);
        }
        if (!node.actions.isEmpty()) {
            json.name("a").beginArray();
            for (Map.Entry<Integer, String> action : node.actions.entrySet()) {
                json.beginObject().name("id").value(action.getKey().intValue())
                        .name("name").value(action.getValue()).endObject();
            }
            json.endArray();
        }
        json.endObject();
    }

    private void range(RangeInfo range) throws IOException {
        json.name("r").beginObject()
                .name("min").value((double) range.getMin())
                .name("max").value((double) range.getMax())
                .name("current").value((double) range.getCurrent())
                .name("whole").value(range.getType() == RangeInfo.RANGE_TYPE_INT)
                .endObject();
    }

    private void text(String key, String text) throws IOException {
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
