package app.phoned.companion.overlay;

import android.content.Context;
import android.graphics.Canvas;
import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;

/** Draws the outline or the ring around a target. It fills the display, so its coordinates are the display's. */
final class MarkView extends View {
    final Rect bounds;
    private final TargetOutline outline;
    private Rect controls = new Rect();

    /** {@code target} lies within {@code display}. */
    MarkView(Context context, Rect target, Rect display) {
        super(context);
        outline = new TargetOutline(target, display, context.getResources().getDisplayMetrics().density);
        bounds = outline.bounds;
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
        outline.draw(canvas);
    }

    @Override
    public void sendAccessibilityEvent(int type) {
        // Android has a new window's root announce it, even one that it does not list. Readers would see a change.
    }

    @Override
    public void sendAccessibilityEventUnchecked(AccessibilityEvent event) {
        // Changes of content and layout leave by this way.
    }
}
