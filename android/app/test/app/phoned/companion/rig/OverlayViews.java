package app.phoned.companion.rig;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Rect;
import android.view.View;
import android.view.ViewGroup;
import android.view.WindowManager;
import android.view.WindowManagerGlobal;
import android.widget.EditText;
import android.widget.TextView;
import app.phoned.companion.R;
import java.util.ArrayList;
import java.util.List;
import org.robolectric.util.ReflectionHelpers;

/** The overlay as its owner sees and uses it. */
public final class OverlayViews {
    private OverlayViews() {}

    /** Null while the overlay is down. */
    public static View window() {
        List<View> windows = ReflectionHelpers.getField(WindowManagerGlobal.getInstance(), "mViews");
        return windows.stream().filter(window -> window.findViewById(R.id.pause) != null).findFirst().orElse(null);
    }

    public static boolean hasFlag(int flag) {
        return (((WindowManager.LayoutParams) window().getLayoutParams()).flags & flag) != 0;
    }

    /** The two banners share their ids. This is the first that is showing, if any is. */
    public static <T extends View> T view(int id) {
        return shownViews().stream().filter(view -> view.getId() == id).findFirst().orElse(window()).findViewById(id);
    }

    public static boolean shows(int id) {
        return window() != null && view(id).isShown();
    }

    public static boolean isArmed(int id) {
        return shows(id) && view(id).isEnabled() && !window().isLayoutRequested();
    }

    public static View awaitArmed(int id) {
        MainLoop.runUntil("the button is armed", () -> isArmed(id));
        return view(id);
    }

    public static void press(int id) {
        Finger.HUMAN.tap(awaitArmed(id));
    }

    /** Opens Talk and types, but does not send. */
    public static void draft(String text) {
        press(R.id.talk);
        OverlayViews.<EditText>view(R.id.draft).setText(text);
        MainLoop.turn();
        awaitArmed(R.id.send);
    }

    /** What the view draws, which is clear where it draws nothing. */
    public static Bitmap drawing(int id) {
        View view = view(id);
        Bitmap drawing = Bitmap.createBitmap(view.getWidth(), view.getHeight(), Bitmap.Config.ARGB_8888);
        view.draw(new Canvas(drawing));
        return drawing;
    }

    public static int colourAtCentre(int id) {
        return view(id).getHeight() == 0 ? Color.TRANSPARENT
                : drawing(id).getPixel(view(id).getWidth() / 2, view(id).getHeight() / 2);
    }

    public static void awaitPicture(int id) {
        MainLoop.runUntil("the picture shows", () -> shows(id) && colourAtCentre(id) != Color.TRANSPARENT);
    }

    public static Rect boundsOf(View view) {
        int[] corner = new int[2];
        view.getLocationOnScreen(corner);
        return new Rect(corner[0], corner[1], corner[0] + view.getWidth(), corner[1] + view.getHeight());
    }

    /** Every view that is showing, in reading order. */
    public static List<View> shownViews() {
        List<View> views = new ArrayList<>();
        if (window() != null) {
            collect(window(), views);
        }
        return views;
    }

    /** Every text that is showing, with a bar between each two. */
    public static String words() {
        return String.join("|", shownViews().stream().filter(TextView.class::isInstance)
                .map(view -> ((TextView) view).getText().toString()).toList());
    }

    private static void collect(View view, List<View> into) {
        if (view.getVisibility() == View.VISIBLE) {
            into.add(view);
            for (int i = 0; view instanceof ViewGroup group && i < group.getChildCount(); i++) {
                collect(group.getChildAt(i), into);
            }
        }
    }
}
