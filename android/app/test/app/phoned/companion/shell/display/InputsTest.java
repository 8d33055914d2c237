package app.phoned.companion.shell.display;

import static android.content.pm.ActivityInfo.LAUNCH_MULTIPLE;
import static app.phoned.companion.shell.display.Handset.DISPLAY;
import static app.phoned.companion.shell.display.Handset.icon;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import android.os.SystemClock;
import android.view.InputEvent;
import android.view.KeyEvent;
import android.view.MotionEvent;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.shell.display.TaskManager.Entry;
import java.util.List;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowMotionEvent;

/** Gestures and keys, and what keeps them from being made. */
@RunWith(RobolectricTestRunner.class)
@Config(minSdk = 34, shadows = InputsTest.Touch.class)
public final class InputsTest {
    private static final String TAP = "{gesture:{from:{x:5,y:6},to:{x:5,y:6},hold_ms:1,move_ms:0}}";
    private static final String BACK = "{keys:{keys:[{key:back}]}}";

    @Rule
    public final Handset phone = new Handset();

    @Before
    public void openAnApp() {
        phone.install("notes", LAUNCH_MULTIPLE);
        phone.connect();
        assertEquals("done", phone.start(icon("notes"), false));
    }

    @Test
    public void aSwipeGoesToTheDisplay() {
        assertEquals("done", phone.result("{gesture:{from:{x:10,y:20},to:{x:900,y:2000},hold_ms:10,move_ms:40}}"));
        List<String> touches = touches();
        assertEquals("ACTION_DOWN 10,20", touches.get(0));
        assertEquals(List.of("ACTION_MOVE 900,2000", "ACTION_UP 900,2000"),
                touches.subList(touches.size() - 2, touches.size()));
        assertAllOnTheDisplay();
    }

    @Test
    public void keysGoToTheDisplay() {
        assertEquals("done", phone.result("{keys:{keys:[{key:select_all},{key:move_to_end},{text:%s},{key:back}]}}",
                JSONObject.quote("zZ7&/?\n")));
        assertEquals(List.of("ctrl " + KeyEvent.KEYCODE_A, "ctrl " + KeyEvent.KEYCODE_MOVE_END,
                "plain " + KeyEvent.KEYCODE_Z, "shift " + KeyEvent.KEYCODE_Z,
                "plain " + KeyEvent.KEYCODE_7, "shift " + KeyEvent.KEYCODE_7,
                "plain " + KeyEvent.KEYCODE_SLASH, "shift " + KeyEvent.KEYCODE_SLASH,
                "plain " + KeyEvent.KEYCODE_ENTER, "plain " + KeyEvent.KEYCODE_BACK), keysDown());
        assertEquals(20, phone.injected.size());
        assertAllOnTheDisplay();
    }

    @Test
    public void everyPrintableCharacterHasAKeyOfItsOwnAndIsNoShortcut() {
        StringBuilder all = new StringBuilder();
        for (char character = ' '; character <= '~'; character++) {
            all.append(character);
        }
        assertEquals("done", phone.result("{keys:{keys:[{text:%s}]}}", JSONObject.quote(all.toString())));
        List<KeyEvent> keys = phone.injected.stream().map(KeyEvent.class::cast).toList();
        assertEquals(all.length(), keys.stream().map(InputsTest::nameOf).distinct().count());
        assertFalse(keys.stream().anyMatch(key -> key.isAltPressed() || key.isMetaPressed() || key.isCtrlPressed()));
    }

    @Test
    public void aBadInputDoesNothing() {
        assertEquals("bad_request", phone.result("{keys:{keys:[{text:'ok'},{text:'é'}]}}"));
        assertEquals("bad_request", phone.result("{keys:{keys:[{key:home}]}}"));
        assertEquals("bad_request", phone.result("{keys:{keys:[{key:tab},{key:escape}]}}"));
        assertEquals("bad_request", phone.result(TAP.replace("x:5", "x:1080")));
        assertEquals("unsupported", phone.result("{global:{action:home}}"));
        assertEquals("done", phone.result("{close_app:{package:notes}}"));
        assertEquals("not_focused", phone.result(BACK));
        assertEquals(List.of(), phone.injected);
    }

    @Test
    public void eachInputNeedsItsDisplayItsDeadlineAndAnOpenPhone() {
        List<Entry> before = phone.tasks.on(DISPLAY);
        for (String input : List.of(TAP, BACK, "{close_app:{package:notes}}", "{open_test_screen:{}}",
                "{start:{may_borrow:true,destination:" + icon("notes").replace("false", "true") + "}}")) {
            Json call = Json.of(input);
            assertEquals(input, "window_changed", phone.daemon.result(phone.daemon.request(input)));
            assertEquals(input, "unsupported", phone.daemon.result(phone.request(DISPLAY, "null", call)));
            String now = "{until_ms:" + SystemClock.elapsedRealtime() + "}";
            assertEquals(input, "expired", phone.daemon.result(phone.request(DISPLAY, now, call)));
            phone.tasks.isLocked = true;
            assertEquals(input, "locked", phone.result(input));
            phone.tasks.isLocked = false;
            phone.isDark = true;
            assertEquals(input, "locked", phone.result(input));
            phone.isDark = false;
        }
        assertEquals(List.of(), phone.injected);
        assertEquals(before, phone.tasks.on(DISPLAY));
    }

    @Test
    public void theTasksAreCheckedJustBeforeAnInput() {
        phone.tasks.move(phone.tasks.on(DISPLAY).get(0), 0, true);
        phone.request(TAP);
        assertEquals("{owner_opened:{package:notes}}", phone.ending());
        assertEquals(List.of(), phone.injected);
    }

    @Test
    public void aFingerThatIsCutShortNeverLifts() {
        int id = phone.request(TAP.replace("hold_ms:1", "hold_ms:60000"));
        MainLoop.runUntil("the finger lands", () -> !phone.injected.isEmpty());
        phone.tasks.isLocked = true;
        assertEquals("cancelled", phone.daemon.result(id));
        assertEquals(List.of("ACTION_DOWN 5,6", "ACTION_CANCEL 5,6"), touches());
    }

    private List<String> touches() {
        return phone.injected.stream().map(MotionEvent.class::cast).map(touch -> String.format("%s %.0f,%.0f",
                MotionEvent.actionToString(touch.getAction()), touch.getX(), touch.getY())).toList();
    }

    private List<String> keysDown() {
        return phone.injected.stream().map(KeyEvent.class::cast).filter(key -> key.getAction() == KeyEvent.ACTION_DOWN)
                .map(InputsTest::nameOf).toList();
    }

    private static String nameOf(KeyEvent key) {
        return (key.isCtrlPressed() ? "ctrl " : key.isShiftPressed() ? "shift " : "plain ") + key.getKeyCode();
    }

    private void assertAllOnTheDisplay() {
        assertEquals(List.of(DISPLAY), phone.injected.stream().map(InputEvent::getDisplayId).distinct().toList());
    }

    /** Robolectric's own touches forget their display. */
    @Implements(MotionEvent.class)
    public static final class Touch extends ShadowMotionEvent {
        private int display;

        @Implementation
        public void setDisplayId(int id) {
            display = id;
        }

        @Implementation
        public int getDisplayId() {
            return display;
        }
    }
}
