package app.phoned.companion;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertNotNull;

import android.widget.EditText;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Finger;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.SoftwareBitmaps;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** {@code test.sh host}: a phone for the real daemon. It is a test only because that is how Robolectric starts. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 37, shadows = SoftwareBitmaps.class)
@SuppressWarnings("PMD.ClassNamingConventions") // A name that ends in Test would be run with the tests.
public final class Host {
    private static final String TALK = "talk ";
    private static final int PATIENCE_MS = 10_000;
    private static final Map<String, Integer> BUTTONS = Map.of(
            "go", R.id.go, "busy", R.id.busy, "pause", R.id.pause, "resume", R.id.resume, "stop", R.id.stop,
            "allow", R.id.allow_once, "allow-task", R.id.allow_for_task, "allow-always", R.id.allow_always,
            "deny", R.id.deny, "readers", R.id.readers);

    @Rule
    public final Device device = new Device();

    @Test
    public void servesUntilStdinCloses() {
        HostNotifications notifications = new HostNotifications(device);
        Queue<String> commands = new ConcurrentLinkedQueue<>();
        Thread stdin = new Thread(
                () -> new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(commands::add));
        stdin.start();
        // JUnit has left a progress dot on the current line.
        System.out.printf("%ncompanion-host port=%d token=%s%n", device.port(), device.service().token());
        System.out.flush();
        while (stdin.isAlive() || !commands.isEmpty()) {
            MainLoop.turn();
            if (!commands.isEmpty()) {
                String command = commands.remove();
                System.out.println(notifications.answer(command).orElseGet(() -> actAsOwner(command)));
                System.out.flush();
            }
        }
        assertNotNull("the service stopped by itself", Status.running());
    }

    private static String actAsOwner(String command) {
        if (command.startsWith(TALK)) {
            return talk(command.substring(TALK.length()));
        }
        if (!BUTTONS.containsKey(command)) {
            return "owner failed: no such command: " + command;
        }
        return press(BUTTONS.get(command)) ? "owner ok" : noButton(command);
    }

    private static String talk(String text) {
        if (!press(R.id.talk) || !OverlayViews.shows(R.id.draft)) {
            return noButton("talk");
        }
        OverlayViews.<EditText>view(R.id.draft).setText(text);
        MainLoop.turn();
        if (!press(R.id.send)) {
            return noButton("send");
        }
        if (OverlayViews.shows(R.id.draft)) {
            press(R.id.close_talk);
            return "owner failed: the message was not accepted";
        }
        return "owner ok";
    }

    private static boolean press(int button) {
        Deadline deadline = Deadline.inMillis(PATIENCE_MS);
        while (!OverlayViews.isArmed(button)) {
            if (deadline.hasPassed()) {
                return false;
            }
            MainLoop.turn();
        }
        Finger.HUMAN.tap(OverlayViews.view(button));
        return true;
    }

    private static String noButton(String name) {
        return "owner failed: no button for " + name + " among [" + OverlayViews.words() + "]";
    }
}
