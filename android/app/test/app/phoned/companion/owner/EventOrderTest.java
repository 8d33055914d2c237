package app.phoned.companion.owner;

import static app.phoned.companion.rig.OverlayViews.press;
import static org.junit.Assert.assertEquals;

import android.content.Context;
import android.content.SharedPreferences;
import app.phoned.companion.R;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** No reply overtakes an act of the owner's, however long the disk takes to store that. */
@RunWith(RobolectricTestRunner.class)
public final class EventOrderTest {
    private static final int PATIENCE_MS = 30_000;

    @Rule
    public final Device device = new Device();
    private Daemon daemon;
    /** Called from within the write. Android holds listeners weakly, so this is a field. */
    private final SharedPreferences.OnSharedPreferenceChangeListener duringTheWrite = (store, key) -> {
        if ("events".equals(key)) {
            pingAndAwaitItsReplyOrDelay();
        }
    };

    @Before
    public void showTheBanner() {
        daemon = device.connect();
        daemon.show(Scenes.BANNER);
        device.service().getSharedPreferences("owner", Context.MODE_PRIVATE)
                .registerOnSharedPreferenceChangeListener(duringTheWrite);
    }

    @Test
    public void talkComesBeforeTheReplyToALaterPing() {
        OverlayViews.draft("Not that one");
        assertEventComesFirst(R.id.send);
    }

    @Test
    public void soDoPauseResumeAndStop() {
        for (int button : new int[] {R.id.pause, R.id.resume, R.id.stop}) {
            assertEventComesFirst(button);
        }
    }

    private void assertEventComesFirst(int button) {
        press(button);
        MainLoop.runUntil("the event and the reply arrive", () -> daemon.unread.size() == 2);
        assertEquals(List.of("owner", "reply"),
                daemon.unread.stream().map(frame -> frame.at("owner").value() == null ? "reply" : "owner").toList());
        daemon.unread.clear();
    }

    /** The main thread is busy with the act, so its loop must not turn. */
    private void pingAndAwaitItsReplyOrDelay() {
        daemon.request("{ping:{}}");
        Deadline deadline = Deadline.inMillis(PATIENCE_MS);
        while (daemon.unread.isEmpty() && !isAnyThreadBlocked() && !deadline.hasPassed()) {
            Thread.yield();
        }
    }

    private static boolean isAnyThreadBlocked() {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getState() == Thread.State.BLOCKED);
    }
}
