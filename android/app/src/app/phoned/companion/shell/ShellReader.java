package app.phoned.companion.shell;

import android.os.Looper;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;

/**
 * Reads the screen as the shell user, who also sees the views that Android 14 hides from services.
 * Started with {@code CLASSPATH=APK app_process / app.phoned.companion.shell.ShellReader}. The APK need not be
 * installed, so nothing that this reaches may use a Context or a resource.
 */
public final class ShellReader {
    private static final int CONNECT_TIMEOUT_MS = 10_000;

    private ShellReader() {}

    @SuppressWarnings("deprecation") // Only for apps, whose main looper the framework prepares.
    public static void main(String[] arguments) {
        // From Android 15 the accessibility client cannot be made without a main looper.
        Looper.prepareMainLooper();
        new Thread("reader") {
            @Override
            public void run() {
                // Android frees the UiAutomation slot when its holder dies.
                System.exit(serve(System.out, System.err, CONNECT_TIMEOUT_MS));
            }
        }.start();
        Looper.loop();
    }

    /** Returns the exit status. An uncaught exception would reach only the log, and the daemon would see "Killed". */
    static int serve(PrintStream out, PrintStream err, int connectTimeoutMs) {
        try {
            Automation automation = Automation.connect();
            ReaderPhone phone = new ReaderPhone(automation, out);
            automation.watch(phone);
            return phone.serveOneDaemon(connectTimeoutMs) ? 0 : fail(err, "no daemon connected");
        } catch (InvocationTargetException e) {
            return fail(err, String.valueOf(e.getCause()));
        } catch (ReflectiveOperationException | InterruptedException | RuntimeException e) {
            return fail(err, e.toString());
        }
    }

    private static int fail(PrintStream err, String reason) {
        err.println("phoned-reader failed: " + reason);
        return 1;
    }
}
