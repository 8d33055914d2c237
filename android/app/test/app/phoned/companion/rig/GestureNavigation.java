package app.phoned.companion.rig;

import android.graphics.Insets;
import android.view.WindowInsets;
import android.view.WindowMetrics;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;

/** The insets of a phone on which Back and Home are swipes. */
@Implements(WindowMetrics.class)
public class GestureNavigation {
    @Implementation
    protected WindowInsets getWindowInsets() {
        return new WindowInsets.Builder()
                .setInsets(WindowInsets.Type.navigationBars(), Insets.of(0, 0, 0, 48))
                .setInsets(WindowInsets.Type.systemGestures(), Insets.of(90, 0, 80, 0))
                .setInsets(WindowInsets.Type.mandatorySystemGestures(), Insets.of(0, 120, 0, 96))
                .build();
    }
}
