package app.phoned.companion.link;

import android.util.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.json.JSONException;

/** Listens on loopback and serves one daemon at a time. */
public final class Server {
    public static final String LOG_TAG = "phoned";

    private static final int HANDSHAKE_MS = 2_000;
    private static final int SILENCE_MS = 20_000;
    private static final int LISTEN_RETRY_MS = 1_000;
    /** A daemon's hang-up and its successor's hello arrive on different threads, in either order. */
    private static final int HANDOVER_MS = 100;
    private static final int BACKLOG = 128;

    private final Phone phone;
    private final int handshakeMs;
    private final int silenceMs;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final PendingHandshakes handshakes = new PendingHandshakes();
    private final Lanes lanes = new Lanes();
    /** Held while a reply is queued, and throughout an act of the owner's. Never held while writing to a socket. */
    private final Object sendOrder = new Object();
    private volatile ServerSocket listener;
    private volatile Session session;

    public Server(Phone phone) {
        this(phone, HANDSHAKE_MS, SILENCE_MS);
    }

    Server(Phone phone, int handshakeMs, int silenceMs) {
        this.phone = phone;
        this.handshakeMs = handshakeMs;
        this.silenceMs = silenceMs;
    }

    /** Returns at once. Port 0 takes any free one. */
    public void start(final int port) {
        threads.execute(new Runnable() {
            @Override
            public void run() {
                try {
                    keepListening(port);
                } catch (InterruptedException | RejectedExecutionException ignored) {
                    // Both mean that the server was stopped.
                }
            }
        });
    }

    public void stop() {
        threads.shutdownNow();
        lanes.stop();
        handshakes.closeAll();
        synchronized (this) {
            if (session != null) {
                session.close();
            }
        }
        try {
            if (listener != null) {
                listener.close();
            }
        } catch (IOException ignored) {
            // The descriptor is released all the same.
        }
    }

    public boolean hasDaemon() {
        return session != null;
    }

    /** For a change that concerns both displays. */
    public void screenChanged() {
        displayChanged(false);
        displayChanged(true);
    }

    /** Never blocks, so the main thread may call it. */
    public void displayChanged(boolean background) {
        Session current = session;
        if (current != null) {
            current.sendQueue.displayChanged(background);
        }
    }

    /**
     * Carries out an act of the owner's and queues its event, with no reply in between: a daemon that has a reply has
     * heard of every act that began before it. With no daemon nothing is sent, and the next one asks what it missed.
     */
    public void reportOwnerAct(Runnable act, String eventJson) {
        synchronized (sendOrder) {
            act.run();
            Session current = session;
            if (current != null) {
                current.sendQueue.ownerActed(eventJson);
            }
        }
    }

    private void keepListening(int port) throws InterruptedException {
        while (!threads.isShutdown()) {
            try (ServerSocket socket = new ServerSocket()) {
                listener = socket;
                socket.setReuseAddress(true);
                // getLoopbackAddress() is ::1 on Android, where adb forwards and the daemon try IPv4.
                socket.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), BACKLOG);
                String token = phone.token();
                phone.onListening(socket.getLocalPort());
                while (!threads.isShutdown()) {
                    Frames frames = new Frames(socket.accept());
                    startHandshake(new Handshake(frames, Deadline.inMillis(handshakeMs)), token);
                }
            } catch (IOException e) {
                if (!threads.isShutdown()) {
                    Log.w(LOG_TAG, "cannot listen: " + e);
                    phone.onCannotListen();
                    Thread.sleep(LISTEN_RETRY_MS);
                }
            }
        }
    }

    private void startHandshake(final Handshake caller, final String token) throws InterruptedException {
        try {
            handshakes.add(caller);
            threads.execute(new Runnable() {
                @Override
                public void run() {
                    serveConnection(caller, token);
                }
            });
        } catch (InterruptedException | RejectedExecutionException stopped) {
            caller.frames.close();
            throw stopped;
        }
    }

    private void serveConnection(Handshake caller, String token) {
        try {
            try {
                caller.authenticate(token);
            } finally {
                handshakes.remove(caller);
            }
            Session admitted = admit(caller);
            if (admitted != null) {
                try {
                    admitted.serveUntilClosed();
                } finally {
                    release(admitted);
                }
            }
        } catch (IOException | JSONException | InterruptedException | RejectedExecutionException ignored) {
            // Every conversation ends here. It is not logged, since a stranger could fill the log.
        } finally {
            caller.frames.close();
        }
    }

    /** Sends the welcome, and returns null if that is also the goodbye. */
    private synchronized Session admit(Handshake caller) throws IOException, JSONException, InterruptedException {
        Deadline handover = Deadline.inMillis(HANDOVER_MS);
        while (isBusyFor(caller) && !handover.hasPassed()) {
            TimeUnit.NANOSECONDS.timedWait(this, handover.remaining(TimeUnit.NANOSECONDS));
        }
        if (threads.isShutdown()) {
            return null;
        }
        boolean busy = isBusyFor(caller);
        caller.frames.write(caller.welcome(phone.densityDpi(), busy ? session.daemon.daemonName() : null));
        if (busy || !caller.speaksOurProtocol()) {
            return null;
        }
        if (session != null) {
            session.close();
        }
        session = new Session(caller, phone, lanes, sendOrder, silenceMs);
        phone.onDaemonConnected(caller.daemonName());
        return session;
    }

    private boolean isBusyFor(Handshake caller) {
        return session != null && !session.daemon.daemonId().equals(caller.daemonId());
    }

    private synchronized void release(Session ended) {
        ended.close();
        if (ended.equals(session)) {
            session = null;
            phone.onDaemonDisconnected();
            notifyAll();
        }
    }
}
