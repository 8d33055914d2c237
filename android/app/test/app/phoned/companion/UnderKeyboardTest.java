package app.phoned.companion;

import static org.junit.Assert.assertEquals;

import android.graphics.Rect;
import android.os.Bundle;
import android.view.View;
import android.view.ViewGroup;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeProvider;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.EditText;
import android.widget.FrameLayout;
import android.widget.TextView;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.SystemServer.Window;
import java.time.Duration;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Android calls a view invisible when the keyboard covers it, as it does one that is transparent or scrolled away. */
@RunWith(RobolectricTestRunner.class)
public final class UnderKeyboardTest {
    private static final Rect KEYBOARD = new Rect(0, 1500, 1080, 2300);
    private static final Rect NAVIGATION_BAR = new Rect(0, 2300, 1080, 2400);

    @Rule
    public final Device device = new Device();
    private FrameLayout page;
    private Daemon daemon;
    private int lastWindow = Device.APP_WINDOW;

    @Before
    public void showAnEmptyPage() {
        page = new FrameLayout(device.activity());
        device.activity().setContentView(page);
        daemon = device.connect();
    }

    @Test
    public void keepsCoveredViewsWithTheirChildren() {
        label(page, "Above", 100, 200);
        label(group(page, 1600, 1900), "Sign in", 0, 100);
        label(page, "Also under the bar", 2250, 2350);
        showKeyboard();
        assertEquals(List.of("Above", "Sign in", "Also under the bar"), texts());
        assertEquals("[0,1600,1080,1700]", daemon.read().node("Sign in").text("b"));
    }

    @Test
    public void leavesOutViewsThatAreHiddenForAnotherReason() {
        label(page, "Kept", 1600, 1700);
        label(page, "Invisible", 1600, 1700).setVisibility(View.INVISIBLE);
        label(page, "Transparent, and partly clear of the keyboard", 1450, 1550).setAlpha(0);
        label(page, "Only under the bar", 2310, 2390);
        label(page, "Off the display", 1600, 1700).setTranslationX(2000);
        label(group(page, 1000, 1550), "Clipped", 600, 700);
        FrameLayout transparent = group(page, 1000, 2000);
        transparent.setAlpha(0);
        label(transparent, "In a transparent group", 600, 700);
        showKeyboard();
        assertEquals(List.of("Kept"), texts());
    }

    @Test
    public void leavesOutAScrolledAwayViewWhoseToolkitDoesNotClipItsBounds() {
        FrameLayout content = group(group(page, 0, 1400), 0, 2000);
        reportBounds(content, new Rect(0, 0, 1080, 2000));
        reportBounds(label(content, "Scrolled away", 1600, 1700), new Rect(0, 1600, 1080, 1700));
        showKeyboard();
        assertEquals(List.of(), texts());
    }

    @Test
    public void aFloatingKeyboardHidesNothingSoWhatIsInvisibleUnderItStaysOut() {
        label(page, "Shown", 1000, 1100);
        label(page, "Transparent", 1000, 1100).setAlpha(0);
        show(AccessibilityWindowInfo.TYPE_INPUT_METHOD, new Rect(0, 900, 1080, 1500));
        assertEquals(List.of("Shown"), texts());
    }

    @Test
    public void onlyAKeyboardAboveTheWindowCounts() {
        label(page, "Covered", 1600, 1700);
        showKeyboard();
        device.system.remove(Device.APP_WINDOW);
        device.show(device.appWindow());
        show(AccessibilityWindowInfo.TYPE_APPLICATION, new Rect(0, 1500, 1080, 2400));
        assertEquals(List.of(), texts());
    }

    @Test
    public void findsACoveredFieldWhoseToolkitAnswersWithItsHostView() {
        EditText field = place(page, new EditText(device.activity()), 1600, 1700);
        field.setHint("Code");
        field.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public AccessibilityNodeProvider getAccessibilityNodeProvider(View host) {
                return new DrawnField(host, page);
            }
        });
        showKeyboard();
        MainLoop.skip(Duration.ofSeconds(1));
        field.requestFocus();
        assertEquals("done", daemon.result("{set_text:{field:[0,1600,1080,1700],text:x,append:false,via:action}}"));
        assertEquals("x", field.getText().toString());
    }

    private List<String> texts() {
        MainLoop.skip(Duration.ofSeconds(1));
        return daemon.read().texts();
    }

    private void showKeyboard() {
        show(AccessibilityWindowInfo.TYPE_INPUT_METHOD, KEYBOARD);
        show(AccessibilityWindowInfo.TYPE_SYSTEM, NAVIGATION_BAR);
    }

    private void show(int type, Rect bounds) {
        lastWindow++;
        device.show(new Window(lastWindow, type, bounds, false, null));
    }

    private FrameLayout group(FrameLayout parent, int top, int bottom) {
        return place(parent, new FrameLayout(device.activity()), top, bottom);
    }

    private TextView label(FrameLayout parent, String text, int top, int bottom) {
        TextView label = place(parent, new TextView(device.activity()), top, bottom);
        label.setText(text);
        return label;
    }

    private static <T extends View> T place(FrameLayout parent, T view, int top, int bottom) {
        FrameLayout.LayoutParams place =
                new FrameLayout.LayoutParams(ViewGroup.LayoutParams.MATCH_PARENT, bottom - top);
        place.topMargin = top;
        parent.addView(view, place);
        return view;
    }

    private static void reportBounds(View view, Rect bounds) {
        view.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(host, node);
                node.setBoundsInScreen(bounds);
            }
        });
    }

    /** Describes a field as it is, but names another view when it is asked what has focus. */
    private static final class DrawnField extends AccessibilityNodeProvider {
        private final View field;
        private final View host;

        DrawnField(View field, View host) {
            this.field = field;
            this.host = host;
        }

        @Override
        public AccessibilityNodeInfo createAccessibilityNodeInfo(int virtualId) {
            AccessibilityNodeInfo node = new AccessibilityNodeInfo(field);
            field.onInitializeAccessibilityNodeInfo(node);
            return node;
        }

        @Override
        public AccessibilityNodeInfo findFocus(int focus) {
            return host.createAccessibilityNodeInfo();
        }

        @Override
        public boolean performAction(int virtualId, int action, Bundle arguments) {
            return field.performAccessibilityAction(action, arguments);
        }
    }
}
