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
import app.phoned.companion.calls.Guard;
import app.phoned.companion.calls.HiddenField;
import app.phoned.companion.calls.Packages;
import app.phoned.companion.calls.Screenshots;
import app.phoned.companion.calls.Strokes;
import app.phoned.companion.calls.Typing;
import app.phoned.companion.calls.ViewActions;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.CallTable;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.link.Phone;
import app.phoned.companion.link.Server;
import app.phoned.companion.notifications.Deeds;
import app.phoned.companion.notifications.Following;
import app.phoned.companion.notifications.Reports;
import app.phoned.companion.overlay.Scene;
import app.phoned.companion.owner.OverlayBanner;
import app.phoned.companion.owner.Owner;
import app.phoned.companion.owner.OwnerCalls;
import app.phoned.companion.owner.OwnerGuard;
import app.phoned.companion.owner.ServiceCamera;
import app.phoned.companion.screen.ChangeFilter;
import app.phoned.companion.screen.Lock;
import app.phoned.companion.screen.PhoneState;
import app.phoned.companion.screen.ScreenReader;
import app.phoned.companion.screen.ScreenSource;
import app.phoned.companion.screen.Toasts;
import app.phoned.companion.screen.ViewAddress;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.json.JSONException;

/** Joins the server to the service, for as long as Android keeps the service connected. */
final class ServicePhone implements Phone {
    private static final int MAX_RECTS_TO_AVOID = 64;
    /** Every other call that disturbs a screen would reach the owner's, whichever display it named. */
    private static final List<String> BACKGROUND_INPUTS =
            Arrays.asList("gesture", "strokes", "view_action", "set_text", "editor_action", "check");

    private final AccessibilityService service;
    private final Server server = new Server(this);
    private final ChangeFilter changes = new ChangeFilter();
    private final Toasts toasts = new Toasts();
    private final ServiceScreens screens;
    private final Lock lock;
    private final Gestures gestures;
    private final Screenshots screenshots;
    private final OverlayBanner banner;
    private final Clipboard clipboard;
    private final Apps apps;
    private final Following following;
    private final OwnerCalls controls;
    private final OwnerGuard ownerGuard;
    private final Status status = new Status();
    /** The screen going off or unlocking need not change any window. */
    private final BroadcastReceiver powerChanges = new BroadcastReceiver() {
        @Override
        public void onReceive(Context context, Intent intent) {
            controls.refresh();
            server.screenChanged();
        }
    };

    ServicePhone(AccessibilityService service) {
        this.service = service;
        screens = new ServiceScreens(service);
        lock = new Lock(service);
        gestures = new Gestures(service);
        screenshots = new Screenshots(service);
        clipboard = new Clipboard(service);
        apps = new Apps(service);
        following = new Following(service, NotificationListener.component(service));
        Owner owner = new Owner(service, server, gestures, new ServiceCamera(screens, screenshots));
        controls = new OwnerCalls(service, server, owner);
        ownerGuard = new OwnerGuard(owner);
        banner = new OverlayBanner(owner);
    }

    void start(int port) {
        IntentFilter filter = new IntentFilter(Intent.ACTION_SCREEN_OFF);
        filter.addAction(Intent.ACTION_SCREEN_ON);
        filter.addAction(Intent.ACTION_USER_PRESENT);
        service.registerReceiver(powerChanges, filter);
        Status.publish(status);
        controls.start();
        server.start(port);
    }

    void stop() {
        server.stop();
        following.end();
        controls.stop();
        Status.publish(null);
        service.unregisterReceiver(powerChanges);
    }

    void onEvent(AccessibilityEvent event) {
        if (!server.hasDaemon() || controls.isAboutOverlay(event)) {
            return;
        }
        // Nothing is broadcast when the lock screen comes up on a lit display.
        if (event.getEventType() == AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED) {
            controls.refresh();
        }
        if (toasts.record(event)) {
            server.screenChanged();
        } else {
            changes.report(event, server);
        }
    }

    void onConfigurationChanged() {
        controls.onConfigurationChanged();
    }

    @Override
    public String token() {
        return TokenStore.load(service);
    }

    @Override
    public int densityDpi() {
        return screens.main().densityDpi();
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
    public void onDaemonConnected(String name) {
        // It may have replaced its own connection.
        following.end();
        controls.onConnectionEnded();
        screens.setWatching(true);
        status.setDaemon(name);
    }

    @Override
    public void onDaemonDisconnected() {
        following.end();
        controls.onConnectionEnded();
        screens.setWatching(false);
        status.setDaemon(null);
    }

    @Override
    public Outcome serve(Call call) throws CallFailure, IOException, JSONException, InterruptedException {
        if (call.display() != 0 && CallTable.disturbsScreen(call) && !BACKGROUND_INPUTS.contains(call.name())) {
            throw new CallFailure(Failure.UNSUPPORTED, "`" + call.name() + "` is not for the background display");
        }
        CallTable.Kind kind = CallTable.kindOf(call);
        if (kind == CallTable.Kind.READ) {
            return serveRead(call);
        }
        if (kind == CallTable.Kind.OWNER_CONTROL) {
            return serveControl(call);
        }
        InputGuard guard = InputGuard.admit(call, ownerGuard, lock, screens);
        return serveInput(call, guard.screen(), guard);
    }

    private Outcome serveRead(Call call) throws CallFailure, IOException, JSONException, InterruptedException {
        switch (call.name()) {
            case "read":
                return read(screens.of(call.display()), call.has("skip_windows") && call.flag("skip_windows"));
            case "screenshot":
                return screenshots.take(screens.of(call.display()),
                        call.has("under_overlay") && call.flag("under_overlay") ? banner : null);
            case "get_clipboard":
                return clipboard.get();
            case "list_apps":
                return apps.list();
            case "describe_packages":
                return new Packages(service).describe();
            case "describe_resume":
                return controls.describeResume();
            case "follow_notifications":
                return following.follow(call.newsLine());
            default:
                throw unknownCall();
        }
    }

    private Outcome serveControl(Call call) throws CallFailure, InterruptedException {
        switch (call.name()) {
            case "show":
                return controls.show(Scene.of(call));
            case "move_banner":
                return controls.moveBanner(call.rects("avoid", MAX_RECTS_TO_AVOID));
            case "set_paused":
                return controls.setPaused(call.flag("paused"));
            case "sync":
                return controls.sync();
            case "ack":
                return controls.ack(call.text("id"));
            case "report":
                return new Reports(service).post(call);
            case "close_test_screen":
                TestActivity.close();
                return Outcome.DONE;
            default:
                throw unknownCall();
        }
    }

    /** The guard has just been asked. An input that goes straight to Android has no need to ask it again. */
    private Outcome serveInput(Call call, ScreenSource screen, Guard guard) throws CallFailure, InterruptedException {
        switch (call.name()) {
            case "check":
                if (call.has("at")) {
                    Gestures.checkTap(screen, call.point("at"), guard);
                }
                return Outcome.DONE;
            case "gesture":
                return gestures.perform(screen,
                        call.point("from"), call.point("to"), call.millis("hold_ms"), call.millis("move_ms"), guard);
            case "strokes":
                return gestures.perform(screen, new Strokes(call), guard);
            case "view_action":
                return new ViewActions(screen).perform(new ViewAddress(call.part("view")), call.part("action"), guard);
            case "global":
                return gestures.global(call.text("action"));
            case "set_text":
                return new Typing(service, screen).setText(call.rect("field"), HiddenField.of(call), call.text("text"),
                        call.flag("append"), call.text("via"), guard);
            case "editor_action":
                return new Typing(service, screen).editorAction(HiddenField.of(call), guard);
            case "set_clipboard":
                return clipboard.set(call.text("text"));
            case "launch":
                return apps.launch(call.text("package"), call.has("activity") ? call.text("activity") : "",
                        call.optionalInteger("profile"), call.has("fresh") && call.flag("fresh"), guard);
            case "open_link":
                return apps.openLink(call.text("url"), call.text("package"));
            case "use_notification":
                return new Deeds(service).perform(call, guard);
            case "wake":
                return controls.wake(guard);
            case "open_test_screen":
                TestActivity.open(service);
                return Outcome.DONE;
            default:
                throw unknownCall();
        }
    }

    private static CallFailure unknownCall() {
        return new CallFailure(Failure.UNSUPPORTED, "this version of the companion has no such call");
    }

    private Outcome read(ScreenSource screen, boolean skipWindows) throws IOException {
        KeyguardManager keyguard = service.getSystemService(KeyguardManager.class);
        PhoneState state = new PhoneState();
        state.screenOff = !service.getSystemService(PowerManager.class).isInteractive();
        state.locked = keyguard.isKeyguardLocked();
        state.secureLock = keyguard.isDeviceLocked();
        state.ownerActive = controls.isOwnerActive();
        state.toasts = toasts.showingOn(screen);
        if (screen.isMain()) {
            state.overlay = controls.covered();
            state.gestureEdges = screens.gestureEdges();
        }
        return new ScreenReader(screen, changes).read(state, skipWindows);
    }
}
