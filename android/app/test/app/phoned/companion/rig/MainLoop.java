package app.phoned.companion.rig;

import static org.robolectric.Shadows.shadowOf;

import android.os.Looper;
import app.phoned.companion.link.Deadline;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A test runs on Android's main thread, so whenever it waits it has to keep that thread's loop turning. */
public final class MainLoop {
    private static final Duration TICK = Duration.ofMillis(1);
    private static final int PATIENCE_MS = 30_000;

    private MainLoop() {}

    /** Android's clock moves one tick a turn, so on a busy machine it falls behind instead of jumping. */
    public static void turn() {
        shadowOf(Looper.getMainLooper()).idleFor(TICK);
        LockSupport.parkNanos(TICK.toNanos());
    }

    public static void runUntil(String what, BooleanSupplier condition) {
        Deadline deadline = Deadline.inMillis(PATIENCE_MS);
        while (!condition.getAsBoolean()) {
            if (deadline.hasPassed()) {
                throw new AssertionError("gave up waiting until " + what);
            }
            turn();
        }
    }

    /** Runs everything that is due in that much of Android's time. */
    public static void skip(Duration duration) {
        shadowOf(Looper.getMainLooper()).idleFor(duration);
    }
}
