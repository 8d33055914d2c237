package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.KeyguardManager;
import android.graphics.Rect;
import android.os.Build;
import android.os.PowerManager;
import android.os.SystemClock;
import android.view.View;
import android.view.ViewGroup;
import android.view.WindowManager;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.FrameLayout;
import android.widget.HorizontalScrollView;
import android.widget.ScrollView;
import android.widget.TextView;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.GestureNavigation;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.Json.Flag;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.SystemServer.Window;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowSystemClock;

@RunWith(RobolectricTestRunner.class)
public final class ReadTest {
    private static final Duration SETTLE = Duration.ofSeconds(1);

    @Rule
    public final Device device = new Device();

    @Test
    public void readsRealWidgetsInOrder() {
        Json screen = device.connect().read();
        String pay = Build.VERSION.SDK_INT < 34 ? "Pay now|" : "";
        assertEquals("Probe|Name|Short|Secret|Toggle|Count|Count: 0|" + pay + "Disabled|Toast",
                String.join("|", screen.texts()));
        assertEquals(List.of(1080, 2400, 0),
                List.of(screen.number("width"), screen.number("height"), screen.number("rotation")));
        assertEquals("false", screen.text("truncated"));
        assertEquals(0, screen.nodes().get(0).number("d"));

        Json name = screen.node("Name");
        assertEquals("android.widget.EditText", name.text("c"));
        assertEquals("app.phoned.companion:id/name", name.text("i"));
        assertEquals(List.of(Flag.CLICKABLE, Flag.ENABLED, Flag.FOCUSABLE, Flag.LONG_CLICKABLE, Flag.EDITABLE,
                Flag.SHOWING_HINT), flags(name));
        assertTrue(screen.node("Toggle").has(Flag.CHECKABLE));
        assertFalse(screen.node("Disabled").has(Flag.ENABLED));
        // The column matters to no screen reader, but a dump lists it.
        Json column = screen.nodes().get(screen.nodes().indexOf(screen.node("Probe")) - 1);
        assertEquals("android.widget.LinearLayout", column.text("c"));
        assertEquals(column.number("d") + 1, name.number("d"));
    }

    @Test
    public void aSecondReadIsNotServedFromTheCache() {
        Daemon daemon = device.connect();
        daemon.read();
        device.activity().title.setText("Changed");
        assertEquals("Changed", daemon.read().texts().get(0));
    }

    @Test
    public void skipsViewsThatTheUserCannotSee() {
        device.activity().title.setTranslationY(5000);
        device.activity().name.setVisibility(View.INVISIBLE);
        assertEquals("Short", device.connect().read().texts().get(0));
    }

    @Test
    public void anyTextMakesValidJson() {
        device.activity().title.setText("a\ud83d b\udc4d \0\n\"\\\\ 👍🏽");
        assertEquals("a? b? \0\n\"\\\\ 👍🏽", device.connect().read().texts().get(0));
    }

    @Test
    public void cutsAHugeTextAndSaysSo() {
        device.activity().title.setContentDescription("x" + "👍".repeat(60_000));
        Json screen = device.connect().read();
        assertEquals("x" + "👍".repeat(49_999), screen.node("Probe").text("s"));
        assertEquals("true", screen.text("truncated"));
    }

    @Test
    public void reportsWhichWayAViewCanScroll() {
        ScrollView tall = scroller(new ScrollView(device.activity()), "tall");
        scroller(new HorizontalScrollView(device.activity()), "wide");
        MainLoop.skip(SETTLE);
        tall.scrollTo(0, 10_000);
        List<List<Flag>> found = device.connect().read().nodes().stream().filter(node -> node.has(Flag.SCROLLABLE))
                .map(node -> flags(node).stream().filter(flag -> flag.name().startsWith("SCROLLS")).toList()).toList();
        assertEquals(
                List.of(List.of(Flag.SCROLLS_FORWARD, Flag.SCROLLS_SIDEWAYS), List.of(Flag.SCROLLS_BACKWARD)), found);
    }

    @Test
    public void listsWindowsTopmostFirstWithoutItsOwnOverlay() {
        device.show(new Window(
                8, AccessibilityWindowInfo.TYPE_INPUT_METHOD, new Rect(0, 1500, 1200, 2600), false, null));
        showOverlay(9);
        Json screen = device.connect().read();
        List<Json> windows = screen.list("windows");
        assertEquals(List.of("keyboard", "application"), windows.stream().map(window -> window.text("kind")).toList());
        assertEquals("[0,1500,1080,2400]", windows.get(0).text("bounds"));
        assertEquals("app.phoned.companion", windows.get(1).text("package"));
        assertEquals("true", windows.get(1).text("active"));
        assertEquals("false", screen.text("truncated"));
    }

    @Test
    public void marksAPictureInPicture() {
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_APPLICATION, new Rect(0, 0, 500, 300), false, null));
        device.system.floatAsPicture(8);
        assertEquals(List.of("true", ""), device.connect().read().list("windows").stream()
                .map(window -> window.text("picture_in_picture")).toList());
    }

    @Test
    @Config(shadows = GestureNavigation.class)
    public void givesTheGestureEdgesWithOrWithoutTheWindows() {
        Daemon daemon = device.connect();
        for (boolean skipWindows : new boolean[] {false, true}) {
            Json screen = daemon.outcome(daemon.request("{read:{skip_windows:%b}}", skipWindows)).at("screen");
            assertEquals(Json.of("{left:90,top:120,right:80,bottom:96}").toString(), screen.text("gesture_edges"));
        }
    }

    @Test
    public void namesEachWindowEvenWhenOnlyTheActiveOneIsKnown() {
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_SYSTEM, new Rect(0, 0, 1080, 120), false, null));
        Daemon daemon = device.connect();
        assertEquals(List.of("8", "7"), windowIds(daemon.read()));
        device.system.listNoWindows();
        assertEquals(List.of("7"), windowIds(daemon.read()));
    }

    @Test
    public void givesTheUptimeAtTheEndOfTheReadWithSleepIncluded() {
        Daemon daemon = device.connect();
        for (boolean skipWindows : new boolean[] {false, true}) {
            long began = SystemClock.elapsedRealtime();
            device.system.duringNext("getWindows", () -> ShadowSystemClock.simulateDeepSleep(Duration.ofHours(1)));
            Json screen = daemon.outcome(daemon.request("{read:{skip_windows:%b}}", skipWindows)).at("screen");
            long uptime = screen.number("uptime_ms");
            assertTrue(uptime >= began + Duration.ofHours(1).toMillis() && uptime <= SystemClock.elapsedRealtime());
        }
    }

    @Test
    public void anAppThatDoesNotAnswerMakesTheReadTruncated() {
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_APPLICATION, new Rect(0, 0, 500, 500), false, null));
        Json screen = device.connect().read();
        assertEquals("true", screen.text("truncated"));
        assertEquals(2, screen.list("windows").size());
    }

    @Test
    @Config(qualifiers = "+land")
    public void reportsRotationLockAndPower() {
        shadowOf(device.service().getSystemService(KeyguardManager.class)).setKeyguardLocked(true);
        shadowOf(device.service().getSystemService(PowerManager.class)).turnScreenOn(false);
        Json screen = device.connect().read();
        assertEquals(List.of("2400", "1", "true", "true"),
                List.of(screen.text("width"), screen.text("rotation"),
                        screen.text("locked"), screen.text("screen_off")));
    }

    @Test
    public void showsAToastForAWhile() {
        Daemon daemon = device.connect();
        daemon.tap("Toast");
        MainLoop.skip(SETTLE);
        assertEquals("Hello", daemon.read().list("toasts").get(0).text("text"));
        MainLoop.skip(Duration.ofSeconds(4));
        assertEquals(List.of(), daemon.read().list("toasts"));
    }

    @Test
    public void pushesAWidgetsChangeButNotTheStatusBarsOrTheOverlays() {
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_SYSTEM, new Rect(0, 0, 1080, 120), false, null));
        showOverlay(9);
        Daemon daemon = device.connect();
        daemon.read();
        device.announce(event(AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED, 8));
        device.announce(event(AccessibilityEvent.TYPE_WINDOWS_CHANGED, 9));
        device.announce(event(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED, -1));
        // A first change is queued at once, so it would be written before this reply.
        daemon.read();
        assertEquals(0, daemon.changes.get());

        device.activity().title.setText("Changed");
        MainLoop.runUntil("a change is pushed", () -> daemon.changes.get() > 0);
    }

    @Test
    public void asksForEventsOnlyWhileADaemonListens() {
        assertFalse(wantsContentEvents());
        Daemon daemon = device.connect();
        assertTrue(wantsContentEvents());
        daemon.hangUp();
        MainLoop.runUntil("the service is idle", () -> !wantsContentEvents());
    }

    private boolean wantsContentEvents() {
        return (device.system.serviceInfo().eventTypes & AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED) != 0;
    }

    private void showOverlay(int id) {
        TextView banner = new TextView(device.service());
        device.service().getSystemService(WindowManager.class).addView(banner, new WindowManager.LayoutParams(
                WindowManager.LayoutParams.TYPE_ACCESSIBILITY_OVERLAY, WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE));
        MainLoop.skip(SETTLE);
        device.show(new Window(
                id, AccessibilityWindowInfo.TYPE_ACCESSIBILITY_OVERLAY, new Rect(0, 200, 1080, 400), false, banner));
    }

    private <T extends ViewGroup> T scroller(T scroller, String description) {
        View content = new FrameLayout(device.activity());
        content.setMinimumWidth(5000);
        content.setMinimumHeight(5000);
        scroller.addView(content);
        scroller.setContentDescription(description);
        device.activity().column.addView(scroller, 0, new ViewGroup.LayoutParams(300, 300));
        return scroller;
    }

    private static AccessibilityEvent event(int type, int windowId) {
        AccessibilityEvent event = new AccessibilityEvent(type);
        event.setWindowId(windowId);
        return event;
    }

    private static List<String> windowIds(Json screen) {
        return screen.list("windows").stream().map(window -> window.text("id")).toList();
    }

    private static List<Flag> flags(Json node) {
        return Arrays.stream(Flag.values()).filter(node::has).toList();
    }
}
