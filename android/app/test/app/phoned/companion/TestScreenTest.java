package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.content.ComponentName;
import android.content.pm.ActivityInfo;
import android.content.pm.PackageManager;
import android.graphics.Rect;
import android.os.Build;
import android.view.KeyEvent;
import android.view.View;
import android.view.WindowManager;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.EditText;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SystemServer.Window;
import java.time.Duration;
import org.json.JSONArray;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** What a suite for real phones relies on. The display is a small phone's, less its status bar. */
@RunWith(RobolectricTestRunner.class)
@Config(qualifiers = "w360dp-h616dp-mdpi")
public final class TestScreenTest {
    /** Half of the display, with the navigation bar. */
    private static final Rect KEYBOARD = new Rect(0, 296, 360, 616);

    @Rule
    public final Device device = new Device();
    private Daemon daemon;
    private TestActivity screen;

    @Before
    public void open() {
        daemon = device.connect();
        screen = Robolectric.buildActivity(TestActivity.class).setup().windowFocusChanged(true).get();
        View decor = screen.getWindow().getDecorView();
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_APPLICATION, OverlayViews.boundsOf(decor), true, decor));
        device.shadow().deliverTo(decor::dispatchTouchEvent);
        device.followFocus(decor);
    }

    @Test
    public void onlyTheShellMayOpenItAndTheKeyboardDoesNotMoveIt() throws PackageManager.NameNotFoundException {
        ActivityInfo declared =
                screen.getPackageManager().getActivityInfo(new ComponentName(screen, TestActivity.class), 0);
        assertTrue(declared.exported);
        assertEquals("android.permission.DUMP", declared.permission);
        assertEquals(WindowManager.LayoutParams.SOFT_INPUT_ADJUST_NOTHING,
                declared.softInputMode & WindowManager.LayoutParams.SOFT_INPUT_MASK_ADJUST);
    }

    @Test
    public void theControlsLieBetweenTheBannerAndTheKeyboard() {
        daemon.show(Scenes.BANNER);
        int bannerBottom = (Integer) ((JSONArray) daemon.read().list("overlay").get(0).value()).opt(3);
        screen.<EditText>findViewById(R.id.test_notes).setText("line\n".repeat(10));
        MainLoop.skip(Duration.ofSeconds(1));
        Rect clear = new Rect(0, bannerBottom, KEYBOARD.right, KEYBOARD.top);
        int[] controls = {R.id.test_field, R.id.test_sensitive, R.id.test_notes, R.id.test_button, R.id.test_count};
        for (int id : controls) {
            Rect bounds = OverlayViews.boundsOf(screen.findViewById(id));
            assertTrue(bounds + " is not within " + clear, !bounds.isEmpty() && clear.contains(bounds));
        }
    }

    @Test
    public void theBottomButtonCountsAndIsReadUnderTheKeyboard() {
        daemon.tap("Bottom");
        awaitCount(1);
        device.show(new Window(9, AccessibilityWindowInfo.TYPE_INPUT_METHOD, KEYBOARD, false, null));
        Json bottom = daemon.read().node("Bottom");
        assertEquals("app.phoned.companion:id/test_bottom", bottom.text("i"));
        assertEquals(KEYBOARD.bottom, bottom.list("b").get(3).number());
    }

    @Test
    public void eachEnterInTheSensitiveFieldCountsOnce() {
        assertEquals(Build.VERSION.SDK_INT < 34, daemon.read().texts().contains("Sensitive field"));
        View field = screen.findViewById(R.id.test_sensitive);
        field.requestFocus();
        assertEquals("done", daemon.result("{editor_action:{hidden:{package:'app.phoned.companion',password:false}}}"));
        awaitCount(1);
        field.dispatchKeyEvent(new KeyEvent(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_ENTER));
        field.dispatchKeyEvent(new KeyEvent(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_ENTER));
        awaitCount(2);
    }

    @Test
    public void enterInTheNotesAddsALine() {
        daemon.tap("Notes");
        assertEquals("done", daemon.result("{editor_action:{}}"));
        assertEquals("\n", daemon.read().node("Notes").text("t"));
    }

    private void awaitCount(int count) {
        MainLoop.runUntil("the count is " + count, () -> daemon.read().texts().contains("Count: " + count));
    }
}
