package app.phoned.companion.calls;

import android.content.Context;
import android.content.pm.LauncherActivityInfo;
import android.content.pm.LauncherApps;
import android.os.Process;
import android.os.UserHandle;
import android.os.UserManager;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import java.util.ArrayList;
import java.util.List;

/** The other profiles that this app may see, such as a work profile or one for clones, and their icons. */
final class Profiles {
    /** Android makes up an icon of this class for some apps that have none. It opens the app's page in Settings. */
    private static final String APP_DETAILS = "android.app.AppDetailsActivity";

    private final LauncherApps launcher;
    private final UserManager users;

    Profiles(Context context) {
        launcher = context.getSystemService(LauncherApps.class);
        users = context.getSystemService(UserManager.class);
    }

    /** Android's user id. The getter is not public, and the hash code is that id. */
    static int idOf(UserHandle profile) {
        return profile.hashCode();
    }

    List<UserHandle> others() {
        List<UserHandle> others = new ArrayList<>(launcher.getProfiles());
        others.remove(Process.myUserHandle());
        return others;
    }

    /** Fails unless an app could start there now. */
    UserHandle running(int id) throws CallFailure {
        for (UserHandle profile : others()) {
            if (idOf(profile) == id) {
                // Android would ask the owner to turn it on or to unlock it, and report no failure.
                if (users.isQuietModeEnabled(profile)) {
                    throw new CallFailure(Failure.REJECTED, "that app's profile is paused");
                }
                if (!users.isUserUnlocked(profile)) {
                    throw new CallFailure(Failure.REJECTED, "that app's profile is locked, or not running");
                }
                return profile;
            }
        }
        throw new CallFailure(Failure.NOT_FOUND, "there is no such profile, or Android hides it from the companion");
    }

    /** Those of every app if {@code packageName} is null. */
    List<LauncherActivityInfo> icons(String packageName, UserHandle profile) {
        List<LauncherActivityInfo> icons = new ArrayList<>();
        for (LauncherActivityInfo icon : launcher.getActivityList(packageName, profile)) {
            if (!APP_DETAILS.equals(icon.getComponentName().getClassName())) {
                icons.add(icon);
            }
        }
        return icons;
    }

    void start(LauncherActivityInfo icon, UserHandle profile) {
        launcher.startMainActivity(icon.getComponentName(), profile, null, MainDisplay.options().toBundle());
    }
}
