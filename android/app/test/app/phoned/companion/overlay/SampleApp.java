package app.phoned.companion.overlay;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Paint;
import android.graphics.Path;
import android.graphics.Rect;
import android.view.View;
import app.phoned.companion.rig.OverlayViews;

/** The top of a mail app, as a backdrop for a picture. Lengths are in dp. */
final class SampleApp {
    /** In pixels of {@link #drawDisplay}. */
    static final String THIRD_MAIL = "[24,564,1056,738]";

    private static final int DENSITY = 3;
    private static final int WIDTH = 360;
    private static final int HEIGHT = 188;
    private static final int BAR = 60;
    private static final int ROW = 62;
    private static final int BAR_COLOUR = 0xffdbe5f3;
    private static final int PAPER = 0xfff5f7fa;
    private static final int INK = 0xff3d4550;
    private static final int SOFT_INK = 0xff77808c;

    private final Canvas canvas;
    private final Paint paint = new Paint(Paint.ANTI_ALIAS_FLAG | Paint.SUBPIXEL_TEXT_FLAG | Paint.LINEAR_TEXT_FLAG);

    private SampleApp(Canvas canvas) {
        this.canvas = canvas;
    }

    /** With the window on top, where it is on the display. */
    static Bitmap drawUnder(View window, float scale) {
        float density = window.getResources().getDisplayMetrics().density;
        Bitmap picture = Bitmap.createBitmap(
                Math.round(WIDTH * density * scale), Math.round(HEIGHT * density * scale), Bitmap.Config.ARGB_8888);
        Canvas canvas = new Canvas(picture);
        canvas.scale(scale, scale);
        canvas.save();
        canvas.scale(density, density);
        new SampleApp(canvas).draw();
        canvas.restore();
        Rect place = OverlayViews.boundsOf(window);
        canvas.translate(place.left, place.top);
        window.draw(canvas);
        return picture;
    }

    /** A whole display of it. */
    static Bitmap drawDisplay() {
        Bitmap picture = Bitmap.createBitmap(WIDTH * DENSITY, 640 * DENSITY, Bitmap.Config.ARGB_8888);
        Canvas canvas = new Canvas(picture);
        canvas.drawColor(PAPER);
        canvas.scale(DENSITY, DENSITY);
        SampleApp app = new SampleApp(canvas);
        app.drawInbox();
        app.drawMail(BAR + 2 * ROW, "Bakery", "Your receipt: €6.40");
        app.drawMail(BAR + 3 * ROW, "Hotel du Parc", "Invoice for two nights");
        app.drawMail(BAR + 4 * ROW, "Library", "Two books are due on Monday");
        return picture;
    }

    private void draw() {
        Path outline = new Path();
        outline.addRoundRect(0, 0, WIDTH, HEIGHT, 22, 22, Path.Direction.CW);
        canvas.clipPath(outline);
        canvas.drawColor(PAPER);
        drawInbox();
    }

    private void drawInbox() {
        paint.setColor(BAR_COLOUR);
        canvas.drawRect(0, 0, WIDTH, BAR, paint);
        paint.setColor(INK);
        for (int y = 24; y <= 36; y += 6) {
            canvas.drawRect(21, y - 1, 39, y + 1, paint);
            canvas.drawCircle(WIDTH - 30, y, 2, paint);
        }
        drawMail(BAR, "Rail", "Your ticket to Lyon, Friday 8:15");
        drawMail(BAR + ROW, "Maya", "Lunch when you get in?");
    }

    private void drawMail(int top, String sender, String subject) {
        paint.setColor(BAR_COLOUR);
        canvas.drawCircle(36, top + 33, 20, paint);
        paint.setColor(INK);
        paint.setTextSize(16);
        String initial = sender.substring(0, 1);
        canvas.drawText(initial, 36 - paint.measureText(initial) / 2, top + 39, paint);
        canvas.drawText(sender, 68, top + 29, paint);
        paint.setColor(SOFT_INK);
        paint.setTextSize(14);
        canvas.drawText(subject, 68, top + 48, paint);
    }
}
