package app.phoned.companion.owner;

import android.app.Activity;
import android.app.KeyguardManager;
import android.os.Bundle;
import android.os.Handler;
import android.os.Looper;
import java.util.concurrent.atomic.AtomicBoolean;

/** Shows nothing. Only an activity may turn the screen on and ask for the lock screen to go. */
public final class WakeActivity extends Activity {
    static final String LIGHT = "app.phoned.companion.LIGHT";
    static final String DISMISS = "app.phoned.companion.DISMISS";
    /** Set by whoever starts it, and cleared as it finishes. */
    static final AtomicBoolean RUNNING = new AtomicBoolean();

    /** It takes every touch while it is up, so it goes even if Android never answers. */
    private static final int MAX_LIFE_MS = 2_000;

    private final Handler main = new Handler(Looper.getMainLooper());
    private boolean dismissing;

    @Override
    protected void onCreate(Bundle savedState) {
        super.onCreate(savedState);
        // On a secure lock the request would bring up the PIN pad, which is for the owner to ask for.
        dismissing = DISMISS.equals(getIntent().getAction()) && Attention.hasSwipeLock(this);
        if (dismissing) {
            getSystemService(KeyguardManager.class).requestDismissKeyguard(this, new FinishWhenAnswered());
        }
        main.postDelayed(new Runnable() {
            @Override
            public void run() {
                finish();
            }
        }, MAX_LIFE_MS);
    }

    @Override
    public void onWindowFocusChanged(boolean focused) {
        if (focused && !dismissing) {
            finish();
        }
    }

    @Override
    public void finish() {
        super.finish();
        main.removeCallbacksAndMessages(null);
        RUNNING.set(false);
    }

    private final class FinishWhenAnswered extends KeyguardManager.KeyguardDismissCallback {
        @Override
        public void onDismissSucceeded() {
            finish();
        }

        @Override
        public void onDismissCancelled() {
            finish();
        }

        @Override
        public void onDismissError() {
            finish();
        }
    }
}
