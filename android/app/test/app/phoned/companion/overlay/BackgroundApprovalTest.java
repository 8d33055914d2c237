package app.phoned.companion.overlay;

import static app.phoned.companion.rig.OverlayViews.awaitArmed;
import static app.phoned.companion.rig.OverlayViews.awaitPicture;
import static app.phoned.companion.rig.OverlayViews.boundsOf;
import static app.phoned.companion.rig.OverlayViews.colourAtCentre;
import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.shows;
import static app.phoned.companion.rig.OverlayViews.view;
import static app.phoned.companion.rig.OverlayViews.window;
import static app.phoned.companion.rig.OverlayViews.words;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Paint;
import android.graphics.Rect;
import android.view.View;
import android.view.WindowManagerGlobal;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.SoftwareBitmaps;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowDisplayManager;
import org.robolectric.util.ReflectionHelpers;

/** An approval whose target is on the background display. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 37, shadows = SoftwareBitmaps.class)
public final class BackgroundApprovalTest {
    private static final Rect TARGET = new Rect(400, 1500, 700, 1650);
    private static final int AMBER = 0xFFFFC400;

    @Rule
    public final Device device = new Device();
    private int display;
    private Daemon daemon;
    private int colour = Color.RED;

    @Before
    public void connect() {
        display = ShadowDisplayManager.addDisplay("w360dp-h700dp-xxhdpi");
        device.shadow().pictureBackgroundAs(() -> {
            Bitmap picture = Bitmap.createBitmap(1080, 2100, Bitmap.Config.ARGB_8888);
            picture.eraseColor(Color.WHITE);
            Paint paint = new Paint();
            paint.setColor(colour);
            new Canvas(picture).drawRect(TARGET, paint);
            return picture;
        });
        daemon = device.connect();
    }

    @Test
    public void theTargetIsOutlinedInAPictureAndNotOnTheScreen() {
        daemon.show(approval(9));
        awaitPicture(R.id.approval_picture);
        assertTrue(words(), words().contains("On the background display") && !words().contains("No picture"));
        List<View> windows = ReflectionHelpers.getField(WindowManagerGlobal.getInstance(), "mViews");
        assertFalse(windows.stream().anyMatch(MarkView.class::isInstance));
        assertEquals(List.of(display), device.shadow().picturedDisplays());

        Bitmap drawing = OverlayViews.drawing(R.id.approval_picture);
        List<Integer> across = new ArrayList<>();
        for (int x = 0; x < drawing.getWidth(); x++) {
            across.add(drawing.getPixel(x, drawing.getHeight() / 2));
        }
        assertTrue(Collections.frequency(across, Color.RED) > TARGET.width() / 2);
        assertTrue(across.contains(AMBER) && across.indexOf(AMBER) < across.indexOf(Color.RED));
        assertTrue(across.lastIndexOf(AMBER) > across.lastIndexOf(Color.RED));
        press(R.id.allow_once);
        daemon.assertActs("{answer:{approval:9,answer:allow_once}}");
    }

    @Test
    public void eachApprovalGetsAPictureOfItsOwn() {
        daemon.show(approval(9));
        awaitPicture(R.id.approval_picture);
        colour = Color.BLUE;
        daemon.show(approval(10));
        assertNotEquals(Color.RED, colourAtCentre(R.id.approval_picture));
        MainLoop.runUntil("the new picture shows", () -> colourAtCentre(R.id.approval_picture) == Color.BLUE);
        daemon.show(Scenes.APPROVAL);
        assertFalse(shows(R.id.approval_picture) || words().contains("background"));
    }

    @Test
    public void itSaysWhenThereIsNoPictureAndALateOneDisarmsAllow() {
        int secure = AccessibilityService.ERROR_TAKE_SCREENSHOT_SECURE_WINDOW;
        device.shadow().failScreenshots(Collections.nCopies(100, secure).toArray(new Integer[0]));
        daemon.show(approval(9));
        MainLoop.runUntil("it says so", () -> words().contains("No picture"));
        Rect allow = boundsOf(awaitArmed(R.id.allow_once));
        device.shadow().stopFailingScreenshots();
        MainLoop.runUntil("a picture comes", () -> !shows(R.id.approval_no_picture));
        assertFalse(view(R.id.allow_once).isEnabled());
        assertEquals(allow, boundsOf(awaitArmed(R.id.allow_once)));
    }

    @Test
    public void aLockedPhoneHasNoPicture() {
        daemon.show(approval(9));
        awaitPicture(R.id.approval_picture);
        device.setLocked(true);
        assertFalse(shows(R.id.approval_picture));
        colour = Color.BLUE;
        device.setLocked(false);
        awaitPicture(R.id.approval_picture);
        assertEquals(Color.BLUE, colourAtCentre(R.id.approval_picture));
    }

    @Test
    @Config(qualifiers = "w360dp-h480dp-xxhdpi")
    public void theLiveViewLeavesItUpAndDisarmsItThoughTheWindowKeepsItsSize() {
        daemon.show(approval(9), Scenes.background(display, ""));
        awaitPicture(R.id.approval_picture);
        awaitArmed(R.id.allow_once);
        Rect frame = boundsOf(window());
        press(R.id.open_live);
        MainLoop.runUntil("it is laid out", () -> !window().isLayoutRequested());
        assertEquals(frame, boundsOf(window()));
        assertFalse(view(R.id.allow_once).isEnabled());
        assertTrue(shows(R.id.allow_once) && shows(R.id.stop) && !shows(R.id.live_picture));
    }

    private String approval(int id) {
        return Scenes.approval(",display:" + display + ",target:[400,1500,700,1650]").replace("id:9", "id:" + id);
    }
}
