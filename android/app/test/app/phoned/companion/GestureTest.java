package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.view.MotionEvent;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

@RunWith(RobolectricTestRunner.class)
public final class GestureTest {
    private static final String GESTURE = "{gesture:{from:{x:%s,y:2000},to:{x:%s,y:2000},hold_ms:%s,move_ms:%s}}";

    @Rule
    public final Device device = new Device();

    @Test
    public void tapsClickToggleAndFocus() {
        Daemon daemon = device.connect();
        daemon.tap("Count");
        daemon.tap("Toggle");
        daemon.tap("Short");
        Json screen = daemon.read();
        assertTrue(screen.texts().contains("Count: 1"));
        assertTrue(screen.node("Toggle").has(Json.Flag.CHECKED));
        assertTrue(screen.node("Short").has(Json.Flag.FOCUSED));
    }

    @Test
    public void aSwipeAndADragAreEachOneTouch() {
        Daemon daemon = device.connect();
        for (int holdMs : new int[] {0, 50}) {
            device.touches.clear();
            assertEquals("done", daemon.result(GESTURE, 100, 900, holdMs, 100));
            List<String> ends = device.touches.stream().filter(touch -> touch.getAction() != MotionEvent.ACTION_MOVE)
                    .map(touch -> MotionEvent.actionToString(touch.getAction()) + Math.round(touch.getX())).toList();
            assertEquals(List.of("ACTION_DOWN100", "ACTION_UP900"), ends);
            assertTrue(device.touches.size() > ends.size());
        }
    }

    @Test
    public void aLongPressCanBeReadThroughAndCutShort() {
        Daemon daemon = device.connect();
        int press = daemon.request(GESTURE, 100, 100, 60_000, 0);
        MainLoop.runUntil("the finger lands", () -> !device.touches.isEmpty());
        assertEquals("Probe", daemon.read().texts().get(0));
        device.shadow().cancelGesture();
        assertEquals("cancelled", daemon.result(press));
    }

    @Test
    public void refusesABadGestureWithoutTouching() {
        Daemon daemon = device.connect();
        assertEquals("bad_request", daemon.result(GESTURE, -1, 100, 10, 10));
        assertEquals("bad_request", daemon.result(GESTURE, 100, 1080, 10, 10));
        assertEquals("bad_request", daemon.result(GESTURE, 100, 200, 60_000, 1));
        assertEquals("bad_request", daemon.result(GESTURE, 100, 200, Integer.MAX_VALUE, Integer.MAX_VALUE));
        assertEquals("bad_request", daemon.result(GESTURE, 100, 200, 4_000_000_000L, 0));
        assertEquals("bad_request", daemon.result(GESTURE, "null", 200, -5, 10));
        assertEquals(List.of(), device.touches);
    }

    @Test
    public void reportsAGestureThatAndroidDeclines() {
        device.shadow().setCanDispatchGestures(false);
        assertEquals("rejected", device.connect().result(GESTURE, 100, 100, 10, 0));
    }

    @Test
    public void pressesTheSystemsButtons() {
        Daemon daemon = device.connect();
        for (String action : List.of("back", "home", "recents", "notifications", "quick_settings", "lock_screen")) {
            assertEquals("done", daemon.result("{global:{action:%s}}", action));
        }
        assertEquals("bad_request", daemon.result("{global:{action:reboot}}"));
        assertEquals(List.of(1, 2, 3, 4, 5, 8), device.shadow().getGlobalActionsPerformed());
    }
}
