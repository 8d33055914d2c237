package app.phoned.companion.link;

import java.util.concurrent.TimeUnit;

/** A moment on the monotonic clock. */
public final class Deadline {
    private final long nanos;

    private Deadline(long nanos) {
        this.nanos = nanos;
    }

    public static Deadline inMillis(long millis) {
        return new Deadline(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** Negative once the moment has passed. */
    public long remaining(TimeUnit unit) {
        return unit.convert(nanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    public boolean hasPassed() {
        return remaining(TimeUnit.NANOSECONDS) <= 0;
    }
}
