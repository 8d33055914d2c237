package app.phoned.companion.owner;

import static app.phoned.companion.rig.OverlayViews.awaitArmed;
import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.shows;
import static app.phoned.companion.rig.OverlayViews.view;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.KeyguardManager;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.inputmethod.EditorInfo;
import android.widget.EditText;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Finger;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Only a finger grants anything, and anything may refuse. */
@RunWith(RobolectricTestRunner.class)
public final class ConsentTest {
    private static final List<Consumer<View>> IMPOSTORS = List.of(
            Finger.INPUT_COMMAND::tap,
            Finger.GESTURE::tap,
            button -> button.performAccessibilityAction(AccessibilityNodeInfo.ACTION_CLICK, null),
            button -> pressKey(button, KeyEvent.KEYCODE_ENTER),
            button -> pressKey(button, KeyEvent.KEYCODE_DPAD_CENTER));

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void onlyAFingerGoesAhead() {
        daemon.show(Scenes.CARD_WITH_GRANTS);
        assertOnlyAFingerPresses(R.id.go, "{go:{card:7}}");
    }

    @Test
    public void anApprovalForOnceStandsAloneAndTakesNoFocus() {
        daemon.show(Scenes.approval(",is_for_once:true"));
        assertFalse(shows(R.id.allow_for_task) || shows(R.id.pause));
        assertTrue(OverlayViews.hasFlag(WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE));
        assertOnlyAFingerPresses(R.id.allow_once, "{answer:{approval:9,answer:allow_once}}");
        assertEquals("false", daemon.read().text("owner_active"));
        daemon.show(Scenes.APPROVAL);
        assertTrue(shows(R.id.allow_for_task));
    }

    @Test
    public void onlyAFingerStopsTheAskingAndOnlyWhenUnlocked() {
        daemon.show(Scenes.CARD_WITH_STANDING);
        assertTrue(shows(R.id.standing_box));
        assertOnlyAFingerPresses(R.id.dont_ask, "{dont_ask:{card:7}}");
        shadowOf(device.service().getSystemService(KeyguardManager.class)).setKeyguardLocked(true);
        daemon.show(Scenes.CARD_WITH_STANDING);
        assertFalse(shows(R.id.dont_ask) || shows(R.id.go) || shows(R.id.standing_box));
    }

    @Test
    public void aReplyNamesTheQuestionThatTalkWasOpenedOn() {
        daemon.show(Scenes.banner(",message:'Which one?',question:4"));
        OverlayViews.draft("yes");
        daemon.show(Scenes.banner(",message:'May I delete it?',question:5"));
        press(R.id.send);
        daemon.assertActs("{talk:{text:yes,question:4}}");
    }

    @Test
    public void onlyAFingerAllows() {
        daemon.show(Scenes.BANNER, Scenes.APPROVAL);
        assertOnlyAFingerPresses(R.id.allow_once, "{answer:{approval:9,answer:allow_once}}");
        assertOnlyAFingerPresses(R.id.allow_for_task, "{answer:{approval:9,answer:allow_for_task}}");
    }

    @Test
    public void onlyAFingerAllowsAlwaysAndOnlyWhenOfferedAndUnlocked() {
        daemon.show(Scenes.APPROVAL);
        assertFalse(shows(R.id.allow_always));
        daemon.show(Scenes.APPROVAL_WITH_ALWAYS);
        assertOnlyAFingerPresses(R.id.allow_always, "{answer:{approval:9,answer:allow_always}}");
        shadowOf(device.service().getSystemService(KeyguardManager.class)).setKeyguardLocked(true);
        daemon.show(Scenes.APPROVAL_WITH_ALWAYS);
        assertFalse(shows(R.id.allow_always));
    }

    @Test
    public void anOfferOrATargetThatChangesUnderTheFingerIsNotAnswered() {
        daemon.show(Scenes.APPROVAL);
        Finger.HUMAN.touch(awaitArmed(R.id.allow_once), MotionEvent.ACTION_DOWN);
        daemon.show(Scenes.APPROVAL_WITH_ALWAYS);
        Finger.HUMAN.touch(awaitArmed(R.id.allow_once), MotionEvent.ACTION_UP);

        Finger.HUMAN.touch(awaitArmed(R.id.allow_always), MotionEvent.ACTION_DOWN);
        daemon.show(Scenes.approval(",offers_always:true,target:[300,2000,800,2150]"));
        Finger.HUMAN.touch(awaitArmed(R.id.allow_always), MotionEvent.ACTION_UP);
        daemon.assertActs();
    }

    @Test
    public void onlyAFingerResumes() {
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        tryImpostors(R.id.resume);
        assertEquals("paused", daemon.result("{global:{action:home}}"));
        assertOnlyAFingerPresses(R.id.resume, "{resume:{}}");
        assertEquals("done", daemon.result("{global:{action:home}}"));
    }

    @Test
    public void onlyAFingerOpensAndSendsTalk() {
        daemon.show(Scenes.BANNER);
        tryImpostors(R.id.talk);
        assertFalse(shows(R.id.draft));
        OverlayViews.draft("yes");
        EditText field = view(R.id.draft);
        field.onEditorAction(EditorInfo.IME_ACTION_SEND);
        pressKey(field, KeyEvent.KEYCODE_ENTER);
        MainLoop.skip(Duration.ofSeconds(1));
        assertOnlyAFingerPresses(R.id.send, "{talk:{text:yes}}");
    }

    @Test
    public void anInjectedLiftDoesNotFinishAFingersPress() {
        daemon.show(Scenes.CARD);
        Finger.HUMAN.touch(awaitArmed(R.id.go), MotionEvent.ACTION_DOWN);
        Finger.INPUT_COMMAND.touch(view(R.id.go), MotionEvent.ACTION_UP);
        Finger.GESTURE.touch(view(R.id.go), MotionEvent.ACTION_DOWN);
        Finger.HUMAN.touch(view(R.id.go), MotionEvent.ACTION_UP);
        daemon.assertActs();
    }

    @Test
    public void aFingerThatSlidesOffGrantsNothing() {
        daemon.show(Scenes.CARD);
        Finger.HUMAN.touch(awaitArmed(R.id.go), MotionEvent.ACTION_DOWN);
        Finger.HUMAN.touch(view(R.id.card_title), MotionEvent.ACTION_UP);
        daemon.assertActs();
    }

    @Test
    public void anythingMayRefuse() {
        for (Consumer<View> impostor : IMPOSTORS) {
            daemon.show(Scenes.BANNER, Scenes.APPROVAL);
            for (int button : new int[] {R.id.deny, R.id.stop, R.id.pause}) {
                impostor.accept(awaitArmed(button));
                MainLoop.turn();
            }
            daemon.show(Scenes.CARD);
            impostor.accept(awaitArmed(R.id.busy));
            MainLoop.turn();
            daemon.assertActs("{answer:{approval:9,answer:deny}}", "{stop:{}}", "{pause:{}}", "{busy:{}}");
            assertEquals("done", daemon.result("{set_paused:{paused:false}}"));
        }
    }

    @Test
    public void aButtonThatHasJustAppearedIgnoresSomeoneWhoKeepsTapping() {
        daemon.request("{show:{%s}}", Scenes.CARD);
        MainLoop.runUntil("the card is up", () -> shows(R.id.go) && view(R.id.go).getWidth() > 0);
        for (int tap = 0; tap < 10; tap++) {
            Finger.HUMAN.tap(view(R.id.go));
            MainLoop.skip(Duration.ofMillis(300));
        }
        daemon.assertActs();
        press(R.id.go);
        daemon.assertActs("{go:{card:7}}");
    }

    @Test
    public void aQuestionThatChangesUnderTheFingerIsNotAnswered() {
        daemon.show(Scenes.APPROVAL);
        Finger.HUMAN.touch(awaitArmed(R.id.allow_once), MotionEvent.ACTION_DOWN);
        daemon.show(Scenes.APPROVAL.replace("42.00", "92.00"));
        Finger.HUMAN.touch(awaitArmed(R.id.allow_once), MotionEvent.ACTION_UP);
        daemon.assertActs();

        daemon.show(Scenes.CARD_WITH_GRANTS);
        Finger.HUMAN.touch(awaitArmed(R.id.go), MotionEvent.ACTION_DOWN);
        daemon.show(Scenes.CARD_WITH_GRANTS.replace("send messages", "delete data"));
        Finger.HUMAN.touch(awaitArmed(R.id.go), MotionEvent.ACTION_UP);
        daemon.assertActs();
    }

    @Test
    public void aCountdownThatTicksOrIsSentAgainLeavesThePressAlone() {
        daemon.show(Scenes.CARD);
        Finger.HUMAN.touch(awaitArmed(R.id.go), MotionEvent.ACTION_DOWN);
        daemon.show(Scenes.CARD.replace("15000", "10500"));
        MainLoop.skip(Duration.ofSeconds(2));
        Finger.HUMAN.touch(view(R.id.go), MotionEvent.ACTION_UP);
        daemon.assertActs("{go:{card:7}}");
    }

    @Test
    public void aDoubleTapOnPauseDoesNotResume() {
        daemon.show(Scenes.BANNER);
        press(R.id.pause);
        MainLoop.skip(Duration.ofMillis(200));
        assertTrue(shows(R.id.resume));
        Finger.HUMAN.tap(view(R.id.resume));
        daemon.assertActs("{pause:{}}");
    }

    private void assertOnlyAFingerPresses(int button, String act) {
        tryImpostors(button);
        daemon.assertActs();
        press(button);
        daemon.assertActs(act);
    }

    private static void tryImpostors(int button) {
        for (Consumer<View> impostor : IMPOSTORS) {
            impostor.accept(awaitArmed(button));
            MainLoop.turn();
        }
    }

    private static void pressKey(View view, int key) {
        view.dispatchKeyEvent(new KeyEvent(KeyEvent.ACTION_DOWN, key));
        view.dispatchKeyEvent(new KeyEvent(KeyEvent.ACTION_UP, key));
    }
}
