package app.phoned.companion;

import static android.view.accessibility.AccessibilityWindowInfo.TYPE_ACCESSIBILITY_OVERLAY;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_APPLICATION;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_INPUT_METHOD;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_SYSTEM;
import static app.phoned.companion.rig.Inputs.HOME;
import static app.phoned.companion.rig.Inputs.TAP;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.robolectric.Shadows.shadowOf;

import android.content.ClipboardManager;
import android.graphics.Rect;
import android.os.SystemClock;
import android.view.MotionEvent;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import android.view.inputmethod.InputConnectionWrapper;
import android.view.inputmethod.SurroundingText;
import android.widget.EditText;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Inputs;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.SystemServer.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowSystemClock;

/** An input is dropped if it comes late, or on another screen than it was meant for. */
@RunWith(RobolectricTestRunner.class)
public final class ValidityTest {
    /** Longer than a test waits, so that only {@link #outlastTheDeadline} makes an input late. */
    private static final Duration VALID_FOR = Duration.ofSeconds(40);
    private static final String SAME_SCREEN = ",rotation:0,focused_window:7,touched_window:7";
    private static final Rect UNDER_THE_TAP = new Rect(0, 1500, 1080, 2400);
    private static final String FIND_ROOT = "findAccessibilityNodeInfoByAccessibilityId";

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void anInputWithNoValidityIsUnsupported() {
        assertAllInputs(null, "unsupported");
    }

    @Test
    public void aMalformedValidityIsABadRequest() {
        for (String valid : List.of("{}", "{until_ms:-1}", "{until_ms:'9'}", "{until_ms:18446744073709551615}",
                "{until_ms:999999,focused_window:'7'}")) {
            assertAllInputs(Json.of(valid), "bad_request");
        }
    }

    @Test
    public void everyInputExpiresEvenIfThePhoneSleptThroughItsDeadline() {
        Json valid = valid(SAME_SCREEN);
        outlastTheDeadline();
        assertAllInputs(valid, "expired");
    }

    @Test
    public void anInputExpiresBehindALongGestureThatItselfRunsToItsEnd() {
        Json valid = valid("");
        int press = daemon.request(
                valid, Json.of("{gesture:{from:{x:5,y:2000},to:{x:5,y:2000},hold_ms:60000,move_ms:0}}"));
        int queued = daemon.request(valid, Json.of(HOME));
        assertEquals("done", daemon.result("{ping:{}}"));
        MainLoop.runUntil("the finger lands", () -> !device.touches.isEmpty());
        MainLoop.skip(Duration.ofSeconds(60));
        assertEquals(List.of("done", "expired"), List.of(daemon.result(press), daemon.result(queued)));
        assertEquals(MotionEvent.ACTION_UP, device.touches.get(device.touches.size() - 1).getAction());
        assertEquals(List.of(), device.shadow().getGlobalActionsPerformed());
    }

    @Test
    public void theDeadlineIsCheckedAfterTheWindowsAreLookedUp() {
        for (String input : List.of(TAP, HOME)) {
            Json valid = valid(SAME_SCREEN);
            device.system.duringNext("getWindows", ValidityTest::outlastTheDeadline);
            assertEquals("expired", result(valid, input));
        }
        assertNothingWasDone();
    }

    @Test
    public void aLaunchExpiresWhileItsAppIsLookedUp() {
        device.service().duringPackageLookUp = ValidityTest::outlastTheDeadline;
        assertEquals("expired", result(valid(""), Inputs.LAUNCH));
        assertNothingWasDone();
    }

    @Test
    public void typingIsCheckedAgainOnceASlowAppHasFoundItsField() {
        List<Integer> actions = new ArrayList<>();
        device.activity().name.setOnEditorActionListener((view, action, key) -> actions.add(action));
        daemon.tap("Name");
        for (String input : List.of(setText("Name", "action"), "{editor_action:{}}")) {
            device.system.duringNext("findFocus", ValidityTest::outlastTheDeadline);
            assertEquals("expired", result(valid(""), input));

            device.system.duringNext("findFocus", this::showDialog);
            assertEquals("window_changed", result(valid(",focused_window:7"), input));
            device.system.remove(8);

            CompletableFuture<Void> asked = new CompletableFuture<>();
            CompletableFuture<Void> paused = new CompletableFuture<>();
            device.system.duringNext("findFocus", () -> {
                asked.complete(null);
                paused.join();
            });
            int typing = daemon.request(input);
            MainLoop.runUntil("the app is asked", asked::isDone);
            assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
            paused.complete(null);
            assertEquals("paused", daemon.result(typing));
            assertEquals("done", daemon.result("{set_paused:{paused:false}}"));
        }
        assertEquals("", device.activity().name.getText().toString());
        assertEquals(List.of(), actions);
    }

    @Test
    @Config(sdk = 37)
    public void typingExpiresWhileTheInputConnectionAnswers() {
        EditText slow = new EditText(device.activity()) {
            @Override
            public InputConnection onCreateInputConnection(EditorInfo editor) {
                return new InputConnectionWrapper(super.onCreateInputConnection(editor), false) {
                    @Override
                    public SurroundingText getSurroundingText(int before, int after, int flags) {
                        outlastTheDeadline();
                        return super.getSurroundingText(before, after, flags);
                    }
                };
            }
        };
        slow.setText("Kept");
        device.activity().column.addView(slow, 0);
        MainLoop.skip(Duration.ofSeconds(1));
        daemon.tap("Kept");
        assertEquals("expired", result(valid(""), setText("Kept", "input_connection")));
        assertEquals("Kept", slow.getText().toString());
        assertFalse(slow.hasSelection());
    }

    @Test
    public void noInputIsMadeOnceADialogHasFocusThoughTheLastReadIsCached() {
        Json valid = valid(",focused_window:7");
        showDialog();
        assertAllInputs(valid, "window_changed");
        device.system.remove(8);
        assertEquals("done", result(valid, TAP));
    }

    @Test
    public void noInputIsMadeInAnotherRotation() {
        assertAllInputs(valid(",rotation:1"), "window_changed");
    }

    @Test
    public void aGestureNeedsTheSameWindowWhereItBegins() {
        Json valid = valid(SAME_SCREEN);
        for (int type : new int[] {TYPE_APPLICATION, TYPE_INPUT_METHOD, TYPE_SYSTEM}) {
            device.show(new Window(8, type, UNDER_THE_TAP, false, null));
            assertEquals("window_changed", result(valid, TAP));
            device.system.remove(8);
        }
        assertNothingWasDone();

        device.show(new Window(8, TYPE_ACCESSIBILITY_OVERLAY, UNDER_THE_TAP, false, null));
        // A window's right edge is outside it.
        device.show(new Window(9, TYPE_SYSTEM, new Rect(-100, 1500, 500, 2600), false, null));
        assertEquals("done", result(valid, TAP));
        assertEquals("done", result(valid, "{gesture:{from:{x:500,y:2000},to:{x:5,y:2000},hold_ms:0,move_ms:20}}"));
        assertEquals("done", result(valid, HOME));
    }

    @Test
    public void withNoWindowListTheActiveWindowStandsInAsItDoesInARead() {
        device.system.listNoWindows();
        Json valid = valid(SAME_SCREEN);
        assertEquals("done", result(valid, TAP));
        assertEquals("window_changed", result(valid(",focused_window:8"), TAP));
        assertEquals("window_changed", result(valid(",touched_window:8"), TAP));
        device.system.duringNext(FIND_ROOT, ValidityTest::outlastTheDeadline);
        assertEquals("expired", result(valid, TAP));
        device.system.remove(Device.APP_WINDOW);
        assertEquals("window_changed", result(valid(SAME_SCREEN), TAP));
    }

    private static void outlastTheDeadline() {
        ShadowSystemClock.simulateDeepSleep(VALID_FOR);
    }

    /** Reads first, as a daemon does, which fills Android's cache. */
    private Json valid(String conditions) {
        daemon.read();
        return Json.of("{until_ms:%d%s}", SystemClock.elapsedRealtime() + VALID_FOR.toMillis(), conditions);
    }

    private void showDialog() {
        device.show(new Window(8, TYPE_APPLICATION, new Rect(100, 900, 980, 1400), true, null));
    }

    private String setText(String label, String route) {
        return String.format(
                "{set_text:{field:%s,text:x,append:false,via:%s}}", daemon.read().node(label).text("b"), route);
    }

    private String result(Json valid, String input) {
        return daemon.result(daemon.request(valid, Json.of(input)));
    }

    private void assertAllInputs(Json valid, String refusal) {
        for (String input : Inputs.ALL) {
            assertEquals(input, refusal, result(valid, input));
        }
        assertNothingWasDone();
    }

    private void assertNothingWasDone() {
        assertEquals(List.of(), device.shadow().getGesturesDispatched());
        assertEquals(List.of(), device.shadow().getGlobalActionsPerformed());
        assertNull(shadowOf(device.service()).getNextStartedActivity());
        assertFalse(device.service().getSystemService(ClipboardManager.class).hasPrimaryClip());
    }
}
