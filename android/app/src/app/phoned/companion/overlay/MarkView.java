package app.phoned.companion.overlay;

import android.content.Context;
import android.graphics.Canvas;
import android.graphics.Paint;
import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;

/** Draws the outline or the ring around a target. It fills the display, so its coordinates are the display's. */
final class MarkView extends View {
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
    private Rect controls = new Rect();

    /** {@code target} lies within {@code display}. */
    MarkView(Context context, Rect target, Rect display) {
        super(context);
        density = context.getResources().getDisplayMetrics().density;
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

    /** This window lies over the controls, where a ring would seem to point at one of their buttons. */
    void keepOff(Rect frame) {
        if (!frame.equals(controls)) {
            controls = frame;
            invalidate();
        }
    }

    @Override
    protected void onDraw(Canvas canvas) {
        canvas.clipOutRect(controls);
        stroke(canvas, CASING, CASING_DP);
        stroke(canvas, CORE, CORE_DP);
    }

    @Override
    public void sendAccessibilityEvent(int type) {
        // Android has a new window's root announce it, even one that it does not list. Readers would see a change.
    }

    @Override
    public void sendAccessibilityEventUnchecked(AccessibilityEvent event) {
        // Changes of content and layout leave by this way.
    }

    private void stroke(Canvas canvas, int colour, int widthDp) {
        float inset = CASING_DP * density / 2;
        paint.setColor(colour);
        paint.setStrokeWidth(widthDp * density);
        canvas.drawRoundRect(bounds.left + inset, bounds.top + inset, bounds.right - inset, bounds.bottom - inset,
                radius, radius, paint);
    }
}
