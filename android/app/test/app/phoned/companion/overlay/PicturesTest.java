package app.phoned.companion.overlay;

import static app.phoned.companion.rig.OverlayViews.boundsOf;
import static app.phoned.companion.rig.OverlayViews.window;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.KeyguardManager;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Rect;
import android.util.DisplayMetrics;
import android.view.View;
import android.widget.Button;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SoftwareBitmaps;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowDisplayManager;

/**
 * Draws each state of the overlay, and checks that its buttons are whole and on the display. The pictures are
 * written to the folder in the property {@code pictures}, those of the awkward cases to {@code stress} within it.
 */
@RunWith(RobolectricTestRunner.class)
@Config(shadows = SoftwareBitmaps.class)
public final class PicturesTest {
    private static final float SCALE = 0.5f;
    private static final int MIN_TOUCH_DP = 48;
    private static final String LONG = "حجز قطار الساعة الثامنة 予約する नमस्ते 👍🏽 ".repeat(40);
    private static final String LONG_LIST = "[" + ("'" + LONG + "',").repeat(9) + "x]";
    private static final String LONG_BANNER = String.format(
            "banner:{agent:'%s',note:'%1$s',doing:'%1$s',waiting:19,message:'%1$s',needs_owner:'%1$s'}", LONG);
    private static final String LONG_READERS = "readers:{names:" + LONG_LIST + ",count:250}";

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void drawsTheCards() throws IOException {
        daemon.show(Scenes.CARD);
        assertDraws("card", 3);
        daemon.show(Scenes.CARD_WITH_GRANTS);
        assertDraws("card-grants", 3);
        daemon.show(Scenes.CARD_WITH_STANDING);
        assertDraws("card-standing", 3);
        daemon.show(Scenes.BANNER, Scenes.APPROVAL);
        assertDraws("approval", 6);
        daemon.show(Scenes.BANNER, Scenes.APPROVAL_WITH_ALWAYS);
        assertDraws("approval-always", 7);
        daemon.show(Scenes.ASKING_BANNER, Scenes.REPLY_APPROVAL);
        assertDraws("approval-reply", 5);
        shadowOf(device.service().getSystemService(KeyguardManager.class)).setKeyguardLocked(true);
        daemon.show(Scenes.UNLOCK_CARD);
        assertDraws("card-unlock", 1);
    }

    @Test
    public void drawsTheBanner() throws IOException {
        daemon.show(Scenes.BANNER);
        assertDraws("banner", 3);
        daemon.show(Scenes.banner(",needs_owner:'Sign in to Rail'"));
        assertDraws("banner-needed", 3);
        daemon.show(Scenes.banner(",message:'The 8:15 is full. Shall I take the 8:45?'"));
        assertDraws("banner-message", 3);
        OverlayViews.draft("Yes, by the window 👍");
        assertDraws("talk", 4);
        OverlayViews.press(R.id.send);
        daemon.show(Scenes.BANNER);
        OverlayViews.press(R.id.pause);
        assertDraws("paused", 3);
        daemon.show();
        assertDraws("resume", 1);
    }

    @Test
    public void drawsTheReaderMark() throws IOException {
        daemon.show(Scenes.READERS);
        assertDraws("stress/readers-alone", 1);
        save("readers", SampleApp.drawUnder(window(), SCALE));
        daemon.show(Scenes.BANNER, Scenes.APPROVAL, Scenes.READERS);
        assertDraws("stress/readers-approval", 7);
        OverlayViews.press(R.id.readers);
        daemon.show(Scenes.READERS);
        assertDraws("stress/readers-resume", 2);
    }

    @Test
    public void drawsTheBackground() throws IOException {
        int display = addDisplay();
        daemon.show("card:{id:7,agent:'mail-sorter',note:'File the receipts',remaining_ms:15000,is_background:true}");
        assertDraws("stress/card-background", 3);
        daemon.show(Scenes.background(display, ",message:'Shall I file invoices too?',question:4"));
        assertDraws("stress/background-mark-alone", 1);
        save("background-mark", SampleApp.drawUnder(window(), SCALE));
        daemon.show(Scenes.background(display, ""), "approval:{id:9,question:'mail-sorter wants to tap Bakery in Mail',"
                + "remaining_ms:120000,display:" + display + ",target:" + SampleApp.THIRD_MAIL + "}");
        OverlayViews.awaitPicture(R.id.approval_picture);
        assertDraws("approval-background", 4);
        daemon.show(Scenes.background(display, ""));
        OverlayViews.press(R.id.open_live);
        OverlayViews.awaitPicture(R.id.live_picture);
        assertDraws("background-view", 4);
    }

    @Test
    @Config(qualifiers = "+night")
    public void drawsInTheDark() throws IOException {
        daemon.show(Scenes.BANNER, Scenes.APPROVAL);
        assertDraws("approval-dark", 6);
        assertTrue(Color.luminance(draw().getPixel(150, 6)) < 0.1);
        daemon.show(Scenes.READERS);
        assertDraws("stress/readers-dark", 1);
        assertTrue(Color.luminance(draw().getPixel(150, 6)) < 0.1);
    }

    @Test
    @Config(qualifiers = "ar-ldrtl-w320dp-h568dp-night-xxhdpi")
    public void longTextAndHugeLettersLeaveTheButtonsOnASmallRightToLeftDisplay() throws IOException {
        RuntimeEnvironment.setFontScale(2);
        assertDrawsLongText("rtl");
        assertTrue(boundsOf(OverlayViews.view(R.id.stop)).left < boundsOf(OverlayViews.view(R.id.pause)).left);
    }

    @Test
    @Config(qualifiers = "w640dp-h360dp-land-xxhdpi")
    public void longTextLeavesTheButtonsOnTheDisplayInLandscape() throws IOException {
        assertDrawsLongText("landscape");
    }

    @Test
    @Config(qualifiers = "w640dp-h360dp-land-xxhdpi")
    public void hugeLettersLeaveTheButtonsOnTheDisplayInLandscape() throws IOException {
        RuntimeEnvironment.setFontScale(2);
        daemon.show(Scenes.BANNER, Scenes.APPROVAL_WITH_ALWAYS);
        assertDraws("stress/approval-always-landscape-huge", 7);
        daemon.show(Scenes.BANNER, Scenes.APPROVAL_WITH_ALWAYS, Scenes.READERS);
        assertDraws("stress/readers-approval-landscape-huge", 8);
    }

    private void assertDrawsLongText(String name) throws IOException {
        daemon.show(LONG_BANNER, String.format("card:{agent:'%s',note:'%1$s',grants:%s}", LONG, LONG_LIST));
        assertDraws("stress/card-" + name, 6);
        daemon.show(LONG_BANNER, String.format("approval:{question:'%s',facts:%s}", LONG, LONG_LIST));
        assertDraws("stress/approval-" + name, 6);
        daemon.show(LONG_BANNER,
                String.format("approval:{question:'%s',facts:%s,offers_always:true}", LONG, LONG_LIST));
        assertDraws("stress/approval-always-" + name, 7);
        Button always = OverlayViews.view(R.id.allow_always);
        assertTrue(name, always.getLineCount() <= 2 && always.getLayout().getHeight() <= always.getHeight());
        daemon.show(LONG_BANNER);
        assertDraws("stress/banner-" + name, 3);
        OverlayViews.draft(LONG);
        assertDraws("stress/talk-" + name, 4);

        daemon.show(LONG_BANNER, LONG_READERS);
        assertDraws("stress/readers-talk-" + name, 5);
        daemon.show(LONG_READERS);
        assertDraws("stress/readers-" + name, 1);
        daemon.show(LONG_BANNER, LONG_READERS);
        assertDraws("stress/readers-banner-" + name, 4);
        daemon.show(LONG_READERS, String.format("card:{agent:'%s',note:'%1$s',grants:%s}", LONG, LONG_LIST));
        assertDraws("stress/readers-card-" + name, 4);
        daemon.show(LONG_BANNER, LONG_READERS,
                String.format("approval:{question:'%s',facts:%s,offers_always:true}", LONG, LONG_LIST));
        assertDraws("stress/readers-approval-" + name, 8);
        assertDrawsLongTextInBackground(name);
    }

    private void assertDrawsLongTextInBackground(String name) throws IOException {
        int display = addDisplay();
        String background = "background:{display:" + display + "," + LONG_BANNER + "}";
        String approval = String.format(
                "approval:{question:'%s',facts:%s,offers_always:true,display:%d}", LONG, LONG_LIST, display);
        daemon.show(LONG_BANNER, LONG_READERS, background, approval);
        assertDraws("stress/background-mark-" + name, 9);
        OverlayViews.press(R.id.open_live);
        assertDraws("stress/background-approval-" + name, 11);
        daemon.show(LONG_BANNER, LONG_READERS, background);
        assertDraws("stress/background-view-" + name, 8);
        daemon.show(LONG_READERS, background);
        OverlayViews.draft(LONG);
        assertDraws("stress/background-talk-" + name, 5);
    }

    private int addDisplay() {
        Bitmap picture = SampleApp.drawDisplay();
        device.shadow().pictureBackgroundAs(() -> picture.copy(Bitmap.Config.ARGB_8888, false));
        return ShadowDisplayManager.addDisplay("w360dp-h640dp-xxhdpi");
    }

    private void assertDraws(String name, int buttonCount) throws IOException {
        MainLoop.skip(Duration.ofMillis(800));
        Bitmap picture = draw();
        save(name, picture);
        assertEquals(name, 255, Color.alpha(picture.getPixel(picture.getWidth() / 4, 6)));

        DisplayMetrics metrics = device.service().getResources().getDisplayMetrics();
        assertTrue(name, new Rect(0, 0, metrics.widthPixels, metrics.heightPixels).contains(boundsOf(window())));
        List<View> buttons = OverlayViews.shownViews().stream()
                .filter(view -> view instanceof Button || view.getId() == R.id.readers).toList();
        assertEquals(name, buttonCount, buttons.size());
        for (View button : buttons) {
            Rect visible = new Rect();
            String what = name + ": " + (button instanceof Button labelled ? labelled.getText() : "the reader mark");
            assertTrue(what, button.getGlobalVisibleRect(visible));
            assertEquals(what, button.getWidth() * button.getHeight(), visible.width() * visible.height());
            assertTrue(what, Math.min(visible.width(), visible.height()) >= MIN_TOUCH_DP * metrics.density);
        }
    }

    private static void save(String name, Bitmap picture) throws IOException {
        Path file = Path.of(System.getProperty("pictures"), name + ".png");
        Files.createDirectories(file.getParent());
        try (OutputStream out = Files.newOutputStream(file)) {
            assertTrue(picture.compress(Bitmap.CompressFormat.PNG, 100, out));
        }
    }

    private static Bitmap draw() {
        View window = window();
        window.jumpDrawablesToCurrentState();
        Bitmap picture = Bitmap.createBitmap(Math.round(window.getWidth() * SCALE),
                Math.round(window.getHeight() * SCALE), Bitmap.Config.ARGB_8888);
        Canvas canvas = new Canvas(picture);
        canvas.scale(SCALE, SCALE);
        window.draw(canvas);
        return picture;
    }
}
