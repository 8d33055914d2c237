package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.os.Build;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.inputmethod.EditorInfo;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

@RunWith(RobolectricTestRunner.class)
public final class TypingTest {
    private static final String ACTION = "action";
    private static final String CONNECTION = "input_connection";

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void theActionAppendsAndReplacesInAnyScript() {
        daemon.tap("Name");
        assertEquals(List.of("नमस्ते", "नमस्ते 👍🏽", "שלום", "Name"), typeSamples(ACTION));
    }

    @Test
    @Config(sdk = 37)
    public void theInputConnectionDoesTheSameWhereverTheCursorIs() {
        daemon.tap("Name");
        assertEquals(List.of("नमस्ते", "नमस्ते 👍🏽", "שלום", "Name"), typeSamples(CONNECTION));
    }

    @Test
    @Config(sdk = 30)
    public void theInputConnectionNeedsAndroid13() {
        daemon.tap("Name");
        assertEquals("unsupported", type("Name", "x", false, CONNECTION));
    }

    @Test
    public void aFieldsFilterStillApplies() {
        daemon.tap("Short");
        assertEquals("done", type("Short", "1234567", false, ACTION));
        assertEquals("12345", daemon.read().node("Short").text("t"));
    }

    @Test
    public void typesNothingUnlessTheExpectedFieldHasFocus() {
        assertEquals("not_focused", type("Name", "x", false, ACTION));
        assertEquals("not_focused", daemon.result("{editor_action:{}}"));
        daemon.tap("Name");
        assertEquals("not_focused", type("Secret", "x", false, ACTION));
        assertEquals("bad_request", type("Name", "x", false, "telepathy"));
        assertEquals("", device.activity().name.getText().toString());
    }

    @Test
    public void theActionSetsAPasswordButCannotAppendToIt() {
        daemon.tap("Secret");
        assertEquals("done", type("Secret", "hunter2", false, ACTION));
        assertEquals("unsupported", type("Secret", "!", true, ACTION));
        Json secret = daemon.read().node("Secret");
        assertEquals("•••••••", secret.text("t"));
        assertTrue(secret.has(Json.Flag.PASSWORD));
    }

    @Test
    public void masksAPasswordThatItsAppReportsInTheClear() {
        device.activity().name.setText("hunter2");
        device.activity().name.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(host, node);
                node.setPassword(true);
            }
        });
        assertEquals("•••••••", daemon.read().node("Name").text("t"));
    }

    @Test
    public void pressesTheEditorAction() {
        List<Integer> actions = new ArrayList<>();
        device.activity().name.setImeOptions(EditorInfo.IME_ACTION_SEARCH);
        device.activity().name.setOnEditorActionListener((view, action, key) -> actions.add(action));
        daemon.tap("Name");
        assertEquals("done", daemon.result("{editor_action:{}}"));
        MainLoop.runUntil("the action arrives", () -> !actions.isEmpty());
        int expected = Build.VERSION.SDK_INT >= 33 ? EditorInfo.IME_ACTION_SEARCH : EditorInfo.IME_ACTION_UNSPECIFIED;
        assertEquals(List.of(expected), actions);
    }

    /** Returns what the field reads as after each step. */
    private List<String> typeSamples(String route) {
        List<String> shown = new ArrayList<>();
        for (String text : List.of("नमस्ते", " 👍🏽", "שלום", "")) {
            device.activity().name.setSelection(0);
            assertEquals("done", type("Name", text, shown.size() < 2, route));
            shown.add(daemon.read().node("Name").text("t"));
        }
        return shown;
    }

    private String type(String hint, String text, boolean append, String route) {
        return daemon.result("{set_text:{field:%s,text:%s,append:%b,via:%s}}",
                daemon.read().node(hint).text("b"), JSONObject.quote(text), append, route);
    }
}
