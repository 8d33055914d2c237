package app.phoned.companion.overlay;

import android.graphics.Point;
import android.graphics.Rect;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Where on the display the overlay goes: top centre or clear of the mark, until it is moved or dragged. */
final class Placement {
    /** The share of the display, from its top, that an app's bar and search field take. */
    private static final int BAR_SHARE = 8;

    private final boolean startsAside;
    private Point corner;

    /** With {@code startsAside} it starts at the right edge instead, below an app's bar and well above a keyboard. */
    Placement(boolean startsAside) {
        this.startsAside = startsAside;
    }

    void reset() {
        corner = null;
    }

    void moveTo(int left, int top) {
        corner = new Point(left, top);
    }

    /** {@code mark} may be empty. */
    Rect frame(Point size, Rect area, Rect mark) {
        Point start = startsAside
                ? new Point(area.right - size.x, area.top + area.height() / BAR_SHARE)
                : new Point(area.centerX() - size.x / 2, area.top);
        int left = corner == null ? start.x : corner.x;
        int top = corner == null ? start.y : corner.y;
        Rect frame = new Rect(0, 0, size.x, size.y);
        frame.offsetTo(Math.max(area.left, Math.min(left, area.right - size.x)),
                Math.max(area.top, Math.min(top, area.bottom - size.y)));
        Rect clear = corner == null ? clearPlace(Collections.singletonList(mark), frame, area) : null;
        return clear == null ? frame : clear;
    }

    /** False if no place is clear. */
    boolean avoid(List<Rect> obstacles, Rect current, Rect area) {
        Rect clear = clearPlace(obstacles, current, area);
        if (clear != null) {
            moveTo(clear.left, clear.top);
        }
        return clear != null;
    }

    /** Stays if it can, else prefers the top, then the bottom. Null if no place is clear. */
    private static Rect clearPlace(List<Rect> obstacles, Rect current, Rect area) {
        List<Integer> tops = new ArrayList<>();
        List<Integer> lefts = new ArrayList<>();
        tops.add(current.top);
        tops.add(area.top);
        tops.add(area.bottom - current.height());
        lefts.add(current.left);
        lefts.add(area.left);
        // If any place is clear, so is one that was slid up and left until it met an obstacle or an edge.
        for (Rect obstacle : obstacles) {
            tops.add(obstacle.bottom);
            lefts.add(obstacle.right);
        }
        Rect candidate = new Rect(current);
        for (int left : lefts) {
            for (int top : tops) {
                candidate.offsetTo(left, top);
                if (area.contains(candidate) && isClear(candidate, obstacles)) {
                    return candidate;
                }
            }
        }
        return null;
    }

    static boolean isClear(Rect frame, List<Rect> obstacles) {
        for (Rect obstacle : obstacles) {
            if (!obstacle.isEmpty() && Rect.intersects(frame, obstacle)) {
                return false;
            }
        }
        return true;
    }
}
