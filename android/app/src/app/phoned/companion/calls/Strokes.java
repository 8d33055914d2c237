package app.phoned.companion.calls;

import android.accessibilityservice.GestureDescription;
import android.graphics.Point;
import android.graphics.Rect;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.screen.ScreenSource;
import java.util.ArrayList;
import java.util.List;

/** The strokes of one gesture, checked so that Android makes well-formed touches of them. */
public final class Strokes {
    /** Android has no more pointer ids for one touch, and frees none until every finger is up. */
    private static final int MAX_FINGERS = 10;
    /** Nothing is checked once a gesture has begun, so a finger may not land long after the others have lifted. */
    private static final int MAX_GAP_MS = 1_000;
    /** Android 11 samples a gesture this often, and later versions once a frame. */
    private static final int SAMPLE_MS = 16;
    private static final int REST_MARGIN_MS = 3;

    /** In the order of landing, which Android takes for the order of a touch's pointers. */
    private final List<Stroke> strokes = new ArrayList<>();

    public Strokes(Call call) throws CallFailure {
        for (Call fields : call.parts("strokes", GestureDescription.getMaxStrokeCount())) {
            Stroke stroke = new Stroke(fields);
            int place = strokes.size();
            while (place > 0 && strokes.get(place - 1).startMs > stroke.startMs) {
                place--;
            }
            strokes.add(place, stroke);
        }
        if (strokes.isEmpty()) {
            throw Call.malformed("strokes");
        }
        checkTimes();
    }

    /** Where each finger lands. */
    public List<Point> starts() {
        List<Point> starts = new ArrayList<>();
        for (Stroke stroke : strokes) {
            starts.add(stroke.points.get(0));
        }
        return starts;
    }

    /** Every segment of every stroke. */
    void checkLanding(Guard guard) throws CallFailure {
        for (Stroke stroke : strokes) {
            Point from = stroke.points.get(0);
            for (Point to : stroke.points) {
                guard.checkLanding(from, to);
                from = to;
            }
        }
    }

    /** The first finger lands at once. All strokes are slowed alike if one is too quick for its corners. */
    GestureDescription describe(ScreenSource screen) throws CallFailure {
        Rect display = screen.displayBounds();
        float framesPerSecond = screen.display().getRefreshRate();
        int restMs = Math.max(SAMPLE_MS, (int) (1000 / Math.max(1, framesPerSecond))) + REST_MARGIN_MS;
        double slowdown = 1;
        for (Stroke stroke : strokes) {
            slowdown = Math.max(slowdown, stroke.slowdown(restMs));
            for (Point point : stroke.points) {
                Gestures.checkOnDisplay(point, display);
            }
        }
        long firstMs = strokes.get(0).startMs;
        GestureDescription.Builder gesture = new GestureDescription.Builder().setDisplayId(screen.id());
        for (Stroke stroke : strokes) {
            long endMs = (long) ((stroke.endMs - firstMs) * slowdown);
            Gestures.checkDuration(endMs);
            gesture.addStroke(stroke.describe((long) ((stroke.startMs - firstMs) * slowdown), endMs, restMs));
        }
        return gesture.build();
    }

    private void checkTimes() throws CallFailure {
        long allUpMs = strokes.get(0).startMs;
        int fingers = 0;
        for (Stroke stroke : strokes) {
            fingers = stroke.startMs > allUpMs ? 1 : fingers + 1;
            if (fingers > MAX_FINGERS) {
                throw new CallFailure(Failure.BAD_REQUEST, "a touch may have " + MAX_FINGERS + " fingers at most");
            }
            if (stroke.startMs - allUpMs > MAX_GAP_MS) {
                throw new CallFailure(Failure.BAD_REQUEST, "a gesture may leave the display for a second at most");
            }
            // Android would number the new finger as if the old one were still down.
            if (anyEndsAt(stroke.startMs)) {
                throw new CallFailure(Failure.BAD_REQUEST, "a finger may not land just as another lifts");
            }
            allUpMs = Math.max(allUpMs, stroke.endMs);
        }
    }

    private boolean anyEndsAt(long ms) {
        for (Stroke stroke : strokes) {
            if (stroke.endMs == ms) {
                return true;
            }
        }
        return false;
    }
}
