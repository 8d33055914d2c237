package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Rect;
import android.os.Build;
import android.util.Base64;
import android.view.Display;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.screen.ScreenSource;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.TimeUnit;

/** The display as a PNG. One thread makes all the calls. */
public final class Screenshots {
    private static final int TIMEOUT_MS = 5_000;
    /** Android allows one screenshot a second on 11, and three from 12. Each window has such a limit too. */
    private static final int INTERVAL_MS = Build.VERSION.SDK_INT < Build.VERSION_CODES.S ? 1_020 : 350;
    private static final int RETRY_MS = 350;
    private static final int MAX_ATTEMPTS = 5;
    /** The banner stays on the display for this long between two hidings, however many pictures are asked for. */
    private static final int SHOWN_MS = 2_000;
    /** In base64 this stays under the daemon's 32 MiB. */
    private static final int MAX_PNG_BYTES = 23 << 20;

    private final AccessibilityService service;
    private final Underlay underlay;
    private final Banner banner;
    private Deadline nextCapture = Deadline.inMillis(0);
    private Deadline nextHiding = Deadline.inMillis(0);

    public Screenshots(AccessibilityService service, ScreenSource screen, Banner banner) {
        this.service = service;
        this.banner = banner;
        underlay = new Underlay(service, screen);
    }

    public Outcome take(boolean underOverlay) throws CallFailure, InterruptedException {
        Bitmap picture = underOverlay && !banner.hideableArea().isEmpty() ? underBanner() : display();
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        boolean encoded = picture.compress(Bitmap.CompressFormat.PNG, 100, png);
        picture.recycle();
        if (!encoded || png.size() > MAX_PNG_BYTES) {
            throw new CallFailure(Failure.INTERNAL, "the screenshot could not be encoded, or is too large");
        }
        // Base64 needs no escaping, and org.json would spend long on megabytes of it.
        return Outcome.of("png", "{\"base64\":\"" + Base64.encodeToString(png.toByteArray(), Base64.NO_WRAP) + "\"}");
    }

    private Bitmap underBanner() throws CallFailure, InterruptedException {
        // Waiting first keeps the two pictures close in time, and the banner from being hidden for a refusal.
        sleepUntil(nextCapture);
        Rect area = banner.hideableArea();
        if (area.isEmpty()) {
            return display();
        }
        Bitmap patch = underlay.picture(area);
        if (patch == null) {
            return withBannerHidden();
        }
        try {
            Bitmap picture = display();
            new Canvas(picture).drawBitmap(patch, null, area, null);
            return picture;
        } finally {
            patch.recycle();
        }
    }

    private Bitmap withBannerHidden() throws CallFailure, InterruptedException {
        sleepUntil(nextHiding);
        Capture capture;
        try {
            banner.hideBriefly();
            capture = capture();
        } finally {
            banner.reveal();
            nextHiding = Deadline.inMillis(SHOWN_MS);
        }
        return capture.takeBitmap();
    }

    private Bitmap display() throws CallFailure, InterruptedException {
        Capture capture = capture();
        for (int attempt = 1; attempt < MAX_ATTEMPTS && capture.wasTooSoon(); attempt++) {
            Thread.sleep(RETRY_MS);
            capture = capture();
        }
        return capture.takeBitmap();
    }

    private Capture capture() throws CallFailure, InterruptedException {
        Capture capture = new Capture();
        service.takeScreenshot(Display.DEFAULT_DISPLAY, service.getMainExecutor(), capture);
        nextCapture = Deadline.inMillis(INTERVAL_MS);
        return capture.await(TIMEOUT_MS);
    }

    private static void sleepUntil(Deadline deadline) throws InterruptedException {
        while (!deadline.hasPassed()) {
            Thread.sleep(Math.max(1, deadline.remaining(TimeUnit.MILLISECONDS)));
        }
    }
}
