package app.phoned.companion.shell.display;

import android.graphics.Point;
import android.graphics.Rect;
import android.os.RemoteException;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.link.Failure;
import java.util.concurrent.TimeUnit;

/** One gesture on the agent's display. */
final class Finger {
    private static final int MAX_MS = 60_000;
    private static final int STEP_MS = 8;

    private final AgentDisplay display;
    private final Point from;
    private final Point to;
    private final int holdMs;
    private final int moveMs;
    private long downTime;

    Finger(Call gesture, AgentDisplay display) throws CallFailure {
        this.display = display;
        from = gesture.point("from");
        to = gesture.point("to");
        holdMs = gesture.millis("hold_ms");
        moveMs = gesture.millis("move_ms");
        Rect bounds = display.bounds();
        if (!bounds.contains(from.x, from.y) || !bounds.contains(to.x, to.y)) {
            throw new CallFailure(Failure.BAD_REQUEST, "the gesture leaves the display");
        }
        if ((long) holdMs + moveMs > MAX_MS) {
            throw new CallFailure(Failure.BAD_REQUEST, "a gesture may last a minute at most");
        }
    }

    /** Returns when the finger has lifted. */
    void perform(Admission admission) throws CallFailure, RemoteException, InterruptedException {
        admission.check();
        downTime = SystemClock.uptimeMillis();
        if (!send(MotionEvent.ACTION_DOWN, 0)) {
            throw new CallFailure(Failure.REJECTED, "no window on the agent's display took the touch");
        }
        boolean hasLifted = false;
        try {
            holdAndMove(admission);
            hasLifted = send(MotionEvent.ACTION_UP, 1);
        } finally {
            if (!hasLifted) {
                // Lifting would complete a tap or a drop.
                send(MotionEvent.ACTION_CANCEL, 0);
            }
        }
        if (!hasLifted) {
            throw new CallFailure(Failure.CANCELLED, "the window went away under the finger");
        }
    }

    private void holdAndMove(Admission admission) throws CallFailure, RemoteException, InterruptedException {
        Deadline end = Deadline.inMillis((long) holdMs + moveMs);
        long leftMs = end.remaining(TimeUnit.MILLISECONDS);
        do {
            Thread.sleep(Math.max(0, Math.min(STEP_MS, leftMs)));
            admission.checkStillAllowed();
            leftMs = end.remaining(TimeUnit.MILLISECONDS);
            if (!from.equals(to) && (leftMs <= 0 || leftMs < moveMs)) {
                send(MotionEvent.ACTION_MOVE, leftMs <= 0 ? 1 : 1 - (float) leftMs / moveMs);
            }
        } while (leftMs > 0);
    }

    /** {@code part} is how much of the way the finger has come. */
    private boolean send(int action, float part) throws RemoteException {
        MotionEvent.PointerProperties[] finger = {new MotionEvent.PointerProperties()};
        finger[0].id = 0;
        finger[0].toolType = MotionEvent.TOOL_TYPE_FINGER;
        MotionEvent.PointerCoords[] at = {new MotionEvent.PointerCoords()};
        at[0].x = from.x + (to.x - from.x) * part;
        at[0].y = from.y + (to.y - from.y) * part;
        at[0].pressure = 1;
        at[0].size = 1;
        return display.inject(MotionEvent.obtain(downTime, SystemClock.uptimeMillis(), action, 1, finger, at,
                0, 0, 1, 1, 0, 0, InputDevice.SOURCE_TOUCHSCREEN, 0));
    }
}
