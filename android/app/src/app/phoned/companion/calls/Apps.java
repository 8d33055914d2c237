package app.phoned.companion.calls;

import android.content.ActivityNotFoundException;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.ApplicationInfo;
import android.content.pm.LauncherActivityInfo;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.net.Uri;
import android.os.FileUriExposedException;
import android.os.Process;
import android.os.UserHandle;
import android.util.Log;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.link.Server;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Lists and starts apps. Android lets a bound accessibility service start activities from the background. */
public final class Apps {
    private final Context context;
    private final Profiles profiles;

    public Apps(Context context) {
        this.context = context;
        profiles = new Profiles(context);
    }

    /** Each launcher icon, those of the app's own profile first. */
    public Outcome list() throws JSONException {
        PackageManager packages = context.getPackageManager();
        JSONArray apps = new JSONArray();
        for (ResolveInfo icon : packages.queryIntentActivities(launcherIntent(), 0)) {
            apps.put(describe(componentOf(icon), icon.loadLabel(packages)));
        }
        for (UserHandle profile : profiles.others()) {
            try {
                for (LauncherActivityInfo icon : profiles.icons(null, profile)) {
                    apps.put(describe(icon.getComponentName(), icon.getLabel()).put("profile", Profiles.idOf(profile)));
                }
            } catch (SecurityException e) {
                Log.w(Server.LOG_TAG, "a profile's apps may not be listed", e);
            }
        }
        return Outcome.of("apps", "apps", apps);
    }

    /**
     * An empty {@code activity} is the package's first icon, and a null {@code profile} this app's own. Only there can
     * {@code fresh} clear the app's task.
     */
    public Outcome launch(String packageName, String activity, Integer profile, boolean fresh, Guard guard)
            throws CallFailure {
        // An empty name would match every app.
        if (packageName.isEmpty()) {
            throw noIcon(activity);
        }
        if (profile != null && profile != Profiles.idOf(Process.myUserHandle())) {
            return launchElsewhere(packageName, activity, profile, guard);
        }
        Intent wanted = launcherIntent().setPackage(packageName);
        for (ResolveInfo icon : context.getPackageManager().queryIntentActivities(wanted, 0)) {
            if (isIcon(componentOf(icon), activity)) {
                checkNotSuspended(icon.activityInfo.applicationInfo);
                guard.check();
                // Equal to a launcher's intent, so that a running task comes back as it was instead of growing.
                return start(launcherIntent().setComponent(componentOf(icon))
                        .addFlags(fresh ? Intent.FLAG_ACTIVITY_CLEAR_TASK : Intent.FLAG_ACTIVITY_RESET_TASK_IF_NEEDED));
            }
        }
        throw noIcon(activity);
    }

    /** The link is only ever data to view: an {@code intent:} link is not unpacked. */
    public Outcome openLink(String url, String packageName) throws CallFailure {
        Uri link = Uri.parse(url).normalizeScheme();
        if (link.getScheme() == null) {
            throw new CallFailure(Failure.BAD_REQUEST, "the link has no scheme");
        }
        return start(new Intent(Intent.ACTION_VIEW, link).setPackage(packageName.isEmpty() ? null : packageName));
    }

    private Outcome launchElsewhere(String packageName, String activity, int id, Guard guard) throws CallFailure {
        try {
            UserHandle profile = profiles.running(id);
            for (LauncherActivityInfo icon : profiles.icons(packageName, profile)) {
                if (isIcon(icon.getComponentName(), activity)) {
                    checkNotSuspended(icon.getApplicationInfo());
                    guard.check();
                    profiles.start(icon, profile);
                    return Outcome.DONE;
                }
            }
        } catch (ActivityNotFoundException e) {
            throw new CallFailure(Failure.NOT_FOUND, "that app has just gone from its profile", e);
        } catch (SecurityException e) {
            throw new CallFailure(Failure.REJECTED, "Android or a policy keeps the companion out of that profile", e);
        }
        throw noIcon(activity);
    }

    /** Android would show a dialog in the app's place, and report no failure. */
    private static void checkNotSuspended(ApplicationInfo app) throws CallFailure {
        if ((app.flags & ApplicationInfo.FLAG_SUSPENDED) != 0) {
            throw new CallFailure(Failure.REJECTED, "that app is suspended, by a policy or a limit on screen time");
        }
    }

    private static boolean isIcon(ComponentName icon, String activity) {
        return activity.isEmpty() || activity.equals(icon.getClassName());
    }

    private static CallFailure noIcon(String activity) {
        return new CallFailure(Failure.NOT_FOUND,
                activity.isEmpty() ? "no such app, or it has no launcher entry" : "no such app, or no such icon of it");
    }

    private static Intent launcherIntent() {
        return new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
    }

    private static ComponentName componentOf(ResolveInfo icon) {
        return new ComponentName(icon.activityInfo.packageName, icon.activityInfo.name);
    }

    private static JSONObject describe(ComponentName icon, CharSequence label) throws JSONException {
        return new JSONObject()
                .put("package", icon.getPackageName())
                .put("label", String.valueOf(label))
                .put("activity", icon.getClassName());
    }

    private Outcome start(Intent intent) throws CallFailure {
        try {
            context.startActivity(intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK), MainDisplay.options().toBundle());
            return Outcome.DONE;
        } catch (ActivityNotFoundException e) {
            throw new CallFailure(Failure.NOT_FOUND, "no app opens that", e);
        } catch (SecurityException | FileUriExposedException e) {
            throw new CallFailure(Failure.REJECTED, "Android does not let another app open that", e);
        }
    }
}
