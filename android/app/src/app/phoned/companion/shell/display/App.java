package app.phoned.companion.shell.display;

import java.util.Arrays;
import java.util.List;

/** A package in one profile. The same package in a work profile is another app, with tasks of its own. */
final class App {
    /** The resolver, the share sheet, permission requests and the like, in AOSP's and Google's builds. */
    private static final List<String> DIALOGS = Arrays.asList("android", "com.android.systemui",
            "com.android.intentresolver", "com.android.credentialmanager", "com.android.permissioncontroller",
            "com.google.android.permissioncontroller");

    final String packageName;
    final int user;

    App(String packageName, int user) {
        this.packageName = packageName;
        this.user = user;
    }

    /** Android shows these for any app, so one on each display does not mean that the owner wants the agent's. */
    boolean isSystemDialog() {
        return DIALOGS.contains(packageName);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof App && ((App) other).packageName.equals(packageName) && ((App) other).user == user;
    }

    @Override
    public int hashCode() {
        return packageName.hashCode() + user;
    }
}
