package app.phoned.companion.rig;

import android.graphics.Rect;
import android.os.Build;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.View;

/** The three origins of a touch, each with the marks that Android gives its events. */
public enum Finger {
    HUMAN,
    /** {@code adb shell input}. */
    INPUT_COMMAND,
    /** An accessibility service's {@code dispatchGesture}. */
    GESTURE;

    private static final int TOUCHSCREEN_ID = 4;
    private static final int ACCESSIBILITY_FLAG = 0x800;

    public void tap(View target) {
        View window = target.getRootView();
        Rect bounds = OverlayViews.boundsOf(target);
        touch(window, MotionEvent.ACTION_DOWN, bounds.centerX(), bounds.centerY());
        touch(window, MotionEvent.ACTION_UP, bounds.centerX(), bounds.centerY());
        MainLoop.turn();
    }

    /** Goes through the target's window, so it reaches whatever lies on top there. */
    public void touch(View target, int action) {
        Rect bounds = OverlayViews.boundsOf(target);
        touch(target.getRootView(), action, bounds.centerX(), bounds.centerY());
    }

    /** At a point of the display. */
    public void touch(View window, int action, int x, int y) {
        boolean eleven = Build.VERSION.SDK_INT == Build.VERSION_CODES.R;
        MotionEvent.PointerProperties pointer = new MotionEvent.PointerProperties();
        pointer.id = 0;
        pointer.toolType = this == HUMAN || this == INPUT_COMMAND && !eleven
                ? MotionEvent.TOOL_TYPE_FINGER : MotionEvent.TOOL_TYPE_UNKNOWN;
        MotionEvent.PointerCoords point = new MotionEvent.PointerCoords();
        point.x = x;
        point.y = y;
        long now = SystemClock.uptimeMillis();
        MotionEvent event = MotionEvent.obtain(now, now, action, 1, new MotionEvent.PointerProperties[] {pointer},
                new MotionEvent.PointerCoords[] {point}, 0, 0, 1, 1, this == HUMAN && !eleven ? TOUCHSCREEN_ID : -1,
                0, InputDevice.SOURCE_TOUCHSCREEN, this == GESTURE && !eleven ? ACCESSIBILITY_FLAG : 0);
        Rect frame = OverlayViews.boundsOf(window);
        event.offsetLocation(-frame.left, -frame.top);
        window.dispatchTouchEvent(event);
    }
}
