package app.phoned.companion.owner;

import android.app.KeyguardManager;
import android.content.Context;
import android.content.Intent;
import android.media.AudioAttributes;
import android.os.PowerManager;
import android.os.VibrationEffect;
import android.os.Vibrator;
import app.phoned.companion.calls.Guard;
import app.phoned.companion.calls.MainDisplay;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Deadline;

/** Lights the screen, vibrates, and clears a lock screen that asks for nothing. */
final class Attention {
    private static final long[] TWO_PULSES_MS = {0, 150, 100, 150};
    private static final int LIT_MS = 5_000;
    private static final int WAKE_TIMEOUT_MS = 3_000;
    private static final int POLL_MS = 20;

    private final Context context;
    private final PowerManager power;

    Attention(Context context) {
        this.context = context;
        power = context.getSystemService(PowerManager.class);
    }

    static boolean hasSwipeLock(Context context) {
        KeyguardManager keyguard = context.getSystemService(KeyguardManager.class);
        return keyguard.isKeyguardLocked() && !keyguard.isDeviceLocked();
    }

    /** Android drops a background app's vibration unless it names a use. This one obeys the silent mode. */
    @SuppressWarnings("deprecation") // Its successor needs Android 13.
    void vibrate() {
        context.getSystemService(Vibrator.class).vibrate(VibrationEffect.createWaveform(TWO_PULSES_MS, -1),
                new AudioAttributes.Builder().setUsage(AudioAttributes.USAGE_NOTIFICATION).build());
    }

    /** Leaves any lock in place, since the phone may be in a pocket. */
    void lightScreen() {
        if (!power.isInteractive()) {
            wake(WakeActivity.LIGHT);
        }
    }

    /** Returns when that is done, or after a few seconds: the next read tells which. */
    void wakeAndDismissLock(Guard guard) throws CallFailure, InterruptedException {
        if (isAwake()) {
            return;
        }
        guard.check();
        wake(WakeActivity.DISMISS);
        Deadline deadline = Deadline.inMillis(WAKE_TIMEOUT_MS);
        while ((!isAwake() || WakeActivity.RUNNING.get()) && !deadline.hasPassed()) {
            Thread.sleep(POLL_MS);
        }
    }

    private boolean isAwake() {
        return power.isInteractive() && !hasSwipeLock(context);
    }

    /** Tries both ways: newer versions may ignore the wake lock, and some vendors block the activity. */
    @SuppressWarnings("deprecation") // The activity is its successor.
    private void wake(String action) {
        WakeActivity.RUNNING.set(true);
        power.newWakeLock(PowerManager.SCREEN_BRIGHT_WAKE_LOCK | PowerManager.ACQUIRE_CAUSES_WAKEUP
                | PowerManager.ON_AFTER_RELEASE, "phoned:wake").acquire(LIT_MS);
        context.startActivity(new Intent(context, WakeActivity.class).setAction(action).addFlags(
                Intent.FLAG_ACTIVITY_NEW_TASK | Intent.FLAG_ACTIVITY_CLEAR_TASK | Intent.FLAG_ACTIVITY_NO_ANIMATION),
                MainDisplay.options().toBundle());
    }
}
