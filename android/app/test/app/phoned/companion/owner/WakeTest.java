package app.phoned.companion.owner;

import static android.view.WindowManager.LayoutParams.FLAG_KEEP_SCREEN_ON;
import static app.phoned.companion.rig.OverlayViews.hasFlag;
import static app.phoned.companion.rig.OverlayViews.words;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.KeyguardManager;
import android.content.Intent;
import android.os.PowerManager;
import android.os.Vibrator;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.Scenes;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.shadows.ShadowKeyguardManager;
import org.robolectric.shadows.ShadowPowerManager;
import org.robolectric.shadows.ShadowVibrator;
import org.robolectric.util.ReflectionHelpers;

/** The screen, the lock and the vibrator. */
@RunWith(RobolectricTestRunner.class)
public final class WakeTest {
    @Rule
    public final Device device = new Device();
    private Daemon daemon;
    private ShadowKeyguardManager keyguard;
    private ShadowPowerManager power;

    @Before
    public void connect() {
        keyguard = shadowOf(device.service().getSystemService(KeyguardManager.class));
        power = shadowOf(device.service().getSystemService(PowerManager.class));
        daemon = device.connect();
    }

    @Test
    public void wakeDismissesASwipeLock() {
        keyguard.setKeyguardLocked(true);
        int wake = daemon.request("{wake:{}}");
        Activity activity = launchedActivity();
        assertTrue(wasDismissalRequested());
        keyguard.setKeyguardLocked(false);
        assertTrue(activity.isFinishing());
        assertEquals("done", daemon.result(wake));
    }

    @Test
    public void wakeLightsTheScreenButLeavesASecureLock() {
        keyguard.setKeyguardLocked(true);
        keyguard.setIsDeviceLocked(true);
        power.turnScreenOn(false);
        int wake = daemon.request("{wake:{}}");
        Activity activity = launchedActivity();
        assertTrue(ShadowPowerManager.getLatestWakeLock().isHeld());
        assertFalse(wasDismissalRequested());
        power.turnScreenOn(true);
        activity.onWindowFocusChanged(true);
        assertTrue(activity.isFinishing());
        assertEquals("done", daemon.result(wake));
        Json screen = daemon.read();
        assertEquals(List.of("true", "true"), List.of(screen.text("locked"), screen.text("secure_lock")));
    }

    @Test
    public void wakeLeavesAPhoneThatIsAwakeAlone() {
        assertEquals("done", daemon.result("{wake:{}}"));
        assertNull(shadowOf(device.service()).getNextStartedActivity());
    }

    @Test
    public void aCardLightsTheScreenButLeavesEvenASwipeLock() {
        keyguard.setKeyguardLocked(true);
        power.turnScreenOn(false);
        daemon.show(Scenes.CARD);
        Activity activity = launchedActivity();
        assertTrue(ShadowPowerManager.getLatestWakeLock().isHeld());
        assertFalse(wasDismissalRequested());
        MainLoop.runUntil("the activity gives up waiting for focus", activity::isFinishing);
    }

    @Test
    public void onlyWhatIsNewVibrates() {
        for (String news : List.of(Scenes.CARD, Scenes.CARD.replace("id:7", "id:8"), Scenes.APPROVAL,
                Scenes.banner(",message:Hi"), Scenes.banner(",message:Ho"), Scenes.banner(",needs_owner:'Sign in'"))) {
            assertTrue(news, vibratesFor(news));
            assertFalse(news, vibratesFor(news));
        }
        assertFalse(vibratesFor(Scenes.BANNER));
    }

    @Test
    public void theLockScreenShowsNothingPrivateAndOffersNoGrant() {
        daemon.show(Scenes.banner(",message:Hi,needs_owner:'Sign in'"));
        assertTrue(hasFlag(FLAG_KEEP_SCREEN_ON));
        keyguard.setKeyguardLocked(true);
        MainLoop.runUntil("the lock is announced", () -> daemon.changes.get() > 0);
        assertEquals("In control · 2 waiting|An agent|Pause|Stop|You are needed", words());
        assertFalse(hasFlag(FLAG_KEEP_SCREEN_ON));
        daemon.show(Scenes.APPROVAL);
        assertEquals("Allow this?|m:s|An agent needs your approval. Unlock to see what for.|Deny", wordsWithoutTime());
        daemon.show(Scenes.CARD_WITH_GRANTS);
        assertEquals("An agent wants to use your phone|N s|It starts when the countdown ends. "
                + "Unlock to see what else it asks for.|I'm busy, don't control", wordsWithoutTime());
        daemon.show(Scenes.CARD);
        assertTrue(words(), words().endsWith("s|It starts when the countdown ends.|I'm busy, don't control|Go ahead"));

        keyguard.setKeyguardLocked(false);
        device.service().sendBroadcast(new Intent(Intent.ACTION_USER_PRESENT));
        MainLoop.turn();
        assertTrue(words().contains("trip-planner"));
    }

    @Test
    public void privateTextGoesAsTheScreenGoesDark() {
        daemon.show(Scenes.BANNER);
        power.turnScreenOn(false);
        device.service().sendBroadcast(new Intent(Intent.ACTION_SCREEN_OFF));
        MainLoop.turn();
        assertEquals("In control · 2 waiting|An agent|Pause|Stop", words());
    }

    private static String wordsWithoutTime() {
        return words().replaceAll("\\d+ s", "N s").replaceAll("\\d:\\d\\d", "m:s");
    }

    private boolean vibratesFor(String part) {
        ShadowVibrator.reset();
        daemon.show(part);
        return shadowOf(device.service().getSystemService(Vibrator.class)).getPattern() != null;
    }

    private Activity launchedActivity() {
        MainLoop.runUntil("an activity starts", () -> shadowOf(device.service()).peekNextStartedActivity() != null);
        Intent intent = shadowOf(device.service()).getNextStartedActivity();
        assertEquals(WakeActivity.class.getName(), intent.getComponent().getClassName());
        return Robolectric.buildActivity(WakeActivity.class, intent).create().get();
    }

    private static boolean wasDismissalRequested() {
        return ReflectionHelpers.getStaticField(ShadowKeyguardManager.class, "callback") != null;
    }
}
