package app.phoned.companion.shell;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.os.Build;
import android.os.HandlerThread;
import android.os.Looper;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.screen.ChangeFilter;
import app.phoned.companion.screen.ScreenSource;
import java.util.List;

/** The screen as a UiAutomation sees it. Every hidden API that the app uses is named in this file. */
final class Automation extends ScreenSource {
    private final UiAutomation automation;
    private final Display display;

    private Automation(UiAutomation automation, Display display) {
        this.automation = automation;
        this.display = display;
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
        return new Automation(automation, defaultDisplay());
    }

    /** The public way takes a Context, which a process started from the shell does not have. */
    private static Display defaultDisplay() throws ReflectiveOperationException {
        Class<?> displays = Class.forName("android.hardware.display.DisplayManagerGlobal");
        Object instance = displays.getMethod("getInstance").invoke(null);
        return (Display) displays.getMethod("getRealDisplay", int.class).invoke(instance, Display.DEFAULT_DISPLAY);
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
    protected List<AccessibilityWindowInfo> cachedWindows() {
        return automation.getWindows();
    }

    @Override
    public AccessibilityNodeInfo activeRoot() {
        return automation.getRootInActiveWindow();
    }

    @Override
    public Display display() {
        return display;
    }
}
