package app.phoned.companion.link;

import java.util.ArrayList;
import java.util.List;

/**
 * The callers that have not proved themselves yet. Any app can open the port, so their number is bounded; and a
 * newcomer pushes one out instead of waiting, so that idle strangers cannot keep the daemon from its turn.
 */
final class Lobby {
    static final int CAPACITY = 32;

    private final List<Handshake> oldestFirst = new ArrayList<>();

    /** Waits until the thread of the caller that was pushed out has left, which bounds the threads too. */
    synchronized void enter(Handshake caller) throws InterruptedException {
        if (oldestFirst.size() >= CAPACITY) {
            leastPromising().frames.close();
        }
        while (oldestFirst.size() >= CAPACITY) {
            wait();
        }
        oldestFirst.add(caller);
    }

    synchronized void leave(Handshake caller) {
        oldestFirst.remove(caller);
        notifyAll();
    }

    synchronized void dismissAll() {
        for (Handshake caller : oldestFirst) {
            caller.frames.close();
        }
    }

    /** The oldest silent caller; but the newer half is spared, since their hellos may be on the way. */
    private Handshake leastPromising() {
        for (Handshake caller : oldestFirst.subList(0, CAPACITY / 2)) {
            if (!caller.hasGreeted()) {
                return caller;
            }
        }
        return oldestFirst.get(0);
    }
}
