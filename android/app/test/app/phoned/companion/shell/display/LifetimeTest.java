package app.phoned.companion.shell.display;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.view.Display;
import android.view.WindowManager;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** Making the display, refusing to, and ending. */
@RunWith(RobolectricTestRunner.class)
@Config(minSdk = 34)
public final class LifetimeTest {
    @Rule
    public final Handset phone = new Handset();

    @Test
    public void makesTheDisplayAndRemovesItWhenTheDaemonLeaves() {
        phone.connect();
        assertEquals("1080x2400/420 0x14549", phone.asked);
        assertEquals(WindowManager.DISPLAY_IME_POLICY_HIDE, phone.imePolicy);
        assertEquals("", phone.hangUp());
        assertFalse(phone.exists);
    }

    @Test
    public void endsIfNoDaemonComes() {
        phone.launch(1);
        assertEquals(0, phone.exitStatus());
        assertFalse(phone.exists);
    }

    @Test
    public void refusesADisplayThatLacksAFlag() {
        Map.of(Display.FLAG_TRUSTED, "does not trust", Display.FLAG_OWN_FOCUS, "no focus of its own",
                Display.FLAG_STEAL_TOP_FOCUS_DISABLED, "the keyboard", Display.FLAG_PRIVATE, "private")
                .forEach((flag, why) -> {
                    Handset other = new Handset();
                    other.info.flags ^= flag;
                    assertRefuses(other, why);
                });
        phone.info.removeMode = Display.REMOVE_MODE_MOVE_CONTENT_TO_PRIMARY;
        assertRefuses(phone, "move the agent's apps");
    }

    @Test
    public void refusesWithoutThePermission() {
        phone.deniedPermission = "android.permission.ADD_TRUSTED_DISPLAY";
        assertRefuses(phone, "ADD_TRUSTED_DISPLAY");
        assertEquals("", phone.asked);
    }

    @Test
    public void refusesWhereAppsKeepToTheMainDisplay() {
        phone.hasFeature = false;
        assertRefuses(phone, "second display");
    }

    @Test
    public void refusesWhereItCannotSeeTheTasks() {
        phone.brokenCall = "getTasks";
        assertRefuses(phone, "NoSuchMethodError: getTasks");
    }

    @Test
    public void failsIfTheDisplayGoes() {
        phone.connect();
        phone.exists = false;
        assertEquals(1, phone.exitStatus());
        assertTrue(phone.stderr.toString(UTF_8).contains("removed the display"));
    }

    private static void assertRefuses(Handset phone, String why) {
        phone.launch(1);
        assertEquals(1, phone.exitStatus());
        assertEquals(1, phone.said().size());
        assertTrue(phone.said().toString(), phone.said().get(0).text("refused", "why").contains(why));
        assertFalse(phone.exists);
    }
}
