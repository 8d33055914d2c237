package app.phoned.companion.calls;

import android.content.Context;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.Signature;
import android.os.PowerManager;
import app.phoned.companion.link.Outcome;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** What the daemon's doctor asks about this app, Termux and its add-ons when it has no adb. */
public final class Packages {
    private static final String LOCAL_NETWORK = "android.permission.ACCESS_LOCAL_NETWORK";
    private static final String[] TERMUX = {
        "com.termux", "com.termux.api", "com.termux.boot", "com.termux.styling", "com.termux.tasker",
        "com.termux.widget", "com.termux.window",
    };

    private final Context context;

    public Packages(Context context) {
        this.context = context;
    }

    /** Those that are installed in this app's own profile. */
    public Outcome describe() throws JSONException {
        JSONArray found = new JSONArray();
        add(found, context.getPackageName());
        for (String name : TERMUX) {
            add(found, name);
        }
        return Outcome.of("packages", "packages", found);
    }

    private void add(JSONArray found, String name) throws JSONException {
        PackageManager packages = context.getPackageManager();
        PackageInfo info;
        try {
            info = packages.getPackageInfo(name, PackageManager.GET_SIGNING_CERTIFICATES);
        } catch (PackageManager.NameNotFoundException absent) {
            return;
        }
        found.put(new JSONObject()
                .put("package", name)
                .put("target_api", info.applicationInfo.targetSdkVersion)
                .put("signer", signer(info))
                .put("battery_exempt", context.getSystemService(PowerManager.class).isIgnoringBatteryOptimizations(name))
                .put("local_network",
                        packages.checkPermission(LOCAL_NETWORK, name) == PackageManager.PERMISSION_GRANTED));
    }

    /** The short form that {@code dumpsys package} prints. */
    private static String signer(PackageInfo info) {
        Signature[] signers = info.signingInfo == null ? null : info.signingInfo.getApkContentsSigners();
        return signers == null || signers.length == 0 ? "" : Integer.toHexString(signers[0].hashCode());
    }
}
