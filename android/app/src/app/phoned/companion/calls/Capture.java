package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.ScreenshotResult;
import android.graphics.Bitmap;
import android.hardware.HardwareBuffer;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;

/** Android's answer to one request for a picture of the display or of a window. */
final class Capture implements AccessibilityService.TakeScreenshotCallback {
    private final CallbackResult<Capture> finished = new CallbackResult<>();
    private ScreenshotResult result;
    private int error;

    @Override
    public void onSuccess(ScreenshotResult screenshot) {
        result = screenshot;
        finished.set(this);
    }

    @Override
    public void onFailure(int errorCode) {
        error = errorCode;
        finished.set(this);
    }

    Capture await(int timeoutMs) throws CallFailure, InterruptedException {
        return finished.await(timeoutMs, Failure.INTERNAL, "Android did not deliver the screenshot");
    }

    boolean wasTooSoon() {
        return error == AccessibilityService.ERROR_TAKE_SCREENSHOT_INTERVAL_TIME_SHORT;
    }

    boolean wasSecure() {
        return error == AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW;
    }

    /** A copy that can be drawn on and from. It may be asked for once, and the caller recycles it. */
    Bitmap takeBitmap() throws CallFailure {
        if (wasSecure()) {
            throw new CallFailure(Failure.SECURE, "a secure window is showing");
        }
        if (result == null) {
            throw new CallFailure(Failure.REJECTED, "Android declined the screenshot with error " + error);
        }
        try (HardwareBuffer buffer = result.getHardwareBuffer()) {
            Bitmap wrapped = Bitmap.wrapHardwareBuffer(buffer, result.getColorSpace());
            Bitmap copy = wrapped == null ? null : wrapped.copy(Bitmap.Config.ARGB_8888, true);
            if (wrapped != null) {
                wrapped.recycle();
            }
            if (copy == null) {
                throw new CallFailure(Failure.INTERNAL, "the screenshot could not be read");
            }
            return copy;
        }
    }
}
