package app.phoned.companion.owner;

import android.graphics.Bitmap;
import android.os.Handler;
import android.os.Looper;
import app.phoned.companion.calls.Screenshots;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.overlay.Camera;
import app.phoned.companion.screen.Screens;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Takes the overlay's pictures off the main thread, where a screenshot may not wait for its turn. */
public final class ServiceCamera implements Camera {
    private final Screens screens;
    private final Screenshots screenshots;
    private final Executor threads = Executors.newCachedThreadPool();
    private final Handler main = new Handler(Looper.getMainLooper());

    public ServiceCamera(Screens screens, Screenshots screenshots) {
        this.screens = screens;
        this.screenshots = screenshots;
    }

    @Override
    public void take(final int display, final Consumer<Bitmap> then) {
        threads.execute(new Runnable() {
            @Override
            public void run() {
                final Bitmap picture = pictureOf(display);
                main.post(new Runnable() {
                    @Override
                    public void run() {
                        then.accept(picture);
                    }
                });
            }
        });
    }

    /** A crash would take the owner's controls with it. */
    private Bitmap pictureOf(int display) {
        try {
            return screenshots.takeForOwner(screens.of(display));
        } catch (CallFailure | InterruptedException | RuntimeException | OutOfMemoryError noPicture) {
            return null;
        }
    }
}
