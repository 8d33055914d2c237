package app.phoned.companion.link;

import android.graphics.Point;
import android.graphics.Rect;
import org.json.JSONArray;
import org.json.JSONObject;

/** A call and its arguments. Types are checked here, because org.json's own getters would turn null into "null". */
public final class Call {
    private final String name;
    private final JSONObject arguments;

    private Call(String name, JSONObject arguments) {
        this.name = name;
        this.arguments = arguments;
    }

    static Call of(JSONObject request) throws CallFailure {
        JSONObject call = as(JSONObject.class, request.opt("call"), "call");
        if (call.length() != 1) {
            throw malformed("call");
        }
        String name = call.keys().next();
        return new Call(name, as(JSONObject.class, call.opt(name), "call"));
    }

    public String name() {
        return name;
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

    public Point point(String key) throws CallFailure {
        JSONObject point = as(JSONObject.class, arguments.opt(key), key);
        return new Point(integer(point.opt("x"), key), integer(point.opt("y"), key));
    }

    public Rect rect(String key) throws CallFailure {
        JSONArray edges = as(JSONArray.class, arguments.opt(key), key);
        return new Rect(integer(edges.opt(0), key), integer(edges.opt(1), key),
                integer(edges.opt(2), key), integer(edges.opt(3), key));
    }

    public static CallFailure malformed(String key) {
        return new CallFailure(Failure.BAD_REQUEST, "`" + key + "` is missing or malformed");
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
