package app.phoned.companion.link;

import java.util.HashMap;
import java.util.Map;

/** What each call is, and which thread runs it. A call that is not listed is an input, so a new one starts guarded. */
public final class CallTable {
    private static final Map<String, Row> ROWS = new HashMap<>();
    private static final Row UNLISTED = new Row(Kind.INPUT, Lane.INPUTS);

    /** Only an input is checked against the owner's state and its validity. */
    public enum Kind { READ, OWNER_CONTROL, INPUT }

    /** The calls of one lane run in order. {@code IMMEDIATE} is the connection's own thread. */
    enum Lane { IMMEDIATE, READS, SLOW_READS, CONTROLS, INPUTS }

    static {
        mark("ping", Kind.READ, Lane.IMMEDIATE);
        mark("read", Kind.READ, Lane.READS);
        mark("screenshot", Kind.READ, Lane.SLOW_READS);
        mark("list_apps", Kind.READ, Lane.SLOW_READS);
        mark("describe_packages", Kind.READ, Lane.SLOW_READS);
        mark("follow_notifications", Kind.READ, Lane.SLOW_READS);
        mark("plan_start", Kind.READ, Lane.READS);
        mark("hand_over", Kind.OWNER_CONTROL, Lane.CONTROLS);
        mark("show", Kind.OWNER_CONTROL, Lane.CONTROLS);
        mark("sync", Kind.OWNER_CONTROL, Lane.CONTROLS);
        mark("ack", Kind.OWNER_CONTROL, Lane.CONTROLS);
        mark("set_paused", Kind.OWNER_CONTROL, Lane.CONTROLS);
        mark("report", Kind.OWNER_CONTROL, Lane.CONTROLS);
        // These take focus, move a window or count touches, so they must not run in the middle of an input.
        mark("get_clipboard", Kind.READ, Lane.INPUTS);
        mark("describe_resume", Kind.READ, Lane.INPUTS);
        mark("move_banner", Kind.OWNER_CONTROL, Lane.INPUTS);
        mark("close_test_screen", Kind.OWNER_CONTROL, Lane.INPUTS);
    }

    private CallTable() {}

    public static Kind kindOf(Call call) {
        return ROWS.getOrDefault(call.name(), UNLISTED).kind;
    }

    /** Whether it is an input, or takes focus or moves a window as one may. */
    public static boolean disturbsScreen(Call call) {
        return laneOf(call) == Lane.INPUTS;
    }

    static Lane laneOf(Call call) {
        return ROWS.getOrDefault(call.name(), UNLISTED).lane;
    }

    private static void mark(String name, Kind kind, Lane lane) {
        ROWS.put(name, new Row(kind, lane));
    }

    private static final class Row {
        final Kind kind;
        final Lane lane;

        Row(Kind kind, Lane lane) {
            this.kind = kind;
            this.lane = lane;
        }
    }
}
