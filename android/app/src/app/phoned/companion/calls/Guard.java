package app.phoned.companion.calls;

import android.graphics.Point;
import app.phoned.companion.link.CallFailure;

/** Has the last word on one input. Whatever takes a slow step asks again after it, just before Android is called. */
public interface Guard {
    /** May wait for Android's window list, so no lock that the main thread takes may be held. */
    void check() throws CallFailure;

    /** At the moment that the finger would land. It waits for nothing, so it leaves the windows to {@link #check}. */
    void checkLanding(Point from, Point to) throws CallFailure;
}
