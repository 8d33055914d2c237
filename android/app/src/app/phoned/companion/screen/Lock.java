package app.phoned.companion.screen;

import android.app.KeyguardManager;
import android.content.Context;
import android.os.PowerManager;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;

/** Whether the owner has put the phone away. A dark screen counts as locked, since the lock may engage unannounced. */
public final class Lock {
    private final Context context;

    public Lock(Context context) {
        this.context = context;
    }

    public boolean isEngaged() {
        return context.getSystemService(KeyguardManager.class).isKeyguardLocked()
                || !context.getSystemService(PowerManager.class).isInteractive();
    }

    /** The main display shows the lock screen. No other does, so what is on it must be withheld. */
    public void checkOpenTo(ScreenSource screen) throws CallFailure {
        if (!screen.isMain() && isEngaged()) {
            throw new CallFailure(Failure.LOCKED, "the background display rests while the phone is locked or dark");
        }
    }
}
