package app.phoned.companion.shell;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.os.Build;
import android.os.HandlerThread;
import android.os.IBinder;
import android.os.Looper;
import android.util.SparseArray;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.screen.ChangeFilter;
import app.phoned.companion.screen.PhoneState;
import app.phoned.companion.screen.Screens;
import java.util.List;

/** The displays as a UiAutomation sees them. Every hidden API that the reader uses is named in this file. */
final class Automation extends Screens {
    private static final String DISPLAYS = "android.hardware.display.DisplayManagerGlobal";

    private final UiAutomation automation;
    /** The public way to a display takes a Context, which a process started from the shell does not have. */
    private final Object displays;

    private Automation(UiAutomation automation, Object displays) {
        this.automation = automation;
        this.displays = displays;
    }

    /**
     * Takes the phone's one UiAutomation slot until the process ends, and leaves accessibility services running. There
     * is no disconnecting: Android would put the rotation lock back as it is now, undoing the owner's changes.
     */
    static Automation connect() throws ReflectiveOperationException {
        HandlerThread events = new HandlerThread("events");
        events.start();
        Object connection = Class.forName("android.app.UiAutomationConnection").getConstructor().newInstance();
        UiAutomation automation = UiAutomation.class
                .getConstructor(Looper.class, Class.forName("android.app.IUiAutomationConnection"))
                .newInstance(events.getLooper(), connection);
        UiAutomation.class
                .getMethod("connect", int.class)
                .invoke(automation, UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
        Automation screens = new Automation(automation, Class.forName(DISPLAYS).getMethod("getInstance").invoke(null));
        // If this cannot be done, the reader must say so now, and not when its daemon is waiting for the welcome.
        screens.main();
        return screens;
    }

    /** Only whether the phone is locked or dark. */
    static PhoneState lockAndPower() throws ReflectiveOperationException {
        PhoneState state = new PhoneState();
        Object windows = Class.forName("android.view.IWindowManager$Stub")
                .getMethod("asInterface", IBinder.class).invoke(null, service("window"));
        Object power = Class.forName("android.os.IPowerManager$Stub")
                .getMethod("asInterface", IBinder.class).invoke(null, service("power"));
        state.locked =
                (Boolean) Class.forName("android.view.IWindowManager").getMethod("isKeyguardLocked").invoke(windows);
        state.screenOff = !(Boolean) Class.forName("android.os.IPowerManager").getMethod("isInteractive").invoke(power);
        return state;
    }

    private static Object service(String name) throws ReflectiveOperationException {
        return Class.forName("android.os.ServiceManager").getMethod("getService", String.class).invoke(null, name);
    }

    void watch(UiAutomation.OnAccessibilityEventListener listener) {
        AccessibilityServiceInfo info = automation.getServiceInfo();
        info.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS
                | AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS
                | AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS;
        info.eventTypes = ChangeFilter.EVENT_TYPES;
        automation.setServiceInfo(info);
        automation.setOnAccessibilityEventListener(listener);
    }

    @Override
    protected void clearCache() {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE) {
            automation.clearCache();
        } else {
            // Clears the cache as a side effect.
            automation.setServiceInfo(automation.getServiceInfo());
        }
    }

    @Override
    protected SparseArray<List<AccessibilityWindowInfo>> cachedWindows() {
        return automation.getWindowsOnAllDisplays();
    }

    @Override
    protected AccessibilityNodeInfo activeRoot() {
        return automation.getRootInActiveWindow();
    }

    @Override
    protected Display display(int id) {
        try {
            return (Display) Class.forName(DISPLAYS).getMethod("getRealDisplay", int.class).invoke(displays, id);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot ask for a display", e);
        }
    }

    @Override
    protected int countDisplays() {
        try {
            return ((int[]) Class.forName(DISPLAYS).getMethod("getDisplayIds").invoke(displays)).length;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot list the displays", e);
        }
    }
}
