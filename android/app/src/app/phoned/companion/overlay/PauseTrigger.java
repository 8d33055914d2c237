package app.phoned.companion.overlay;

import android.view.MotionEvent;
import android.view.View;

/** Makes a view Pause, for a touch of any origin and for a screen reader's click. */
final class PauseTrigger implements View.OnTouchListener, View.OnClickListener {
    private final Controls controls;

    private PauseTrigger(Controls controls) {
        this.controls = controls;
    }

    static void attach(View view, Controls controls) {
        PauseTrigger trigger = new PauseTrigger(controls);
        view.setOnTouchListener(trigger);
        view.setOnClickListener(trigger);
    }

    /** Pause cannot wait for a click: a gesture that starts meanwhile would cancel the owner's touch. */
    @Override
    public boolean onTouch(View view, MotionEvent event) {
        if (event.getActionMasked() == MotionEvent.ACTION_DOWN) {
            controls.pause();
        }
        return true;
    }

    @Override
    public void onClick(View view) {
        controls.pause();
    }
}
