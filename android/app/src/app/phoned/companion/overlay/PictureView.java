package app.phoned.companion.overlay;

import android.content.Context;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Paint;
import android.graphics.Rect;
import android.util.AttributeSet;
import android.view.View;
import java.util.Objects;

/** A picture of the background display: all of it, or the part around a target. It takes no touches. */
public final class PictureView extends View {
    /** Any smaller, and the words around a target could not be read. */
    private static final float READABLE_SCALE = 0.6f;

    private final Paint smooth = new Paint(Paint.FILTER_BITMAP_FLAG);
    private Bitmap picture;
    private Rect target;

    public PictureView(Context context, AttributeSet attributes) {
        super(context, attributes);
    }

    /** Either may be null. */
    void show(Bitmap wanted, Rect wantedTarget) {
        if (!Objects.equals(wanted, picture) || !Objects.equals(wantedTarget, target)) {
            picture = wanted;
            target = wantedTarget;
            if (picture != null) {
                // Or small text would shimmer as it is scaled down.
                picture.setHasMipMap(true);
            }
            invalidate();
        }
    }

    @Override
    protected void onDraw(Canvas canvas) {
        if (picture == null) {
            return;
        }
        Rect whole = new Rect(0, 0, picture.getWidth(), picture.getHeight());
        Rect marked = target == null ? new Rect() : new Rect(target);
        TargetOutline outline = marked.isEmpty() || !marked.intersect(whole)
                ? null
                : new TargetOutline(marked, whole, getResources().getDisplayMetrics().density);
        Rect wanted = outline == null ? whole : outline.bounds;
        float fitsWanted = Math.min((float) getWidth() / wanted.width(), (float) getHeight() / wanted.height());
        float scale = Math.min(fitsWanted, Math.max(READABLE_SCALE, (float) getWidth() / whole.width()));
        canvas.translate(offset(getWidth(), whole.width() * scale, wanted.centerX() * scale),
                offset(getHeight(), whole.height() * scale, wanted.centerY() * scale));
        canvas.scale(scale, scale);
        canvas.drawBitmap(picture, null, whole, smooth);
        if (outline != null) {
            outline.draw(canvas);
        }
    }

    /** Along one axis: centres a picture that fits, and else {@code focus}, as far as the picture's edges allow. */
    private static float offset(int room, float length, float focus) {
        return length <= room ? (room - length) / 2 : Math.max(room - length, Math.min(0, room / 2f - focus));
    }
}
