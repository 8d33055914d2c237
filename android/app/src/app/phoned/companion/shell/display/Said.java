package app.phoned.companion.shell.display;

import java.io.PrintStream;
import org.json.JSONObject;

/** The lines that the process prints for its daemon, as {@code background.rs} defines them. */
final class Said {
    private final PrintStream out;

    Said(PrintStream out) {
        this.out = out;
    }

    void ready(int port, String token, int display) {
        print("ready", "\"port\":" + port + ",\"token\":" + JSONObject.quote(token) + ",\"display\":" + display);
    }

    void refused(String why) {
        print("refused", "\"why\":" + JSONObject.quote(why));
    }

    void ownerOpened(String packageName) {
        print("owner_opened", "\"package\":" + JSONObject.quote(packageName));
    }

    void tookTask(String packageName) {
        print("took_task", "\"package\":" + JSONObject.quote(packageName));
    }

    private void print(String kind, String fields) {
        out.println("phoned-display {\"" + kind + "\":{" + fields + "}}");
        out.flush();
    }
}
