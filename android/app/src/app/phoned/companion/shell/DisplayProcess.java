package app.phoned.companion.shell;

import android.os.Looper;
import app.phoned.companion.shell.display.Lifetime;

/**
 * Holds a display for an agent, as the shell user, for as long as one daemon stays connected.
 * Started with {@code CLASSPATH=APK app_process / app.phoned.companion.shell.DisplayProcess}. The APK need not be
 * installed, so nothing that this reaches may use a real Context or a resource.
 */
public final class DisplayProcess {
    private DisplayProcess() {}

    @SuppressWarnings("deprecation") // Only for apps, whose main looper the framework prepares.
    public static void main(String[] arguments) {
        // Parts of the framework take it for granted that there is one.
        Looper.prepareMainLooper();
        new Thread("display") {
            @Override
            public void run() {
                System.exit(new Lifetime(System.out, System.err).run());
            }
        }.start();
        Looper.loop();
    }
}
