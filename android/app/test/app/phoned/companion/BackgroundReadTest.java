package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.graphics.Rect;
import android.os.PowerManager;
import android.util.Base64;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.Toast;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Inputs;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SecondDisplay;
import app.phoned.companion.rig.SoftwareBitmaps;
import app.phoned.companion.rig.SystemServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** Each display's reads, screenshots and changes hold nothing of the other's. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 37, shadows = SoftwareBitmaps.class)
public final class BackgroundReadTest {
    private static final String SCREENSHOT = "{screenshot:{under_overlay:true}}";

    @Rule
    public final Device device = new Device();
    private SecondDisplay second;
    private Daemon daemon;

    @Before
    public void connect() {
        second = new SecondDisplay(device);
        daemon = device.connect();
    }

    @Test
    public void eachReadListsItsOwnDisplay() {
        daemon.show(Scenes.BANNER);
        Json screen = daemon.read(second.id);
        assertEquals(second.id, screen.number("display_id"));
        assertEquals(SecondDisplay.HEIGHT, screen.number("height"));
        assertEquals(List.of("20 true true"), windowsOf(screen));
        assertEquals(SecondDisplay.TITLE, screen.texts().get(0));
        assertEquals(List.of(), screen.list("overlay"));
        assertEquals("", screen.text("gesture_edges"));

        Json main = daemon.read();
        assertEquals("", main.text("display_id"));
        assertEquals(List.of("7 true true"), windowsOf(main));
        assertEquals(1, main.list("overlay").size());
    }

    @Test
    public void whereAndroidReportsNoFocusTheTopmostAppHasIt() {
        device.system.remove(SecondDisplay.WINDOW);
        device.system.addOnTop(second.id, second.window(false));
        device.system.addOnTop(second.id, new SystemServer.Window(
                21, AccessibilityWindowInfo.TYPE_SYSTEM, new Rect(0, 0, 10, 10), false, null));
        assertEquals(List.of("21 false false", "20 true true"), windowsOf(daemon.read(second.id)));
        assertEquals("done", second.result(daemon, "{check:{}}"));
    }

    @Test
    public void neitherDisplayFallsBackToTheActiveWindow() {
        // The active window is now the background display's.
        device.system.listNoWindows();
        assertEquals(List.of(), windowsOf(daemon.read()));
        assertEquals("not_focused", daemon.result("{editor_action:{}}"));
        device.system.remove(SecondDisplay.WINDOW);
        assertEquals(List.of(), windowsOf(daemon.read(second.id)));
        second.remove();
        assertEquals(List.of("7 true true"), windowsOf(daemon.read()));
    }

    @Test
    public void aLockedOrDarkPhoneShowsNothingOfIt() {
        device.setLocked(true);
        assertEquals("true", daemon.read(second.id).text("locked"));
        assertWithheld();
        device.setLocked(false);
        shadowOf(device.service().getSystemService(PowerManager.class)).turnScreenOn(false);
        assertWithheld();
    }

    @Test
    public void aScreenshotIsDroppedIfThePhoneLocksMeanwhile() {
        device.shadow().pictureBackgroundAs(() -> {
            shadowOf(device.service().getSystemService(PowerManager.class)).turnScreenOn(false);
            return Bitmap.createBitmap(3, 4, Bitmap.Config.ARGB_8888);
        });
        assertEquals("locked", second.result(daemon, SCREENSHOT));
    }

    @Test
    public void aScreenshotIsOfItsDisplayAndLeavesTheBannerAlone() {
        daemon.show(Scenes.BANNER);
        List<Float> alphas = new ArrayList<>();
        device.shadow().pictureBackgroundAs(() -> {
            OverlayViews.shownViews().forEach(shown -> alphas.add(shown.getAlpha()));
            return Bitmap.createBitmap(3, 4, Bitmap.Config.ARGB_8888);
        });
        byte[] png = Base64.decode(daemon.outcome(second.request(daemon, SCREENSHOT)).text("png", "base64"), 0);
        assertEquals(3, BitmapFactory.decodeByteArray(png, 0, png.length).getWidth());
        assertEquals(List.of(second.id), device.shadow().picturedDisplays());
        assertTrue(Collections.min(alphas) > 0);
    }

    @Test
    public void aDisplayThatIsGoneFails() {
        assertEquals("screen", second.result(daemon, "{read:{}}"));
        second.remove();
        for (String call : List.of("{read:{}}", SCREENSHOT, "{check:{}}", Inputs.TAP)) {
            assertEquals(call, "window_changed", second.result(daemon, call));
        }
        assertEquals(List.of(), device.touches);
    }

    @Test
    public void aChangeIsToldForItsOwnDisplay() {
        assertEquals("0 1", changesAfter(() -> scroll(second.id, SecondDisplay.WINDOW)));
        assertEquals("1 0", changesAfter(() -> scroll(0, Device.APP_WINDOW)));
        assertEquals("1 1", changesAfter(() -> scroll(-1, -1)));
        assertEquals("1 1", changesAfter(() -> device.setLocked(true)));
    }

    @Test
    public void aReadOfItDoesNotMakeTheStatusBarCount() {
        device.show(new SystemServer.Window(
                9, AccessibilityWindowInfo.TYPE_SYSTEM, new Rect(0, 0, 1080, 80), false, null));
        daemon.read();
        daemon.read(second.id);
        assertEquals("screen", second.result(daemon, "{read:{skip_windows:true}}"));
        assertEquals("0 1", changesAfter(() -> {
            scroll(0, 9);
            scroll(second.id, SecondDisplay.WINDOW);
        }));
    }

    @Test
    public void itHearsOnlyTheToastsOfItsOwnApps() {
        for (Map.Entry<String, Integer> app : Map.of("com.chat", 0, "com.mail", second.id).entrySet()) {
            AccessibilityEvent opened = new AccessibilityEvent(AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED);
            opened.setPackageName(app.getKey());
            opened.setDisplayId(app.getValue());
            device.announce(opened);
            AccessibilityEvent toast = new AccessibilityEvent(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
            toast.setPackageName(app.getKey());
            toast.setClassName(Toast.class.getName());
            device.announce(toast);
        }
        assertEquals(List.of("com.mail"),
                daemon.read(second.id).list("toasts").stream().map(toast -> toast.text("package")).toList());
    }

    @Test
    public void aSlowReadOfOneDisplayDoesNotHoldUpTheOther() {
        Semaphore hung = new Semaphore(0);
        device.system.duringNext("findAccessibilityNodeInfoByAccessibilityId", hung::acquireUninterruptibly);
        int slow = second.request(daemon, "{read:{}}");
        MainLoop.runUntil("the read hangs", hung::hasQueuedThreads);
        assertEquals("Probe", daemon.read().texts().get(0));
        hung.release();
        assertEquals("screen", daemon.result(slow));
    }

    private void assertWithheld() {
        assertEquals(List.of(), windowsOf(daemon.read(second.id)));
        assertEquals("locked", second.result(daemon, SCREENSHOT));
        assertEquals(List.of(), device.shadow().picturedDisplays());
        assertEquals(1, windowsOf(daemon.read()).size());
    }

    private void scroll(int display, int windowId) {
        AccessibilityEvent event = new AccessibilityEvent(AccessibilityEvent.TYPE_VIEW_SCROLLED);
        event.setDisplayId(display);
        event.setWindowId(windowId);
        device.announce(event);
    }

    /** Whether the main display's changes were told, and whether the other's were. */
    private String changesAfter(Runnable cause) {
        // The apps' own events are used up first. A new connection has no gap to wait out, so its frames keep order.
        MainLoop.skip(Duration.ofSeconds(1));
        daemon = device.connect();
        cause.run();
        assertEquals("done", daemon.result("{ping:{}}"));
        return Math.min(1, daemon.changes.get()) + " " + Math.min(1, daemon.backgroundChanges.get());
    }

    /** Each one's id, and whether it is active and focused. */
    private static List<String> windowsOf(Json screen) {
        return screen.list("windows").stream()
                .map(each -> each.text("id") + " " + each.text("active") + " " + each.text("focused")).toList();
    }
}
