package app.phoned.companion.owner;

import static app.phoned.companion.rig.Inputs.HOME;
import static app.phoned.companion.rig.OverlayViews.awaitArmed;
import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.shows;
import static app.phoned.companion.rig.OverlayViews.view;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.app.KeyguardManager;
import android.graphics.Rect;
import android.view.MotionEvent;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Finger;
import app.phoned.companion.rig.Inputs;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Pause, Stop and the other reasons for which input is refused. */
@RunWith(RobolectricTestRunner.class)
public final class PauseTest {
    private static final String GESTURE = "{gesture:{from:{x:%d,y:%d},to:{x:%d,y:%d},hold_ms:%d,move_ms:%d}}";

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void showTheBanner() {
        daemon = device.connect();
        daemon.show(Scenes.BANNER);
    }

    @Test
    public void pauseFiresAsTheFingerLandsAndRefusesEveryInput() {
        Finger.HUMAN.touch(awaitArmed(R.id.pause), MotionEvent.ACTION_DOWN);
        daemon.assertActs("{pause:{}}");
        assertAllInputs("paused");
        assertEquals("Probe", daemon.read().texts().get(0));
    }

    @Test
    public void readsAndTheOwnersControlsGoOnWhilePausedAndNeedNoValidity() {
        press(R.id.pause);
        // These two then fail at once, for reasons of their own.
        shadowOf(device.service().getSystemService(KeyguardManager.class)).setIsDeviceLocked(true);
        device.shadow().failScreenshots(AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW);
        List<String> results = Stream.of(
                "{get_clipboard:{}}", "{screenshot:{}}", "{ping:{}}", "{read:{}}", "{list_apps:{}}",
                "{describe_packages:{}}", "{describe_resume:{}}", "{sync:{}}", "{show:{}}", "{ack:{id:x}}",
                "{move_banner:{avoid:[]}}", "{close_test_screen:{}}", "{set_paused:{paused:true}}")
                .map(call -> daemon.result(daemon.request(null, Json.of(call)))).toList();
        assertEquals("rejected secure done screen apps packages resume owner done done done done done",
                String.join(" ", results));
    }

    @Test
    public void pauseEndsAPressASwipeAndADragWithoutLiftingTheFinger() {
        for (int[] shape : new int[][] {{500, 60_000, 0}, {900, 0, 60_000}, {900, 59_000, 100}, {900, 1, 59_000}}) {
            int gesture = startGesture(shape[0], shape[1], shape[2]);
            if (shape[1] == 1) {
                MainLoop.runUntil("the drag moves", () -> device.touches.size() > 1);
            }
            press(R.id.pause);
            assertCancelled(gesture);
            press(R.id.resume);
        }
    }

    @Test
    public void theDaemonsPauseEndsAGestureTooAndMakesNoEvent() {
        int gesture = startGesture(500, 60_000, 0);
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        assertCancelled(gesture);
        daemon.assertActs();
    }

    @Test
    public void anInputThatWasQueuedBeforePauseIsRefused() {
        startGesture(500, 60_000, 0);
        int queued = daemon.request(HOME);
        view(R.id.pause).performClick();
        assertEquals("paused", daemon.result(queued));
    }

    @Test
    public void pauseOutlastsTheDaemonAndARestartOfTheService() {
        press(R.id.pause);
        daemon.show();
        assertTrue(shows(R.id.resume));
        daemon.hangUp();
        device.service().onDestroy();
        assertNull(OverlayViews.window());

        device.startService();
        awaitArmed(R.id.resume);
        assertEquals("Paused|All agents|Resume", OverlayViews.words());
        daemon = device.connect();
        assertEquals("true", daemon.sync().text("paused"));
        assertAllInputs("paused");

        press(R.id.resume);
        device.service().onDestroy();
        device.startService();
        assertNull(OverlayViews.window());
        daemon = device.connect();
        assertEquals("done", daemon.result(HOME));
        daemon.assertActs("{pause:{}}", "{resume:{}}");
    }

    @Test
    public void theDaemonsPauseIsStoredToo() {
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        device.service().onDestroy();
        device.startService();
        daemon = device.connect();
        assertEquals("paused", daemon.result(HOME));
        assertEquals("done", daemon.result("{set_paused:{paused:false}}"));
        assertFalse(shows(R.id.resume));
        assertEquals("done", daemon.result(HOME));
    }

    @Test
    public void stopRefusesInputUntilItsBannerGoesOrItIsAcknowledged() {
        int gesture = startGesture(500, 60_000, 0);
        view(R.id.stop).performClick();
        assertCancelled(gesture);
        daemon.show(Scenes.banner(",message:'One moment'"));
        assertAllInputs("owner_active");
        daemon.assertActs("{stop:{}}");
        assertEquals("done", daemon.result(HOME));

        press(R.id.stop);
        device.service().onDestroy();
        device.startService();
        daemon = device.connect();
        assertEquals("owner_active", daemon.result(HOME));
        daemon.show();
        assertEquals("done", daemon.result(HOME));
    }

    @Test
    public void aFingerOnTheOverlayRefusesInputAndIsAnnounced() {
        Finger.HUMAN.touch(view(R.id.banner_agent), MotionEvent.ACTION_DOWN);
        MainLoop.runUntil("the finger is announced", () -> daemon.changes.get() > 0);
        assertEquals("true", daemon.read().text("owner_active"));
        assertAllInputs("owner_active");
        assertEquals("owner_active", daemon.result("{move_banner:{avoid:[[0,0,1080,500]]}}"));
        Finger.HUMAN.touch(view(R.id.banner_agent), MotionEvent.ACTION_UP);
        assertEquals("false", daemon.read().text("owner_active"));
        assertEquals("done", daemon.result(HOME));
    }

    @Test
    public void aFingerDoesNotCountOnceItsWindowIsGone() {
        Finger.HUMAN.touch(view(R.id.banner_agent), MotionEvent.ACTION_DOWN);
        daemon.show();
        assertEquals("done", daemon.result(HOME));
    }

    @Test
    public void noPartOfAGestureMayTouchTheOverlay() {
        assertEquals("done", daemon.result("{move_banner:{avoid:[[0,0,1080,800],[0,1600,1080,2400]]}}"));
        Rect box = OverlayViews.boundsOf(OverlayViews.window());
        assertEquals("on_overlay", daemon.result(GESTURE, box.left, box.top, box.left, box.top, 10, 0));
        assertEquals("on_overlay", daemon.result(GESTURE, 500, 2000, 500, box.bottom - 1, 10, 10));
        assertEquals("on_overlay", daemon.result(GESTURE, 100, 2000, 900, 100, 0, 10));
        assertEquals(List.of(), device.touches);
        assertEquals("done", daemon.result(GESTURE, 500, 2000, 500, box.bottom, 0, 10));
        // Its bounds overlap the overlay's, but it passes outside the corner.
        assertEquals("done", daemon.result(GESTURE, 0, box.bottom - 10, 100, box.bottom + 600, 0, 10));
    }

    private int startGesture(int toX, int holdMs, int moveMs) {
        device.touches.clear();
        int gesture = daemon.request(GESTURE, 500, 2000, toX, 2000, holdMs, moveMs);
        MainLoop.runUntil("the gesture lands", () -> !device.touches.isEmpty());
        return gesture;
    }

    private void assertCancelled(int gesture) {
        assertEquals("cancelled", daemon.result(gesture));
        MainLoop.skip(Duration.ofSeconds(1));
        assertEquals(List.of(MotionEvent.ACTION_DOWN, MotionEvent.ACTION_CANCEL), device.touches.stream()
                .map(MotionEvent::getAction).filter(action -> action != MotionEvent.ACTION_MOVE).toList());
    }

    private void assertAllInputs(String refusal) {
        device.touches.clear();
        for (String input : Inputs.ALL) {
            assertEquals(input, refusal, daemon.result(input));
            assertEquals(input, refusal, daemon.result(daemon.request(null, Json.of(input))));
        }
        assertEquals(List.of(), device.touches);
        assertEquals(List.of(), device.shadow().getGlobalActionsPerformed());
    }
}
