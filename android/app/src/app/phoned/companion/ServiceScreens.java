package app.phoned.companion;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.AccessibilityServiceInfo;
import android.graphics.Insets;
import android.hardware.display.DisplayManager;
import android.os.Build;
import android.util.SparseArray;
import android.view.Display;
import android.view.WindowInsets;
import android.view.WindowManager;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.screen.ChangeFilter;
import app.phoned.companion.screen.Screens;
import java.util.List;

/** The displays as the accessibility service sees them. */
final class ServiceScreens extends Screens {
    /** Android tracks the active window by these, and apps send only the events that some service asks for. */
    private static final int IDLE_EVENTS = AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED;
    private static final int WATCHED_EVENTS =
            ChangeFilter.EVENT_TYPES | AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED;

    private final AccessibilityService service;
    private boolean watching;

    ServiceScreens(AccessibilityService service) {
        this.service = service;
    }

    synchronized void setWatching(boolean wanted) {
        watching = wanted;
        sendServiceInfo();
    }

    /** How far in from each edge a swipe goes to the system. */
    Insets gestureEdges() {
        return service.getSystemService(WindowManager.class).getMaximumWindowMetrics().getWindowInsets()
                .getInsets(WindowInsets.Type.systemGestures() | WindowInsets.Type.mandatorySystemGestures());
    }

    @Override
    protected void clearCache() {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            service.clearCache();
        } else {
            // Clears the cache as a side effect.
            sendServiceInfo();
        }
    }

    @Override
    protected SparseArray<List<AccessibilityWindowInfo>> cachedWindows() {
        return service.getWindowsOnAllDisplays();
    }

    @Override
    protected AccessibilityNodeInfo activeRoot() {
        return service.getRootInActiveWindow();
    }

    @Override
    protected Display display(int id) {
        return service.getSystemService(DisplayManager.class).getDisplay(id);
    }

    @Override
    protected int countDisplays() {
        return service.getSystemService(DisplayManager.class).getDisplays().length;
    }

    private synchronized void sendServiceInfo() {
        AccessibilityServiceInfo info = service.getServiceInfo();
        // Null once Android has disconnected the service.
        if (info != null) {
            info.eventTypes = watching ? WATCHED_EVENTS : IDLE_EVENTS;
            service.setServiceInfo(info);
        }
    }
}
