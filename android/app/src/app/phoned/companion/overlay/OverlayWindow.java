package app.phoned.companion.overlay;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Insets;
import android.graphics.PixelFormat;
import android.graphics.Rect;
import android.os.Build;
import android.os.Handler;
import android.os.Looper;
import android.view.Gravity;
import android.view.View;
import android.view.WindowInsets;
import android.view.WindowManager;
import android.view.WindowManager.LayoutParams;
import android.view.WindowMetrics;
import java.util.ArrayList;
import java.util.List;

/** The accessibility overlay that holds the panels, and the part of the display on which it takes touches. */
final class OverlayWindow {
    private static final int MARGIN_DP = 6;
    private static final int LAYOUT_POLL_MS = 8;
    /** Touches follow a window a few frames after its layout. */
    private static final int INPUT_LAG_MS = 50;
    /** Before Android 14 a window slides to its new place, and no public call turns that off. */
    private static final int SLIDE_MS = 500;

    private final AccessibilityService service;
    /** Only the service's own window manager holds the token that an accessibility overlay needs. */
    private final WindowManager windows;
    private final View root;
    private final Handler main = new Handler(Looper.getMainLooper());
    private final List<Runnable> waiting = new ArrayList<>();
    private final Runnable awaitLayout = new Runnable() {
        @Override
        public void run() {
            if (frame != null && (!root.isAttachedToWindow() || root.isLayoutRequested())) {
                main.postDelayed(this, LAYOUT_POLL_MS);
            } else {
                main.postDelayed(settle, sliding ? SLIDE_MS : INPUT_LAG_MS);
            }
        }
    };
    private final Runnable settle = new Runnable() {
        @Override
        public void run() {
            onSettled();
        }
    };
    /** Null while the window is down. */
    private Rect frame;
    private int flags;
    private boolean settled = true;
    private boolean sliding;
    private int accessibilityId = -1;
    private volatile Rect covered = new Rect();

    OverlayWindow(AccessibilityService service, View root) {
        this.service = service;
        this.root = root;
        windows = service.getSystemService(WindowManager.class);
    }

    /** The display, less the system's bars and the camera's cut-out. */
    Rect usableArea() {
        WindowMetrics metrics = windows.getMaximumWindowMetrics();
        Rect area = new Rect(metrics.getBounds());
        Insets bars = metrics.getWindowInsets()
                .getInsetsIgnoringVisibility(WindowInsets.Type.systemBars() | WindowInsets.Type.displayCutout());
        area.set(area.left + bars.left, area.top + bars.top, area.right - bars.right, area.bottom - bars.bottom);
        int margin = Math.round(MARGIN_DP * service.getResources().getDisplayMetrics().density);
        area.inset(margin, margin);
        return area;
    }

    /** Null while the window is down. */
    Rect frame() {
        return frame;
    }

    /** Any thread may ask. While the window moves this spans both places; it is empty when there is none. */
    Rect covered() {
        return new Rect(covered);
    }

    /** Goes by the last window too, since the event about its removal comes after it. */
    boolean hasAccessibilityId(int id) {
        rememberAccessibilityId();
        return id >= 0 && id == accessibilityId;
    }

    void place(Rect wanted, boolean focusable, boolean keepAwake) {
        int wantedFlags = LayoutParams.FLAG_LAYOUT_IN_SCREEN | LayoutParams.FLAG_NOT_TOUCH_MODAL
                | LayoutParams.FLAG_HARDWARE_ACCELERATED
                | (focusable ? 0 : LayoutParams.FLAG_NOT_FOCUSABLE)
                | (keepAwake ? LayoutParams.FLAG_KEEP_SCREEN_ON : 0);
        if (wanted.equals(frame) && wantedFlags == flags) {
            return;
        }
        LayoutParams params = params(wanted, wantedFlags);
        if (frame == null) {
            try {
                windows.addView(root, params);
            } catch (WindowManager.BadTokenException serviceWasTurnedOff) {
                return;
            }
        } else {
            sliding |= Build.VERSION.SDK_INT < Build.VERSION_CODES.UPSIDE_DOWN_CAKE
                    && (wanted.left != frame.left || wanted.top != frame.top);
            windows.updateViewLayout(root, params);
        }
        frame = wanted;
        flags = wantedFlags;
        Rect both = covered();
        both.union(wanted);
        covered = both;
        unsettle();
    }

    void remove() {
        if (frame != null) {
            rememberAccessibilityId();
            frame = null;
            windows.removeViewImmediate(root);
            unsettle();
        }
    }

    /** Runs that once the window is where it was last put, or is gone. */
    void whenSettled(Runnable then) {
        if (settled) {
            then.run();
        } else {
            waiting.add(then);
        }
    }

    /** Starts the wait for the display to catch up. */
    void unsettle() {
        settled = false;
        main.removeCallbacksAndMessages(null);
        main.post(awaitLayout);
    }

    private void onSettled() {
        Rect actual = new Rect();
        if (frame != null) {
            int[] corner = new int[2];
            root.getLocationOnScreen(corner);
            actual.set(corner[0], corner[1], corner[0] + root.getWidth(), corner[1] + root.getHeight());
        }
        covered = actual;
        settled = true;
        sliding = false;
        while (!waiting.isEmpty()) {
            waiting.remove(0).run();
        }
    }

    private void rememberAccessibilityId() {
        if (root.isAttachedToWindow()) {
            accessibilityId = root.createAccessibilityNodeInfo().getWindowId();
        }
    }

    static LayoutParams params(Rect frame, int flags) {
        LayoutParams params = new LayoutParams(frame.width(), frame.height(), frame.left, frame.top,
                LayoutParams.TYPE_ACCESSIBILITY_OVERLAY, flags, PixelFormat.TRANSLUCENT);
        // These three make x and y the display's own coordinates, in any language and rotation.
        params.gravity = Gravity.TOP | Gravity.LEFT;
        params.layoutInDisplayCutoutMode = LayoutParams.LAYOUT_IN_DISPLAY_CUTOUT_MODE_ALWAYS;
        params.setFitInsetsTypes(0);
        params.softInputMode = LayoutParams.SOFT_INPUT_ADJUST_NOTHING;
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE) {
            params.setCanPlayMoveAnimation(false);
        }
        return params;
    }
}
