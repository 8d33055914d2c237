package app.phoned.companion.owner;

import static android.view.WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE;
import static app.phoned.companion.rig.OverlayViews.draft;
import static app.phoned.companion.rig.OverlayViews.hasFlag;
import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.shows;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.view.KeyEvent;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import java.time.Duration;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;

/** Talk, and the keeping of events until the daemon has them. */
@RunWith(RobolectricTestRunner.class)
public final class TalkTest {
    private static final String HOME = "{global:{action:home}}";

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void showTheBanner() {
        daemon = device.connect();
        daemon.show(Scenes.BANNER);
    }

    @Test
    public void takesFocusAndRefusesInputOnlyWhileOpen() {
        assertTrue(hasFlag(FLAG_NOT_FOCUSABLE));
        draft("नमस्ते \"👍🏽\"\n\\");
        assertFalse(hasFlag(FLAG_NOT_FOCUSABLE));
        assertTrue(OverlayViews.view(R.id.draft).isFocused());
        assertEquals("owner_active", daemon.result(HOME));
        press(R.id.send);
        assertEquals("नमस्ते \"👍🏽\"\n\\", daemon.pushedEvent().text("act", "talk", "text"));
        assertTrue(hasFlag(FLAG_NOT_FOCUSABLE));
        assertEquals("done", daemon.result(HOME));
    }

    @Test
    public void sendsNothingBlank() {
        draft("  ");
        press(R.id.send);
        assertTrue(shows(R.id.draft));
        daemon.assertActs();
    }

    @Test
    public void opensAboveTheKeyboardWhereverTheBannerWas() {
        assertEquals("done", daemon.result("{move_banner:{avoid:[[0,0,1080,1200]]}}"));
        draft("long ".repeat(300));
        MainLoop.skip(Duration.ofSeconds(1));
        assertTrue(OverlayViews.boundsOf(OverlayViews.window()).bottom < 1200);
    }

    @Test
    public void closingItInAnyWayKeepsTheDraft() {
        draft("Take the later one");
        RuntimeEnvironment.setQualifiers("+night");
        device.service().onConfigurationChanged(device.service().getResources().getConfiguration());
        for (Runnable close : List.<Runnable>of(
                () -> press(R.id.close_talk),
                () -> OverlayViews.window().dispatchKeyEvent(new KeyEvent(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_BACK)),
                () -> MainLoop.skip(Duration.ofSeconds(121)),
                () -> daemon.show(Scenes.BANNER, Scenes.CARD),
                daemon::show)) {
            assertTrue(shows(R.id.draft));
            close.run();
            assertEquals("false", daemon.read().text("owner_active"));
            daemon.show(Scenes.BANNER);
            press(R.id.talk);
        }
        press(R.id.send);
        daemon.assertActs("{talk:{text:'Take the later one'}}");
    }

    @Test
    public void noEventIsLostAcrossAReconnectOrARestart() {
        draft("first");
        press(R.id.send);
        String pushedId = daemon.pushedEvent().text("id");
        press(R.id.pause);
        daemon.hangUp();
        MainLoop.runUntil("the banner is down", () -> !shows(R.id.stop));
        press(R.id.resume);
        daemon = device.connect();
        List<Json> events = daemon.sync().list("events");
        assertEquals(pushedId, events.get(0).text("id"));
        assertEquals(3, events.stream().map(event -> event.text("id")).distinct().count());
        assertEquals("done", daemon.result("{ack:{id:'%s'}}", events.get(1).text("id")));
        assertEquals("done", daemon.result("{ack:{id:unknown}}"));

        device.service().onDestroy();
        device.startService();
        daemon = device.connect();
        daemon.assertActs("{talk:{text:first}}", "{resume:{}}");
        daemon.assertActs();
    }

    @Test
    public void aFullStoreRefusesTalkVisiblyAndNeverDropsAMessage() {
        draft("kept");
        press(R.id.send);
        for (int presses = 0; presses < 510; presses++) {
            OverlayViews.view(R.id.stop).performClick();
        }
        draft("one too many");
        press(R.id.send);
        assertTrue(OverlayViews.words().contains("Not sent: too many are still undelivered.|one too many"));
        press(R.id.pause);
        List<Json> events = daemon.sync().list("events");
        assertEquals(500, events.size());
        assertEquals("kept", events.get(0).text("act", "talk", "text"));
        assertEquals("{}", events.get(499).text("act", "pause"));
    }
}
