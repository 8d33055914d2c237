package app.phoned.companion.overlay;

import android.graphics.Bitmap;
import java.util.function.Consumer;

/** Where the overlay gets its pictures of the background display. */
public interface Camera {
    /** Returns at once. {@code then} runs on the main thread, with null if no picture can be had. */
    void take(int display, Consumer<Bitmap> then);
}
