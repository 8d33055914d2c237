package app.phoned.companion.link;

import java.util.ArrayList;
import java.util.List;

/**
 * The callers that have not proved themselves yet. Any app can open the port, so their number is bounded; and a
 * new one drops an old one instead of waiting, so that idle connections cannot keep the daemon out.
 */
final class PendingHandshakes {
    static final int CAPACITY = 32;

    private final List<Handshake> oldestFirst = new ArrayList<>();

    /** Waits until the thread of the caller that was dropped has ended, which bounds the threads too. */
    synchronized void add(Handshake caller) throws InterruptedException {
        if (oldestFirst.size() >= CAPACITY) {
            nextToDrop().frames.close();
        }
        while (oldestFirst.size() >= CAPACITY) {
            wait();
        }
        oldestFirst.add(caller);
    }

    synchronized void remove(Handshake caller) {
        oldestFirst.remove(caller);
        notifyAll();
    }

    synchronized void closeAll() {
        for (Handshake caller : oldestFirst) {
            caller.frames.close();
        }
    }

    /** The oldest silent caller; but the newer half is spared, since their hellos may be on the way. */
    private Handshake nextToDrop() {
        for (Handshake caller : oldestFirst.subList(0, CAPACITY / 2)) {
            if (!caller.hasSentHello()) {
                return caller;
            }
        }
        return oldestFirst.get(0);
    }
}
