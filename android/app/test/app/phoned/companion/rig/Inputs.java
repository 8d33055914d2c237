package app.phoned.companion.rig;

import java.util.List;

/** Calls that change the phone, written as for {@link Json#of}. */
public final class Inputs {
    public static final String TAP = "{gesture:{from:{x:500,y:2000},to:{x:500,y:2000},hold_ms:10,move_ms:0}}";
    public static final String HOME = "{global:{action:home}}";
    public static final String LAUNCH = "{launch:{package:'app.phoned.companion'}}";
    public static final String STROKES = "{strokes:{strokes:[{points:[{x:500,y:2000}],start_ms:0,duration_ms:10}]}}";
    /** One of each, and a call that the companion does not know. */
    public static final List<String> ALL = List.of(
            TAP, HOME, LAUNCH, "{set_text:{field:[0,0,1,1],text:x,append:false,via:action}}", "{editor_action:{}}",
            "{open_link:{url:'geo:0,0',package:''}}", "{set_clipboard:{text:x}}", "{wake:{}}", "{open_test_screen:{}}",
            STROKES, "{use_notification:{key:k,posted_ms:1,title:x,deed:{dismiss:{}}}}",
            "{view_action:{view:{window:7,bounds:[0,0,1,1],class:x,id:'',texts:[]},action:{set_range:{value:1}}}}",
            "{check:{}}", "{teleport:{}}");

    private Inputs() {}
}
