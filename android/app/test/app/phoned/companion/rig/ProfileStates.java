package app.phoned.companion.rig;

import android.os.UserHandle;
import android.os.UserManager;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowUserManager;

/** Whether the other profile is paused or locked. */
@Implements(UserManager.class)
public class ProfileStates extends ShadowUserManager {
    public volatile boolean paused;
    public volatile boolean locked;

    @Implementation
    @Override
    protected boolean isQuietModeEnabled(UserHandle profile) {
        return paused;
    }

    @Implementation
    @Override
    protected boolean isUserUnlocked(UserHandle profile) {
        return !locked;
    }
}
