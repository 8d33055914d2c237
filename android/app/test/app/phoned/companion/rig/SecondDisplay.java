package app.phoned.companion.rig;

import android.graphics.Rect;
import android.view.MotionEvent;
import android.view.View;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.List;
import org.robolectric.Robolectric;
import org.robolectric.shadows.ShadowDisplayManager;

/** A background display. It shows the same app as the main one, with its widgets in the same places. */
public final class SecondDisplay {
    public static final int WINDOW = 20;
    public static final int HEIGHT = 2100;
    public static final String TITLE = "Elsewhere";

    public final int id = ShadowDisplayManager.addDisplay("w360dp-h700dp-xxhdpi");
    public final ProbeActivity activity =
            Robolectric.buildActivity(ProbeActivity.class).setup().windowFocusChanged(true).get();
    /** Every motion event that reached the app. */
    public final List<MotionEvent> touches = new ArrayList<>();
    private final View decor = activity.getWindow().getDecorView();

    public SecondDisplay(Device device) {
        activity.title.setText(TITLE);
        device.system.addOnTop(id, window(true));
        device.shadow().deliverTo(id, event -> {
            touches.add(event);
            decor.dispatchTouchEvent(event);
        });
    }

    public SystemServer.Window window(boolean focused) {
        Rect bounds = new Rect(0, 0, decor.getWidth(), HEIGHT);
        return new SystemServer.Window(WINDOW, AccessibilityWindowInfo.TYPE_APPLICATION, bounds, focused, decor);
    }

    /** Sends a call for this display that names its window, and returns the request's id. */
    public int request(Daemon daemon, String call, Object... arguments) {
        Json valid = Json.of("{until_ms:%d,focused_window:%d}", Long.MAX_VALUE, WINDOW);
        return daemon.request(id, valid, Json.of(call, arguments));
    }

    public String result(Daemon daemon, String call, Object... arguments) {
        return daemon.result(request(daemon, call, arguments));
    }

    public void remove() {
        ShadowDisplayManager.removeDisplay(id);
    }
}
