package app.phoned.companion.link;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * The threads that calls run on. Inputs keep their order, and reads go on during a gesture or a screenshot,
 * as do the owner's controls.
 * The threads outlive connections because Android keeps a client object for every thread that ever read a node.
 */
final class Lanes {
    private final ExecutorService reads = Executors.newSingleThreadExecutor();
    private final ExecutorService slowReads = Executors.newSingleThreadExecutor();
    private final ExecutorService controls = Executors.newSingleThreadExecutor();
    private final ExecutorService inputs = Executors.newSingleThreadExecutor();

    Executor of(Call call) {
        switch (call.name()) {
            case "read":
                return reads;
            case "screenshot":
            case "list_apps":
            case "describe_packages":
                return slowReads;
            case "show":
            case "sync":
            case "ack":
            case "set_paused":
                return controls;
            default:
                return inputs;
        }
    }

    void stop() {
        reads.shutdownNow();
        slowReads.shutdownNow();
        controls.shutdownNow();
        inputs.shutdownNow();
    }
}
