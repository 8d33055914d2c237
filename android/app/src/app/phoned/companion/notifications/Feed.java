package app.phoned.companion.notifications;

import android.service.notification.StatusBarNotification;
import android.util.Log;
import app.phoned.companion.link.NewsLine;
import app.phoned.companion.link.Server;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;

/** The news that one connection has yet to get, and the thread that reads and sends it at the link's pace. */
final class Feed implements Runnable {
    private static final int MAX_QUEUED = 64;

    private final NewsLine line;
    private final NewsWriter writer;
    private final Queue<Change> queued = new ArrayDeque<>();
    /** Each is a count of requests for all that is showing: those made, those taken up, and those answered. */
    private long asked;
    private long taken;
    private long answered;
    private boolean started;
    private boolean stopped;

    Feed(NewsLine line, NewsWriter writer) {
        this.line = line;
        this.writer = writer;
    }

    synchronized boolean serves(NewsLine other) {
        return !stopped && line.equals(other);
    }

    synchronized void add(StatusBarNotification notification, boolean isRemoved) {
        // A list that is yet to be fetched will show this change.
        if (!started || stopped || taken < asked) {
            return;
        }
        if (queued.size() < MAX_QUEUED) {
            queued.add(new Change(notification, isRemoved));
            notifyAll();
        } else {
            queued.clear();
            askForShowing();
        }
    }

    synchronized void askForShowing() {
        asked++;
        notifyAll();
    }

    /** Returns once a list that was fetched after this call is on its way, or false if none will be. */
    synchronized boolean awaitShowing() throws InterruptedException {
        askForShowing();
        long request = asked;
        if (!started) {
            started = true;
            new Thread(this, "notifications").start();
        }
        while (answered < request && !stopped) {
            wait();
        }
        return answered >= request;
    }

    synchronized void stop() {
        stopped = true;
        queued.clear();
        notifyAll();
    }

    @Override
    public void run() {
        try {
            while (awaitWork()) {
                sendNext();
            }
        } catch (IOException | InterruptedException ignored) {
            // The connection has ended.
        } finally {
            stop();
        }
    }

    private void sendNext() throws IOException, InterruptedException {
        Change change = take();
        try {
            if (change == null) {
                line.sendNews(writer.showing());
            } else {
                send(change);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            // Android refuses a listener from the moment that it is turned off, and unbinds it only later. Whatever
            // else it is, a crash would take the owner's controls with it.
            Log.w(Server.LOG_TAG, "cannot read the notifications: " + e.getClass().getName());
            line.sendNews(writer.off());
        }
        noteAnswered();
    }

    private void send(Change change) throws IOException, InterruptedException {
        if (writer.saidOff()) {
            // The daemon holds no list that this could be a change to.
            askForShowing();
            return;
        }
        String news = change.isRemoved ? writer.removed(change.notification) : writer.posted(change.notification);
        if (news != null) {
            line.sendNews(news);
        }
    }

    private synchronized boolean awaitWork() throws InterruptedException {
        while (!stopped && queued.isEmpty() && taken == asked) {
            wait();
        }
        return !stopped;
    }

    /** Null stands for the whole list, which follows the changes that came before it was asked for. */
    private synchronized Change take() {
        if (queued.isEmpty()) {
            taken = asked;
        }
        return queued.poll();
    }

    private synchronized void noteAnswered() {
        answered = taken;
        notifyAll();
    }

    private static final class Change {
        final StatusBarNotification notification;
        final boolean isRemoved;

        Change(StatusBarNotification notification, boolean isRemoved) {
            this.notification = notification;
            this.isRemoved = isRemoved;
        }
    }
}
