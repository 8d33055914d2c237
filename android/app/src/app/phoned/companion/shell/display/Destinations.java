package app.phoned.companion.shell.display;

import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.content.pm.UserInfo;
import android.net.Uri;
import android.os.RemoteException;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import java.util.ArrayList;
import java.util.List;

/** Finds what a destination would open. The shell may start more than an app may, which an agent must not gain. */
final class Destinations {
    private final Services android;

    Destinations(Services android) {
        this.android = android;
    }

    Target resolve(Call destination) throws CallFailure, RemoteException {
        if (destination.has("icon")) {
            return icon(destination.part("icon"));
        }
        if (destination.has("link")) {
            Call link = destination.part("link");
            return page(viewing(link.text("url")), link.text("package"));
        }
        Call action = destination.part("action");
        if (action.text("action").isEmpty()) {
            throw Call.malformed("action");
        }
        return page(new Intent(action.text("action")), action.text("package"));
    }

    private Target icon(Call icon) throws CallFailure, RemoteException {
        String packageName = icon.text("package");
        String name = icon.text("activity");
        boolean isFresh = icon.has("fresh") && icon.flag("fresh");
        int user = userOf(icon.optionalInteger("profile"));
        Intent launcher = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
        // An empty name would match every app.
        if (!packageName.isEmpty()) {
            List<ActivityInfo> icons = matches(new Intent(launcher).setPackage(packageName), 0, user);
            Target.Kind kind = icons.size() == 1 ? Target.Kind.ONLY_ICON : Target.Kind.ONE_OF_SEVERAL_ICONS;
            for (ActivityInfo activity : icons) {
                if (name.isEmpty() || name.equals(activity.name)) {
                    return new Target(launcher, openToApps(launcher, activity), user, kind, isFresh);
                }
            }
        }
        throw new CallFailure(Failure.NOT_FOUND, "no such app, or no such icon of it");
    }

    private Target page(Intent intent, String packageName) throws CallFailure, RemoteException {
        intent.setPackage(packageName.isEmpty() ? null : packageName);
        ResolveInfo best =
                android.packages.resolveIntent(intent, null, PackageManager.MATCH_DEFAULT_ONLY, android.user);
        if (best == null) {
            throw new CallFailure(Failure.NOT_FOUND, "no app opens that");
        }
        // With several apps and no default, Android answers with its own chooser, which is none of them. What hands a
        // link on to another profile is Android's own too.
        for (ActivityInfo activity : matches(intent, PackageManager.MATCH_DEFAULT_ONLY, android.user)) {
            if (activity.packageName.equals(best.activityInfo.packageName)
                    && activity.name.equals(best.activityInfo.name) && !"android".equals(activity.packageName)) {
                return new Target(intent, openToApps(intent, activity), android.user, Target.Kind.PAGE, false);
            }
        }
        throw new CallFailure(Failure.REJECTED, "Android would ask which app should open that: name one");
    }

    /** The link is only ever data to view: an {@code intent:} link is not unpacked. */
    private static Intent viewing(String url) throws CallFailure {
        Uri link = Uri.parse(url).normalizeScheme();
        if (link.getScheme() == null) {
            throw new CallFailure(Failure.BAD_REQUEST, "the link has no scheme");
        }
        if ("file".equals(link.getScheme())) {
            throw closedToApps();
        }
        return new Intent(Intent.ACTION_VIEW, link);
    }

    private List<ActivityInfo> matches(Intent intent, int flags, int user) throws RemoteException {
        List<ActivityInfo> activities = new ArrayList<>();
        for (Object match : android.packages.queryIntentActivities(intent, null, flags, user).getList()) {
            activities.add(((ResolveInfo) match).activityInfo);
        }
        return activities;
    }

    /** Only a work or clone profile, as for the companion: the shell could reach the private space as well. */
    private int userOf(Integer profile) throws CallFailure, RemoteException {
        if (profile == null || profile == android.user) {
            return android.user;
        }
        for (UserInfo other : android.users.getProfiles(android.user, true)) {
            if (other.id == profile && (other.isManagedProfile() || other.isCloneProfile())) {
                // Android would ask the owner to turn it on or to unlock it, and report no failure.
                if (other.isQuietModeEnabled() || !android.users.isUserUnlocked(profile)) {
                    throw new CallFailure(Failure.REJECTED, "that app's profile is paused, locked or not running");
                }
                return profile;
            }
        }
        throw new CallFailure(Failure.NOT_FOUND, "there is no such profile");
    }

    private static ActivityInfo openToApps(Intent intent, ActivityInfo activity) throws CallFailure {
        if (!activity.exported || activity.permission != null && !isSettingsPage(intent)) {
            throw closedToApps();
        }
        // Android would show a dialog in the app's place, and report no failure.
        if ((activity.applicationInfo.flags & ApplicationInfo.FLAG_SUSPENDED) != 0) {
            throw new CallFailure(Failure.REJECTED, "that app is suspended, by a policy or a limit on screen time");
        }
        return activity;
    }

    /** Some ask for a permission, such as that for Bluetooth, though a tap in Settings opens them too. */
    private static boolean isSettingsPage(Intent intent) {
        return intent.getAction().startsWith("android.settings.");
    }

    private static CallFailure closedToApps() {
        return new CallFailure(Failure.REJECTED, "Android does not let another app open that");
    }
}
