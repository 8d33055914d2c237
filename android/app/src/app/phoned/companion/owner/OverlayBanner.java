package app.phoned.companion.owner;

import android.graphics.Rect;
import android.os.Handler;
import android.os.Looper;
import app.phoned.companion.calls.Banner;
import app.phoned.companion.calls.CallbackResult;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.overlay.Overlay;

/** Carries a screenshot's wishes for the banner to the main thread. */
public final class OverlayBanner implements Banner {
    private static final int TIMEOUT_MS = 3_000;

    private final Overlay overlay;
    private final Handler main = new Handler(Looper.getMainLooper());

    public OverlayBanner(Owner owner) {
        overlay = owner.overlay;
    }

    @Override
    public Rect hideableArea() {
        return overlay.isHideable() ? overlay.covered() : new Rect();
    }

    @Override
    public void hideBriefly() throws CallFailure, InterruptedException {
        final CallbackResult<Boolean> hidden = new CallbackResult<>();
        main.post(new Runnable() {
            @Override
            public void run() {
                overlay.hideBriefly(new Runnable() {
                    @Override
                    public void run() {
                        hidden.set(true);
                    }
                });
            }
        });
        hidden.await(TIMEOUT_MS, Failure.INTERNAL, "Android did not redraw the overlay");
    }

    @Override
    public void reveal() {
        main.post(new Runnable() {
            @Override
            public void run() {
                overlay.reveal();
            }
        });
    }
}
