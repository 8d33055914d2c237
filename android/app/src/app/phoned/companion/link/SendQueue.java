package app.phoned.companion.link;

import java.io.IOException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Writes to the daemon on a thread of its own, so that a slow daemon blocks nothing else. Its queue is bounded. */
final class SendQueue implements NewsLine {
    private static final int MAX_UNANSWERED = 16;
    private static final int CHANGE_GAP_MS = 20;

    private final Frames frames;
    private final ScheduledThreadPoolExecutor writer =
            new ScheduledThreadPoolExecutor(1, new ThreadPoolExecutor.DiscardPolicy());
    private final Semaphore replySlots = new Semaphore(MAX_UNANSWERED);
    private final Semaphore newsSlot = new Semaphore(1);
    private final Changes mainChanges = new Changes("{\"changed\":{}}");
    private final Changes backgroundChanges = new Changes("{\"changed\":{\"background\":true}}");

    SendQueue(Frames frames) {
        this.frames = frames;
    }

    /** Must precede each {@link #reply}. False if too many replies stayed unwritten for that long. */
    boolean reserveReply(int timeoutMs) throws InterruptedException {
        return replySlots.tryAcquire(timeoutMs, TimeUnit.MILLISECONDS);
    }

    void reply(final long id, final Outcome outcome) {
        writer.execute(new Runnable() {
            @Override
            public void run() {
                write("{\"reply\":{\"id\":" + id + ",\"outcome\":" + outcome.json + "}}");
                replySlots.release();
            }
        });
    }

    void displayChanged(boolean background) {
        (background ? backgroundChanges : mainChanges).note();
    }

    void ownerActed(final String eventJson) {
        writer.execute(new Runnable() {
            @Override
            public void run() {
                write("{\"owner\":" + eventJson + "}");
            }
        });
    }

    @Override
    public void sendNews(final String json) throws IOException, InterruptedException {
        newsSlot.acquire();
        if (writer.isShutdown()) {
            newsSlot.release();
            throw new IOException("the connection has ended");
        }
        writer.execute(new Runnable() {
            @Override
            public void run() {
                write("{\"notification\":" + json + "}");
                newsSlot.release();
            }
        });
    }

    void close() {
        writer.shutdownNow();
        // Wakes whoever waits for a slot, so that they find the connection closed.
        replySlots.release();
        newsSlot.release();
    }

    private void write(String json) {
        try {
            frames.write(json);
        } catch (IOException e) {
            frames.close();
        }
    }

    /** One display's. The first change of a burst goes out at once, and the last is always followed by a frame. */
    private final class Changes implements Runnable {
        private final String frame;
        private final AtomicBoolean queued = new AtomicBoolean();
        private volatile Deadline next = Deadline.inMillis(0);

        Changes(String frame) {
            this.frame = frame;
        }

        void note() {
            if (!queued.getAndSet(true)) {
                writer.schedule(this, next.remaining(TimeUnit.NANOSECONDS), TimeUnit.NANOSECONDS);
            }
        }

        @Override
        public void run() {
            next = Deadline.inMillis(CHANGE_GAP_MS);
            queued.set(false);
            write(frame);
        }
    }
}
