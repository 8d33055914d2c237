package app.phoned.companion.link;

import java.io.IOException;

/** Carries news of notifications on one connection. */
public interface NewsLine {
    /**
     * Waits until the news before it is written, so a reply never queues behind more than one frame of it. On return it
     * is ahead of every later reply. Fails once the connection has ended.
     */
    void sendNews(String json) throws IOException, InterruptedException;
}
