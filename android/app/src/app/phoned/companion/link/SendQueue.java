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
    private final AtomicBoolean changeQueued = new AtomicBoolean();
    private volatile Deadline nextChange = Deadline.inMillis(0);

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

    /** The first change of a burst goes out at once, and the last is always followed by a frame. */
    void screenChanged() {
        if (changeQueued.getAndSet(true)) {
            return;
        }
        writer.schedule(new Runnable() {
            @Override
            public void run() {
                nextChange = Deadline.inMillis(CHANGE_GAP_MS);
                changeQueued.set(false);
                write("{\"changed\":{}}");
            }
        }, nextChange.remaining(TimeUnit.NANOSECONDS), TimeUnit.NANOSECONDS);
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
}
