package app.phoned.companion.rig;

import java.util.ArrayList;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** A JSON value that is short to write and to look into. */
public record Json(Object value) {
    /** A format string of lenient JSON: keys need no quotes, and strings may take single ones. */
    public static Json of(String format, Object... arguments) {
        try {
            return new Json(new JSONObject(String.format(format, arguments)));
        } catch (JSONException e) {
            throw new AssertionError(e);
        }
    }

    /** Follows keys; the value is null where one is missing. */
    public Json at(String... path) {
        Object found = value;
        for (String key : path) {
            found = found instanceof JSONObject object ? object.opt(key) : null;
        }
        return new Json(found);
    }

    public String text(String... path) {
        Object found = at(path).value;
        return found == null ? "" : found.toString();
    }

    public int number(String... path) {
        return (Integer) at(path).value;
    }

    public List<Json> list(String... path) {
        List<Json> items = new ArrayList<>();
        if (at(path).value instanceof JSONArray array) {
            for (int i = 0; i < array.length(); i++) {
                items.add(new Json(array.opt(i)));
            }
        }
        return items;
    }

    /** Of a screen: the nodes of all windows. */
    public List<Json> nodes() {
        return list("windows").stream().flatMap(window -> window.list("nodes").stream()).toList();
    }

    /** Of a screen: the texts that it shows, in order. */
    public List<String> texts() {
        return nodes().stream().map(node -> node.text("t")).filter(text -> !text.isEmpty()).toList();
    }

    /** Of a screen: the node with that text or hint. */
    public Json node(String label) {
        return nodes().stream().filter(node -> label.equals(node.text("t")) || label.equals(node.text("h")))
                .findFirst().orElseThrow(() -> new AssertionError("no " + label + " in " + this));
    }

    /** Of a screen: the nodes of that class, named with or without its package. */
    public List<Json> nodesOf(String className) {
        return nodes().stream().filter(node -> ("." + node.text("c")).endsWith("." + className)).toList();
    }

    /** Of a node. */
    public boolean has(Flag flag) {
        return (number("f") & 1 << flag.ordinal()) != 0;
    }

    @Override
    public String toString() {
        return String.valueOf(value);
    }

    /** In the order of their bits in the wire crate. */
    public enum Flag {
        CHECKABLE, CHECKED, CLICKABLE, ENABLED, FOCUSABLE, FOCUSED, SCROLLABLE, LONG_CLICKABLE, PASSWORD, SELECTED,
        EDITABLE, SHOWING_HINT, SCROLLS_FORWARD, SCROLLS_BACKWARD, SCROLLS_SIDEWAYS, SENSITIVE, INVALID, SETS_RANGE,
        LINK, LINK_CONTINUED
    }
}
