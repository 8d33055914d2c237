package app.phoned.companion.owner;

import static app.phoned.companion.rig.Inputs.HOME;
import static app.phoned.companion.rig.OverlayViews.hasFlag;
import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.words;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.view.WindowManager.LayoutParams;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;

/** The banner of an agent that has no lease, over an app that the owner is using. */
@RunWith(RobolectricTestRunner.class)
public final class AskingTest {
    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void itClaimsNoControlAndItsQuestionCanBeAnswered() {
        daemon.show("banner:{agent:triggers,message:'Shall I say yes?',question:6,is_off_screen:true}");
        assertEquals("Asks you|triggers|Pause|Talk|Stop|The agent says|Shall I say yes?", words());
        OverlayViews.draft("yes");
        press(R.id.send);
        daemon.assertActs("{talk:{text:yes,question:6}}");
        daemon.show(Scenes.BANNER);
        assertTrue(words(), words().startsWith("In control") && words().endsWith("|Now|Tapping Search"));
    }

    @Test
    public void pauseWorksAsOnAnyBanner() {
        daemon.show(Scenes.ASKING_BANNER);
        press(R.id.pause);
        daemon.assertActs("{pause:{}}");
        assertEquals("Paused|laptop: schedule ada|Resume|Talk|Stop", words());
        assertEquals("paused", daemon.result(HOME));
    }

    @Test
    public void stopRefusesInputUntilItIsAcknowledgedOrTheBannerGoes() {
        daemon.show(Scenes.ASKING_BANNER, Scenes.REPLY_APPROVAL);
        press(R.id.stop);
        assertEquals("owner_active", daemon.result(HOME));
        daemon.assertActs("{stop:{}}");
        assertEquals("done", daemon.result(HOME));

        press(R.id.stop);
        assertEquals("owner_active", daemon.result(HOME));
        daemon.show();
        assertEquals("done", daemon.result(HOME));
    }

    @Test
    public void itsApprovalLeavesTheFocusAndTheKeyboardToTheAppInFront() {
        daemon.show(Scenes.ASKING_BANNER, Scenes.REPLY_APPROVAL);
        assertLeavesTheAppAlone();
        press(R.id.allow_once);
        daemon.assertActs("{answer:{approval:9,answer:allow_once}}");
        assertLeavesTheAppAlone();

        OverlayViews.draft("Not now");
        assertFalse(hasFlag(LayoutParams.FLAG_NOT_FOCUSABLE));
        press(R.id.send);
        assertLeavesTheAppAlone();
    }

    /** Android gives the keyboard to no window with these flags. An activity would take it too. */
    private void assertLeavesTheAppAlone() {
        assertTrue(hasFlag(LayoutParams.FLAG_NOT_FOCUSABLE));
        assertFalse(hasFlag(LayoutParams.FLAG_ALT_FOCUSABLE_IM));
        assertNull(shadowOf(RuntimeEnvironment.getApplication()).getNextStartedActivity());
        assertEquals("false", daemon.read().text("owner_active"));
    }
}
