package app.phoned.companion.link;

import java.io.IOException;
import org.json.JSONException;

/** What a {@link Server} serves: the accessibility service, or the shell reader. Never called on the main thread. */
public interface Phone {
    String token();

    int densityDpi();

    void onListening(int port);

    /** The server keeps trying. */
    void onCannotListen();

    /** Comes again, with no {@link #onDaemonDisconnected} between, when a daemon replaces its own connection. */
    void onDaemonConnected(String name);

    void onDaemonDisconnected();

    /** May block: see {@link CallTable} for what then waits. */
    Outcome serve(Call call) throws CallFailure, IOException, JSONException, InterruptedException;
}
