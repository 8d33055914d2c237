package app.phoned.companion.link;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * The threads that calls run on. Inputs keep their order, and reads go on during a gesture or a screenshot,
 * as do the owner's controls. The background display has threads of its own, so neither display waits for the other.
 * The threads outlive connections because Android keeps a client object for every thread that ever read a node.
 */
final class Lanes {
    private final ExecutorService reads = Executors.newSingleThreadExecutor();
    private final ExecutorService slowReads = Executors.newSingleThreadExecutor();
    private final ExecutorService controls = Executors.newSingleThreadExecutor();
    private final ExecutorService inputs = Executors.newSingleThreadExecutor();
    private final ExecutorService backgroundReads = Executors.newSingleThreadExecutor();
    private final ExecutorService backgroundSlowReads = Executors.newSingleThreadExecutor();
    private final ExecutorService backgroundInputs = Executors.newSingleThreadExecutor();

    void run(CallTable.Lane lane, boolean background, Runnable call) {
        switch (lane) {
            case IMMEDIATE:
                call.run();
                break;
            case READS:
                (background ? backgroundReads : reads).execute(call);
                break;
            case SLOW_READS:
                (background ? backgroundSlowReads : slowReads).execute(call);
                break;
            case CONTROLS:
                controls.execute(call);
                break;
            case INPUTS:
                (background ? backgroundInputs : inputs).execute(call);
                break;
        }
    }

    void stop() {
        reads.shutdownNow();
        slowReads.shutdownNow();
        controls.shutdownNow();
        inputs.shutdownNow();
        backgroundReads.shutdownNow();
        backgroundSlowReads.shutdownNow();
        backgroundInputs.shutdownNow();
    }
}
