package app.phoned.companion.link;

import android.graphics.Point;
import android.graphics.Rect;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONObject;

/** A call and its arguments. Types are checked here, because org.json's own getters would turn null into "null". */
public final class Call {
    private final String name;
    private final JSONObject arguments;
    /** The request's {@code valid}, not yet parsed. May be null. */
    private final Object valid;
    private final NewsLine line;
    private int display;

    private Call(String name, JSONObject arguments, Object valid, NewsLine line) {
        this.name = name;
        this.arguments = arguments;
        this.valid = valid;
        this.line = line;
    }

    static Call of(JSONObject request, NewsLine line) throws CallFailure {
        JSONObject call = as(JSONObject.class, request.opt("call"), "call");
        if (call.length() != 1) {
            throw malformed("call");
        }
        String name = call.keys().next();
        Object valid = request.isNull("valid") ? null : request.opt("valid");
        Call parsed = new Call(name, as(JSONObject.class, call.opt(name), "call"), valid, line);
        parsed.display = request.isNull("display") ? 0 : integer(request.opt("display"), "display");
        if (parsed.display < 0) {
            throw malformed("display");
        }
        return parsed;
    }

    public String name() {
        return name;
    }

    /** Android's id of the display that the request is for. Zero is the main one. */
    public int display() {
        return display;
    }

    /** That of the connection which the call came on, and not of one that has replaced it since. */
    public NewsLine newsLine() {
        return line;
    }

    /** Fails if the request has none. */
    public Validity validity() throws CallFailure {
        if (valid == null) {
            throw new CallFailure(Failure.UNSUPPORTED, "`" + name + "` is not a read, so its request needs `valid`");
        }
        return new Validity(new Call("valid", as(JSONObject.class, valid, "valid"), null, line));
    }

    public boolean has(String key) {
        return !arguments.isNull(key);
    }

    /** An argument that has fields of its own. */
    public Call part(String key) throws CallFailure {
        return new Call(key, as(JSONObject.class, arguments.opt(key), key), null, line);
    }

    public List<Call> parts(String key, int maxItems) throws CallFailure {
        JSONArray items = list(key, maxItems);
        List<Call> parts = new ArrayList<>();
        for (int i = 0; i < items.length(); i++) {
            parts.add(new Call(key, as(JSONObject.class, items.opt(i), key), null, line));
        }
        return parts;
    }

    /** From zero to 2^63 - 1: org.json would round anything larger. */
    public long count(String key) throws CallFailure {
        Object value = arguments.opt(key);
        long count = value instanceof Long ? (Long) value : integer(value, key);
        if (count < 0) {
            throw malformed(key);
        }
        return count;
    }

    public List<String> texts(String key, int maxItems) throws CallFailure {
        JSONArray items = list(key, maxItems);
        List<String> texts = new ArrayList<>();
        for (int i = 0; i < items.length(); i++) {
            texts.add(as(String.class, items.opt(i), key));
        }
        return texts;
    }

    public String text(String key) throws CallFailure {
        return as(String.class, arguments.opt(key), key);
    }

    public boolean flag(String key) throws CallFailure {
        return as(Boolean.class, arguments.opt(key), key);
    }

    public int millis(String key) throws CallFailure {
        int millis = integer(arguments.opt(key), key);
        if (millis < 0) {
            throw malformed(key);
        }
        return millis;
    }

    public int integer(String key) throws CallFailure {
        return integer(arguments.opt(key), key);
    }

    /** Always finite. */
    public float number(String key) throws CallFailure {
        float number = as(Number.class, arguments.opt(key), key).floatValue();
        if (!Float.isFinite(number)) {
            throw malformed(key);
        }
        return number;
    }

    /** Null if it is left out. */
    public Integer optionalInteger(String key) throws CallFailure {
        return has(key) ? as(Integer.class, arguments.opt(key), key) : null;
    }

    public Point point(String key) throws CallFailure {
        return point(arguments.opt(key), key);
    }

    public List<Point> points(String key, int maxItems) throws CallFailure {
        JSONArray items = list(key, maxItems);
        List<Point> points = new ArrayList<>();
        for (int i = 0; i < items.length(); i++) {
            points.add(point(items.opt(i), key));
        }
        return points;
    }

    public Rect rect(String key) throws CallFailure {
        return rect(arguments.opt(key), key);
    }

    public List<Rect> rects(String key, int maxItems) throws CallFailure {
        JSONArray items = list(key, maxItems);
        List<Rect> rects = new ArrayList<>();
        for (int i = 0; i < items.length(); i++) {
            rects.add(rect(items.opt(i), key));
        }
        return rects;
    }

    public static CallFailure malformed(String key) {
        return new CallFailure(Failure.BAD_REQUEST, "`" + key + "` is missing or malformed");
    }

    private JSONArray list(String key, int maxItems) throws CallFailure {
        JSONArray items = as(JSONArray.class, arguments.opt(key), key);
        if (items.length() > maxItems) {
            throw new CallFailure(Failure.BAD_REQUEST, "`" + key + "` may have " + maxItems + " items at most");
        }
        return items;
    }

    private static Point point(Object value, String key) throws CallFailure {
        JSONObject point = as(JSONObject.class, value, key);
        return new Point(integer(point.opt("x"), key), integer(point.opt("y"), key));
    }

    private static Rect rect(Object value, String key) throws CallFailure {
        JSONArray edges = as(JSONArray.class, value, key);
        return new Rect(integer(edges.opt(0), key), integer(edges.opt(1), key),
                integer(edges.opt(2), key), integer(edges.opt(3), key));
    }

    private static int integer(Object value, String key) throws CallFailure {
        return as(Integer.class, value, key);
    }

    private static <T> T as(Class<T> type, Object value, String key) throws CallFailure {
        if (!type.isInstance(value)) {
            throw malformed(key);
        }
        return type.cast(value);
    }
}
