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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Taps, presses, swipes, drags and gestures of several strokes, and the system's own buttons. */
public final class Gestures {
    private static final int CALLBACK_GRACE_MS = 5_000;

    private final AccessibilityService service;
    /** At most one for each display. Guarded by this object's lock, which is never held while waiting. */
    private final List<Run> running = new ArrayList<>();

    public Gestures(AccessibilityService service) {
        this.service = service;
    }

    /** Returns when the finger has lifted. */
    public Outcome perform(ScreenSource screen, Point from, Point to, int holdMs, int moveMs, Guard guard)
            throws CallFailure, InterruptedException {
        Rect display = screen.displayBounds();
        checkOnDisplay(from, display);
        checkOnDisplay(to, display);
        long totalMs = (long) holdMs + moveMs;
        checkDuration(totalMs);
        // A stroke moves at one speed, so a drag takes two, with the finger left down between them.
        boolean drag = holdMs > 0 && !from.equals(to);
        StrokeDescription first = drag
                ? new StrokeDescription(line(from, from), 0, 1, true)
                : new StrokeDescription(line(from, to), 0, Math.max(1, totalMs));
        Run run = new Run(screen.id());
        try {
            synchronized (this) {
                guard.checkLanding(from, to);
                run.send(run.gestureOf(first), Failure.REJECTED);
                running.add(run);
            }
            run.await(run.gestureOf(first));
            if (drag) {
                run.holdThenSend(holdMs, first.continueStroke(line(from, to), 0, Math.max(1, moveMs), false));
            }
        } finally {
            synchronized (this) {
                running.remove(run);
            }
        }
        return Outcome.DONE;
    }

    /** Returns when the last finger has lifted. */
    public Outcome perform(ScreenSource screen, Strokes strokes, Guard guard)
            throws CallFailure, InterruptedException {
        GestureDescription gesture = strokes.describe(screen);
        // A path with many corners takes a while to build.
        guard.check();
        Run run = new Run(screen.id());
        try {
            synchronized (this) {
                strokes.checkLanding(guard);
                run.send(gesture, Failure.REJECTED);
                running.add(run);
            }
            run.await(gesture);
        } finally {
            synchronized (this) {
                running.remove(run);
            }
        }
        return Outcome.DONE;
    }

    /**
     * Ends each running gesture without lifting its finger, which would complete a tap or a drop.
     * Android has no call for that, and a new gesture would land somewhere and cancel the owner's touch too. But
     * when asked to continue a stroke that it never saw, it cancels what it was injecting and injects nothing.
     * Each display has an injector of its own.
     */
    public synchronized void interrupt() {
        for (Run run : running) {
            Path nowhere = line(new Point(0, 0), new Point(0, 0));
            StrokeDescription neverSent = new StrokeDescription(nowhere, 0, 1, true);
            service.dispatchGesture(run.gestureOf(neverSent.continueStroke(nowhere, 0, 1, false)), null, null);
            run.abandon();
        }
        running.clear();
    }

    /** Makes a tap's checks, for one that another process is about to inject. */
    public static void checkTap(ScreenSource screen, Point at, Guard guard) throws CallFailure {
        checkOnDisplay(at, screen.displayBounds());
        guard.checkLanding(at, at);
    }

    public Outcome global(String action) throws CallFailure {
        if (!service.performGlobalAction(globalAction(action))) {
            throw new CallFailure(Failure.REJECTED, "Android declined " + action);
        }
        return Outcome.DONE;
    }

    static void checkOnDisplay(Point point, Rect display) throws CallFailure {
        if (!display.contains(point.x, point.y)) {
            throw new CallFailure(Failure.BAD_REQUEST, "the gesture leaves the display");
        }
    }

    static void checkDuration(long millis) throws CallFailure {
        if (millis > GestureDescription.getMaxGestureDuration()) {
            throw new CallFailure(Failure.BAD_REQUEST, "a gesture may last a minute at most");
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

    /** One gesture, from its first finger landing to its last lifting. */
    private final class Run extends AccessibilityService.GestureResultCallback {
        private final CallbackResult<Boolean> strokeCompleted = new CallbackResult<>();
        private final CountDownLatch abandoned = new CountDownLatch(1);
        private final int display;

        Run(int display) {
            this.display = display;
        }

        GestureDescription gestureOf(StrokeDescription stroke) {
            return new GestureDescription.Builder().setDisplayId(display).addStroke(stroke).build();
        }

        @Override
        public void onCompleted(GestureDescription gesture) {
            strokeCompleted.set(true);
        }

        @Override
        public void onCancelled(GestureDescription gesture) {
            strokeCompleted.set(false);
        }

        void abandon() {
            abandoned.countDown();
            strokeCompleted.set(false);
        }

        void send(GestureDescription gesture, Failure ifDeclined) throws CallFailure {
            if (!service.dispatchGesture(gesture, this, null)) {
                throw new CallFailure(ifDeclined, "Android declined the gesture");
            }
        }

        void await(GestureDescription gesture) throws CallFailure, InterruptedException {
            long timeoutMs = 0;
            for (int i = 0; i < gesture.getStrokeCount(); i++) {
                StrokeDescription stroke = gesture.getStroke(i);
                timeoutMs = Math.max(timeoutMs, stroke.getStartTime() + stroke.getDuration() + CALLBACK_GRACE_MS);
            }
            if (!strokeCompleted.await(timeoutMs, Failure.INTERNAL, "Android did not report the gesture's end")) {
                throw cutShort();
            }
        }

        /** A stroke is complete once its last event is sent, and a still finger sends none: the hold is timed here. */
        void holdThenSend(int holdMs, StrokeDescription move) throws CallFailure, InterruptedException {
            abandoned.await(holdMs, TimeUnit.MILLISECONDS);
            synchronized (Gestures.this) {
                if (abandoned.getCount() == 0) {
                    throw cutShort();
                }
                send(gestureOf(move), Failure.CANCELLED);
            }
            await(gestureOf(move));
        }

        private CallFailure cutShort() {
            return new CallFailure(Failure.CANCELLED, "Pause, a touch or another gesture cut the gesture short");
        }
    }
}
