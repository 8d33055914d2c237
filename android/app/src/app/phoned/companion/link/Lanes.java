package app.phoned.companion.link;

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

    void run(CallTable.Lane lane, Runnable call) {
        switch (lane) {
            case IMMEDIATE:
                call.run();
                break;
            case READS:
                reads.execute(call);
                break;
            case SLOW_READS:
                slowReads.execute(call);
                break;
            case CONTROLS:
                controls.execute(call);
                break;
            case INPUTS:
                inputs.execute(call);
                break;
        }
    }

    void stop() {
        reads.shutdownNow();
        slowReads.shutdownNow();
        controls.shutdownNow();
        inputs.shutdownNow();
    }
}
