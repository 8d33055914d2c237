package app.phoned.companion.overlay;

import static android.view.WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE;
import static android.view.WindowManager.LayoutParams.FLAG_NOT_TOUCHABLE;
import static android.view.WindowManager.LayoutParams.TYPE_ACCESSIBILITY_OVERLAY;
import static app.phoned.companion.rig.OverlayViews.boundsOf;
import static app.phoned.companion.rig.OverlayViews.window;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.KeyguardManager;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Rect;
import android.view.MotionEvent;
import android.view.Surface;
import android.view.View;
import android.view.WindowManager;
import android.view.WindowManagerGlobal;
import app.phoned.companion.R;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Finger;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.OverlayViews;
import app.phoned.companion.rig.Scenes;
import java.time.Duration;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.shadows.ShadowDisplay;
import org.robolectric.util.ReflectionHelpers;

/** The mark on an approval's target: how it looks, when it is up, and that nothing but the owner notices it. */
@RunWith(RobolectricTestRunner.class)
public final class MarkTest {
    private static final String LOW = Scenes.approval(",target:[300,2000,800,2150]");
    private static final String HIGH = Scenes.approval(",target:[300,200,800,350]");

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void aTargetIsOutlinedInLightAndDarkAndLeftUncovered() {
        daemon.show(Scenes.BANNER, LOW);
        assertEquals(new Rect(0, 0, 1080, 2400), boundsOf(mark()));
        Bitmap picture = draw();
        assertEquals(Color.BLACK, picture.getPixel(550, 1998));
        assertTrue(Color.luminance(picture.getPixel(550, 1990)) > 0.5);
        assertEquals(List.of(true, true, false, false, false), List.of(isDrawn(810, 2020), isDrawn(290, 2130),
                isDrawn(550, 2000), isDrawn(550, 2075), isDrawn(550, 1970)));
    }

    @Test
    public void aPixelGetsARingEvenAtTheEdge() {
        daemon.show(Scenes.approval(",target:[10,2000,11,2001]"));
        assertEquals(List.of(true, true, false, false),
                List.of(isDrawn(92, 2000), isDrawn(10, 1918), isDrawn(10, 2000), isDrawn(92, 1918)));
    }

    @Test
    public void anOddTargetIsMarkedOnlyWhereItIsOnTheDisplay() {
        for (String more : List.of("", ",target:[900,900,100,100]", ",target:[0,3000,90,3090]")) {
            daemon.show(Scenes.approval(more));
            assertNull(more, mark());
        }
        daemon.show(Scenes.approval(",target:[-2147483648,-2147483648,2147483647,2147483647]"));
        assertTrue(isDrawn(540, 2390));
    }

    @Test
    public void theControlsStartClearOfItAndAreNeverDrawnOver() {
        daemon.show(Scenes.BANNER, LOW);
        int top = boundsOf(window()).top;
        daemon.show(Scenes.BANNER, HIGH);
        assertFalse(Rect.intersects(boundsOf(window()), mark().bounds));
        assertTrue(isDrawn(550, 190));

        Rect grip = boundsOf(OverlayViews.view(R.id.banner_agent));
        Finger.HUMAN.touch(window(), MotionEvent.ACTION_DOWN, grip.centerX(), grip.centerY());
        Finger.HUMAN.touch(window(), MotionEvent.ACTION_MOVE, grip.centerX(), 0);
        MainLoop.skip(Duration.ofSeconds(2));
        assertEquals(top, boundsOf(window()).top);
        assertFalse(isDrawn(550, 190));
    }

    @Test
    public void readersAndTouchesDoNotMeetIt() {
        MainLoop.skip(Duration.ofSeconds(1));
        daemon.show(Scenes.BANNER, Scenes.APPROVAL);
        String unmarked = daemon.read().text("overlay");
        daemon.changes.set(0);
        daemon.show(Scenes.BANNER, LOW);
        WindowManager.LayoutParams params = (WindowManager.LayoutParams) mark().getLayoutParams();
        assertEquals(TYPE_ACCESSIBILITY_OVERLAY, params.type);
        assertEquals(FLAG_NOT_TOUCHABLE | FLAG_NOT_FOCUSABLE, params.flags & (FLAG_NOT_TOUCHABLE | FLAG_NOT_FOCUSABLE));
        MainLoop.skip(Duration.ofSeconds(2));
        assertEquals(unmarked, daemon.read().text("overlay"));
        daemon.show(Scenes.BANNER);
        assertNull(mark());
        MainLoop.skip(Duration.ofSeconds(1));
        daemon.read();
        assertEquals(0, daemon.changes.get());
    }

    @Test
    public void itIsUpOnlyWhileTheApprovalCanBeRead() {
        daemon.show(Scenes.BANNER, HIGH, Scenes.CARD);
        assertNull(mark());
        daemon.show(Scenes.BANNER, HIGH);
        OverlayViews.draft("Why?");
        assertNull(mark());
        OverlayViews.press(R.id.close_talk);
        MainLoop.skip(Duration.ofSeconds(1));
        assertFalse(Rect.intersects(boundsOf(window()), mark().bounds));
        for (boolean locked : new boolean[] {true, false}) {
            shadowOf(device.service().getSystemService(KeyguardManager.class)).setKeyguardLocked(locked);
            daemon.show(Scenes.BANNER, HIGH);
            assertEquals(locked, mark() == null);
        }
        daemon.hangUp();
        MainLoop.runUntil("the mark is down", () -> mark() == null);
    }

    @Test
    public void itGoesForGoodWhenTheDisplayChanges() {
        daemon.show(HIGH);
        for (String size : List.of("+h700dp", "+h800dp")) {
            RuntimeEnvironment.setQualifiers(size);
            device.service().onConfigurationChanged(device.service().getResources().getConfiguration());
            daemon.show(HIGH);
            assertNull(size, mark());
        }
        daemon.show(HIGH.replace("id:9", "id:10"));
        assertNotNull(mark());
        shadowOf(ShadowDisplay.getDefaultDisplay()).setRotation(Surface.ROTATION_180);
        MainLoop.skip(Duration.ofSeconds(1));
        assertNull(mark());
    }

    /** Null while the mark is down. */
    private static MarkView mark() {
        List<View> windows = ReflectionHelpers.getField(WindowManagerGlobal.getInstance(), "mViews");
        return windows.stream().filter(MarkView.class::isInstance).map(MarkView.class::cast).findFirst().orElse(null);
    }

    private static boolean isDrawn(int x, int y) {
        return Color.alpha(draw().getPixel(x, y)) > 0;
    }

    private static Bitmap draw() {
        Bitmap picture = Bitmap.createBitmap(mark().getWidth(), mark().getHeight(), Bitmap.Config.ARGB_8888);
        mark().draw(new Canvas(picture));
        return picture;
    }
}
