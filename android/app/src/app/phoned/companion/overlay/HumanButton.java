package app.phoned.companion.overlay;

import android.content.Context;
import android.os.Build;
import android.os.SystemClock;
import android.util.AttributeSet;
import android.view.MotionEvent;
import android.widget.Button;

/**
 * A button that only a finger can press. It has no click listener, because a click action and a key press both reach
 * one with no touch at all.
 */
public final class HumanButton extends Button {
    /** Long enough for someone who was about to tap what lay underneath to see the button and hold back. */
    private static final int ARMING_MS = 700;
    private static final float UNARMED_ALPHA = 0.45f;

    private final Runnable arm = new Runnable() {
        @Override
        public void run() {
            setEnabled(true);
            setAlpha(1);
        }
    };
    private OnClickListener onPress;
    private long armedAtMs;
    private boolean held;
    private int ignoredTouches;

    public HumanButton(Context context, AttributeSet attributes) {
        super(context, attributes);
    }

    /**
     * From Android 12 an injected event has no device. On 11 a real one has none either while a service can perform
     * gestures, but there only a real one names its tool. The "accessibility event" flag tells nothing: up to
     * Android 15 real touches carry it too.
     */
    static boolean isHuman(MotionEvent event) {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.S) {
            return event.getDeviceId() > 0;
        }
        return event.getToolType(0) == MotionEvent.TOOL_TYPE_FINGER;
    }

    void setOnPress(OnClickListener listener) {
        onPress = listener;
    }

    /** Where it is, whether a finger would press it now, and how many injected touches have lifted on it in vain. */
    String describe() {
        int[] corner = new int[2];
        getLocationOnScreen(corner);
        return "{\"bounds\":[" + corner[0] + "," + corner[1] + "," + (corner[0] + getWidth()) + ","
                + (corner[1] + getHeight()) + "],\"armed\":" + (isShown() && isEnabled())
                + ",\"ignored\":" + ignoredTouches + "}";
    }

    /** Ignores the touch under way, and those of the next moment. */
    void disarm() {
        held = false;
        armedAtMs = SystemClock.uptimeMillis() + ARMING_MS;
        setEnabled(false);
        setAlpha(UNARMED_ALPHA);
        removeCallbacks(arm);
        postDelayed(arm, ARMING_MS);
    }

    @Override
    public boolean onTouchEvent(MotionEvent event) {
        int action = event.getActionMasked();
        boolean human = isHuman(event);
        if (action == MotionEvent.ACTION_DOWN) {
            held = human;
            // Someone who is still tapping away has not seen the button yet, so the wait starts again.
            if (human && (!isEnabled() || event.getEventTime() < armedAtMs)) {
                disarm();
            }
        }
        if (action == MotionEvent.ACTION_UP && !human) {
            ignoredTouches++;
        }
        held &= human && action != MotionEvent.ACTION_CANCEL && isInside(event);
        boolean pressed = held && action == MotionEvent.ACTION_UP;
        held &= !pressed;
        drawableHotspotChanged(event.getX(), event.getY());
        setPressed(held);
        if (pressed) {
            onPress.onClick(this);
        }
        return true;
    }

    private boolean isInside(MotionEvent event) {
        return event.getX() >= 0 && event.getX() < getWidth() && event.getY() >= 0 && event.getY() < getHeight();
    }
}
