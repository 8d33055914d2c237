package app.phoned.companion.overlay;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Rect;
import android.hardware.display.DisplayManager;
import android.os.Handler;
import android.os.Looper;
import android.view.ContextThemeWrapper;
import android.view.Display;
import android.view.WindowManager;
import android.view.WindowManager.LayoutParams;
import app.phoned.companion.R;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The window that marks an approval's target on the main display. It is an accessibility overlay, which Android trusts:
 * a touch under it is neither blocked nor flagged as obscured, and the views under it still count as visible.
 */
final class Mark implements DisplayManager.DisplayListener {
    private static final int FLAGS =
            // Touches pass through. Android also lists no such window to any reader, so reports no change of windows.
            LayoutParams.FLAG_NOT_TOUCHABLE
            // A focused window is listed even so, and would take the keys and the keyboard from the app.
            | LayoutParams.FLAG_NOT_FOCUSABLE
            // A target's coordinates count from the display's corner, not from under the status bar.
            | LayoutParams.FLAG_LAYOUT_IN_SCREEN
            // A service's windows are otherwise drawn in software, and this one is as large as the display.
            | LayoutParams.FLAG_HARDWARE_ACCELERATED;

    private final AccessibilityService service;
    private final WindowManager windows;
    private final DisplayManager displays;
    private final Runnable refresh;
    /** The approval's id and its target. Null if there is no target. */
    private List<Object> subject;
    /** The display's bounds and rotation when the target came. Null once they have changed, even if they return. */
    private List<Object> geometry;
    /** Null while the window is down. */
    private MarkView view;

    /** {@code refresh} is run when the display may have changed. */
    Mark(AccessibilityService service, Runnable refresh) {
        this.service = service;
        this.refresh = refresh;
        windows = service.getSystemService(WindowManager.class);
        displays = service.getSystemService(DisplayManager.class);
    }

    /** Empty while there is no mark. */
    Rect bounds() {
        return view == null ? new Rect() : view.bounds;
    }

    /** {@code approval} may be null. True if a mark came or went. */
    boolean show(Scene.Approval approval, boolean hidden) {
        MarkView before = view;
        follow(approval == null || approval.target == null || approval.display != Display.DEFAULT_DISPLAY ? null
                : Arrays.<Object>asList(approval.id, approval.target));
        if (geometry != null && !geometry.equals(currentGeometry())) {
            geometry = null;
        }
        if (hidden || geometry == null) {
            remove();
        } else if (view == null) {
            add(new Rect(approval.target));
        }
        return !Objects.equals(view, before);
    }

    void keepOff(Rect controls) {
        if (view != null) {
            view.keepOff(controls);
        }
    }

    /** A half turn changes no configuration, so only this tells of it. */
    @Override
    public void onDisplayChanged(int display) {
        refresh.run();
    }

    @Override
    public void onDisplayAdded(int display) {
        // The mark is on the default display, which is always there.
    }

    @Override
    public void onDisplayRemoved(int display) {
        // As above.
    }

    private void follow(List<Object> wanted) {
        if (Objects.equals(wanted, subject)) {
            return;
        }
        remove();
        subject = wanted;
        if (wanted == null) {
            geometry = null;
            displays.unregisterDisplayListener(this);
        } else {
            geometry = currentGeometry();
            displays.registerDisplayListener(this, new Handler(Looper.getMainLooper()));
        }
    }

    private List<Object> currentGeometry() {
        return Arrays.<Object>asList(displayBounds(), displays.getDisplay(Display.DEFAULT_DISPLAY).getRotation());
    }

    private Rect displayBounds() {
        return new Rect(windows.getMaximumWindowMetrics().getBounds());
    }

    private void add(Rect target) {
        Rect display = displayBounds();
        if (target.isEmpty() || !target.intersect(display)) {
            return;
        }
        // The theme forbids a forced dark mode, which would change the line's colours.
        view = new MarkView(new ContextThemeWrapper(service, R.style.Overlay), target, display);
        try {
            windows.addView(view, OverlayWindow.params(display, FLAGS));
        } catch (WindowManager.BadTokenException serviceWasTurnedOff) {
            view = null;
        }
    }

    private void remove() {
        if (view != null) {
            windows.removeViewImmediate(view);
            view = null;
        }
    }
}
