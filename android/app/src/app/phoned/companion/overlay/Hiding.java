package app.phoned.companion.overlay;

import android.os.Handler;
import android.os.Looper;
import android.view.View;

/** Takes the panels off the display for one screenshot. Main thread only. */
final class Hiding {
    /** Enough for a frame to be drawn and composed. */
    private static final int DISPLAY_LAG_MS = 100;
    /** They come back by then even if the screenshot never does. */
    private static final int MAX_HIDDEN_MS = 600;

    private final Handler main = new Handler(Looper.getMainLooper());
    private final Runnable timeout = new Runnable() {
        @Override
        public void run() {
            end();
        }
    };
    /** Null while nothing is hidden. */
    private View hidden;

    /** A clear view still takes touches, so Pause works throughout. A clear window would take none. */
    void begin(View panels, Runnable onceHidden) {
        end();
        hidden = panels;
        panels.setAlpha(0);
        main.postDelayed(timeout, MAX_HIDDEN_MS);
        main.postDelayed(onceHidden, DISPLAY_LAG_MS);
    }

    void end() {
        if (hidden != null) {
            main.removeCallbacks(timeout);
            hidden.setAlpha(1);
            hidden = null;
        }
    }
}
