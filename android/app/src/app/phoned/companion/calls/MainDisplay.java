package app.phoned.companion.calls;

import android.app.ActivityOptions;
import android.view.Display;

/**
 * Every activity that the service starts names the main display. Android would otherwise choose the display of the
 * app's newest activity, and that may be the test screen on the background display.
 */
public final class MainDisplay {
    private MainDisplay() {}

    public static ActivityOptions options() {
        return ActivityOptions.makeBasic().setLaunchDisplayId(Display.DEFAULT_DISPLAY);
    }
}
