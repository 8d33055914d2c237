package app.phoned.companion.calls;

import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** Carries the result of one of Android's callbacks to the call that waits for it. The first result counts. */
public final class CallbackResult<T> {
    private final BlockingQueue<T> slot = new ArrayBlockingQueue<>(1);

    public void set(T value) {
        slot.offer(value);
    }

    public T await(long timeoutMs, Failure code, String timeoutMessage) throws CallFailure, InterruptedException {
        T value = slot.poll(timeoutMs, TimeUnit.MILLISECONDS);
        if (value == null) {
            throw new CallFailure(code, timeoutMessage);
        }
        return value;
    }
}
