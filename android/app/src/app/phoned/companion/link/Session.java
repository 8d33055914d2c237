package app.phoned.companion.link;

import android.util.Log;
import java.io.IOException;
import org.json.JSONException;
import org.json.JSONObject;

/** The requests of a daemon that has been welcomed. */
final class Session {
    private static final int MAX_REQUEST_BYTES = 1 << 20;

    final Handshake daemon;
    final SendQueue sendQueue;
    private final Phone phone;
    private final Lanes lanes;
    private final Object sendOrder;
    private final int silenceMs;
    private volatile boolean closed;

    Session(Handshake daemon, Phone phone, Lanes lanes, Object sendOrder, int silenceMs) {
        this.daemon = daemon;
        this.sendQueue = new SendQueue(daemon.frames);
        this.phone = phone;
        this.lanes = lanes;
        this.sendOrder = sendOrder;
        this.silenceMs = silenceMs;
    }

    /** Ends when the daemon hangs up, falls silent, stops reading, or sends a frame that has no id to answer. */
    void serveUntilClosed() throws IOException, JSONException, InterruptedException {
        while (sendQueue.reserveReply(silenceMs)) {
            JSONObject request = daemon.frames.read("request", MAX_REQUEST_BYTES, Deadline.inMillis(silenceMs));
            long id = request.getLong("id");
            try {
                dispatch(id, Call.of(request, sendQueue));
            } catch (CallFailure failure) {
                reply(id, failure.outcome());
            }
        }
    }

    void close() {
        closed = true;
        daemon.frames.close();
        sendQueue.close();
    }

    private void dispatch(final long id, final Call call) {
        lanes.run(CallTable.laneOf(call), call.display() != 0, new Runnable() {
            @Override
            public void run() {
                // An input that was still queued when its daemon left must not land later.
                if (!closed) {
                    reply(id, outcomeOf(call));
                }
            }
        });
    }

    /** Waits for an act of the owner's that is under way, so that its event goes first. */
    private void reply(long id, Outcome outcome) {
        synchronized (sendOrder) {
            sendQueue.reply(id, outcome);
        }
    }

    /** A crash would get the service marked as crashed, after which Android no longer starts it. */
    private Outcome outcomeOf(Call call) {
        try {
            return "ping".equals(call.name()) ? Outcome.DONE : phone.serve(call);
        } catch (CallFailure failure) {
            return failure.outcome();
        } catch (IOException | JSONException | InterruptedException | RuntimeException | OutOfMemoryError e) {
            Log.w(Server.LOG_TAG, call.name() + " failed", e);
            return new CallFailure(Failure.INTERNAL, e.toString()).outcome();
        }
    }
}
