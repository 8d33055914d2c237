package app.phoned.companion.calls;

import android.content.ActivityNotFoundException;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.net.Uri;
import android.os.FileUriExposedException;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import java.util.HashSet;
import java.util.Set;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Lists and starts apps. Android lets a bound accessibility service start activities from the background. */
public final class Apps {
    private final Context context;

    public Apps(Context context) {
        this.context = context;
    }

    /** Each package once, under the label that its first launcher entry shows. */
    public Outcome list() throws JSONException {
        PackageManager packages = context.getPackageManager();
        Intent launchers = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
        Set<String> seen = new HashSet<>();
        JSONArray apps = new JSONArray();
        for (ResolveInfo entry : packages.queryIntentActivities(launchers, 0)) {
            String name = entry.activityInfo.packageName;
            if (seen.add(name)) {
                apps.put(new JSONObject().put("package", name).put("label", entry.loadLabel(packages).toString()));
            }
        }
        return Outcome.of("apps", "apps", apps);
    }

    public Outcome launch(String packageName, Guard guard) throws CallFailure {
        // An empty name would match every app.
        Intent intent =
                packageName.isEmpty() ? null : context.getPackageManager().getLaunchIntentForPackage(packageName);
        if (intent == null) {
            throw new CallFailure(Failure.NOT_FOUND, "no such app, or it has no launcher entry");
        }
        guard.check();
        // Made equal to a launcher's intent, so that a running task comes back as it was instead of growing.
        return start(intent.setPackage(null).addFlags(Intent.FLAG_ACTIVITY_RESET_TASK_IF_NEEDED));
    }

    /** The link is only ever data to view: an {@code intent:} link is not unpacked. */
    public Outcome openLink(String url, String packageName) throws CallFailure {
        Uri link = Uri.parse(url).normalizeScheme();
        if (link.getScheme() == null) {
            throw new CallFailure(Failure.BAD_REQUEST, "the link has no scheme");
        }
        return start(new Intent(Intent.ACTION_VIEW, link).setPackage(packageName.isEmpty() ? null : packageName));
    }

    private Outcome start(Intent intent) throws CallFailure {
        try {
            context.startActivity(intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
            return Outcome.DONE;
        } catch (ActivityNotFoundException e) {
            throw new CallFailure(Failure.NOT_FOUND, "no app opens that", e);
        } catch (SecurityException | FileUriExposedException e) {
            throw new CallFailure(Failure.REJECTED, "Android does not let another app open that", e);
        }
    }
}
