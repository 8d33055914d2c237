package app.phoned.companion.calls;

import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.graphics.Path;
import android.graphics.Point;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import java.util.ArrayList;
import java.util.List;

/** One finger of a gesture, from its landing to its lifting. */
final class Stroke {
    private static final int MAX_POINTS = 256;
    /** Android rounds each position to a pixel, so the app sees nothing of a step this small. */
    private static final float TREMOR_PX = 0.4f;

    /** No two in a row are equal. */
    final List<Point> points = new ArrayList<>();
    final long startMs;
    final long endMs;

    Stroke(Call fields) throws CallFailure {
        for (Point point : fields.points("points", MAX_POINTS)) {
            if (points.isEmpty() || !point.equals(points.get(points.size() - 1))) {
                points.add(point);
            }
        }
        startMs = fields.millis("start_ms");
        endMs = startMs + fields.millis("duration_ms");
        if (points.isEmpty()) {
            throw Call.malformed("points");
        }
        if (endMs == startMs) {
            throw Call.malformed("duration_ms");
        }
    }

    /** By how much it must be slowed for its rests at the corners to take half of its time at most. */
    double slowdown(int restMs) {
        return Math.max(1, 2.0 * corners() * restMs / (endMs - startMs));
    }

    /**
     * Android samples a stroke once a frame, at an even speed along its path, and so cuts corners. Here the path
     * trembles on the spot at each corner for {@code restMs}, so that a sample falls on it.
     */
    StrokeDescription describe(long fromMs, long toMs, int restMs) {
        double speed = length() / (toMs - fromMs - (long) corners() * restMs);
        int tremors = (int) Math.ceil(speed * restMs / (2 * TREMOR_PX));
        Path path = new Path();
        path.moveTo(points.get(0).x, points.get(0).y);
        for (int i = 1; i < points.size(); i++) {
            Point point = points.get(i);
            path.lineTo(point.x, point.y);
            for (int tremor = 0; i < points.size() - 1 && tremor < tremors; tremor++) {
                path.lineTo(point.x + TREMOR_PX, point.y);
                path.lineTo(point.x, point.y);
            }
        }
        return new StrokeDescription(path, fromMs, toMs - fromMs);
    }

    private int corners() {
        return Math.max(0, points.size() - 2);
    }

    private double length() {
        double length = 0;
        for (int i = 1; i < points.size(); i++) {
            length += Math.hypot(points.get(i).x - points.get(i - 1).x, points.get(i).y - points.get(i - 1).y);
        }
        return length;
    }
}
