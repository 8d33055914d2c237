package app.phoned.companion.owner;

import android.accessibilityservice.AccessibilityService;
import app.phoned.companion.calls.Gestures;
import app.phoned.companion.link.Server;
import app.phoned.companion.overlay.Camera;
import app.phoned.companion.overlay.Controls;
import app.phoned.companion.overlay.Overlay;
import org.json.JSONObject;

/** Carries out the owner's acts: first what protects the phone, then the stored event, then word to the daemon. */
public final class Owner implements Controls {
    final OwnerState state;
    final Overlay overlay;
    private final Server server;
    private final Gestures gestures;

    public Owner(AccessibilityService service, Server server, Gestures gestures, Camera camera) {
        this.server = server;
        this.gestures = gestures;
        state = new OwnerState(service);
        overlay = new Overlay(service, this, camera);
    }

    @Override
    public void goAhead(long card) {
        report("go", "\"card\":" + card);
    }

    @Override
    public void dontAsk(long card) {
        report("dont_ask", "\"card\":" + card);
    }

    @Override
    public void busy() {
        report("busy", "");
    }

    @Override
    public void pause() {
        if (!state.isPaused()) {
            reportPaused("pause", true);
        }
    }

    @Override
    public void resume() {
        reportPaused("resume", false);
    }

    @Override
    public void stop() {
        final JSONObject event = OwnerState.event("stop", "");
        server.reportOwnerAct(new Runnable() {
            @Override
            public void run() {
                state.addStop(event, overlay.scene().holders());
                gestures.interrupt();
            }
        }, event.toString());
    }

    @Override
    public boolean talk(String text, long question, boolean background) {
        boolean fits = state.hasRoomForTalk();
        if (fits) {
            report("talk", "\"text\":" + JSONObject.quote(text) + (question == 0 ? "" : ",\"question\":" + question)
                    + (background ? ",\"background\":true" : ""));
        }
        return fits;
    }

    @Override
    public void bringToScreen(int display) {
        report("bring_to_screen", "\"display\":" + display);
    }

    @Override
    public void answer(long approval, String answer) {
        report("answer", "\"approval\":" + approval + ",\"answer\":\"" + answer + "\"");
    }

    @Override
    public void onOwnerActive(boolean active) {
        // Up to Android 16 the finger itself has ended a gesture on the main display by now.
        if (active) {
            gestures.interrupt();
        }
        server.screenChanged();
    }

    @Override
    public void onLockChanged() {
        server.screenChanged();
    }

    /** Pause is set before the gesture is ended, so that no other can start in between. */
    void setPaused(boolean paused) {
        state.setPaused(paused);
        if (paused) {
            gestures.interrupt();
        }
        overlay.show(overlay.scene(), paused);
    }

    private void reportPaused(String act, final boolean paused) {
        final JSONObject event = OwnerState.event(act, "");
        server.reportOwnerAct(new Runnable() {
            @Override
            public void run() {
                setPaused(paused);
                state.add(event);
            }
        }, event.toString());
    }

    private void report(String act, String fields) {
        final JSONObject event = OwnerState.event(act, fields);
        server.reportOwnerAct(new Runnable() {
            @Override
            public void run() {
                state.add(event);
            }
        }, event.toString());
    }
}
