package app.phoned.companion.shell.display;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.app.IActivityManager;
import android.app.IActivityTaskManager;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.IPackageManager;
import android.content.pm.PackageManager;
import android.content.pm.ParceledListSlice;
import android.content.pm.ResolveInfo;
import android.content.pm.UserInfo;
import android.graphics.Point;
import android.hardware.input.IInputManager;
import android.os.Binder;
import android.os.IBinder;
import android.os.IInterface;
import android.os.IPowerManager;
import android.os.IUserManager;
import android.view.Display;
import android.view.DisplayInfo;
import android.view.IWindowManager;
import android.view.InputEvent;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import org.junit.rules.ExternalResource;

/** Runs the display process against stand-ins for the system server's interfaces, and is its daemon. */
final class Handset extends ExternalResource implements Displays {
    static final int DISPLAY = 7;
    static final int NEVER_MS = 600_000;

    final TaskManager tasks = new TaskManager();
    final TaskManager.Entry home = tasks.open(new ComponentName("launcher", "Home"), 0);
    final List<InputEvent> injected = new CopyOnWriteArrayList<>();
    final List<UserInfo> profiles = new ArrayList<>();
    /** What Android will say of the display. */
    final DisplayInfo info = new DisplayInfo();
    final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    volatile String asked = "";
    volatile String deniedPermission = "";
    volatile String brokenCall = "";
    volatile boolean hasFeature = true;
    volatile boolean isDark;
    volatile boolean exists;
    volatile int imePolicy;
    volatile int removeContentMode;
    /** What was on the display as it was removed. */
    volatile List<TaskManager.Entry> leftOnDisplay;
    Daemon daemon;
    private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    private FutureTask<Integer> process;
    private int lastId = 100;

    Handset() {
        info.flags = Display.FLAG_TRUSTED | Display.FLAG_OWN_FOCUS | Display.FLAG_STEAL_TOP_FOCUS_DISABLED;
        info.removeMode = Display.REMOVE_MODE_DESTROY_CONTENT;
    }

    static <T> T standIn(Class<T> type, BiFunction<String, Object[], Object> answer) {
        return type.cast(Proxy.newProxyInstance(Thread.currentThread().getContextClassLoader(), new Class<?>[] {type},
                (proxy, method, arguments) -> answer.apply(method.getName(), arguments)));
    }

    /** An app whose one activity is its icon, and opens links. */
    ComponentName install(String packageName, int launchMode) {
        return install(new ComponentName(packageName, "Main"), launchMode);
    }

    ComponentName install(ComponentName name, int launchMode) {
        ActivityInfo activity = new ActivityInfo();
        activity.packageName = name.getPackageName();
        activity.name = name.getClassName();
        activity.launchMode = launchMode;
        activity.exported = true;
        activity.applicationInfo = new ApplicationInfo();
        tasks.activities.put(name, activity);
        return name;
    }

    /** A task that the owner has used, and left for Home. */
    TaskManager.Entry used(ComponentName activity) {
        TaskManager.Entry task = tasks.open(activity, 0);
        tasks.move(home, 0, true);
        return task;
    }

    void launch(int connectTimeoutMs) {
        Lifetime lifetime = new Lifetime(new PrintStream(stdout, true, UTF_8), new PrintStream(stderr, true, UTF_8));
        process = new FutureTask<>(() -> lifetime.run(new Services(this::service), this, connectTimeoutMs));
        new Thread(process).start();
    }

    void connect() {
        launch(NEVER_MS);
        MainLoop.runUntil("the process speaks", () -> !said().isEmpty());
        Json ready = said().get(0).at("ready");
        assertEquals(said().toString(), String.valueOf(DISPLAY), ready.text("display"));
        daemon = Daemon.welcomed(ready.number("port"), ready.text("token"), "desk");
    }

    List<Json> said() {
        String text = stdout.toString(UTF_8);
        return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(line -> {
            assertTrue(line, line.startsWith("phoned-display "));
            return Json.of("%s", line.substring("phoned-display ".length()));
        }).toList();
    }

    int exitStatus() {
        MainLoop.runUntil("the process ends", process::isDone);
        try {
            return process.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new AssertionError(e);
        }
    }

    /** Waits for the process to end by itself, and returns what it said after its greeting. */
    String ending() {
        assertEquals(0, exitStatus());
        return said().stream().skip(1).map(Json::toString).reduce("", String::concat).replace("\"", "");
    }

    String hangUp() {
        daemon.hangUp();
        return ending();
    }

    /** Returns once a look that began after this call has been judged. */
    void awaitLook() {
        int before = tasks.looks;
        MainLoop.runUntil("the process looks at the tasks", () -> tasks.looks > before + 1 || process.isDone());
    }

    int request(int display, String valid, Json call) {
        lastId++;
        daemon.send(Json.of("{request:{id:%d,display:%d,valid:%s,call:%s}}", lastId, display, valid, call));
        return lastId;
    }

    int request(String call, Object... arguments) {
        return request(DISPLAY, "{until_ms:" + Long.MAX_VALUE + "}", Json.of(call, arguments));
    }

    String result(String call, Object... arguments) {
        return daemon.result(request(call, arguments));
    }

    /** The way, or else the failure's code. */
    String plan(String destination) {
        Json outcome = planned(destination);
        return outcome.text("plan", "way") + outcome.text("failed", "code");
    }

    Json planned(String destination) {
        return daemon.outcome(request(DISPLAY, "null", Json.of("{plan_start:%s}", destination)));
    }

    String start(String destination, boolean mayBorrow) {
        return result("{start:{destination:%s,may_borrow:%b}}", destination, mayBorrow);
    }

    static String icon(String packageName) {
        return "{icon:{package:'" + packageName + "',activity:'Main',fresh:false}}";
    }

    @Override
    public int create(int width, int height, int densityDpi, int flags) {
        asked = String.format("%dx%d/%d 0x%x", width, height, densityDpi, flags);
        info.logicalWidth = width;
        info.logicalHeight = height;
        exists = true;
        return DISPLAY;
    }

    @Override
    public DisplayInfo describe(int id) {
        return exists ? info : null;
    }

    @Override
    public void release() {
        leftOnDisplay = tasks.on(DISPLAY);
        exists = false;
    }

    @Override
    protected void after() {
        if (daemon != null) {
            daemon.hangUp();
            exitStatus();
        }
    }

    private IBinder service(String name) {
        Class<? extends IInterface> type = Map.of("activity", IActivityManager.class, "window", IWindowManager.class,
                "activity_task", IActivityTaskManager.class, "package", IPackageManager.class,
                "input", IInputManager.class, "power", IPowerManager.class, "user", IUserManager.class).get(name);
        Binder binder = new Binder();
        binder.attachInterface(standIn(type, this::answer), type.getName());
        return binder;
    }

    private Object answer(String method, Object... arguments) {
        if (method.equals(brokenCall)) {
            throw new NoSuchMethodError(method);
        }
        return switch (method) {
            case "getCurrentUserId" -> 0;
            case "hasSystemFeature" -> hasFeature;
            case "checkPermission" -> deniedPermission.equals(arguments[0])
                    ? PackageManager.PERMISSION_DENIED : PackageManager.PERMISSION_GRANTED;
            case "getBaseDisplaySize" -> {
                ((Point) arguments[1]).set(1080, 2400);
                yield null;
            }
            case "getBaseDisplayDensity" -> 420;
            case "setDisplayImePolicy" -> {
                imePolicy = (int) arguments[1];
                yield null;
            }
            case "getDisplayImePolicy" -> imePolicy;
            case "setRemoveContentMode" -> {
                removeContentMode = (int) arguments[1];
                yield null;
            }
            case "isKeyguardLocked" -> tasks.isLocked;
            case "isInteractive" -> !isDark;
            case "getProfiles" -> profiles;
            case "isUserUnlocked" -> true;
            case "injectInputEvent" -> injected.add((InputEvent) arguments[0]);
            case "queryIntentActivities" -> new ParceledListSlice<>(matches((Intent) arguments[0]));
            case "resolveIntent" -> resolve(matches((Intent) arguments[0]));
            default -> tasks.answer(method, arguments);
        };
    }

    private List<ResolveInfo> matches(Intent intent) {
        return tasks.activities.values().stream()
                .filter(activity -> intent.getPackage() == null || intent.getPackage().equals(activity.packageName))
                .filter(activity -> activity.name.startsWith("Main"))
                .sorted(Comparator.comparing(activity -> activity.name))
                .map(Handset::resolvingTo).toList();
    }

    private static ResolveInfo resolve(List<ResolveInfo> matches) {
        ActivityInfo chooser = new ActivityInfo();
        chooser.packageName = "android";
        chooser.name = "ResolverActivity";
        return matches.size() > 1 ? resolvingTo(chooser) : matches.stream().findFirst().orElse(null);
    }

    private static ResolveInfo resolvingTo(ActivityInfo activity) {
        ResolveInfo match = new ResolveInfo();
        match.activityInfo = activity;
        return match;
    }
}
