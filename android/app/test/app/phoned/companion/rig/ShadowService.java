package app.phoned.companion.rig;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.GestureDescription;
import android.accessibilityservice.GestureDescription.GestureStep;
import android.accessibilityservice.GestureDescription.MotionEventGenerator;
import android.accessibilityservice.GestureDescription.TouchPoint;
import android.graphics.ColorSpace;
import android.hardware.HardwareBuffer;
import android.os.Build;
import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.accessibility.AccessibilityInteractionClient;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowAccessibilityService;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

/**
 * Plays a dispatched gesture as motion events, of which a still finger sends none, and answers screenshots. As on
 * Android 17, a real touch does not end a gesture; as on all versions, another gesture does.
 */
@Implements(AccessibilityService.class)
public class ShadowService extends ShadowAccessibilityService {
    private static final int SAMPLE_MS = 16;

    @RealObject
    private AccessibilityService service;
    private final Handler main = new Handler(Looper.getMainLooper());
    private final Queue<Integer> screenshotErrors = new ConcurrentLinkedQueue<>();
    private Consumer<MotionEvent> screen;
    private final Handler playback = new Handler(Looper.getMainLooper());
    private Runnable cancellation;
    private boolean down;
    private long downTime;
    private TouchPoint finger;

    public void deliverTo(Consumer<MotionEvent> target) {
        screen = target;
    }

    /** What the owner's finger does to a running gesture before Android 17. */
    public void cancelGesture() {
        playback.removeCallbacksAndMessages(null);
        if (down) {
            touch(MotionEvent.ACTION_CANCEL, finger);
        }
        if (cancellation != null) {
            cancellation.run();
            cancellation = null;
        }
    }

    @Implementation
    @Override
    protected boolean dispatchGesture(
            GestureDescription gesture, AccessibilityService.GestureResultCallback callback, Handler handler) {
        AccessibilityService.GestureResultCallback listener =
                callback == null ? new AccessibilityService.GestureResultCallback() { } : callback;
        return super.dispatchGesture(gesture, listener, handler) && main.post(() -> play(gesture, listener));
    }

    /** All steps are queued in one turn of the loop, so that they keep their distance. */
    private void play(GestureDescription gesture, AccessibilityService.GestureResultCallback callback) {
        List<GestureStep> steps = MotionEventGenerator.getGestureStepsFromGestureDescription(gesture, SAMPLE_MS);
        TouchPoint first = steps.get(0).touchPoints[0];
        if (first.mIsStartOfPath || !down || first.mContinuedStrokeId != finger.mStrokeId) {
            cancelGesture();
            if (!first.mIsStartOfPath) {
                callback.onCancelled(gesture);
                return;
            }
        }
        cancellation = () -> callback.onCancelled(gesture);
        long lastMs = 0;
        for (GestureStep step : steps) {
            TouchPoint point = step.touchPoints[0];
            if (point.mIsStartOfPath || point.mIsEndOfPath || point.mX != finger.mX || point.mY != finger.mY) {
                int action = point.mIsEndOfPath ? MotionEvent.ACTION_UP : MotionEvent.ACTION_MOVE;
                lastMs = step.timeSinceGestureStart;
                playback.postDelayed(
                        () -> touch(point.mIsStartOfPath ? MotionEvent.ACTION_DOWN : action, point), lastMs);
            }
            finger = point;
        }
        playback.postDelayed(() -> {
            cancellation = null;
            callback.onCompleted(gesture);
        }, lastMs);
    }

    /** Through Android's own cache, which Robolectric's shadow leaves out. */
    @Implementation
    @Override
    protected List<AccessibilityWindowInfo> getWindows() {
        return AccessibilityInteractionClient.getInstance().getWindows(connectionId());
    }

    @Implementation
    @Override
    protected AccessibilityNodeInfo getRootInActiveWindow() {
        AccessibilityInteractionClient client = AccessibilityInteractionClient.getInstance();
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            return client.getRootInActiveWindow(connectionId(), 0);
        }
        return ReflectionHelpers.callInstanceMethod(
                client, "getRootInActiveWindow", ClassParameter.from(int.class, connectionId()));
    }

    private int connectionId() {
        return ReflectionHelpers.getField(service, "mConnectionId");
    }

    /** The next screenshots fail with these codes. */
    public void failScreenshots(Integer... codes) {
        screenshotErrors.addAll(List.of(codes));
    }

    @Implementation
    @Override
    protected void takeScreenshot(
            int display, Executor executor, AccessibilityService.TakeScreenshotCallback callback) {
        Integer error = screenshotErrors.poll();
        executor.execute(() -> {
            if (error == null) {
                callback.onSuccess(ReflectionHelpers.callConstructor(AccessibilityService.ScreenshotResult.class,
                        ClassParameter.from(HardwareBuffer.class, HardwareBuffer.create(
                                6, 8, HardwareBuffer.RGBA_8888, 1, HardwareBuffer.USAGE_GPU_SAMPLED_IMAGE)),
                        ClassParameter.from(ColorSpace.class, ColorSpace.get(ColorSpace.Named.SRGB)),
                        ClassParameter.from(long.class, 0L)));
            } else {
                callback.onFailure(error);
            }
        });
    }

    private void touch(int action, TouchPoint point) {
        down = action == MotionEvent.ACTION_DOWN || action == MotionEvent.ACTION_MOVE;
        long now = SystemClock.uptimeMillis();
        if (action == MotionEvent.ACTION_DOWN) {
            downTime = now;
        }
        MotionEvent event = MotionEvent.obtain(downTime, now, action, point.mX, point.mY, 0);
        event.setSource(InputDevice.SOURCE_TOUCHSCREEN);
        screen.accept(event);
    }
}
