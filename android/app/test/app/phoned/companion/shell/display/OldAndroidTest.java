package app.phoned.companion.shell.display;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** The refusal must come before anything is named that Android 11 lacks. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 30)
public final class OldAndroidTest {
    @Test
    public void refusesAnOldAndroid() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        assertEquals(1, new Lifetime(new PrintStream(out, true, UTF_8), null).run());
        assertEquals("phoned-display {\"refused\":{\"why\":"
                + "\"a background display needs Android 14, and this phone has 11\"}}",
                out.toString(UTF_8).trim());
    }
}
