package app.phoned.companion;

import static org.junit.Assert.assertNotNull;

import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.SoftwareBitmaps;
import java.io.OutputStream;
import java.util.concurrent.FutureTask;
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
    @Rule
    public final Device device = new Device();

    @Test
    public void servesUntilStdinCloses() {
        FutureTask<Long> stdin = new FutureTask<>(() -> System.in.transferTo(OutputStream.nullOutputStream()));
        new Thread(stdin).start();
        // JUnit has left a progress dot on the current line.
        System.out.printf("%ncompanion-host port=%d token=%s%n", device.port(), device.service().token());
        System.out.flush();
        while (!stdin.isDone()) {
            MainLoop.turn();
        }
        assertNotNull("the service stopped by itself", Status.running());
    }
}
