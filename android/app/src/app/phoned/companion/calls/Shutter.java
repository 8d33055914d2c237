package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.os.Build;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Deadline;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Gives out turns at Android's screenshots, whose limit is one for all of a service's displays and threads. */
final class Shutter {
    private static final int TIMEOUT_MS = 5_000;
    /** Android allows one screenshot a second on 11, and three from 12. Each window has such a limit too. */
    private static final int INTERVAL_MS = Build.VERSION.SDK_INT < Build.VERSION_CODES.S ? 1_020 : 350;

    private final AccessibilityService service;
    private final Semaphore turn = new Semaphore(1, true);
    private volatile Deadline next = Deadline.inMillis(0);

    Shutter(AccessibilityService service) {
        this.service = service;
    }

    static void sleepUntil(Deadline deadline) throws InterruptedException {
        while (!deadline.hasPassed()) {
            Thread.sleep(Math.max(1, deadline.remaining(TimeUnit.MILLISECONDS)));
        }
    }

    /** Reserves nothing. */
    void awaitInterval() throws InterruptedException {
        sleepUntil(next);
    }

    /** {@code toHide} may be null. It is hidden only once the turn has come, and the caller reveals it. */
    Capture capture(int display, Banner toHide) throws CallFailure, InterruptedException {
        Capture capture = new Capture();
        turn.acquire();
        try {
            awaitInterval();
            if (toHide != null) {
                toHide.hideBriefly();
            }
            service.takeScreenshot(display, service.getMainExecutor(), capture);
            next = Deadline.inMillis(INTERVAL_MS);
        } finally {
            turn.release();
        }
        return capture.await(TIMEOUT_MS);
    }
}
