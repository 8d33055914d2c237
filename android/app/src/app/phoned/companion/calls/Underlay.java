package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Rect;
import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.screen.ScreenSource;
import java.util.List;

/** Pictures what lies under the overlay from the windows there, which Android captures one by one from version 14. */
final class Underlay {
    /** Each capture goes through its app's UI thread. */
    private static final int TIMEOUT_MS = 1_000;
    private static final int MAX_WINDOWS = 4;

    private final AccessibilityService service;
    private final ScreenSource screen;

    Underlay(AccessibilityService service, ScreenSource screen) {
        this.service = service;
        this.screen = screen;
    }

    /** Null unless the windows account for every pixel of the area: the wallpaper, for one, is in no window list. */
    Bitmap picture(Rect area) throws InterruptedException {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.UPSIDE_DOWN_CAKE) {
            return null;
        }
        Bitmap picture = Bitmap.createBitmap(area.width(), area.height(), Bitmap.Config.ARGB_8888);
        Canvas canvas = new Canvas(picture);
        canvas.translate(-area.left, -area.top);
        List<AccessibilityWindowInfo> topmostFirst = screen.freshWindows();
        int drawn = 0;
        boolean whole = true;
        for (int i = topmostFirst.size() - 1; i >= 0 && whole; i--) {
            AccessibilityWindowInfo window = topmostFirst.get(i);
            if (window.getType() != AccessibilityWindowInfo.TYPE_ACCESSIBILITY_OVERLAY
                    && Rect.intersects(boundsOf(window), area)) {
                drawn++;
                whole = drawn <= MAX_WINDOWS && draw(window, canvas);
            }
        }
        if (whole && isOpaque(picture)) {
            return picture;
        }
        picture.recycle();
        return null;
    }

    private boolean draw(AccessibilityWindowInfo window, Canvas canvas) throws InterruptedException {
        Capture capture = new Capture();
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE) {
            service.takeScreenshotOfWindow(window.getId(), service.getMainExecutor(), capture);
        }
        try {
            if (capture.await(TIMEOUT_MS).wasSecure()) {
                // As in a picture of the whole display.
                canvas.save();
                canvas.clipRect(boundsOf(window));
                canvas.drawColor(Color.BLACK);
                canvas.restore();
                return true;
            }
            Bitmap surface = capture.takeBitmap();
            Rect place = placeOf(surface, window);
            if (place != null) {
                canvas.drawBitmap(surface, null, place, null);
            }
            surface.recycle();
            return place != null;
        } catch (CallFailure noPicture) {
            return false;
        }
    }

    /**
     * Android does not say where a capture belongs, and a window's listed bounds are only where it takes touches. The
     * surface is the root view's size, with an even margin if it casts a shadow. Null for one that is cut or scaled.
     */
    private static Rect placeOf(Bitmap surface, AccessibilityWindowInfo window) {
        AccessibilityNodeInfo root = window.getRoot();
        if (root == null) {
            return null;
        }
        Rect place = new Rect();
        root.getBoundsInScreen(place);
        int margins = surface.getWidth() - place.width();
        if (margins < 0 || margins % 2 != 0 || margins != surface.getHeight() - place.height()) {
            return null;
        }
        place.inset(-margins / 2, -margins / 2);
        return place;
    }

    private static boolean isOpaque(Bitmap picture) {
        int[] row = new int[picture.getWidth()];
        for (int y = 0; y < picture.getHeight(); y++) {
            picture.getPixels(row, 0, row.length, 0, y, row.length, 1);
            for (int pixel : row) {
                if (Color.alpha(pixel) != Color.alpha(Color.BLACK)) {
                    return false;
                }
            }
        }
        return true;
    }

    private static Rect boundsOf(AccessibilityWindowInfo window) {
        Rect bounds = new Rect();
        window.getBoundsInScreen(bounds);
        return bounds;
    }
}
