package app.phoned.companion.overlay;

import android.content.Context;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewConfiguration;
import android.view.accessibility.AccessibilityEvent;
import android.widget.FrameLayout;
import app.phoned.companion.R;
import app.phoned.companion.screen.ChangeFilter;

/** The overlay's outermost view. It sees every touch first, and keeps the overlay's changes from all readers. */
final class OverlayRoot extends FrameLayout {
    private final Listener listener;
    private float grabbedAtY;
    private boolean dragging;

    /** What happens to the window as a whole. */
    interface Listener {
        void onTouched(boolean down);

        void onDraggedTo(int top);

        void onBack();

        void onFocused();
    }

    OverlayRoot(Context context, Listener listener) {
        super(context);
        this.listener = listener;
    }

    @Override
    public boolean dispatchTouchEvent(MotionEvent event) {
        int action = event.getActionMasked();
        // The finger is gone before its button acts, or the daemon's first input after Go ahead could be refused.
        if (action == MotionEvent.ACTION_DOWN || action == MotionEvent.ACTION_UP
                || action == MotionEvent.ACTION_CANCEL) {
            listener.onTouched(action == MotionEvent.ACTION_DOWN);
        }
        return super.dispatchTouchEvent(event);
    }

    /** The background mark is all button, and must be draggable all the same. */
    @Override
    public boolean onInterceptTouchEvent(MotionEvent event) {
        if (event.getActionMasked() == MotionEvent.ACTION_DOWN) {
            grabbedAtY = event.getY();
            dragging = false;
        } else if (event.getActionMasked() == MotionEvent.ACTION_MOVE && findViewById(R.id.open_live).isPressed()) {
            dragging = hasLeftItsPlace(event);
        }
        return dragging;
    }

    /** A touch that no button took drags the overlay off whatever the owner wants to see. */
    @Override
    public boolean onTouchEvent(MotionEvent event) {
        if (event.getActionMasked() == MotionEvent.ACTION_MOVE && HumanButton.isHuman(event)) {
            dragging |= hasLeftItsPlace(event);
            if (dragging) {
                listener.onDraggedTo(Math.round(event.getRawY() - grabbedAtY));
            }
        }
        return true;
    }

    @Override
    public boolean dispatchKeyEvent(KeyEvent event) {
        if (event.getKeyCode() != KeyEvent.KEYCODE_BACK) {
            return super.dispatchKeyEvent(event);
        }
        if (event.getAction() == KeyEvent.ACTION_UP) {
            listener.onBack();
        }
        return true;
    }

    @Override
    public void onWindowFocusChanged(boolean focused) {
        super.onWindowFocusChanged(focused);
        if (focused) {
            listener.onFocused();
        }
    }

    /** Stopped at the source, a ticking countdown wakes neither the service nor the shell reader. */
    @Override
    public boolean onRequestSendAccessibilityEvent(View child, AccessibilityEvent event) {
        return !isChange(event);
    }

    @Override
    public void sendAccessibilityEventUnchecked(AccessibilityEvent event) {
        if (!isChange(event)) {
            super.sendAccessibilityEventUnchecked(event);
        }
    }

    @Override
    public void sendAccessibilityEvent(int type) {
        if ((type & ChangeFilter.EVENT_TYPES) == 0) {
            super.sendAccessibilityEvent(type);
        }
    }

    private boolean hasLeftItsPlace(MotionEvent event) {
        return Math.abs(event.getY() - grabbedAtY) > ViewConfiguration.get(getContext()).getScaledTouchSlop();
    }

    private static boolean isChange(AccessibilityEvent event) {
        return (event.getEventType() & ChangeFilter.EVENT_TYPES) != 0;
    }
}
