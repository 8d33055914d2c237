package app.phoned.companion.overlay;

import android.graphics.Bitmap;
import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import java.util.function.Consumer;

/** Keeps a picture of the background display for the one panel that wants it. Main thread only. */
final class Pictures {
    private static final int INTERVAL_MS = 500;

    private final Camera camera;
    private final Runnable onChange;
    private final Handler main = new Handler(Looper.getMainLooper());
    /** Null while no picture is wanted. */
    private Series series;

    Pictures(Camera camera, Runnable onChange) {
        this.camera = camera;
        this.onChange = onChange;
    }

    /**
     * A new {@code subject} drops the picture, and any that is on its way: an approval must never show one from before
     * it was asked. Unless {@code isLive}, the first that succeeds is kept.
     */
    void follow(Object subject, int display, boolean isLive) {
        if (series == null || !series.subject.equals(subject) || series.display != display) {
            stop();
            series = new Series(subject, display, isLive);
            series.run();
        }
    }

    void stop() {
        if (series != null) {
            series.ended = true;
            main.removeCallbacks(series);
            series = null;
        }
    }

    /** Null until there is one, and after a failure: an old picture must not pass for a live one. */
    Bitmap latest() {
        return series == null ? null : series.picture;
    }

    boolean hasFailed() {
        return series != null && series.failed;
    }

    /** The pictures of one subject. */
    private final class Series implements Runnable, Consumer<Bitmap> {
        final Object subject;
        final int display;
        Bitmap picture;
        boolean failed;
        boolean ended;
        private final boolean isLive;
        private long askedAtMs;

        Series(Object subject, int display, boolean isLive) {
            this.subject = subject;
            this.display = display;
            this.isLive = isLive;
        }

        @Override
        public void run() {
            askedAtMs = SystemClock.uptimeMillis();
            camera.take(display, this);
        }

        @Override
        public void accept(Bitmap taken) {
            if (ended) {
                return;
            }
            picture = taken;
            failed = taken == null;
            if (isLive || failed) {
                main.postDelayed(this, Math.max(0, askedAtMs + INTERVAL_MS - SystemClock.uptimeMillis()));
            }
            onChange.run();
        }
    }
}
