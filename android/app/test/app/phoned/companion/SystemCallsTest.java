package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.app.KeyguardManager;
import android.content.Intent;
import android.graphics.BitmapFactory;
import android.view.View;
import android.view.WindowManagerGlobal;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.SoftwareBitmaps;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Config;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowViewRootImpl;
import org.robolectric.util.ReflectionHelpers;

/** Apps, links, the clipboard and screenshots. */
@RunWith(RobolectricTestRunner.class)
public final class SystemCallsTest {
    @Rule
    public final Device device = new Device();

    @Test
    public void listsAndLaunchesApps() {
        Daemon daemon = device.connect();
        assertEquals(Json.of("{apps:[{package:'app.phoned.companion',label:phoned,activity:'%s'}]}",
                StatusActivity.class.getName()).toString(),
                daemon.outcome(daemon.request("{list_apps:{}}")).text("apps"));
        assertEquals("not_found", daemon.result("{launch:{package:'com.example.absent'}}"));
        assertEquals("not_found", daemon.result("{launch:{package:''}}"));
        assertEquals("done", daemon.result("{launch:{package:'app.phoned.companion'}}"));
        Intent started = shadowOf(device.service()).getNextStartedActivity();
        assertEquals(StatusActivity.class.getName(), started.getComponent().getClassName());
        assertNull(shadowOf(device.service()).getNextStartedActivity());
    }

    @Test
    public void opensALinkAsData() {
        Daemon daemon = device.connect();
        assertEquals("done", daemon.result("{open_link:{url:'GEO:0,0?q=a;b',package:'com.example.maps'}}"));
        Intent started = shadowOf(device.service()).getNextStartedActivity();
        assertEquals(List.of(Intent.ACTION_VIEW, "geo:0,0?q=a;b", "com.example.maps"),
                List.of(started.getAction(), started.getDataString(), started.getPackage()));
        assertEquals("bad_request", daemon.result("{open_link:{url:'no scheme',package:''}}"));
        shadowOf(RuntimeEnvironment.getApplication()).checkActivities(true);
        assertEquals("not_found", daemon.result("{open_link:{url:'unknown:x',package:''}}"));
    }

    @Test
    public void readsTheClipboardThroughAWindowThatGoesAgain() {
        Daemon daemon = device.connect();
        assertEquals("done", daemon.result("{set_clipboard:{text:'नमस्ते 👍🏽'}}"));
        int get = daemon.request("{get_clipboard:{}}");
        MainLoop.runUntil("the window is up", () -> windows().size() == 2 && windows().get(1).isAttachedToWindow());
        ShadowViewRootImpl root = Shadow.extract(windows().get(1).getViewRootImpl());
        root.callWindowFocusChanged(true);
        assertEquals("नमस्ते 👍🏽", daemon.outcome(get).text("text", "text"));
        MainLoop.runUntil("the window is gone", () -> windows().size() == 1);
    }

    @Test
    public void doesNotPassOffALockedClipboardAsEmpty() {
        shadowOf(device.service().getSystemService(KeyguardManager.class)).setIsDeviceLocked(true);
        Daemon daemon = device.connect();
        assertTrue(daemon.outcome(daemon.request("{get_clipboard:{}}")).text("failed", "message").contains("locked"));
    }

    @Test
    @Config(shadows = SoftwareBitmaps.class)
    public void takesAScreenshotOnceAndroidAllowsAnother() {
        Daemon daemon = device.connect();
        device.shadow().failScreenshots(AccessibilityService.ERROR_TAKE_SCREENSHOT_INTERVAL_TIME_SHORT);
        Json outcome = daemon.outcome(daemon.request("{screenshot:{}}"));
        assertEquals("", outcome.text("failed"));
        byte[] png = Base64.getDecoder().decode(outcome.text("png", "base64"));
        assertEquals("PNG", new String(png, 1, 3, StandardCharsets.US_ASCII));
        assertEquals(8, BitmapFactory.decodeByteArray(png, 0, png.length).getHeight());
    }

    @Test
    public void saysWhyThereIsNoScreenshot() {
        Daemon daemon = device.connect();
        device.shadow().failScreenshots(AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW);
        assertEquals("secure", daemon.result("{screenshot:{}}"));
        device.shadow().failScreenshots(AccessibilityService.ERROR_TAKE_SCREENSHOT_INTERNAL_ERROR);
        assertEquals("rejected", daemon.result("{screenshot:{}}"));
    }

    @Test
    public void anUnknownCallIsUnsupported() {
        assertEquals("unsupported", device.connect().result("{teleport:{}}"));
    }

    private static List<View> windows() {
        return ReflectionHelpers.getField(WindowManagerGlobal.getInstance(), "mViews");
    }
}
