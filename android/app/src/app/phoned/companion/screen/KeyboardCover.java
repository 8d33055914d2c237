package app.phoned.companion.screen;

import android.graphics.Rect;
import android.graphics.Region;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/**
 * Where the keyboard makes a window's views invisible. Android takes the windows above out of the window's region, and
 * calls a view invisible if it misses the box around what is left.
 */
final class KeyboardCover {
    /** For a window of which nothing but its root is known. */
    static final KeyboardCover NONE = new KeyboardCover(new Region(), new Region(), new Rect());

    private final Region keyboard;
    private final Region above;
    private final Rect uncoveredBox;

    private KeyboardCover(Region keyboard, Region above, Rect uncoveredBox) {
        this.keyboard = keyboard;
        this.above = above;
        this.uncoveredBox = uncoveredBox;
    }

    static KeyboardCover of(AccessibilityWindowInfo window, List<AccessibilityWindowInfo> topmostFirst, Rect display) {
        Region keyboard = new Region();
        Region above = new Region();
        for (AccessibilityWindowInfo other : topmostFirst.subList(0, topmostFirst.indexOf(window))) {
            if (other.getType() == AccessibilityWindowInfo.TYPE_INPUT_METHOD) {
                keyboard.op(regionOf(other), Region.Op.UNION);
            }
            // Android lets a reader see through these.
            if (other.getType() != AccessibilityWindowInfo.TYPE_ACCESSIBILITY_OVERLAY) {
                above.op(regionOf(other), Region.Op.UNION);
            }
        }
        keyboard.op(display, Region.Op.INTERSECT);
        Region uncovered = regionOf(window);
        uncovered.op(above, Region.Op.DIFFERENCE);
        return new KeyboardCover(keyboard, above, uncovered.getBounds());
    }

    /** Whether the keyboard is reason enough for a view with these bounds to be called invisible. */
    boolean hides(Rect bounds) {
        return !bounds.isEmpty()
                && !Rect.intersects(bounds, uncoveredBox)
                && leavesAny(bounds, Region.Op.INTERSECT, keyboard)
                && !leavesAny(bounds, Region.Op.DIFFERENCE, above);
    }

    private static boolean leavesAny(Rect bounds, Region.Op operation, Region other) {
        return new Region(bounds).op(other, operation);
    }

    private static Region regionOf(AccessibilityWindowInfo window) {
        Region region = new Region();
        window.getRegionInScreen(region);
        return region;
    }
}
