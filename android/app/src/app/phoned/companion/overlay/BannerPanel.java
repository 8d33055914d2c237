package app.phoned.companion.overlay;

import android.view.View;
import android.view.ViewGroup;
import app.phoned.companion.R;

/** Who has the phone or asks, with Pause, Talk and Stop. With nobody it is only a paused phone's Resume button. */
final class BannerPanel extends Panel implements View.OnClickListener {
    private final TalkPanel.Host talk;
    /** There are two, and this one heads the live view. */
    private final boolean isBackground;
    private boolean offersResume;

    BannerPanel(ViewGroup parent, Controls controls, TalkPanel.Host talk, boolean isBackground) {
        super(parent, R.layout.banner, controls);
        this.talk = talk;
        this.isBackground = isBackground;
        listenTo(this, R.id.resume, R.id.talk, R.id.stop);
        PauseTrigger.attach(view.findViewById(R.id.pause), controls);
    }

    /** {@code brief} leaves room for a card. */
    void show(Scene.Banner banner, boolean paused, boolean locked, boolean brief) {
        boolean held = banner != null;
        setShown(held || paused);
        if (paused && !offersResume) {
            disarm();
        }
        offersResume = paused;
        setShown(R.id.pause, !paused);
        setShown(R.id.resume, paused);
        boolean driven = held && !banner.handedBack;
        setShown(R.id.talk, driven && !locked);
        setShown(R.id.stop, driven);
        setShown(R.id.banner_details, held && !brief && !(locked && banner.needsOwner.isEmpty()));
        view.findViewById(R.id.banner_status).setActivated(paused);
        if (held) {
            showHolder(banner, paused, locked);
        } else {
            setText(R.id.banner_status, context.getString(R.string.paused));
            setText(R.id.banner_agent, context.getString(R.string.all_agents));
        }
    }

    void hide() {
        show(null, false, false, false);
    }

    HumanButton resume() {
        return view.findViewById(R.id.resume);
    }

    void disarm() {
        disarm(R.id.resume);
    }

    @Override
    public void onClick(View button) {
        if (button.getId() == R.id.resume) {
            controls.resume();
        } else if (button.getId() == R.id.talk) {
            talk.openTalk(isBackground);
        } else {
            controls.stop();
        }
    }

    private void showHolder(Scene.Banner banner, boolean paused, boolean locked) {
        String agent = banner.agent;
        String status = context.getString(paused ? R.string.paused : statusOf(banner));
        setText(R.id.banner_status,
                banner.waiting == 0 ? status : context.getString(R.string.with_waiting, status, banner.waiting));
        setText(R.id.banner_agent, locked || agent.isEmpty() ? context.getString(R.string.an_agent) : agent);
        setText(R.id.banner_note, locked ? "" : quoted(banner.note));
        // The line stays when it is empty, so that the banner does not grow over a target with the first action.
        setShown(R.id.doing_line, !locked && !banner.handedBack && !banner.isOffScreen);
        setText(R.id.doing_label, context.getString(paused ? R.string.last : R.string.now));
        setText(R.id.doing, locked || banner.doing.isEmpty() ? context.getString(R.string.nothing_yet) : banner.doing);
        setShown(R.id.message_box, !locked && !banner.message.isEmpty());
        setText(R.id.message, locked ? "" : banner.message);
        setShown(R.id.needs_box, !banner.needsOwner.isEmpty());
        setText(R.id.needs, locked ? "" : banner.needsOwner);
    }

    private int statusOf(Scene.Banner banner) {
        if (banner.handedBack) {
            return R.string.handed_back;
        }
        if (isBackground) {
            return R.string.in_background;
        }
        return banner.isOffScreen ? R.string.asks_you : R.string.in_control;
    }
}
