package app.phoned.companion.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import android.accessibilityservice.IAccessibilityServiceClient;
import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.graphics.Rect;
import android.os.Binder;
import android.os.Build;
import android.os.IInterface;
import android.os.IPowerManager;
import android.os.RemoteException;
import android.view.IWindowManager;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.Page;
import app.phoned.companion.rig.SecondDisplay;
import app.phoned.companion.rig.SystemServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowDisplayManager;
import org.robolectric.shadows.ShadowServiceManager;
import org.robolectric.util.ReflectionHelpers;

/** Runs the framework's real UiAutomation, so the hidden members that the reader names must exist. */
@RunWith(RobolectricTestRunner.class)
@Config(shadows = ShellReaderTest.Slot.class)
public final class ShellReaderTest {
    private static final int NEVER_MS = 600_000;

    @Rule
    public final Device device = new Device();
    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();

    @Before
    public void freeTheSlot() {
        Slot.system = new SystemServer(2, true);
        Slot.system.addOnTop(device.appWindow());
        Slot.holder = null;
        Slot.ROTATION_WRITES.clear();
    }

    @Test
    public void servesReadsAndChangesUntilItsDaemonLeaves() throws Exception {
        FutureTask<Integer> reader = start(NEVER_MS);
        Matcher greeting = awaitGreeting(reader);
        assertNotEquals(device.service().token(), greeting.group(2));
        assertEquals(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES, Slot.flags);

        Daemon daemon = Daemon.welcomed(Integer.parseInt(greeting.group(1)), greeting.group(2), "desk");
        Json screen = daemon.read();
        assertEquals(2400, screen.number("height"));
        assertEquals(String.valueOf(Device.APP_WINDOW), screen.list("windows").get(0).text("id"));
        assertTrue(screen.number("uptime_ms") > 0);
        assertEquals(Build.VERSION.SDK_INT >= 34, screen.node("Pay now").has(Json.Flag.SENSITIVE));
        assertFalse(screen.node("Count").has(Json.Flag.SENSITIVE));
        assertEquals("unsupported", daemon.result("{global:{action:back}}"));

        device.activity().title.setText("Changed");
        assertEquals("Changed", daemon.read().texts().get(0));
        Slot.holder.onAccessibilityEvent(new AccessibilityEvent(AccessibilityEvent.TYPE_VIEW_SCROLLED), true);
        MainLoop.runUntil("a change is pushed", () -> daemon.changes.get() > 0);

        daemon.hangUp();
        assertEquals(0, exitStatus(reader));
        assertEquals(List.of(), Slot.ROTATION_WRITES);
    }

    @Test
    public void saysWhenItLeavesOutSomeOfAWebPage() throws Exception {
        Page page = new Page(device.activity(), Page.WEB_VIEW);
        page.addTooMuchBelow();
        device.showOnly(page);
        FutureTask<Integer> reader = start(NEVER_MS);
        Matcher greeting = awaitGreeting(reader);
        Daemon daemon = Daemon.welcomed(Integer.parseInt(greeting.group(1)), greeting.group(2), "desk");
        assertEquals("true", daemon.read().text("off_screen_cut"));
        daemon.hangUp();
        assertEquals(0, exitStatus(reader));
    }

    @Test
    public void readsTheViewsUnderTheKeyboard() throws Exception {
        Slot.system.addOnTop(new SystemServer.Window(
                8, AccessibilityWindowInfo.TYPE_INPUT_METHOD, new Rect(0, 300, 1080, 2400), false, null));
        FutureTask<Integer> reader = start(NEVER_MS);
        Matcher greeting = awaitGreeting(reader);
        Daemon daemon = Daemon.welcomed(Integer.parseInt(greeting.group(1)), greeting.group(2), "desk");
        assertTrue(daemon.read().texts().contains("Pay now"));
        daemon.hangUp();
        assertEquals(0, exitStatus(reader));
    }

    @Test
    @Config(sdk = 37)
    public void readsTheBackgroundDisplayUnlessThePhoneIsLockedOrDark() throws Exception {
        SecondDisplay second = new SecondDisplay(device);
        Slot.system.addOnTop(second.id, second.window(true));
        FutureTask<Integer> reader = start(NEVER_MS);
        Matcher greeting = awaitGreeting(reader);
        Daemon daemon = Daemon.welcomed(Integer.parseInt(greeting.group(1)), greeting.group(2), "desk");
        AtomicBoolean locked = answer("window", IWindowManager.class, "isKeyguardLocked", false);
        AtomicBoolean lit = answer("power", IPowerManager.class, "isInteractive", true);

        Json screen = daemon.read(second.id);
        assertEquals(second.id, screen.number("display_id"));
        assertEquals(SecondDisplay.HEIGHT, screen.number("height"));
        assertEquals(SecondDisplay.TITLE, screen.texts().get(0));
        assertFalse(daemon.read().texts().contains(SecondDisplay.TITLE));
        AccessibilityEvent scroll = new AccessibilityEvent(AccessibilityEvent.TYPE_VIEW_SCROLLED);
        scroll.setDisplayId(second.id);
        Slot.holder.onAccessibilityEvent(scroll, true);
        MainLoop.runUntil("a change is pushed", () -> daemon.backgroundChanges.get() > 0);
        assertEquals(0, daemon.changes.get());

        locked.set(true);
        assertEquals(List.of(), daemon.read(second.id).list("windows"));
        locked.set(false);
        lit.set(false);
        assertEquals(List.of(), daemon.read(second.id).list("windows"));
        second.remove();
        assertEquals("window_changed", daemon.result(daemon.request(second.id, null, Json.of("{read:{}}"))));
        daemon.hangUp();
        assertEquals(0, exitStatus(reader));
    }

    @Test
    public void takesNoActiveWindowForTheMainDisplaysWhileThereIsAnother() throws Exception {
        Slot.system.listNoWindows();
        FutureTask<Integer> reader = start(NEVER_MS);
        Matcher greeting = awaitGreeting(reader);
        Daemon daemon = Daemon.welcomed(Integer.parseInt(greeting.group(1)), greeting.group(2), "desk");
        ShadowDisplayManager.addDisplay("w360dp-h640dp");
        assertEquals(List.of(), daemon.read().list("windows"));
        daemon.hangUp();
        assertEquals(0, exitStatus(reader));
    }

    @Test
    public void endsWhenNobodyConnects() throws Exception {
        assertEquals(1, exitStatus(start(1)));
        assertEquals("phoned-reader failed: no daemon connected\n", stderr.toString(UTF_8));
        assertEquals(List.of(), Slot.ROTATION_WRITES);
    }

    @Test
    public void saysSoWhenTheSlotIsTaken() throws Exception {
        Slot.holder = new IAccessibilityServiceClient.Default();
        assertEquals(1, exitStatus(start(NEVER_MS)));
        assertTrue(stderr.toString(UTF_8).contains("already registered"));
        assertEquals(0, stdout.size());
    }

    /** Stands in for a system service, whose answer to one question the test can then change. */
    private static AtomicBoolean answer(String service, Class<? extends IInterface> type, String question, boolean is) {
        AtomicBoolean answer = new AtomicBoolean(is);
        ShadowServiceManager.addBinderService(service, type, type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, in) -> question.equals(method.getName())
                        ? answer.get() : ReflectionHelpers.defaultValueForType(method.getReturnType().getName()))));
        return answer;
    }

    private FutureTask<Integer> start(int patienceMs) {
        FutureTask<Integer> reader =
                new FutureTask<>(() -> ShellReader.serve(new PrintStream(stdout), new PrintStream(stderr), patienceMs));
        new Thread(reader).start();
        return reader;
    }

    private Matcher awaitGreeting(FutureTask<Integer> reader) {
        MainLoop.runUntil("the reader greets", () -> stdout.toString(UTF_8).endsWith("\n") || reader.isDone());
        Matcher greeting =
                Pattern.compile("phoned-reader port=(\\d+) token=([0-9a-f]{64})\n").matcher(stdout.toString(UTF_8));
        assertTrue(stderr.toString(UTF_8), greeting.matches());
        return greeting;
    }

    private static int exitStatus(FutureTask<Integer> reader) throws InterruptedException, ExecutionException {
        MainLoop.runUntil("the reader ends", reader::isDone);
        return reader.get();
    }

    /** The phone's one place for a UiAutomation. Disconnecting runs Android's own code, which sets the rotation. */
    @Implements(UiAutomationConnection.class)
    public static final class Slot {
        static final List<String> ROTATION_WRITES = new CopyOnWriteArrayList<>();
        static volatile SystemServer system;
        static volatile IAccessibilityServiceClient holder;
        static volatile int flags;

        @RealObject
        private UiAutomationConnection connection;

        @Implementation
        public void connect(IAccessibilityServiceClient client, int connectFlags) throws RemoteException {
            if (holder != null) {
                throw new IllegalStateException("UiAutomationService already registered!");
            }
            holder = client;
            flags = connectFlags;
            ReflectionHelpers.setField(connection, "mClient", client);
            ReflectionHelpers.setField(connection, "mOwningUid", Binder.getCallingUid());
            ReflectionHelpers.setField(connection, "mWindowManager", windowManager());
            client.init(system.connection(), system.connectionId, new Binder());
        }

        @Implementation
        public void unregisterUiTestAutomationServiceLocked() {
            holder = null;
        }

        private static Object windowManager() {
            Class<IWindowManager> type = IWindowManager.class;
            return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, in) -> {
                if (method.getName().matches("(freeze|thaw).*Rotation")) {
                    ROTATION_WRITES.add(method.getName());
                }
                return ReflectionHelpers.defaultValueForType(method.getReturnType().getName());
            });
        }
    }
}
