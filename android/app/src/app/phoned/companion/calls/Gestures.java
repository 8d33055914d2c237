package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.GestureDescription;
import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.graphics.Path;
import android.graphics.Point;
import android.graphics.Rect;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.screen.ScreenSource;
import java.util.concurrent.TimeUnit;

/** Taps, presses, swipes and drags, and the system's own buttons. */
public final class Gestures {
    private static final int CALLBACK_GRACE_MS = 5_000;

    private final AccessibilityService service;
    private final ScreenSource screen;

    public Gestures(AccessibilityService service, ScreenSource screen) {
        this.service = service;
        this.screen = screen;
    }

    /** Returns when the finger has lifted. */
    public Outcome perform(Point from, Point to, int holdMs, int moveMs) throws CallFailure, InterruptedException {
        Rect display = screen.displayBounds();
        if (!display.contains(from.x, from.y) || !display.contains(to.x, to.y)) {
            throw new CallFailure(Failure.BAD_REQUEST, "the gesture leaves the display");
        }
        long totalMs = (long) holdMs + moveMs;
        if (totalMs > GestureDescription.getMaxGestureDuration()) {
            throw new CallFailure(Failure.BAD_REQUEST, "a gesture may last a minute at most");
        }
        if (holdMs == 0 || from.equals(to)) {
            send(new StrokeDescription(line(from, to), 0, Math.max(1, totalMs)), Failure.REJECTED);
        } else {
            holdThenMove(from, to, holdMs, moveMs);
        }
        return Outcome.DONE;
    }

    public Outcome global(String action) throws CallFailure {
        if (!service.performGlobalAction(globalAction(action))) {
            throw new CallFailure(Failure.REJECTED, "Android declined " + action);
        }
        return Outcome.DONE;
    }

    /** A stroke moves at one speed, so a drag takes two, with the finger left down between them. */
    private void holdThenMove(Point from, Point to, int holdMs, int moveMs) throws CallFailure, InterruptedException {
        StrokeDescription press = new StrokeDescription(line(from, from), 0, 1, true);
        send(press, Failure.REJECTED);
        // A stroke is complete once its last event is sent, and a still finger sends none: the hold is timed here.
        TimeUnit.MILLISECONDS.sleep(holdMs);
        send(press.continueStroke(line(from, to), 0, Math.max(1, moveMs), false), Failure.CANCELLED);
    }

    private void send(StrokeDescription stroke, Failure ifDeclined) throws CallFailure, InterruptedException {
        final Answer<Boolean> completed = new Answer<>();
        AccessibilityService.GestureResultCallback callback = new AccessibilityService.GestureResultCallback() {
            @Override
            public void onCompleted(GestureDescription gesture) {
                completed.give(true);
            }

            @Override
            public void onCancelled(GestureDescription gesture) {
                completed.give(false);
            }
        };
        if (!service.dispatchGesture(new GestureDescription.Builder().addStroke(stroke).build(), callback, null)) {
            throw new CallFailure(ifDeclined, "Android declined the gesture");
        }
        long timeoutMs = stroke.getDuration() + CALLBACK_GRACE_MS;
        if (!completed.await(timeoutMs, Failure.INTERNAL, "Android did not report the gesture's end")) {
            throw new CallFailure(Failure.CANCELLED, "a touch or another gesture cut the gesture short");
        }
    }

    private static Path line(Point from, Point to) {
        Path path = new Path();
        path.moveTo(from.x, from.y);
        if (!from.equals(to)) {
            path.lineTo(to.x, to.y);
        }
        return path;
    }

    private static int globalAction(String name) throws CallFailure {
        switch (name) {
            case "back":
                return AccessibilityService.GLOBAL_ACTION_BACK;
            case "home":
                return AccessibilityService.GLOBAL_ACTION_HOME;
            case "recents":
                return AccessibilityService.GLOBAL_ACTION_RECENTS;
            case "notifications":
                return AccessibilityService.GLOBAL_ACTION_NOTIFICATIONS;
            case "quick_settings":
                return AccessibilityService.GLOBAL_ACTION_QUICK_SETTINGS;
            case "lock_screen":
                return AccessibilityService.GLOBAL_ACTION_LOCK_SCREEN;
            default:
                throw Call.malformed("action");
        }
    }
}
