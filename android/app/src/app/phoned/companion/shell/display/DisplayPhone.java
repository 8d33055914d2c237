package app.phoned.companion.shell.display;

import android.os.RemoteException;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.link.Phone;
import app.phoned.companion.link.Secrets;
import app.phoned.companion.link.Server;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.json.JSONException;

/** Serves the display's calls to the one daemon that started this process, and watches the tasks meanwhile. */
final class DisplayPhone implements Phone {
    /** Android can report changes of tasks, but through an interface that grows with every version. */
    private static final int WATCH_MS = 150;

    private final String token = Secrets.random();
    private final Server server = new Server(this);
    private final CountDownLatch disconnected = new CountDownLatch(1);
    private final AgentDisplay display;
    private final Custody custody;
    private final Said said;
    private final Destinations destinations;
    private final Starts starts;
    private final int user;
    private volatile boolean hasConnected;

    DisplayPhone(Services android, AgentDisplay display, Custody custody, Said said) {
        this.display = display;
        this.custody = custody;
        this.said = said;
        destinations = new Destinations(android);
        starts = new Starts(custody);
        user = android.user;
    }

    /** Until it hangs up or does not come, or the agent's turn ends. However this ends, the tasks are given back. */
    void serveOneDaemon(int connectTimeoutMs) throws RemoteException, InterruptedException {
        Deadline connect = Deadline.inMillis(connectTimeoutMs);
        server.start(0);
        try {
            while (!custody.hasEnded() && (hasConnected || !connect.hasPassed())
                    && !disconnected.await(WATCH_MS, TimeUnit.MILLISECONDS)) {
                display.checkExists();
                custody.look();
            }
        } finally {
            try {
                custody.finish();
            } finally {
                server.stop();
            }
        }
    }

    @Override
    public String token() {
        return token;
    }

    @Override
    public int densityDpi() {
        return display.densityDpi;
    }

    @Override
    public void onListening(int port) {
        said.ready(port, token, display.id);
    }

    @Override
    public void onCannotListen() {
        // With no greeting no daemon comes, and the process ends by itself.
    }

    @Override
    public void onDaemonConnected(String name) {
        hasConnected = true;
    }

    @Override
    public void onDaemonDisconnected() {
        disconnected.countDown();
    }

    @Override
    public Outcome serve(Call call) throws CallFailure, JSONException, InterruptedException {
        if (call.display() != display.id) {
            throw new CallFailure(Failure.WINDOW_CHANGED, "the request is for another display");
        }
        try {
            if ("plan_start".equals(call.name())) {
                return starts.plan(destinations.resolve(call));
            }
            perform(call);
            return Outcome.DONE;
        } catch (RemoteException | LinkageError e) {
            // A member that a vendor has changed must not crash the process, which would cost the borrowed tasks.
            throw new CallFailure(Failure.INTERNAL, e.toString(), e);
        }
    }

    private void perform(Call call) throws CallFailure, RemoteException, InterruptedException {
        switch (call.name()) {
            case "hand_over":
                custody.handOver();
                break;
            case "start":
                starts.start(destinations.resolve(call.part("destination")), call.flag("may_borrow"), admit(call));
                break;
            case "open_test_screen":
                starts.openTestScreen(user, admit(call));
                break;
            case "close_app":
                admit(call).check();
                custody.closeApp(call.text("package"));
                break;
            case "gesture":
                new Finger(call, display).perform(admit(call));
                break;
            case "keys":
                new Keys(call).press(display, admit(call));
                break;
            default:
                throw new CallFailure(Failure.UNSUPPORTED, "the display process does not serve `" + call.name() + "`");
        }
    }

    private Admission admit(Call call) throws CallFailure {
        return new Admission(call, display, custody);
    }
}
