package app.phoned.companion.rig;

import java.util.List;

/** Calls that change the phone, written as for {@link Json#of}. */
public final class Inputs {
    public static final String TAP = "{gesture:{from:{x:500,y:2000},to:{x:500,y:2000},hold_ms:10,move_ms:0}}";
    public static final String HOME = "{global:{action:home}}";
    public static final String LAUNCH = "{launch:{package:'app.phoned.companion'}}";
    /** One of each, and a call that the companion does not know. */
    public static final List<String> ALL = List.of(
            TAP, HOME, LAUNCH, "{set_text:{field:[0,0,1,1],text:x,append:false,via:action}}", "{editor_action:{}}",
            "{open_link:{url:'geo:0,0',package:''}}", "{set_clipboard:{text:x}}", "{wake:{}}", "{open_test_screen:{}}",
            "{teleport:{}}");

    private Inputs() {}
}
