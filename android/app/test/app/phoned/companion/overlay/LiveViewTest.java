package app.phoned.companion.overlay;

import static app.phoned.companion.rig.OverlayViews.awaitArmed;
import static app.phoned.companion.rig.OverlayViews.awaitPicture;
import static app.phoned.companion.rig.OverlayViews.boundsOf;
import static app.phoned.companion.rig.OverlayViews.colourAtCentre;
import static app.phoned.companion.rig.OverlayViews.hasFlag;
import static app.phoned.companion.rig.OverlayViews.isArmed;
import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.shows;
import static app.phoned.companion.rig.OverlayViews.view;
import static app.phoned.companion.rig.OverlayViews.window;
import static app.phoned.companion.rig.OverlayViews.words;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.graphics.Bitmap;
import android.graphics.Color;
import android.graphics.Rect;
import android.os.Vibrator;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager;
import android.widget.EditText;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Finger;
import app.phoned.companion.rig.Inputs;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SecondDisplay;
import app.phoned.companion.rig.SoftwareBitmaps;
import java.util.ArrayList;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** The background mark, and the live view that it opens. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 37, shadows = SoftwareBitmaps.class)
public final class LiveViewTest {
    @Rule
    public final Device device = new Device();
    private SecondDisplay second;
    private Daemon daemon;
    private int colour = Color.RED;

    @Before
    public void connect() {
        second = new SecondDisplay(device);
        device.shadow().pictureBackgroundAs(() -> {
            Bitmap picture = Bitmap.createBitmap(400, 700, Bitmap.Config.ARGB_8888);
            picture.eraseColor(colour);
            return picture;
        });
        daemon = device.connect();
        daemon.show(background(""));
    }

    @Test
    public void theMarkIsSmallClearOfTheKeyboardAndTakesNoFocus() {
        assertEquals("In the background|mail-sorter|", words());
        Rect mark = boundsOf(window());
        assertTrue(mark.toString(), mark.width() < 1080 / 2 && mark.top > 240 && mark.bottom < 2400 / 3);
        assertTrue(hasFlag(WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE));
        assertTrue(hasFlag(WindowManager.LayoutParams.FLAG_KEEP_SCREEN_ON));
        assertEquals(List.of(), device.shadow().picturedDisplays());
        daemon.show();
        assertNull(window());
    }

    @Test
    public void theMarkSaysWhenTheOwnerIsWanted() {
        Vibrator vibrator = device.service().getSystemService(Vibrator.class);
        assertFalse(shadowOf(vibrator).isVibrating());
        daemon.show(background(",message:Done"));
        assertTrue(shadowOf(vibrator).isVibrating());
        assertEquals("Has a message|mail-sorter|", words());
        daemon.show(background(",message:Which,question:4"));
        assertEquals("Asks you|mail-sorter|", words());
        daemon.show(background(",needs_owner:'Sign in'"));
        assertEquals("You are needed|mail-sorter|", words());
    }

    @Test
    public void onlyAFingerOpensItAndADragMovesTheMarkInstead() {
        Finger.GESTURE.tap(view(R.id.open_live));
        Finger.INPUT_COMMAND.tap(view(R.id.open_live));
        view(R.id.open_live).performClick();
        assertFalse(shows(R.id.close_live));

        Rect before = boundsOf(window());
        Finger.HUMAN.touch(window(), MotionEvent.ACTION_DOWN, before.centerX(), before.centerY());
        for (int down = 100; down <= 300; down += 100) {
            Finger.HUMAN.touch(window(), MotionEvent.ACTION_MOVE, before.centerX(), before.centerY() + down);
        }
        Finger.HUMAN.touch(window(), MotionEvent.ACTION_UP, before.centerX(), before.centerY() + 300);
        MainLoop.runUntil("the mark moves", () -> boundsOf(window()).top > before.top);
        assertFalse(shows(R.id.close_live));
        press(R.id.open_live);
        assertTrue(shows(R.id.close_live));
    }

    @Test
    public void itFollowsTheDisplayWhileItIsOpenAndHoldsUpNoInput() {
        open();
        assertTrue(words(), words().contains("File the receipts") && words().contains("Tapping Archive"));
        colour = Color.BLUE;
        MainLoop.runUntil("the picture follows", () -> colourAtCentre(R.id.live_picture) == Color.BLUE);
        assertTrue(hasFlag(WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE));
        assertEquals("false", daemon.read(second.id).text("owner_active"));
        assertEquals("done", second.result(daemon, Inputs.TAP));

        second.remove();
        MainLoop.runUntil("it says that there is no picture", () -> shows(R.id.live_no_picture));
        assertEquals(Color.TRANSPARENT, colourAtCentre(R.id.live_picture));
        press(R.id.close_live);
        assertEquals("In the background|mail-sorter|", words());
        daemon.assertActs();
    }

    @Test
    public void theDaemonsScreenshotsGoFirst() {
        List<Integer> shots = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            shots.add(daemon.request("{screenshot:{}}"));
        }
        MainLoop.runUntil("the first is taken", () -> !device.shadow().picturedDisplays().isEmpty());
        open();
        assertEquals(List.of("png", "png", "png"), shots.stream().map(daemon::result).toList());
        assertEquals(List.of(0, 0, 0, second.id), device.shadow().picturedDisplays().subList(0, 4));
    }

    @Test
    public void aLockedPhoneShowsNothingOfTheAgentButCanPauseAndStopIt() {
        daemon.show(background(",message:Secret,needs_owner:Secret"));
        open();
        device.setLocked(true);
        assertEquals("You are needed|An agent|", words());
        assertFalse(view(R.id.open_live).getContentDescription().toString().contains("mail-sorter"));
        press(R.id.open_live);
        assertEquals("In the background|An agent|Pause|Stop|You are needed|Unlock to see its display.", words());
        assertFalse(hasFlag(WindowManager.LayoutParams.FLAG_KEEP_SCREEN_ON));
        assertEquals(Color.TRANSPARENT, colourAtCentre(R.id.live_picture));
    }

    @Test
    public void aFingerBringsItToTheScreenEvenAfterItWasHandedBack() {
        daemon.show(background(",handed_back:true,message:'Sign in to Mail'"));
        press(R.id.open_live);
        assertFalse(isArmed(R.id.bring) || shows(R.id.stop) || shows(R.id.talk));
        Finger.GESTURE.tap(awaitArmed(R.id.bring));
        daemon.assertActs();
        press(R.id.bring);
        daemon.assertActs("{bring_to_screen:{display:" + second.id + "}}");
        assertFalse(shows(R.id.bring));
    }

    @Test
    public void untilThereIsADisplayNothingIsPicturedOrOffered() {
        daemon.show(Scenes.background(0, ""));
        press(R.id.open_live);
        assertFalse(shows(R.id.bring));
        daemon.show(background(""));
        awaitPicture(R.id.live_picture);
        assertFalse(device.shadow().picturedDisplays().contains(0));
        daemon.show("background:{display:" + second.id + ",banner:{agent:other}}");
        assertEquals("In the background|other|", words());
    }

    @Test
    public void talkGoesToTheAgentWhoseBannerOpenedIt() {
        daemon.show(Scenes.banner(",message:Which,question:3"), background(",message:Which,question:4"));
        press(R.id.open_live);
        List<View> talks = OverlayViews.shownViews().stream().filter(shown -> shown.getId() == R.id.talk).toList();
        MainLoop.runUntil("it is laid out", () -> !window().isLayoutRequested());
        Finger.HUMAN.tap(talks.get(1));
        assertFalse(words().contains("trip-planner"));
        assertEquals("owner_active", daemon.result(Inputs.TAP));
        OverlayViews.<EditText>view(R.id.draft).setText("This");
        MainLoop.turn();
        press(R.id.send);
        OverlayViews.draft("That");
        assertFalse(words().contains("mail-sorter"));
        press(R.id.send);
        daemon.assertActs("{talk:{text:This,question:4,background:true}}", "{talk:{text:That,question:3}}");
    }

    @Test
    public void talkClosesWhenAnotherAgentTakesTheDisplay() {
        press(R.id.open_live);
        OverlayViews.draft("This");
        daemon.show(Scenes.BANNER, "background:{banner:{agent:other}}");
        assertFalse(shows(R.id.draft));
    }

    @Test
    public void itMakesWayForAMessageOnTheMainBanner() {
        press(R.id.open_live);
        daemon.show(Scenes.BANNER, background(""));
        assertTrue(shows(R.id.bring));
        daemon.show(Scenes.banner(",message:'The 8:15 is full'"), background(""));
        assertTrue(words(), words().contains("The 8:15 is full") && shows(R.id.open_live));
    }

    @Test
    public void itPausesAndResumes() {
        press(R.id.open_live);
        press(R.id.pause);
        assertEquals("paused", second.result(daemon, Inputs.TAP));
        assertFalse(words().contains("All agents"));
        awaitArmed(R.id.resume);
        assertEquals("true", daemon.outcome(daemon.request("{describe_resume:{}}")).text("resume", "armed"));
        press(R.id.resume);
        daemon.assertActs("{pause:{}}", "{resume:{}}");
    }

    @Test
    public void stopHoldsOnBothDisplaysUntilItIsAcknowledged() {
        press(R.id.open_live);
        press(R.id.stop);
        daemon.show(background(""));
        assertEquals("owner_active", daemon.result(Inputs.TAP));
        assertEquals("owner_active", second.result(daemon, Inputs.TAP));
        daemon.assertActs("{stop:{}}");
        assertEquals("done", second.result(daemon, Inputs.TAP));

        daemon.show(Scenes.BANNER, background(""));
        press(R.id.stop);
        daemon.show(background(""));
        assertEquals("owner_active", second.result(daemon, Inputs.TAP));
        daemon.show();
        assertEquals("done", daemon.result(Inputs.TAP));
    }

    @Test
    public void theCardSaysThatTheOwnerKeepsTheScreen() {
        daemon.show(Scenes.CARD);
        assertFalse(words().contains("background") || words().contains("You keep your screen"));
        daemon.show(Scenes.CARD.replace("id:7", "id:7,is_background:true"));
        assertTrue(words(), words().contains("work in the background") && words().contains("You keep your screen"));
    }

    private void open() {
        press(R.id.open_live);
        awaitPicture(R.id.live_picture);
    }

    private String background(String more) {
        return Scenes.background(second.id, more);
    }
}
