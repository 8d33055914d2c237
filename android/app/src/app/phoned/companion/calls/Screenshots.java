package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityService.ScreenshotResult;
import android.graphics.Bitmap;
import android.hardware.HardwareBuffer;
import android.util.Base64;
import android.view.Display;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import java.io.ByteArrayOutputStream;

/** The display as a PNG. */
public final class Screenshots {
    private static final int TIMEOUT_MS = 5_000;
    /** Android allows one screenshot a second on 11, and three from 12. */
    private static final int RETRY_MS = 350;
    private static final int MAX_ATTEMPTS = 5;
    /** In base64 this stays under the daemon's 32 MiB. */
    private static final int MAX_PNG_BYTES = 23 << 20;

    private final AccessibilityService service;

    public Screenshots(AccessibilityService service) {
        this.service = service;
    }

    public Outcome take() throws CallFailure, InterruptedException {
        Capture capture = capture();
        for (int attempt = 1; attempt < MAX_ATTEMPTS && capture.wasTooSoon(); attempt++) {
            Thread.sleep(RETRY_MS);
            capture = capture();
        }
        if (capture.error == AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW) {
            throw new CallFailure(Failure.SECURE, "a secure window is showing");
        }
        if (capture.result == null) {
            throw new CallFailure(Failure.REJECTED, "Android declined the screenshot with error " + capture.error);
        }
        // Base64 needs no escaping, and org.json would spend long on megabytes of it.
        String base64 = Base64.encodeToString(png(capture.result), Base64.NO_WRAP);
        return Outcome.of("png", "{\"base64\":\"" + base64 + "\"}");
    }

    private Capture capture() throws CallFailure, InterruptedException {
        Capture capture = new Capture();
        service.takeScreenshot(Display.DEFAULT_DISPLAY, service.getMainExecutor(), capture);
        return capture.finished.await(TIMEOUT_MS, Failure.INTERNAL, "Android did not deliver the screenshot");
    }

    private static byte[] png(ScreenshotResult result) throws CallFailure {
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        try (HardwareBuffer buffer = result.getHardwareBuffer()) {
            Bitmap bitmap = Bitmap.wrapHardwareBuffer(buffer, result.getColorSpace());
            boolean encoded = bitmap != null && bitmap.compress(Bitmap.CompressFormat.PNG, 100, png);
            if (bitmap != null) {
                bitmap.recycle();
            }
            if (!encoded || png.size() > MAX_PNG_BYTES) {
                throw new CallFailure(Failure.INTERNAL, "the screenshot could not be encoded, or is too large");
            }
        }
        return png.toByteArray();
    }

    private static final class Capture implements AccessibilityService.TakeScreenshotCallback {
        final CallbackResult<Capture> finished = new CallbackResult<>();
        ScreenshotResult result;
        int error;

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

        boolean wasTooSoon() {
            return error == AccessibilityService.ERROR_TAKE_SCREENSHOT_INTERVAL_TIME_SHORT;
        }
    }
}
