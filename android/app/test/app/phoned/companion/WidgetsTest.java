package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.graphics.Rect;
import android.text.InputType;
import android.view.View;
import android.view.WindowManagerGlobal;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.RangeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.ArrayAdapter;
import android.widget.NumberPicker;
import android.widget.ProgressBar;
import android.widget.Scroller;
import android.widget.SeekBar;
import android.widget.Spinner;
import android.widget.TextView;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.Json.Flag;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.SystemServer.Window;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.util.ReflectionHelpers;

/** What a read says of Android's own widgets, and that touches on the bounds it gives work them. */
@RunWith(RobolectricTestRunner.class)
public final class WidgetsTest {
    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void aSliderHasARangeThatCanBeSetAndAProgressBarOneThatCannot() {
        SeekBar slider = new SeekBar(device.activity());
        slider.setMax(15);
        slider.setProgress(6);
        ProgressBar bar = new ProgressBar(device.activity(), null, android.R.attr.progressBarStyleHorizontal);
        bar.setProgress(30);
        device.showOnly(slider, bar, new ProgressBar(device.activity()));
        Json screen = daemon.read();
        Json seekBar = screen.nodesOf("SeekBar").get(0);
        assertEquals(Json.of("{min:0,max:15,current:6,whole:true}").toString(), seekBar.text("r"));
        assertEquals("40%", seekBar.text("v"));
        assertTrue(seekBar.has(Flag.SETS_RANGE));
        List<Json> bars = screen.nodesOf("ProgressBar");
        assertEquals(List.of("30.0", ""), bars.stream().map(node -> node.text("r", "current")).toList());
        assertFalse(bars.get(0).has(Flag.SETS_RANGE));
    }

    @Test
    public void leavesOutARangeThatIsNoNumberOrIndeterminate() {
        int indeterminate = 3;
        device.showOnly(ranged(new RangeInfo(RangeInfo.RANGE_TYPE_FLOAT, 0, 1, 0.25f)),
                ranged(new RangeInfo(RangeInfo.RANGE_TYPE_FLOAT, 0, 1, Float.NaN)),
                ranged(new RangeInfo(RangeInfo.RANGE_TYPE_FLOAT, Float.NEGATIVE_INFINITY, 1, 0)),
                ranged(new RangeInfo(indeterminate, 0, 1, 0)));
        assertEquals(List.of(Json.of("{min:0,max:1,current:0.25,whole:false}").toString(), "", "", ""),
                daemon.read().nodesOf("TextView").stream().map(node -> node.text("r")).toList());
    }

    @Test
    public void aFieldHasItsErrorUntilItIsCleared() {
        device.activity().name.setError("Enter a name");
        Json field = daemon.read().node("Name");
        assertEquals("Enter a name", field.text("e"));
        assertTrue(field.has(Flag.INVALID));
        device.activity().name.setError(null);
        field = daemon.read().node("Name");
        assertEquals("", field.text("e"));
        assertFalse(field.has(Flag.INVALID));
    }

    @Test
    public void aPasswordHasNoState() {
        device.activity().name.setStateDescription("hunter2");
        assertEquals("hunter2", daemon.read().node("Name").text("v"));
        device.activity().name.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
        assertFalse(daemon.read().toString().contains("hunter2"));
    }

    @Test
    public void aTapOnAPickersNeighbourStepsIt() {
        NumberPicker picker = new NumberPicker(device.activity());
        picker.setMinValue(1);
        picker.setMaxValue(12);
        picker.setValue(5);
        device.showOnly(picker);
        assertEquals(List.of("NumberPicker:", "Button:4", "EditText:5", "Button:6"), shapeFrom("NumberPicker"));
        for (int value : new int[] {6, 7, 6, 5, 4}) {
            daemon.tap(String.valueOf(value));
            // The wheel turns as it is drawn, and nothing draws here unasked.
            MainLoop.runUntil("the wheel rests", () -> {
                picker.computeScroll();
                return picker.getValue() == value && ReflectionHelpers.<Scroller>getField(
                        picker, "mFlingScroller").isFinished();
            });
            assertEquals(List.of(value - 1 + "", value + "", value + 1 + ""), daemon.read().texts());
        }
    }

    @Test
    public void aTapOpensASpinnerAndAnotherChooses() {
        Spinner spinner = new Spinner(device.activity());
        ArrayAdapter<String> sizes = new ArrayAdapter<>(
                device.activity(), android.R.layout.simple_spinner_item, List.of("Small", "Medium", "Large"));
        sizes.setDropDownViewResource(android.R.layout.simple_spinner_dropdown_item);
        spinner.setAdapter(sizes);
        device.showOnly(spinner);
        assertEquals(List.of("Spinner:", "TextView:Small"), shapeFrom("Spinner"));

        daemon.tap(daemon.read().nodesOf("Spinner").get(0));
        List<View> windows = ReflectionHelpers.getField(WindowManagerGlobal.getInstance(), "mViews");
        MainLoop.runUntil("the list is up", () -> windows.size() == 2 && windows.get(1).isLaidOut());
        View popup = windows.get(1);
        Rect frame = OverlayViews.boundsOf(popup);
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_APPLICATION, frame, true, popup));
        device.shadow().deliverTo(touch -> {
            touch.offsetLocation(-frame.left, -frame.top);
            popup.dispatchTouchEvent(touch);
        });
        assertEquals(List.of("Small true", "Medium false", "Large false"), daemon.read().nodesOf("CheckedTextView")
                .stream().map(row -> row.text("t") + " " + row.has(Flag.CHECKED)).toList());

        daemon.tap("Large");
        MainLoop.runUntil("the list is gone", () -> !popup.isAttachedToWindow() && !spinner.isLayoutRequested());
        device.system.remove(8);
        assertEquals(List.of("Spinner:", "TextView:Large"), shapeFrom("Spinner"));
    }

    /** The class and text of each node, from the first of that class on. */
    private List<String> shapeFrom(String className) {
        return daemon.read().nodes().stream()
                .map(node -> node.text("c").replace("android.widget.", "") + ":" + node.text("t"))
                .dropWhile(shape -> !shape.startsWith(className)).toList();
    }

    private View ranged(RangeInfo range) {
        return new TextView(device.activity()) {
            @Override
            public void onInitializeAccessibilityNodeInfo(AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(node);
                node.setRangeInfo(range);
            }
        };
    }
}
