package app.phoned.companion.overlay;

import static android.view.WindowManager.LayoutParams.FLAG_KEEP_SCREEN_ON;
import static android.view.WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE;
import static app.phoned.companion.rig.Inputs.HOME;
import static app.phoned.companion.rig.OverlayViews.boundsOf;
import static app.phoned.companion.rig.OverlayViews.hasFlag;
import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.view;
import static app.phoned.companion.rig.OverlayViews.window;
import static app.phoned.companion.rig.OverlayViews.words;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.KeyguardManager;
import android.graphics.Rect;
import android.os.PowerManager;
import android.os.Vibrator;
import android.view.MotionEvent;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.TextView;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Finger;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.Scenes;
import java.time.Duration;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowPowerManager;

/** The reader mark. */
@RunWith(RobolectricTestRunner.class)
public final class ReadersTest {
    private static final String HINT = "Reading · touch to pause|";
    private static final Rect TOP_CENTRE = new Rect(180, 18, 900, 162);
    private static final String TAP = "{gesture:{from:{x:%d,y:%d},to:{x:%1$d,y:%2$d},hold_ms:10,move_ms:0}}";

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void itNamesTheLatestReaderAndCountsTheRest() {
        daemon.show(Scenes.READERS);
        assertEquals(HINT + "laptop: scout|and 2 others", words());
        assertEquals("Pause all agents. 3 reading the screen: laptop: scout, ci: checker", spoken());
        daemon.show("readers:{names:[a,b]}");
        assertEquals(HINT + "a|and 1 other", words());
        daemon.show("readers:{names:[a],count:1}");
        assertEquals(HINT + "a", words());
        for (String nameless : List.of("readers:{}", "readers:{names:[' '],count:1}")) {
            daemon.show(nameless);
            assertEquals(HINT + "An agent", words());
        }
    }

    @Test
    public void aNameIsOnePlainLineThatLeavesRoomForTheCount() {
        daemon.show("readers:{names:['<b>%s\\n\\u202eb'],count:1}");
        assertEquals(HINT + "<b>%s b", words());
        daemon.show("readers:{names:[" + "W".repeat(500) + "],count:250}");
        TextView others = view(R.id.readers_others);
        assertTrue(((TextView) view(R.id.readers_name)).getLayout().getEllipsisCount(0) > 0);
        assertTrue(others.getWidth() >= others.getPaint().measureText("and 249 others"));
        assertTrue(TOP_CENTRE.contains(boundsOf(others)));
        assertEquals(TOP_CENTRE, boundsOf(window()));
    }

    @Test
    public void aMalformedMarkIsRefused() {
        for (String part : List.of("readers:5", "readers:{names:[1]}", "readers:{count:-1}")) {
            assertEquals(part, "bad_request", daemon.result("{show:{%s}}", part));
        }
        assertNull(window());
    }

    @Test
    public void itIsLaidOutWhenTheShowIsAnswered() {
        for (String readers : List.of(Scenes.READERS, "readers:{names:[other],count:3}")) {
            daemon.show(readers);
            assertTrue(view(R.id.readers).isShown());
            assertFalse(window().isLayoutRequested());
            assertEquals(TOP_CENTRE, boundsOf(view(R.id.readers)));
        }
    }

    @Test
    public void aTouchPausesAsItLandsAndResumeIsOffered() {
        daemon.show(Scenes.READERS);
        Finger.HUMAN.touch(window(), MotionEvent.ACTION_DOWN, TOP_CENTRE.centerX(), TOP_CENTRE.centerY());
        assertEquals("{\"pause\":{}}", daemon.pushedEvent().text("act"));
        assertEquals("paused", daemon.result(HOME));
        assertEquals("Paused|All agents|Resume|Reading|laptop: scout|and 2 others", words());
        assertEquals("3 reading the screen: laptop: scout, ci: checker", spoken());

        daemon.show();
        Finger.HUMAN.touch(view(R.id.resume), MotionEvent.ACTION_UP);
        assertEquals("Paused|All agents|Resume", words());
        assertEquals("false", daemon.read().text("owner_active"));
        press(R.id.resume);
        daemon.assertActs("{pause:{}}", "{resume:{}}");
        assertNull(window());
    }

    @Test
    public void itsPauseOutlastsARestartAndIsMadeOnce() {
        daemon.show(Scenes.READERS);
        press(R.id.readers);
        press(R.id.readers);
        device.service().onDestroy();
        device.startService();
        daemon = device.connect();
        assertEquals("Paused|All agents|Resume", words());
        assertEquals("true", daemon.sync().text("paused"));
        daemon.assertActs("{pause:{}}");
    }

    @Test
    public void aScreenReaderCanPressIt() {
        daemon.show(Scenes.READERS);
        assertTrue(view(R.id.readers).performAccessibilityAction(AccessibilityNodeInfo.ACTION_CLICK, null));
        daemon.assertActs("{pause:{}}");
    }

    @Test
    public void aGestureIsRefusedOnItUntilItMovesAside() {
        daemon.show(Scenes.READERS);
        assertEquals("[[180,18,900,162]]", daemon.read().text("overlay"));
        assertEquals("on_overlay", daemon.result(TAP, 540, 90));
        assertEquals("done", daemon.result("{move_banner:{avoid:[[500,50,600,150]]}}"));
        assertEquals("done", daemon.result(TAP, 540, 90));
        daemon.assertActs();
    }

    @Test
    public void itShiftsNoButtonAndCoversNone() {
        assertLeavesTheOthersAlone();
    }

    @Test
    @Config(qualifiers = "w640dp-h360dp-land-xxhdpi")
    public void itShiftsNoButtonAndCoversNoneInLandscape() {
        assertLeavesTheOthersAlone();
    }

    @Test
    public void itReturnsToTheTopWhenTheBannerGoes() {
        daemon.show(Scenes.BANNER, Scenes.READERS);
        assertEquals("done", daemon.result("{move_banner:{avoid:[[500,50,600,150]]}}"));
        daemon.show(Scenes.READERS);
        assertEquals(TOP_CENTRE, boundsOf(window()));
    }

    @Test
    public void theLockHidesTheNames() {
        daemon.show(Scenes.READERS);
        shadowOf(device.service().getSystemService(KeyguardManager.class)).setKeyguardLocked(true);
        MainLoop.skip(Duration.ofSeconds(1));
        assertEquals(HINT + "An agent|and 2 others", words());
        assertEquals("Pause all agents. 3 reading the screen", spoken());
    }

    @Test
    public void itLetsTheScreenSleep() {
        daemon.show(Scenes.BANNER, Scenes.READERS);
        assertTrue(hasFlag(FLAG_KEEP_SCREEN_ON));
        daemon.show(Scenes.READERS);
        assertFalse(hasFlag(FLAG_KEEP_SCREEN_ON));

        daemon.show();
        shadowOf(device.service().getSystemService(PowerManager.class)).turnScreenOn(false);
        daemon.show(Scenes.READERS);
        assertFalse(hasFlag(FLAG_KEEP_SCREEN_ON));
        assertNull(ShadowPowerManager.getLatestWakeLock());
        assertNull(shadowOf(device.service()).getNextStartedActivity());
        assertNull(shadowOf(device.service().getSystemService(Vibrator.class)).getPattern());
    }

    @Test
    public void itsComingAndGoingIsNeitherAChangeNorTheOwnersActivity() {
        MainLoop.skip(Duration.ofSeconds(1));
        daemon.read();
        daemon.changes.set(0);
        for (String part : List.of(Scenes.READERS, "readers:{names:[other]}", "", Scenes.READERS)) {
            daemon.show(part);
            MainLoop.skip(Duration.ofSeconds(2));
            assertEquals("false", daemon.read().text("owner_active"));
        }
        assertTrue(hasFlag(FLAG_NOT_FOCUSABLE));
        assertEquals(0, daemon.changes.get());
        daemon.assertActs();
    }

    @Test
    public void itComesDownWithItsConnection() {
        daemon.show(Scenes.READERS);
        daemon.hangUp();
        MainLoop.runUntil("the mark is down", () -> window() == null);
        MainLoop.skip(Duration.ofSeconds(1));
        assertEquals("[]", device.connect().read().text("overlay"));
    }

    private void assertLeavesTheOthersAlone() {
        daemon.show(Scenes.BANNER, Scenes.APPROVAL);
        List<Rect> others = List.of(panelOf(R.id.pause), panelOf(R.id.deny));
        daemon.show(Scenes.BANNER, Scenes.APPROVAL, Scenes.READERS);
        assertEquals(others, List.of(panelOf(R.id.pause), panelOf(R.id.deny)));
        Rect mark = boundsOf(view(R.id.readers));
        assertTrue(Placement.isClear(mark, others));
        assertTrue(boundsOf(window()).contains(mark));
        assertEquals("on_overlay", daemon.result(TAP, mark.centerX(), mark.centerY()));
    }

    private static String spoken() {
        return view(R.id.readers).getContentDescription().toString();
    }

    /** Each panel has its buttons in a row of their own. */
    private static Rect panelOf(int button) {
        return boundsOf((View) view(button).getParent().getParent());
    }
}
