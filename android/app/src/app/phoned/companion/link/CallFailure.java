package app.phoned.companion.link;

import java.util.Locale;
import org.json.JSONObject;

/** A failure that the daemon is told about. Its message never holds text that was to be typed. */
public final class CallFailure extends Exception {
    private static final long serialVersionUID = 1;

    private final Failure code;

    public CallFailure(Failure code, String message) {
        this(code, message, null);
    }

    public CallFailure(Failure code, String message, Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    public Outcome outcome() {
        String name = code.name().toLowerCase(Locale.ROOT);
        return Outcome.of("failed", "{\"code\":\"" + name + "\",\"message\":" + JSONObject.quote(getMessage()) + "}");
    }
}
