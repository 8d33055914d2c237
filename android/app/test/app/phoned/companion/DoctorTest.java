package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.content.Intent;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import android.content.pm.Signature;
import android.content.pm.SigningInfo;
import android.graphics.Rect;
import android.os.PowerManager;
import android.view.View;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Finger;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SystemServer;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;

/** The calls behind {@code phonectl doctor}. */
@RunWith(RobolectricTestRunner.class)
public final class DoctorTest {
    private static final String OPEN = "{open_test_screen:{}}";
    private static final int TEST_WINDOW = 9;

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void theTestScreenCountsTapsTakesAnyScriptAndCloses() {
        assertEquals("done", daemon.result(OPEN));
        Intent started = shadowOf(device.service()).getNextStartedActivity();
        assertEquals(TestActivity.class.getName(), started.getComponent().getClassName());
        TestActivity screen = Robolectric.buildActivity(TestActivity.class).setup().windowFocusChanged(true).get();
        View decor = screen.getWindow().getDecorView();
        Rect bounds = new Rect(0, 0, decor.getWidth(), decor.getHeight());
        device.show(new SystemServer.Window(TEST_WINDOW, AccessibilityWindowInfo.TYPE_APPLICATION, bounds, true, decor));
        device.shadow().deliverTo(decor::dispatchTouchEvent);

        assertEquals("app.phoned.companion:id/test_button", daemon.read().node("Count").text("i"));
        assertEquals("app.phoned.companion:id/test_count", daemon.read().node("Count: 0").text("i"));
        daemon.tap("Count");
        MainLoop.turn();
        assertTrue(daemon.read().texts().contains("Count: 1"));

        daemon.tap("Sample");
        Json field = daemon.read().node("Sample");
        assertEquals("app.phoned.companion:id/test_field", field.text("i"));
        assertEquals("done",
                daemon.result("{set_text:{field:%s,text:'שלום 👍🏽',append:false,via:action}}", field.text("b")));
        assertEquals("שלום 👍🏽", daemon.read().node("Sample").text("t"));

        assertFalse(screen.isFinishing());
        assertEquals("done", daemon.result("{close_test_screen:{}}"));
        MainLoop.runUntil("the screen closes", screen::isFinishing);
    }

    @Test
    public void theTestScreenDoesNotOpenDuringAPause() {
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        assertEquals("paused", daemon.result(OPEN));
        assertNull(shadowOf(device.service()).getNextStartedActivity());
    }

    @Test
    public void resumeSaysWhereItIsAndCountsTheInjectedTapsThatItIgnores() {
        daemon.show(Scenes.BANNER);
        assertEquals("", resume().text("armed"));
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        View button = OverlayViews.awaitArmed(R.id.resume);
        Rect at = OverlayViews.boundsOf(button);
        assertEquals(List.of(at.left, at.top, at.right, at.bottom),
                resume().list("bounds").stream().map(Json::number).toList());
        assertEquals(List.of("true", "0"), List.of(resume().text("armed"), resume().text("ignored")));

        Finger.INPUT_COMMAND.tap(button);
        assertEquals(List.of("1", "true"), List.of(resume().text("ignored"), daemon.sync().text("paused")));
        Finger.HUMAN.tap(button);
        assertEquals("false", daemon.sync().text("paused"));
    }

    @Test
    public void describesItselfAndTermux() {
        Signature key = new Signature("0a0b");
        PackageInfo termux = new PackageInfo();
        termux.packageName = "com.termux";
        termux.applicationInfo = new ApplicationInfo();
        termux.applicationInfo.packageName = termux.packageName;
        termux.applicationInfo.targetSdkVersion = 28;
        termux.signingInfo = new SigningInfo();
        shadowOf(termux.signingInfo).setSignatures(new Signature[] {key});
        shadowOf(device.service().getPackageManager()).installPackage(termux);
        shadowOf(device.service().getSystemService(PowerManager.class))
                .setIgnoringBatteryOptimizations(termux.packageName, true);

        List<Json> found = daemon.outcome(daemon.request("{describe_packages:{}}")).at("packages").list("packages");
        assertEquals(List.of("app.phoned.companion false", "com.termux true"),
                found.stream().map(app -> app.text("package") + " " + app.text("battery_exempt")).toList());
        assertEquals(List.of("28", Integer.toHexString(key.hashCode()), "false"), List.of(
                found.get(1).text("target_api"), found.get(1).text("signer"), found.get(1).text("local_network")));
    }

    private Json resume() {
        return daemon.outcome(daemon.request("{describe_resume:{}}")).at("resume");
    }
}
