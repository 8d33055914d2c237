package app.phoned.companion.overlay;

import android.graphics.Canvas;
import android.graphics.Paint;
import android.graphics.Rect;

/** The outline or the ring around an approval's target. */
final class TargetOutline {
    private static final int FINGERTIP_DP = 48;
    private static final int CORNER_DP = 6;
    /** A bright line on a dark one, so that one of the two stands out on any app. */
    private static final int CASING_DP = 7;
    private static final int CASING = 0xFF000000;
    private static final int CORE_DP = 4;
    private static final int CORE = 0xFFFFC400;

    /** The line's outer edge. */
    final Rect bounds;
    private final Paint paint = new Paint(Paint.ANTI_ALIAS_FLAG);
    private final float density;
    private final float radius;

    /** {@code target} lies within {@code display}. */
    TargetOutline(Rect target, Rect display, float density) {
        this.density = density;
        paint.setStyle(Paint.Style.STROKE);
        int fingertip = Math.round(FINGERTIP_DP * density);
        int line = Math.round(CASING_DP * density);
        bounds = new Rect(target);
        if (target.width() < fingertip && target.height() < fingertip) {
            bounds.set(target.centerX(), target.centerY(), target.centerX(), target.centerY());
            bounds.inset(-fingertip / 2 - line, -fingertip / 2 - line);
            radius = fingertip;
        } else {
            bounds.inset(-line, -line);
            // Or a target that fills the display would have its whole outline beyond it.
            bounds.intersect(display);
            radius = CORNER_DP * density;
        }
    }

    void draw(Canvas canvas) {
        stroke(canvas, CASING, CASING_DP);
        stroke(canvas, CORE, CORE_DP);
    }

    private void stroke(Canvas canvas, int colour, int widthDp) {
        float inset = CASING_DP * density / 2;
        paint.setColor(colour);
        paint.setStrokeWidth(widthDp * density);
        canvas.drawRoundRect(bounds.left + inset, bounds.top + inset, bounds.right - inset, bounds.bottom - inset,
                radius, radius, paint);
    }
}
