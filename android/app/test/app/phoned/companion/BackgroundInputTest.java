package app.phoned.companion;

import static app.phoned.companion.rig.OverlayViews.boundsOf;
import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.view;
import static app.phoned.companion.rig.OverlayViews.window;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.robolectric.Shadows.shadowOf;

import android.app.ActivityOptions;
import android.graphics.Rect;
import android.os.PowerManager;
import android.view.MotionEvent;
import android.widget.EditText;
import android.widget.SeekBar;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Inputs;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.Keyboard;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SecondDisplay;
import java.util.ArrayList;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Config;

/** An input for the background display lands there or nowhere. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 37)
public final class BackgroundInputTest {
    private static final String PRESS = "{gesture:{from:{x:500,y:2000},to:{x:500,y:2000},hold_ms:60000,move_ms:0}}";
    private static final String SET_TEXT = "{set_text:{field:%s,text:Ada,append:false,via:%s}}";
    private static final List<String> TAKEN = List.of(
            "gesture", "strokes", "view_action", "set_text", "editor_action", "check");

    @Rule
    public final Device device = new Device();
    private SecondDisplay second;
    private Daemon daemon;

    @Before
    public void connect() {
        second = new SecondDisplay(device);
        daemon = device.connect();
    }

    @Test
    public void gesturesLandOnItEvenWhereTheBannerIsOnTheOther() {
        daemon.show(Scenes.BANNER);
        Rect banner = boundsOf(window());
        Json point = Json.of("{x:%d,y:%d}", banner.centerX(), banner.centerY());
        String drag = "{gesture:{from:%s,to:{x:500,y:2000},hold_ms:20,move_ms:20}}";
        assertEquals("on_overlay", daemon.result(drag, point));
        assertEquals("on_overlay", daemon.result("{check:{at:%s}}", point));
        assertEquals("done", second.result(daemon, "{check:{at:%s}}", point));
        assertEquals(List.of(), second.touches);
        assertEquals("done", second.result(daemon, drag, point));
        assertEquals("done", second.result(daemon, Inputs.STROKES));
        assertEquals(List.of("DOWN", "UP", "DOWN", "UP"), ends(second.touches));
        assertEquals(List.of(), device.touches);
    }

    @Test
    public void aPointMustLieOnItAndNotJustOnTheMainDisplay() {
        assertEquals("bad_request", second.result(daemon, Inputs.TAP.replace("2000", "2200")));
        assertEquals("bad_request", second.result(daemon, Inputs.STROKES.replace("2000", "2200")));
        assertEquals("bad_request", second.result(daemon, "{check:{at:{x:500,y:2200}}}"));
    }

    @Test
    public void textAndEnterNeverTakeTheOwnersInputConnection() {
        List<String> entered = new ArrayList<>();
        EditText owners = device.activity().name;
        owners.setOnEditorActionListener((field, action, key) -> entered.add("owner"));
        second.activity.name.setOnEditorActionListener((field, action, key) -> entered.add("agent"));
        second.activity.name.requestFocus();
        owners.requestFocus();
        Keyboard.connect(device.service(), owners);
        String field = daemon.read(second.id).node("Name").text("b");

        assertEquals("unsupported", second.result(daemon, SET_TEXT, field, "input_connection"));
        assertEquals("done", second.result(daemon, SET_TEXT, field, "action"));
        assertEquals("done", second.result(daemon, "{editor_action:{}}"));
        assertEquals("Ada", second.activity.name.getText().toString());

        second.activity.column.removeAllViews();
        assertEquals("not_focused", second.result(daemon, "{editor_action:{}}"));
        assertEquals("unsupported", second.result(daemon, "{editor_action:{hidden:{package:''}}}"));
        assertEquals("", owners.getText().toString());
        assertEquals(List.of("agent"), entered);
    }

    @Test
    public void aViewIsSoughtOnlyOnTheRequestsDisplay() {
        SeekBar owners = new SeekBar(device.activity());
        SeekBar agents = new SeekBar(second.activity);
        second.activity.column.removeAllViews();
        second.activity.column.addView(agents);
        device.showOnly(owners);
        String bounds = daemon.read(second.id).nodesOf("SeekBar").get(0).text("b");
        String slide = "{view_action:{view:{window:%d,bounds:%s,class:'android.widget.SeekBar',id:'',texts:[]},"
                + "action:{set_range:{value:40}}}}";
        assertEquals("not_found", second.result(daemon, slide, Device.APP_WINDOW, bounds));
        assertEquals("not_found", daemon.result(slide, SecondDisplay.WINDOW, bounds));
        assertEquals("done", second.result(daemon, slide, SecondDisplay.WINDOW, bounds));
        assertEquals(List.of(0, 40), List.of(owners.getProgress(), agents.getProgress()));
    }

    @Test
    public void whateverWouldReachTheOwnersScreenIsRefused() {
        List<String> calls = new ArrayList<>(Inputs.ALL);
        calls.removeIf(BackgroundInputTest::isTaken);
        calls.addAll(List.of("{get_clipboard:{}}", "{close_test_screen:{}}", "{move_banner:{avoid:[]}}"));
        for (String call : calls) {
            assertEquals(call, "unsupported", second.result(daemon, call));
        }
        assertEquals(List.of(), device.shadow().getGlobalActionsPerformed());
        assertNull(shadowOf(RuntimeEnvironment.getApplication()).getNextStartedActivity());
    }

    @Test
    public void anInputMustNameAWindowThatIsOnIt() {
        for (String call : takenInputs()) {
            assertEquals(call, "window_changed", resultWith(",focused_window:7", call));
            assertEquals(call, call.startsWith("{check") ? "done" : "window_changed", resultWith("", call));
        }
        assertEquals("window_changed", resultWith(",touched_window:20", "{editor_action:{}}"));
        assertEquals("window_changed", resultWith(",touched_window:7", Inputs.TAP));
        assertEquals("window_changed", resultWith(",touched_window:7", "{check:{at:{x:5,y:5}}}"));
        assertEquals(List.of(), second.touches);
        assertEquals("done", resultWith(",touched_window:20", Inputs.TAP));
        Json itsWindow = Json.of("{until_ms:%d,focused_window:20}", Long.MAX_VALUE);
        assertEquals("window_changed", daemon.result(daemon.request(itsWindow, Json.of(Inputs.TAP))));
        assertEquals("expired",
                daemon.result(daemon.request(second.id, Json.of("{until_ms:0}"), Json.of("{check:{}}"))));
    }

    @Test
    public void aLockedOrDarkPhoneTakesNone() {
        device.setLocked(true);
        assertAllFail("locked");
        assertEquals("done", daemon.result(Inputs.TAP));
        device.setLocked(false);
        shadowOf(device.service().getSystemService(PowerManager.class)).turnScreenOn(false);
        assertAllFail("locked");
    }

    @Test
    public void aLongGestureOnOneDisplayDoesNotHoldUpTheOther() {
        int press = second.request(daemon, PRESS);
        MainLoop.runUntil("the finger lands", () -> !second.touches.isEmpty());
        assertEquals("done", daemon.result(Inputs.TAP));
        assertEquals(List.of("DOWN"), ends(second.touches));
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        assertEquals("cancelled", daemon.result(press));
    }

    @Test
    public void pauseEndsAndRefusesInputOnBoth() {
        assertEndsBoth(() -> press(R.id.pause));
        assertAllFail("paused");
    }

    @Test
    public void stopEndsAndRefusesInputOnBoth() {
        assertEndsBoth(() -> view(R.id.stop).performClick());
        assertAllFail("owner_active");
    }

    @Test
    public void talkEndsAndRefusesInputOnBoth() {
        assertEndsBoth(() -> press(R.id.talk));
        assertAllFail("owner_active");
    }

    @Test
    public void whatTheServiceStartsNamesTheMainDisplay() {
        for (String call : List.of(Inputs.LAUNCH, "{open_test_screen:{}}")) {
            assertEquals("done", daemon.result(call));
            assertEquals(call, 0, ActivityOptions.fromBundle(
                    shadowOf(RuntimeEnvironment.getApplication()).getNextStartedActivityForResult().options)
                    .getLaunchDisplayId());
        }
    }

    @Test
    public void closingTheTestScreenLeavesTheBackgroundDisplays() {
        TestActivity main = Robolectric.buildActivity(TestActivity.class).setup().get();
        TestActivity other = Robolectric.buildActivity(TestActivity.class, null,
                ActivityOptions.makeBasic().setLaunchDisplayId(second.id).toBundle()).setup().get();
        assertEquals("done", daemon.result("{close_test_screen:{}}"));
        MainLoop.runUntil("the main display's closes", main::isFinishing);
        MainLoop.turn();
        assertFalse(other.isFinishing());
    }

    private void assertEndsBoth(Runnable act) {
        daemon.show(Scenes.BANNER);
        List<Integer> presses = List.of(daemon.request(PRESS), second.request(daemon, PRESS));
        MainLoop.runUntil("both fingers land", () -> !device.touches.isEmpty() && !second.touches.isEmpty());
        act.run();
        assertEquals(List.of("cancelled", "cancelled"), presses.stream().map(daemon::result).toList());
        MainLoop.turn();
        assertEquals(List.of("DOWN", "CANCEL"), ends(device.touches));
        assertEquals(List.of("DOWN", "CANCEL"), ends(second.touches));
        second.touches.clear();
    }

    private void assertAllFail(String code) {
        for (String call : takenInputs()) {
            assertEquals(call, code, second.result(daemon, call));
        }
        assertEquals(List.of(), second.touches);
    }

    private String resultWith(String windows, String call) {
        Json valid = Json.of("{until_ms:%d%s}", Long.MAX_VALUE, windows);
        return daemon.result(daemon.request(second.id, valid, Json.of(call)));
    }

    private static List<String> takenInputs() {
        List<String> calls = Inputs.ALL.stream().filter(BackgroundInputTest::isTaken).toList();
        assertEquals(TAKEN.size(), calls.size());
        return calls;
    }

    private static boolean isTaken(String call) {
        return TAKEN.contains(call.substring(1, call.indexOf(':')));
    }

    private static List<String> ends(List<MotionEvent> touches) {
        return touches.stream().filter(touch -> touch.getAction() != MotionEvent.ACTION_MOVE)
                .map(touch -> MotionEvent.actionToString(touch.getAction()).replace("ACTION_", "")).toList();
    }
}
