package app.phoned.companion.rig;

import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.accessibilityservice.IAccessibilityServiceConnection;
import android.app.KeyguardManager;
import android.content.Intent;
import android.content.res.TypedArray;
import android.content.res.XmlResourceParser;
import android.graphics.Rect;
import android.os.Build;
import android.os.Handler;
import android.os.Looper;
import android.view.ContextThemeWrapper;
import android.view.LayoutInflater;
import android.view.MotionEvent;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityInteractionClient;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.FrameLayout;
import android.widget.Toast;
import app.phoned.companion.FreePortService;
import app.phoned.companion.R;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.rules.ExternalResource;
import org.robolectric.Robolectric;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowAccessibilityManager;
import org.robolectric.shadows.ShadowKeyguardManager;
import org.robolectric.shadows.ShadowToast;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;
import org.xmlpull.v1.XmlPullParser;
import org.xmlpull.v1.XmlPullParserException;

/** A phone that shows {@link ProbeActivity}, with the companion enabled. */
public final class Device extends ExternalResource {
    public static final int APP_WINDOW = 7;
    private static final int EVENT_POLL_MS = 2;
    private static boolean isWarm;

    /** Every motion event that reached the app. */
    public final List<MotionEvent> touches = new ArrayList<>();
    public final SystemServer system = new SystemServer(1, false);
    public final Shade shade = new Shade();
    private ProbeActivity activity;
    private FreePortService service;
    private int port;
    private int toastsAnnounced;

    @Override
    protected void before() {
        shadowOf(RuntimeEnvironment.getApplication().getSystemService(AccessibilityManager.class)).setEnabled(true);
        activity = Robolectric.buildActivity(ProbeActivity.class).setup().windowFocusChanged(true).get();
        system.addOnTop(appWindow());
        followFocus(activity.getWindow().getDecorView());
        warmUp();
        startService();
        relayEvents();
    }

    /** A new JVM can take longer over its first panel than the companion waits for one, which a phone does not. */
    private void warmUp() {
        if (!isWarm) {
            isWarm = true;
            LayoutInflater inflater = LayoutInflater.from(new ContextThemeWrapper(activity, R.style.Overlay));
            for (int layout : List.of(
                    R.layout.banner, R.layout.talk, R.layout.card, R.layout.approval, R.layout.live)) {
                inflater.inflate(layout, new FrameLayout(activity), false).measure(0, 0);
            }
        }
    }

    /** From Android 13, gives the service the input connection of whichever view takes focus in that window. */
    public void followFocus(View decor) {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            decor.getViewTreeObserver().addOnGlobalFocusChangeListener((from, to) -> Keyboard.connect(service, to));
        }
    }

    /** A new instance, as after a crash or a reboot. Any earlier one must have been destroyed. */
    public void startService() {
        service = Robolectric.setupService(FreePortService.class);
        try {
            bindService();
        } catch (IOException | XmlPullParserException e) {
            throw new AssertionError(e);
        }
        shadow().deliverTo(event -> {
            touches.add(event);
            activity.getWindow().getDecorView().dispatchTouchEvent(event);
        });
        port = service.connect();
    }

    @Override
    protected void after() {
        service.onDestroy();
        shade.turnListenerOff();
    }

    /** Puts up or takes down a lock that needs a code, on a lit display. */
    public void setLocked(boolean locked) {
        ShadowKeyguardManager keyguard = shadowOf(service.getSystemService(KeyguardManager.class));
        keyguard.setIsKeyguardSecure(true);
        keyguard.setIsDeviceSecure(true);
        keyguard.setKeyguardLocked(locked);
        keyguard.setIsDeviceLocked(locked);
        service.sendBroadcast(new Intent(locked ? Intent.ACTION_SCREEN_ON : Intent.ACTION_USER_PRESENT));
        MainLoop.turn();
    }

    public ProbeActivity activity() {
        return activity;
    }

    public FreePortService service() {
        return service;
    }

    public ShadowService shadow() {
        return Shadow.extract(service);
    }

    public int port() {
        return port;
    }

    public Daemon connect() {
        return Daemon.welcomed(port, service.token(), "desk");
    }

    public SystemServer.Window appWindow() {
        View decor = activity.getWindow().getDecorView();
        Rect bounds = new Rect(0, 0, decor.getWidth(), decor.getHeight());
        return new SystemServer.Window(APP_WINDOW, AccessibilityWindowInfo.TYPE_APPLICATION, bounds, true, decor);
    }

    /** Replaces the screen's widgets, and returns once the new ones are laid out. */
    public void showOnly(View... views) {
        activity.column.removeAllViews();
        for (View view : views) {
            activity.column.addView(view);
        }
        MainLoop.runUntil("the views are laid out", () -> !activity.column.isLayoutRequested());
    }

    public void show(SystemServer.Window window) {
        system.addOnTop(window);
    }

    /** Delivers an event if the service has asked for its type. */
    public void announce(AccessibilityEvent event) {
        if ((system.serviceInfo().eventTypes & event.getEventType()) != 0) {
            service.onAccessibilityEvent(event);
        }
    }

    @SuppressWarnings("PMD.CloseResource") // On Android 11 a TypedArray cannot be closed.
    private void bindService() throws IOException, XmlPullParserException {
        AccessibilityServiceInfo info = system.serviceInfo();
        try (XmlResourceParser declaration = service.getResources().getXml(R.xml.service)) {
            while (declaration.getEventType() != XmlPullParser.START_TAG) {
                declaration.next();
            }
            TypedArray values = service.getResources().obtainAttributes(
                    declaration, new int[] {android.R.attr.accessibilityEventTypes, android.R.attr.accessibilityFlags});
            info.eventTypes = values.getInt(0, 0);
            info.flags = values.getInt(1, 0);
            values.recycle();
        }
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            AccessibilityInteractionClient.addConnection(system.connectionId, system.connection(), true);
        } else {
            ReflectionHelpers.callStaticMethod(AccessibilityInteractionClient.class, "addConnection",
                    ClassParameter.from(int.class, system.connectionId),
                    ClassParameter.from(IAccessibilityServiceConnection.class, system.connection()));
        }
        ReflectionHelpers.setField(service, "mConnectionId", system.connectionId);
    }

    /** Events never reach the node cache here, as with an app that sends none: only the service can clear it. */
    private void relayEvents() {
        List<AccessibilityEvent> sent =
                ReflectionHelpers.getStaticField(ShadowAccessibilityManager.class, "sentAccessibilityEvents");
        while (!sent.isEmpty()) {
            AccessibilityEvent event = sent.remove(0);
            event.setWindowId(APP_WINDOW);
            announce(event);
        }
        if (ShadowToast.shownToastCount() > toastsAnnounced) {
            toastsAnnounced = ShadowToast.shownToastCount();
            AccessibilityEvent toast = new AccessibilityEvent(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
            toast.setClassName(Toast.class.getName());
            toast.setPackageName(activity.getPackageName());
            toast.getText().add(ShadowToast.getTextOfLatestToast());
            announce(toast);
        }
        new Handler(Looper.getMainLooper()).postDelayed(this::relayEvents, EVENT_POLL_MS);
    }
}
