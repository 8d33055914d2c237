package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Rect;
import android.util.Base64;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.screen.Lock;
import app.phoned.companion.screen.ScreenSource;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.atomic.AtomicInteger;

/** Pictures of a display: a PNG for the daemon, or a bitmap for the owner. One thread asks for the main display's. */
public final class Screenshots {
    private static final int MAX_ATTEMPTS = 5;
    /** The banner stays on the display for this long between two hidings, however many pictures are asked for. */
    private static final int SHOWN_MS = 2_000;
    /** A daemon that never stops asking must not leave an approval without its picture. */
    private static final int MAX_YIELD_MS = 2_000;
    private static final int YIELD_POLL_MS = 20;
    /** In base64 this stays under the daemon's 32 MiB. */
    private static final int MAX_PNG_BYTES = 23 << 20;

    private final AccessibilityService service;
    private final Shutter shutter;
    private final Lock lock;
    private final AtomicInteger daemonsUnderWay = new AtomicInteger();
    private Deadline nextHiding = Deadline.inMillis(0);

    public Screenshots(AccessibilityService service) {
        this.service = service;
        shutter = new Shutter(service);
        lock = new Lock(service);
    }

    /** {@code toLookUnder} may be null. */
    public Outcome take(ScreenSource screen, Banner toLookUnder) throws CallFailure, InterruptedException {
        Bitmap picture;
        daemonsUnderWay.incrementAndGet();
        try {
            boolean covered = screen.isMain() && toLookUnder != null && !toLookUnder.hideableArea().isEmpty();
            picture = covered ? under(toLookUnder, screen) : whole(screen);
        } finally {
            daemonsUnderWay.decrementAndGet();
        }
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        boolean encoded = picture.compress(Bitmap.CompressFormat.PNG, 100, png);
        picture.recycle();
        if (!encoded || png.size() > MAX_PNG_BYTES) {
            throw new CallFailure(Failure.INTERNAL, "the screenshot could not be encoded, or is too large");
        }
        // Base64 needs no escaping, and org.json would spend long on megabytes of it.
        return Outcome.of("png", "{\"base64\":\"" + Base64.encodeToString(png.toByteArray(), Base64.NO_WRAP) + "\"}");
    }

    /** Lets the daemon's screenshots go first, even those that come while it waits. */
    public Bitmap takeForOwner(ScreenSource screen) throws CallFailure, InterruptedException {
        Deadline patience = Deadline.inMillis(MAX_YIELD_MS);
        shutter.awaitInterval();
        while (daemonsUnderWay.get() > 0 && !patience.hasPassed()) {
            Thread.sleep(YIELD_POLL_MS);
            shutter.awaitInterval();
        }
        return whole(screen);
    }

    private Bitmap under(Banner banner, ScreenSource screen) throws CallFailure, InterruptedException {
        // Waiting first keeps the two pictures close in time.
        shutter.awaitInterval();
        Rect area = banner.hideableArea();
        if (area.isEmpty()) {
            return whole(screen);
        }
        Bitmap patch = new Underlay(service, screen).picture(area);
        if (patch == null) {
            return withHidden(banner, screen);
        }
        try {
            Bitmap picture = whole(screen);
            new Canvas(picture).drawBitmap(patch, null, area, null);
            return picture;
        } finally {
            patch.recycle();
        }
    }

    private Bitmap withHidden(Banner banner, ScreenSource screen) throws CallFailure, InterruptedException {
        Shutter.sleepUntil(nextHiding);
        Capture capture;
        try {
            capture = shutter.capture(screen.id(), banner);
        } finally {
            banner.reveal();
            nextHiding = Deadline.inMillis(SHOWN_MS);
        }
        return capture.takeBitmap();
    }

    private Bitmap whole(ScreenSource screen) throws CallFailure, InterruptedException {
        lock.checkOpenTo(screen);
        Capture capture = shutter.capture(screen.id(), null);
        for (int attempt = 1; attempt < MAX_ATTEMPTS && capture.wasTooSoon(); attempt++) {
            capture = shutter.capture(screen.id(), null);
        }
        Bitmap picture = capture.takeBitmap();
        // The phone may have been locked while this waited for its turn.
        lock.checkOpenTo(screen);
        return picture;
    }
}
