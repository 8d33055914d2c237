package app.phoned.companion.link;

import org.json.JSONException;
import org.json.JSONObject;

/** The answer to a call, already encoded. */
public final class Outcome {
    public static final Outcome DONE = of("done", "{}");

    final String json;

    private Outcome(String json) {
        this.json = json;
    }

    public static Outcome of(String kind, String bodyJson) {
        return new Outcome("{\"" + kind + "\":" + bodyJson + "}");
    }

    /** An outcome whose body has a single field. */
    public static Outcome of(String kind, String field, Object value) throws JSONException {
        return of(kind, new JSONObject().put(field, value).toString());
    }
}
