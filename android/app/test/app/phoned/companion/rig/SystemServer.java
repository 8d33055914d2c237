package app.phoned.companion.rig;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.accessibilityservice.IAccessibilityServiceConnection;
import android.graphics.Rect;
import android.graphics.Region;
import android.os.Build;
import android.os.Parcel;
import android.view.View;
import android.view.ViewRootImpl;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.accessibility.IAccessibilityInteractionConnectionCallback;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

/**
 * The part of Android's system server that passes a reader's questions on to an app's window. Both ends are the
 * framework's own code, so the node cache, prefetching and the hiding of sensitive or covered views are real.
 */
public final class SystemServer implements InvocationHandler {
    /** Any process but this one, so that the window answers from its own thread. */
    private static final int READER_PID = -1;

    public final int connectionId;
    private final boolean seesSensitiveViews;
    private final List<Window> topmostFirst = new CopyOnWriteArrayList<>();
    /** By window id. One that is not here is on the main display. */
    private final Map<Integer, Integer> displays = new ConcurrentHashMap<>();
    private final Map<String, Runnable> delays = new ConcurrentHashMap<>();
    private volatile boolean listsWindows = true;
    private volatile boolean answersActions = true;
    private volatile int pictureInPicture = -1;
    private volatile AccessibilityServiceInfo info = new AccessibilityServiceInfo();

    public SystemServer(int connectionId, boolean seesSensitiveViews) {
        this.connectionId = connectionId;
        this.seesSensitiveViews = seesSensitiveViews;
    }

    /** With no root, it is a window that does not answer. */
    public record Window(int id, int type, Rect bounds, boolean focused, View root) {}

    public IAccessibilityServiceConnection connection() {
        Class<IAccessibilityServiceConnection> type = IAccessibilityServiceConnection.class;
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this));
    }

    public void addOnTop(Window window) {
        if (window.root() != null) {
            Object attachment = ReflectionHelpers.getField(window.root(), "mAttachInfo");
            ReflectionHelpers.setField(attachment, "mAccessibilityWindowId", window.id());
        }
        topmostFirst.add(0, window);
    }

    public void addOnTop(int display, Window window) {
        displays.put(window.id(), display);
        addOnTop(window);
    }

    public void remove(int windowId) {
        topmostFirst.removeIf(window -> window.id() == windowId);
    }

    /** As before the window manager's first report. The active window still answers. */
    public void listNoWindows() {
        listsWindows = false;
    }

    /** As if the app hung: an action is passed on, and no answer comes. */
    public void neverAnswerActions() {
        answersActions = false;
    }

    public void floatAsPicture(int windowId) {
        pictureInPicture = windowId;
    }

    /** Runs that on the asker's thread, while the next question of that name waits for its answer. */
    public void duringNext(String question, Runnable meanwhile) {
        delays.put(question, meanwhile);
    }

    public AccessibilityServiceInfo serviceInfo() {
        return info;
    }

    private int displayOf(Object windowId) {
        return displays.getOrDefault(windowId, 0);
    }

    private List<Window> on(int display) {
        return topmostFirst.stream().filter(window -> displayOf(window.id()) == display).toList();
    }

    /** Only the display that has the owner's focus has an active window. */
    private List<AccessibilityWindowInfo> windows(int display) {
        List<AccessibilityWindowInfo> windows = new ArrayList<>();
        for (Window window : on(display)) {
            AccessibilityWindowInfo described = new AccessibilityWindowInfo();
            described.setId(window.id());
            described.setConnectionId(connectionId);
            described.setDisplayId(display);
            described.setLayer(topmostFirst.size() - windows.size());
            described.setType(window.type());
            described.setRegionInScreen(new Region(window.bounds()));
            described.setActive(window.focused() && display == 0);
            described.setFocused(window.focused());
            described.setPictureInPicture(window.id() == pictureInPicture);
            windows.add(described);
        }
        return windows;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] in) throws ReflectiveOperationException {
        String name = method.getName();
        Runnable meanwhile = delays.remove(name);
        if (meanwhile != null) {
            meanwhile.run();
        }
        return switch (name) {
            case "getServiceInfo" -> info;
            case "setServiceInfo" -> {
                info = (AccessibilityServiceInfo) in[0];
                yield null;
            }
            case "getWindows" -> {
                AccessibilityWindowInfo.WindowListSparseArray byDisplay =
                        new AccessibilityWindowInfo.WindowListSparseArray();
                if (listsWindows) {
                    byDisplay.put(0, windows(0));
                    displays.values().forEach(display -> byDisplay.put(display, windows(display)));
                }
                yield byDisplay;
            }
            case "findAccessibilityNodeInfoByAccessibilityId" ->
                    ask(name, in[0], in[6], in[1], interactiveRegion(in[0]), in[2], acrossProcesses(in[3]),
                            (int) in[4] | fetchFlags(), READER_PID, in[5]) ? new String[0] : null;
            case "findFocus" ->
                    ask(name, in[0], null, in[1], in[2], interactiveRegion(in[0]), in[3], in[4], fetchFlags(),
                            READER_PID, in[5]) ? new String[0] : null;
            case "performAccessibilityAction" -> !answersActions
                    || ask(name, in[0], null, in[1], in[2], in[3], in[4], in[5], fetchFlags(), READER_PID, in[6]);
            default -> ReflectionHelpers.defaultValueForType(method.getReturnType().getName());
        };
    }

    /** The part of a window that no other covers, accessibility overlays aside. Null if nothing is above it. */
    private Region interactiveRegion(Object windowId) {
        Region above = new Region();
        for (Window window : on(displayOf(windowId))) {
            if (windowId.equals(window.id()) && listsWindows && !above.isEmpty()) {
                Region uncovered = new Region(window.bounds());
                uncovered.op(above, Region.Op.DIFFERENCE);
                return uncovered;
            }
            if (window.type() != AccessibilityWindowInfo.TYPE_ACCESSIBILITY_OVERLAY) {
                above.union(window.bounds());
            }
        }
        return null;
    }

    /** The nodes of an answer go through a parcel, which keeps only what can leave an app's process. */
    private static Object acrossProcesses(Object callback) {
        Class<?> type = IAccessibilityInteractionConnectionCallback.class;
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, in) -> {
            if (in != null && in[0] instanceof AccessibilityNodeInfo node) {
                in[0] = parcelled(node);
            } else if (in != null && in[0] instanceof List<?> nodes) {
                in[0] = new ArrayList<>(nodes.stream().map(node -> parcelled((AccessibilityNodeInfo) node)).toList());
            }
            return method.invoke(callback, in);
        });
    }

    private static AccessibilityNodeInfo parcelled(AccessibilityNodeInfo node) {
        Parcel parcel = Parcel.obtain();
        node.writeToParcel(parcel, 0);
        parcel.setDataPosition(0);
        AccessibilityNodeInfo copy = AccessibilityNodeInfo.CREATOR.createFromParcel(parcel);
        parcel.recycle();
        return copy;
    }

    /** Later versions add optional parameters, which are left null. {@code extras}, if any, is the very last. */
    @SuppressWarnings("PMD.AvoidAccessibilityAlteration") // The framework's class is not public.
    private boolean ask(String question, Object windowId, Object extras, Object... arguments)
            throws ReflectiveOperationException {
        boolean wantsActive = windowId.equals(AccessibilityWindowInfo.ACTIVE_WINDOW_ID);
        for (Window window : topmostFirst) {
            if ((wantsActive ? window.focused() : windowId.equals(window.id())) && window.root() != null) {
                Object app = ReflectionHelpers.callConstructor(
                        Class.forName("android.view.ViewRootImpl$AccessibilityInteractionConnection"),
                        ClassParameter.from(ViewRootImpl.class, window.root().getViewRootImpl()));
                Method method = Arrays.stream(app.getClass().getMethods())
                        .filter(candidate -> question.equals(candidate.getName())).findFirst().orElseThrow();
                method.setAccessible(true);
                Object[] all = Arrays.copyOf(arguments, method.getParameterCount());
                if (extras != null) {
                    all[all.length - 1] = extras;
                }
                method.invoke(app, all);
                return true;
            }
        }
        return false;
    }

    private int fetchFlags() {
        boolean unimportant = (info.flags & AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS) != 0;
        boolean ids = (info.flags & AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS) != 0;
        if (Build.VERSION.SDK_INT == Build.VERSION_CODES.R) {
            return (unimportant ? oldFlag("FLAG_INCLUDE_NOT_IMPORTANT_VIEWS") : 0)
                    | (ids ? oldFlag("FLAG_REPORT_VIEW_IDS") : 0);
        }
        return (unimportant ? AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_INCLUDE_NOT_IMPORTANT_VIEWS : 0)
                | (ids ? AccessibilityNodeInfo.FLAG_SERVICE_REQUESTS_REPORT_VIEW_IDS : 0)
                | (seesSensitiveViews ? AccessibilityNodeInfo.FLAG_SERVICE_IS_ACCESSIBILITY_TOOL : 0);
    }

    private static int oldFlag(String name) {
        return ReflectionHelpers.getStaticField(AccessibilityNodeInfo.class, name);
    }
}
