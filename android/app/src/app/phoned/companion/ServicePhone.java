package app.phoned.companion;

import android.accessibilityservice.AccessibilityService;
import android.app.KeyguardManager;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.os.PowerManager;
import android.view.accessibility.AccessibilityEvent;
import app.phoned.companion.calls.Apps;
import app.phoned.companion.calls.Clipboard;
import app.phoned.companion.calls.Gestures;
import app.phoned.companion.calls.Screenshots;
import app.phoned.companion.calls.Typing;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.link.Phone;
import app.phoned.companion.link.Server;
import app.phoned.companion.screen.ChangeFilter;
import app.phoned.companion.screen.ScreenReader;
import app.phoned.companion.screen.Toasts;
import java.io.IOException;
import org.json.JSONException;

/** Joins the server to the service, for as long as Android keeps the service connected. */
final class ServicePhone implements Phone {
    private final AccessibilityService service;
    private final Server server = new Server(this);
    private final ChangeFilter changes = new ChangeFilter();
    private final Toasts toasts = new Toasts();
    private final ServiceScreen screen;
    private final ScreenReader reader;
    private final Gestures gestures;
    private final Typing typing;
    private final Screenshots screenshots;
    private final Clipboard clipboard;
    private final Apps apps;
    private final Status status = new Status();
    /** The screen going off or unlocking need not change any window. */
    private final BroadcastReceiver powerChanges = new BroadcastReceiver() {
        @Override
        public void onReceive(Context context, Intent intent) {
            server.screenChanged();
        }
    };

    ServicePhone(AccessibilityService service) {
        this.service = service;
        screen = new ServiceScreen(service);
        reader = new ScreenReader(screen, changes);
        gestures = new Gestures(service, screen);
        typing = new Typing(service, screen);
        screenshots = new Screenshots(service);
        clipboard = new Clipboard(service);
        apps = new Apps(service);
    }

    void start(int port) {
        IntentFilter filter = new IntentFilter(Intent.ACTION_SCREEN_OFF);
        filter.addAction(Intent.ACTION_SCREEN_ON);
        filter.addAction(Intent.ACTION_USER_PRESENT);
        service.registerReceiver(powerChanges, filter);
        Status.publish(status);
        server.start(port);
    }

    void stop() {
        server.stop();
        Status.publish(null);
        service.unregisterReceiver(powerChanges);
    }

    void onEvent(AccessibilityEvent event) {
        if (server.hasDaemon() && (toasts.record(event) || changes.isChange(event))) {
            server.screenChanged();
        }
    }

    @Override
    public String token() {
        return TokenStore.load(service);
    }

    @Override
    public int densityDpi() {
        return screen.densityDpi();
    }

    @Override
    public void onListening(int port) {
        status.setPort(port);
    }

    @Override
    public void onCannotListen() {
        status.setPort(Status.PORT_TAKEN);
    }

    @Override
    public void onDaemonArrived(String name) {
        screen.setWatching(true);
        status.setDaemon(name);
    }

    @Override
    public void onDaemonLeft() {
        screen.setWatching(false);
        status.setDaemon(null);
    }

    @Override
    public Outcome serve(Call call) throws CallFailure, IOException, JSONException, InterruptedException {
        switch (call.name()) {
            case "read":
                return read();
            case "gesture":
                return gestures.perform(
                        call.point("from"), call.point("to"), call.millis("hold_ms"), call.millis("move_ms"));
            case "global":
                return gestures.global(call.text("action"));
            case "set_text":
                return typing.setText(call.rect("field"), call.text("text"), call.flag("append"), call.text("via"));
            case "editor_action":
                return typing.editorAction();
            case "screenshot":
                return screenshots.take();
            case "get_clipboard":
                return clipboard.get();
            case "set_clipboard":
                return clipboard.set(call.text("text"));
            case "launch":
                return apps.launch(call.text("package"));
            case "open_link":
                return apps.openLink(call.text("url"), call.text("package"));
            case "list_apps":
                return apps.list();
            default:
                throw new CallFailure(Failure.UNSUPPORTED, "this version of the companion has no such call");
        }
    }

    private Outcome read() throws IOException {
        boolean screenOff = !service.getSystemService(PowerManager.class).isInteractive();
        boolean locked = service.getSystemService(KeyguardManager.class).isKeyguardLocked();
        return reader.read(screenOff, locked, toasts.showing());
    }
}
