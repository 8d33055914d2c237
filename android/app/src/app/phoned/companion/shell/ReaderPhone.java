package app.phoned.companion.shell;

import android.app.UiAutomation;
import android.view.accessibility.AccessibilityEvent;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.link.Phone;
import app.phoned.companion.link.Secrets;
import app.phoned.companion.link.Server;
import app.phoned.companion.screen.ChangeFilter;
import app.phoned.companion.screen.PhoneState;
import app.phoned.companion.screen.ScreenReader;
import app.phoned.companion.screen.ScreenSource;
import app.phoned.companion.screen.Screens;
import java.io.IOException;
import java.io.PrintStream;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Serves reads and changes to the one daemon that started this process. */
final class ReaderPhone implements Phone, UiAutomation.OnAccessibilityEventListener {
    private final String token = Secrets.random();
    private final Server server = new Server(this);
    private final ChangeFilter changes = new ChangeFilter();
    private final CountDownLatch connected = new CountDownLatch(1);
    private final CountDownLatch disconnected = new CountDownLatch(1);
    private final Screens screens;
    private final PrintStream out;

    ReaderPhone(Screens screens, PrintStream out) {
        this.screens = screens;
        this.out = out;
    }

    /** Returns true when the daemon has hung up, or false if none came in time. */
    boolean serveOneDaemon(int connectTimeoutMs) throws InterruptedException {
        server.start(0);
        try {
            if (!connected.await(connectTimeoutMs, TimeUnit.MILLISECONDS)) {
                return false;
            }
            disconnected.await();
            return true;
        } finally {
            server.stop();
        }
    }

    @Override
    public void onAccessibilityEvent(AccessibilityEvent event) {
        changes.report(event, server);
    }

    @Override
    public String token() {
        return token;
    }

    @Override
    public int densityDpi() {
        return screens.main().densityDpi();
    }

    @Override
    public void onListening(int port) {
        out.println("phoned-reader port=" + port + " token=" + token);
        out.flush();
    }

    @Override
    public void onCannotListen() {
        // With no greeting no daemon comes, and the process ends by itself.
    }

    @Override
    public void onDaemonConnected(String name) {
        connected.countDown();
    }

    @Override
    public void onDaemonDisconnected() {
        disconnected.countDown();
    }

    @Override
    public Outcome serve(Call call) throws CallFailure, IOException {
        if (!"read".equals(call.name())) {
            throw new CallFailure(Failure.UNSUPPORTED, "the shell reader only reads");
        }
        ScreenSource screen = screens.of(call.display());
        return new ScreenReader(screen, changes)
                .read(stateFor(screen), call.has("skip_windows") && call.flag("skip_windows"));
    }

    /** No lock screen covers the background display, so its read has to know of the lock. */
    private static PhoneState stateFor(ScreenSource screen) throws CallFailure {
        try {
            return screen.isMain() ? new PhoneState() : Automation.lockAndPower();
        } catch (ReflectiveOperationException e) {
            throw new CallFailure(Failure.UNSUPPORTED, "the shell reader cannot tell whether the phone is locked", e);
        }
    }
}
