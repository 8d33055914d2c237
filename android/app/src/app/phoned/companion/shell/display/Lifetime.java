package app.phoned.companion.shell.display;

import android.os.Build;
import android.os.RemoteException;
import java.io.PrintStream;

/** The display process from its first check to its exit status. */
public final class Lifetime {
    private static final int FROM_API = 34;
    private static final int CONNECT_TIMEOUT_MS = 10_000;

    private final Said said;
    private final PrintStream err;

    public Lifetime(PrintStream out, PrintStream err) {
        this.said = new Said(out);
        this.err = err;
    }

    /** Returns the exit status. An uncaught exception would reach only the log, and the daemon would see "Killed". */
    public int run() {
        if (Build.VERSION.SDK_INT < FROM_API) {
            return refuse("a background display needs Android 14, and this phone has " + Build.VERSION.RELEASE);
        }
        try {
            return run(Services.connect(), new VirtualDisplays(), CONNECT_TIMEOUT_MS);
        } catch (RemoteException | RuntimeException | LinkageError e) {
            return refuse(unexpected(e));
        }
    }

    int run(Services android, Displays displays, int connectTimeoutMs) {
        try {
            AgentDisplay display = AgentDisplay.create(android, displays);
            Custody custody = new Custody(new Tasks(android, display.id), said);
            custody.begin();
            return serve(new DisplayPhone(android, display, custody, said), connectTimeoutMs);
        } catch (Refusal refusal) {
            return refuse(refusal.getMessage());
        } catch (RemoteException | RuntimeException | LinkageError e) {
            return refuse(unexpected(e));
        } finally {
            displays.release();
        }
    }

    private int serve(DisplayPhone phone, int connectTimeoutMs) {
        try {
            phone.serveOneDaemon(connectTimeoutMs);
            return 0;
        } catch (RemoteException | InterruptedException | RuntimeException | LinkageError e) {
            err.println("phoned-display failed: " + e);
            return 1;
        }
    }

    private int refuse(String why) {
        said.refused(why);
        return 1;
    }

    private static String unexpected(Throwable thrown) {
        return "this phone's Android failed to set up a background display (" + thrown + ")";
    }
}
