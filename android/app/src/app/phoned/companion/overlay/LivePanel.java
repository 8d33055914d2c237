package app.phoned.companion.overlay;

import android.view.View;
import android.view.ViewGroup;
import app.phoned.companion.R;

/** The live view's picture, with "Bring it to my screen" and Close. The agent's banner stands over it. */
final class LivePanel extends Panel implements View.OnClickListener {
    private final Host host;
    /** The one that the button would bring over. 0 while it is not offered. */
    private int offeredDisplay;

    /** What opens and closes the live view. */
    @FunctionalInterface
    interface Host {
        void setWatching(boolean open);
    }

    LivePanel(ViewGroup parent, Controls controls, Host host) {
        super(parent, R.layout.live, controls);
        this.host = host;
        listenTo(this, R.id.bring, R.id.close_live);
    }

    /** Null hides it. */
    void show(Scene.Background background, boolean locked) {
        setShown(background != null);
        int display = background == null || locked ? 0 : background.display;
        if (display != offeredDisplay) {
            offeredDisplay = display;
            disarm();
        }
        setShown(R.id.live_frame, display != 0);
        setShown(R.id.bring, display != 0);
        setText(R.id.live_hint,
                display == 0 ? context.getString(locked ? R.string.live_locked : R.string.live_no_display) : "");
    }

    void showPicture(Pictures pictures) {
        view.<PictureView>findViewById(R.id.live_picture).show(isShown() ? pictures.latest() : null, null);
        setShown(R.id.live_no_picture, isShown() && pictures.hasFailed());
    }

    void setPictureHeight(int pixels) {
        View frame = view.findViewById(R.id.live_frame);
        ViewGroup.LayoutParams params = frame.getLayoutParams();
        if (params.height != pixels) {
            params.height = pixels;
            frame.setLayoutParams(params);
        }
    }

    void disarm() {
        disarm(R.id.bring);
    }

    @Override
    public void onClick(View button) {
        if (button.getId() == R.id.bring) {
            controls.bringToScreen(offeredDisplay);
        }
        host.setWatching(false);
    }
}
