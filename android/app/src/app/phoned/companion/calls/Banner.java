package app.phoned.companion.calls;

import android.graphics.Rect;
import app.phoned.companion.link.CallFailure;

/** The banner and the reader mark, as a screenshot that looks under them needs them. */
public interface Banner {
    /** Where they are. Empty if they are down, or the owner is being asked something or is using the controls. */
    Rect hideableArea();

    /** Returns once they have left the display, unless they may not be hidden after all. They come back unasked. */
    void hideBriefly() throws CallFailure, InterruptedException;

    void reveal();
}
