package app.phoned.companion;

import static android.text.InputType.TYPE_CLASS_NUMBER;
import static android.text.InputType.TYPE_CLASS_TEXT;
import static android.text.InputType.TYPE_NUMBER_VARIATION_PASSWORD;
import static android.text.InputType.TYPE_TEXT_VARIATION_PASSWORD;
import static android.text.InputType.TYPE_TEXT_VARIATION_URI;
import static android.text.InputType.TYPE_TEXT_VARIATION_VISIBLE_PASSWORD;
import static android.text.InputType.TYPE_TEXT_VARIATION_WEB_PASSWORD;
import static org.junit.Assert.assertEquals;

import android.view.View;
import android.view.inputmethod.EditorInfo;
import android.widget.EditText;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.Keyboard;
import app.phoned.companion.rig.MainLoop;
import java.util.ArrayList;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** Typing into a field that Android hides from the service. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 37)
public final class HiddenFieldTest {
    private static final String OWN_APP = "{package:'app.phoned.companion'}";
    private static final String SET_TEXT = "{set_text:{field:[0,0,1,1],text:'%s',append:%b,via:%s,hidden:%s}}";
    private static final String CONNECTION = "input_connection";

    @Rule
    public final Device device = new Device();
    private final List<Integer> actions = new ArrayList<>();
    private Daemon daemon;
    private EditText field;

    @Before
    public void focusASensitiveField() {
        daemon = device.connect();
        field = device.activity().name;
        field.setImeOptions(EditorInfo.IME_ACTION_GO);
        field.setOnEditorActionListener((view, action, key) -> actions.add(action));
        daemon.tap("Name");
        field.setAccessibilityDataSensitive(View.ACCESSIBILITY_DATA_SENSITIVE_YES);
    }

    @Test
    public void typesAndPressesEnterThroughTheConnection() {
        assertEquals("done", type("old", OWN_APP));
        assertEquals("done", type("12", OWN_APP));
        assertEquals("done", daemon.result(SET_TEXT, "34", true, CONNECTION, OWN_APP));
        assertEquals("1234", field.getText().toString());
        assertEquals("done", enter(OWN_APP));
        MainLoop.runUntil("the action arrives", () -> !actions.isEmpty());
        assertEquals(List.of(EditorInfo.IME_ACTION_GO), actions);
    }

    @Test
    public void typesIntoAWindowThatIsHiddenWhole() {
        field.getRootView().setAccessibilityDataSensitive(View.ACCESSIBILITY_DATA_SENSITIVE_YES);
        assertEquals(List.of(), daemon.read().nodes());
        assertEquals("done", type("x", "{package:''}"));
        assertEquals("x", field.getText().toString());
    }

    @Test
    public void doesNothingUnlessItIsAskedRightly() {
        assertEquals("not_focused", type("x", "null"));
        assertEquals("not_focused", enter("null"));
        assertEquals("unsupported", daemon.result(SET_TEXT, "x", false, "action", OWN_APP));
        assertEquals("not_focused", type("x", "{package:'com.example'}"));
        assertEquals("not_focused", enter("{package:'com.example'}"));
        assertEquals("not_focused", enter("{package:'',password:true}"));
        for (String malformed : List.of("true", "{}", "{package:'',password:yes}")) {
            assertEquals(List.of("bad_request", "bad_request"), List.of(type("x", malformed), enter(malformed)));
        }
        assertUntouched();
    }

    @Test
    public void aPasswordGoesOnlyIntoAFieldThatMasksIt() {
        String password = "{package:'',password:true}";
        // A link's variation has the same bits as a number password's.
        for (int variation : new int[] {0, TYPE_TEXT_VARIATION_URI, TYPE_TEXT_VARIATION_VISIBLE_PASSWORD}) {
            setInputType(TYPE_CLASS_TEXT | variation);
            assertEquals("not_focused", type("1", password));
        }
        assertUntouched();
        for (int type : new int[] {TYPE_CLASS_TEXT | TYPE_TEXT_VARIATION_PASSWORD,
                TYPE_CLASS_TEXT | TYPE_TEXT_VARIATION_WEB_PASSWORD,
                TYPE_CLASS_NUMBER | TYPE_NUMBER_VARIATION_PASSWORD}) {
            setInputType(type);
            assertEquals("done", daemon.result(SET_TEXT, "1", true, CONNECTION, password));
        }
        assertEquals("111", field.getText().toString());
    }

    @Test
    public void aPasswordThatIsShownInTheClearTakesText() {
        setInputType(TYPE_CLASS_TEXT | TYPE_TEXT_VARIATION_PASSWORD);
        field.setTransformationMethod(null);
        assertEquals("done", type("x", "{package:'',password:false}"));
        assertEquals("x", field.getText().toString());
    }

    @Test
    public void aFieldThatTheServiceSeesMustStillBeTheExpectedOne() {
        daemon.tap("Short");
        assertEquals("not_focused", type("x", OWN_APP));
        assertEquals("done", daemon.result("{set_text:{field:%s,text:x,append:false,via:action,hidden:%s}}",
                daemon.read().node("Short").text("b"), OWN_APP));
        assertEquals("x", daemon.read().node("Short").text("t"));
    }

    @Test
    public void needsAConnection() {
        // The first ends the input, and the second starts one that has no connection.
        for (int i = 0; i < 2; i++) {
            Keyboard.connect(device.service(), device.activity().title);
            assertEquals(List.of("unsupported", "unsupported"), List.of(type("x", OWN_APP), enter(OWN_APP)));
        }
        assertUntouched();
    }

    @Test
    public void neverUsesAConnectionThatStillLeadsToTalk() {
        field.setId(R.id.draft);
        Keyboard.connect(device.service(), field);
        for (String hidden : List.of(OWN_APP, "{package:''}")) {
            assertEquals(List.of("not_focused", "not_focused"), List.of(type("x", hidden), enter(hidden)));
        }
        assertUntouched();
    }

    @Test
    public void saysSoWhenFocusMovesAtTheLastMoment() {
        Json valid = Json.of("{until_ms:%d,focused_window:%d}", Long.MAX_VALUE, Device.APP_WINDOW);
        for (Json call : List.of(
                Json.of(SET_TEXT, "x", false, CONNECTION, OWN_APP), Json.of("{editor_action:{hidden:%s}}", OWN_APP))) {
            // The window list that follows the search for focus is the last check's.
            device.system.duringNext("findFocus",
                    () -> device.system.duringNext("getWindows", () -> Keyboard.connect(device.service(), field)));
            assertEquals("not_focused", daemon.result(daemon.request(valid, call)));
        }
        assertUntouched();
    }

    private void setInputType(int type) {
        field.setInputType(type);
        Keyboard.connect(device.service(), field);
    }

    private void assertUntouched() {
        MainLoop.turn();
        assertEquals("", field.getText().toString());
        assertEquals(List.of(), actions);
    }

    private String type(String text, String hidden) {
        return daemon.result(SET_TEXT, text, false, CONNECTION, hidden);
    }

    private String enter(String hidden) {
        return daemon.result("{editor_action:{hidden:%s}}", hidden);
    }
}
