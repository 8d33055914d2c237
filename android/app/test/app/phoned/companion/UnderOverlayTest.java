package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Rect;
import android.view.MotionEvent;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Finger;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SoftwareBitmaps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** Screenshots that show what the banner and the reader mark cover. The app is green, but for a red patch. */
@RunWith(RobolectricTestRunner.class)
@Config(shadows = SoftwareBitmaps.class)
public final class UnderOverlayTest {
    private static final Rect PATCH = new Rect(500, 60, 600, 100);
    private static final int NEWEST = 37;

    @Rule
    public final Device device = new Device();
    /** For each picture of the display, whether the controls were on it. */
    private final List<Boolean> controlsShown = new ArrayList<>();
    private Runnable duringCapture = () -> { };
    private Daemon daemon;

    @Before
    public void showTheBanner() {
        daemon = device.connect();
        daemon.show(Scenes.BANNER, Scenes.READERS);
        device.shadow().pictureDisplayAs(() -> {
            duringCapture.run();
            Bitmap picture = withControls();
            controlsShown.add(!picture.sameAs(app(0)));
            return picture;
        });
    }

    @Test
    public void anOrdinaryScreenshotShowsTheControls() {
        assertFalse(screenshot(false).sameAs(app(0)));
    }

    @Test
    @Config(sdk = NEWEST)
    public void pastesInTheWindowBelowWithoutHidingAnything() {
        for (int shadow : new int[] {0, 32}) {
            device.shadow().pictureWindowsAs(id -> app(shadow));
            assertTrue(screenshot(true).sameAs(app(0)));
        }
        assertEquals(List.of(true, true), controlsShown);
    }

    @Test
    @Config(sdk = NEWEST)
    public void aSecureWindowIsBlackAndNothingIsHiddenForIt() {
        device.shadow().pictureWindowsAs(id -> AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW);
        assertEquals(Color.BLACK, screenshot(true).getPixel(PATCH.centerX(), PATCH.centerY()));
        assertEquals(List.of(true), controlsShown);
    }

    @Test
    @Config(sdk = NEWEST)
    public void hidesTheControlsIfTheWindowIsClearOrCannotBePlaced() {
        device.shadow().pictureWindowsAs(id -> Bitmap.createBitmap(1080, 2400, Bitmap.Config.ARGB_8888));
        assertTrue(screenshot(true).sameAs(app(0)));
        device.shadow().pictureWindowsAs(id -> Bitmap.createScaledBitmap(app(0), 540, 1200, false));
        assertTrue(screenshot(true).sameAs(app(0)));
        assertEquals(List.of(false, false), controlsShown);
    }

    @Test
    public void hidesTheControlsForTheCaptureAloneAndOnceInTwoSeconds() {
        List<Deadline> earliestNext = new ArrayList<>();
        List<Boolean> inTime = new ArrayList<>();
        duringCapture = () -> {
            inTime.add(earliestNext.stream().allMatch(Deadline::hasPassed));
            earliestNext.add(Deadline.inMillis(2_000));
        };
        int first = daemon.request("{screenshot:{under_overlay:true}}");
        assertTrue(screenshot(true).sameAs(app(0)));
        assertEquals("png", daemon.result(first));
        assertEquals(List.of(true, true), inTime);
        assertEquals(List.of(false, false), controlsShown);
        MainLoop.turn();
        assertFalse(withControls().sameAs(app(0)));
    }

    @Test
    public void theControlsComeBackAfterAFailedCapture() {
        device.shadow().failScreenshots(AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW);
        assertEquals("secure", daemon.result("{screenshot:{under_overlay:true}}"));
        MainLoop.turn();
        assertFalse(withControls().sameAs(app(0)));
    }

    @Test
    public void theControlsComeBackDuringACaptureThatTakesLong() {
        duringCapture = () -> {
            controlsShown.add(!withControls().sameAs(app(0)));
            MainLoop.skip(Duration.ofMillis(600));
        };
        screenshot(true);
        assertEquals(List.of(false, true), controlsShown);
    }

    @Test
    public void pauseWorksWhileTheControlsAreHiddenAndBringsThemBack() {
        duringCapture = () -> {
            controlsShown.add(!withControls().sameAs(app(0)));
            Finger.HUMAN.touch(OverlayViews.view(R.id.pause), MotionEvent.ACTION_DOWN);
        };
        screenshot(true);
        assertEquals(List.of(false, true), controlsShown);
        assertEquals("true", daemon.sync().text("paused"));
    }

    @Test
    public void neverHidesOrPastesOverAnApprovalACardOrTalk() {
        device.shadow().pictureWindowsAs(id -> app(0));
        for (String question : List.of(Scenes.APPROVAL, Scenes.CARD)) {
            daemon.show(Scenes.BANNER, question);
            assertFalse(screenshot(true).sameAs(app(0)));
        }
        daemon.show(Scenes.BANNER);
        OverlayViews.draft("Stop at the hotel");
        assertFalse(screenshot(true).sameAs(app(0)));
        assertEquals(List.of(true, true, true), controlsShown);
    }

    private Bitmap screenshot(boolean underOverlay) {
        Json outcome = daemon.outcome(daemon.request("{screenshot:{under_overlay:%b}}", underOverlay));
        assertEquals("", outcome.text("failed"));
        byte[] png = Base64.getDecoder().decode(outcome.text("png", "base64"));
        return BitmapFactory.decodeByteArray(png, 0, png.length);
    }

    private static Bitmap withControls() {
        Bitmap picture = app(0);
        Canvas canvas = new Canvas(picture);
        Rect frame = OverlayViews.boundsOf(OverlayViews.window());
        canvas.translate(frame.left, frame.top);
        canvas.clipRect(0, 0, frame.width(), frame.height());
        OverlayViews.window().draw(canvas);
        return picture;
    }

    /** Its surface, with a margin for a shadow. */
    private static Bitmap app(int margin) {
        Bitmap picture = Bitmap.createBitmap(1080 + 2 * margin, 2400 + 2 * margin, Bitmap.Config.ARGB_8888);
        Canvas canvas = new Canvas(picture);
        canvas.drawColor(Color.GREEN);
        canvas.translate(margin, margin);
        canvas.clipRect(PATCH);
        canvas.drawColor(Color.RED);
        return picture;
    }
}
