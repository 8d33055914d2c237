package app.phoned.companion.overlay;

import android.view.View;
import android.view.ViewGroup;
import app.phoned.companion.R;

/** The background mark: who works on the background display, and whether they want the owner. */
final class BackgroundMarkPanel extends Panel implements View.OnClickListener {
    private final LivePanel.Host host;

    BackgroundMarkPanel(ViewGroup parent, Controls controls, LivePanel.Host host) {
        super(parent, R.layout.background_mark, controls);
        this.host = host;
        listenTo(this, R.id.open_live);
    }

    /** Null hides it. */
    void show(Scene.Banner banner, boolean paused, boolean locked) {
        setShown(banner != null);
        if (banner == null) {
            return;
        }
        int call = callOf(banner);
        int idle = paused ? R.string.paused : R.string.in_background;
        String status = context.getString(call == 0 ? idle : call);
        String name = locked || banner.agent.isEmpty() ? context.getString(R.string.an_agent) : banner.agent;
        setText(R.id.background_status, status);
        setText(R.id.background_name, name);
        view.setActivated(call != 0);
        view.findViewById(R.id.open_live).setContentDescription(context.getString(R.string.open_live, status, name));
    }

    @Override
    public void onClick(View button) {
        host.setWatching(true);
    }

    /** The words with which it calls the owner, or 0. */
    private static int callOf(Scene.Banner banner) {
        if (banner.handedBack) {
            return R.string.handed_back;
        }
        if (!banner.needsOwner.isEmpty()) {
            return R.string.needs;
        }
        if (banner.question != 0) {
            return R.string.asks_you;
        }
        return banner.message.isEmpty() ? 0 : R.string.has_message;
    }
}
