package app.phoned.companion.shell.display;

import android.Manifest;
import android.content.pm.PackageManager;
import android.graphics.Point;
import android.graphics.Rect;
import android.hardware.display.DisplayManager;
import android.os.InputEventInjectionSync;
import android.os.Process;
import android.os.RemoteException;
import android.view.Display;
import android.view.DisplayInfo;
import android.view.InputEvent;
import android.view.WindowManager;

/** A display that has been shown to leave the owner's focus and keyboard alone. */
final class AgentDisplay {
    /** Public, since Android hides a private display from accessibility services. Never tried with fewer. */
    private static final int FLAGS = DisplayManager.VIRTUAL_DISPLAY_FLAG_PUBLIC
            | DisplayManager.VIRTUAL_DISPLAY_FLAG_OWN_CONTENT_ONLY
            | DisplayManager.VIRTUAL_DISPLAY_FLAG_SUPPORTS_TOUCH
            | DisplayManager.VIRTUAL_DISPLAY_FLAG_DESTROY_CONTENT_ON_REMOVAL
            | DisplayManager.VIRTUAL_DISPLAY_FLAG_TRUSTED
            | DisplayManager.VIRTUAL_DISPLAY_FLAG_OWN_FOCUS
            | DisplayManager.VIRTUAL_DISPLAY_FLAG_STEAL_TOP_FOCUS_DISABLED;
    /** Asked up front, since the lack of some would show only when a task has to be given back, or not at all. */
    private static final String[] PERMISSIONS = {
        Manifest.permission.ADD_TRUSTED_DISPLAY,
        Manifest.permission.INTERNAL_SYSTEM_WINDOW,
        Manifest.permission.MANAGE_ACTIVITY_TASKS,
        Manifest.permission.REAL_GET_TASKS,
        Manifest.permission.REORDER_TASKS,
        Manifest.permission.REMOVE_TASKS,
        Manifest.permission.INJECT_EVENTS,
    };

    final int id;
    final int densityDpi;
    private final Services android;
    private final Displays displays;

    private AgentDisplay(Services android, Displays displays, int id, int densityDpi) {
        this.android = android;
        this.displays = displays;
        this.id = id;
        this.densityDpi = densityDpi;
    }

    /** The caller releases {@code displays}, also after a refusal. */
    static AgentDisplay create(Services android, Displays displays) throws Refusal, RemoteException {
        // Without it, whatever is started for another display opens on the main one.
        require(android.packages.hasSystemFeature(PackageManager.FEATURE_ACTIVITIES_ON_SECONDARY_DISPLAYS, 0),
                "this phone does not run apps on a second display");
        for (String permission : PERMISSIONS) {
            require(android.activities.checkPermission(permission, Process.myPid(), Process.myUid())
                    == PackageManager.PERMISSION_GRANTED,
                    "this phone's Android does not give the adb shell " + permission);
        }
        Point size = new Point();
        android.windows.getBaseDisplaySize(Display.DEFAULT_DISPLAY, size);
        int densityDpi = android.windows.getBaseDisplayDensity(Display.DEFAULT_DISPLAY);
        int id = displays.create(size.x, size.y, densityDpi, FLAGS);
        checkFlags(displays.describe(id));
        android.windows.setDisplayImePolicy(id, WindowManager.DISPLAY_IME_POLICY_HIDE);
        require(android.windows.getDisplayImePolicy(id) == WindowManager.DISPLAY_IME_POLICY_HIDE,
                "Android would show a keyboard for the agent's display");
        return new AgentDisplay(android, displays, id, densityDpi);
    }

    /** Throws if the display has gone. What is started for a display that does not exist opens on the main one. */
    DisplayInfo checkExists() {
        DisplayInfo info = displays.describe(id);
        if (info == null) {
            throw new IllegalStateException("Android has removed the display");
        }
        return info;
    }

    /** As it is turned now. */
    Rect bounds() {
        DisplayInfo info = checkExists();
        return new Rect(0, 0, info.logicalWidth, info.logicalHeight);
    }

    /** While another user has the phone, it is as good as locked for the one whom the agent works for. */
    boolean isLockedOrDark() throws RemoteException {
        return android.windows.isKeyguardLocked() || !android.power.isInteractive()
                || android.activities.getCurrentUserId() != android.user;
    }

    /** The only way out for an event, so none lacks the display's id. False if no window was there to take it. */
    boolean inject(InputEvent event) throws RemoteException {
        event.setDisplayId(id);
        return android.input.injectInputEvent(event, InputEventInjectionSync.WAIT_FOR_RESULT);
    }

    /** Android drops a flag that it dislikes, and only logs that. */
    private static void checkFlags(DisplayInfo info) throws Refusal {
        require(info != null, "Android removed the agent's display at once");
        require((info.flags & Display.FLAG_TRUSTED) != 0,
                "Android does not trust the agent's display, so apps would leave it for the main screen");
        require((info.flags & Display.FLAG_OWN_FOCUS) != 0, "Android gave the agent's display no focus of its own");
        require((info.flags & Display.FLAG_STEAL_TOP_FOCUS_DISABLED) != 0,
                "Android would let the agent's display take the focus and the keyboard from the main screen");
        require((info.flags & Display.FLAG_PRIVATE) == 0,
                "Android made the agent's display private, so the companion could not read it");
        require(info.removeMode == Display.REMOVE_MODE_DESTROY_CONTENT,
                "Android would move the agent's apps to the main screen when its display goes");
    }

    private static void require(boolean isSo, String otherwise) throws Refusal {
        if (!isSo) {
            throw new Refusal(otherwise);
        }
    }
}
