package app.phoned.companion.shell.display;

import android.view.DisplayInfo;

/** Android's display manager, for a process that makes one display. */
interface Displays {
    /** Returns the display's id. */
    int create(int width, int height, int densityDpi, int flags) throws Refusal;

    /** Null once the display has gone. */
    DisplayInfo describe(int id);

    /** Removes the display, if one was made. */
    void release();
}
