package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.graphics.Point;
import android.graphics.Rect;
import android.view.GestureDetector;
import android.view.GestureDetector.SimpleOnGestureListener;
import android.view.MotionEvent;
import android.view.ScaleGestureDetector;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SystemServer.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Gestures of several strokes or with bends, as Android's own injector and detectors take them. */
@RunWith(RobolectricTestRunner.class)
public final class StrokesTest {
    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void twoTapsAreADoubleTap() {
        List<String> seen = new ArrayList<>();
        GestureDetector detector = new GestureDetector(device.activity(), new SimpleOnGestureListener() {
            @Override
            public boolean onDoubleTap(MotionEvent first) {
                return seen.add("double");
            }

            @Override
            public boolean onSingleTapConfirmed(MotionEvent tap) {
                return seen.add("single");
            }
        });
        device.shadow().deliverTo(detector::onTouchEvent);
        assertEquals("done", perform(stroke(0, 40, 500, 2000), stroke(140, 40, 500, 2000)));
        MainLoop.skip(Duration.ofSeconds(1));
        assertEquals(List.of("double"), seen);
    }

    @Test
    public void twoFingersThatPartZoomInAndTwoThatMeetZoomOut() {
        float[] zoom = {1};
        ScaleGestureDetector detector =
                new ScaleGestureDetector(device.activity(), new ScaleGestureDetector.SimpleOnScaleGestureListener() {
                    @Override
                    public boolean onScale(ScaleGestureDetector scale) {
                        zoom[0] *= scale.getScaleFactor();
                        return true;
                    }
                });
        device.shadow().deliverTo(detector::onTouchEvent);
        assertEquals("done", perform(stroke(0, 400, 540, 1100, 540, 500), stroke(0, 400, 540, 1700, 540, 2300)));
        // The detector begins only once the fingers have gone some way.
        assertTrue("zoomed by " + zoom[0], zoom[0] > 2 && zoom[0] <= 3);
        zoom[0] = 1;
        assertEquals("done", perform(stroke(0, 400, 540, 500, 540, 1100), stroke(0, 400, 540, 2300, 540, 1700)));
        assertTrue("zoomed by " + zoom[0], zoom[0] < 0.5 && zoom[0] > 0.33);
    }

    @Test
    public void aPathTouchesEveryCornerHoweverQuickItIs() {
        List<Point> corners = List.of(new Point(0, 1500), new Point(1079, 1513), new Point(7, 2399),
                new Point(0, 2390), new Point(901, 2203), new Point(333, 1777));
        int[] path = corners.stream().flatMapToInt(corner -> IntStream.of(corner.x, corner.y)).toArray();
        for (int durationMs : new int[] {1, 170, 1_000}) {
            device.touches.clear();
            assertEquals("done", perform(stroke(0, durationMs, path)));
            assertEquals(corners, device.touches.stream()
                    .map(touch -> new Point((int) touch.getX(), (int) touch.getY()))
                    .filter(corners::contains).distinct().toList());
            assertEquals(List.of("ACTION_DOWN", "ACTION_UP"), ends());
        }
        MotionEvent last = device.touches.get(device.touches.size() - 1);
        assertEquals(1_000, last.getEventTime() - last.getDownTime());
    }

    @Test
    public void fingersAreNumberedAsTheyLandInWhateverOrderTheyAreGiven() {
        assertEquals("done", perform(stroke(550, 20, 800, 2000), stroke(500, 100, 200, 2000)));
        assertEquals(List.of("ACTION_DOWN", "ACTION_POINTER_DOWN(1)", "ACTION_POINTER_UP(1)", "ACTION_UP"), ends());
    }

    @Test
    public void refusesBadStrokesWithoutTouching() {
        String tap = stroke(0, 40, 500, 2000);
        assertEquals("bad_request", perform());
        assertEquals("bad_request", perform(stroke(0, 40)));
        assertEquals("bad_request", perform(stroke(0, 0, 500, 2000)));
        assertEquals("bad_request", perform(stroke(-1, 40, 500, 2000)));
        assertEquals("bad_request", perform(tap, stroke(0, 60_001, 600, 2000)));
        assertEquals("bad_request", perform(tap, stroke(0, 40, 500, 2000, 1080, 2000, 600, 2000)));
        assertEquals("bad_request", perform(tap, stroke(40, 40, 500, 2000)));
        assertEquals("bad_request", perform(tap, stroke(1_041, 40, 500, 2000)));
        assertEquals("bad_request", perform(Collections.nCopies(11, tap).toArray(String[]::new)));
        assertEquals("bad_request",
                perform(IntStream.range(0, 21).mapToObj(i -> stroke(i * 50, 10, 500, 2000)).toArray(String[]::new)));
        assertEquals(List.of(), device.touches);
    }

    @Test
    public void noSegmentOfAnyStrokeMayCrossTheOverlay() {
        daemon.show(Scenes.BANNER);
        int y = OverlayViews.boundsOf(OverlayViews.window()).centerY();
        String tap = stroke(0, 40, 500, 2000);
        assertEquals("on_overlay", perform(tap, stroke(100, 40, 500, y)));
        assertEquals("on_overlay", perform(tap, stroke(0, 400, 0, 2000, 0, y, 1079, y, 1079, 2000)));
        assertEquals(List.of(), device.touches);
        assertEquals("done", perform(stroke(0, 400, 0, y, 0, 2000, 1079, 2000, 1079, y)));
    }

    @Test
    public void everyStrokeMustBeginInTheOneWindow() {
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_SYSTEM, new Rect(0, 2200, 1080, 2400), false, null));
        Json valid = Json.of("{until_ms:%d,touched_window:7}", Long.MAX_VALUE);
        String inApp = stroke(0, 40, 500, 2000, 500, 2300);
        String inBar = stroke(0, 40, 600, 2300);
        assertEquals("window_changed", daemon.result(daemon.request(valid, call(inApp, inBar))));
        assertEquals("window_changed", daemon.result(daemon.request(valid, call(inBar))));
        assertEquals("window_changed", perform(inApp, inBar));
        assertEquals(List.of(), device.touches);
        assertEquals("done", daemon.result(daemon.request(valid, call(inApp, stroke(0, 40, 600, 2000)))));
    }

    @Test
    public void pauseCancelsTheTouchAndNoLaterFingerLands() {
        daemon.show(Scenes.BANNER);
        int strokes = daemon.request(call(stroke(0, 50_000, 500, 2000), stroke(50_100, 40, 500, 2000)).toString());
        MainLoop.runUntil("the finger lands", () -> !device.touches.isEmpty());
        OverlayViews.press(R.id.pause);
        assertEquals("cancelled", daemon.result(strokes));
        MainLoop.skip(Duration.ofMinutes(1));
        assertEquals(List.of("ACTION_DOWN", "ACTION_CANCEL"), ends());
    }

    private List<String> ends() {
        return device.touches.stream().filter(touch -> touch.getAction() != MotionEvent.ACTION_MOVE)
                .map(touch -> MotionEvent.actionToString(touch.getAction())).toList();
    }

    private String perform(String... strokes) {
        return daemon.result(call(strokes).toString());
    }

    private static Json call(String... strokes) {
        return Json.of("{strokes:{strokes:[%s]}}", String.join(",", strokes));
    }

    private static String stroke(int startMs, int durationMs, int... xy) {
        String points = IntStream.range(0, xy.length / 2)
                .mapToObj(i -> "{x:%d,y:%d}".formatted(xy[2 * i], xy[2 * i + 1]))
                .collect(Collectors.joining(","));
        return "{points:[%s],start_ms:%d,duration_ms:%d}".formatted(points, startMs, durationMs);
    }
}
