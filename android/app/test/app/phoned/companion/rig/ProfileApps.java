package app.phoned.companion.rig;

import android.content.ComponentName;
import android.content.Context;
import android.content.pm.ActivityInfo;
import android.content.pm.IncrementalStatesInfo;
import android.content.pm.LauncherActivityInfo;
import android.content.pm.LauncherApps;
import android.graphics.Rect;
import android.os.Build;
import android.os.Bundle;
import android.os.Process;
import android.os.UserHandle;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

/** The system's side of {@link LauncherApps}: a work profile, and the icons in it. */
@Implements(LauncherApps.class)
public class ProfileApps {
    public static final int WORK = 10;

    public final List<ActivityInfo> icons = new CopyOnWriteArrayList<>();
    /** Each as the profile's id and the activity's class. */
    public final List<String> started = new CopyOnWriteArrayList<>();
    public volatile boolean forbidden;

    @Implementation
    protected List<UserHandle> getProfiles() {
        return List.of(Process.myUserHandle(), UserHandle.of(WORK));
    }

    @Implementation
    protected List<LauncherActivityInfo> getActivityList(String packageName, UserHandle profile) {
        if (forbidden) {
            throw new SecurityException("a policy forbids it");
        }
        return icons.stream().filter(icon -> packageName == null || packageName.equals(icon.packageName))
                .map(icon -> describe(icon, profile)).toList();
    }

    @Implementation
    protected void startMainActivity(ComponentName icon, UserHandle profile, Rect source, Bundle options) {
        started.add(profile.getIdentifier() + " " + icon.getClassName());
    }

    private static LauncherActivityInfo describe(ActivityInfo icon, UserHandle profile) {
        ClassParameter<Context> context = ClassParameter.from(Context.class, RuntimeEnvironment.getApplication());
        if (Build.VERSION.SDK_INT == Build.VERSION_CODES.R) {
            return ReflectionHelpers.callConstructor(LauncherActivityInfo.class, context,
                    ClassParameter.from(ActivityInfo.class, icon), ClassParameter.from(UserHandle.class, profile));
        }
        Class<?> type = ReflectionHelpers.loadClass(
                Thread.currentThread().getContextClassLoader(), "android.content.pm.LauncherActivityInfoInternal");
        Object internal = ReflectionHelpers.callConstructor(type, ClassParameter.from(ActivityInfo.class, icon),
                ClassParameter.from(IncrementalStatesInfo.class, new IncrementalStatesInfo(false, 1, 0)),
                ClassParameter.from(UserHandle.class, profile), ClassParameter.from(boolean.class, false));
        return ReflectionHelpers.callConstructor(
                LauncherActivityInfo.class, context, ClassParameter.from(type, internal));
    }
}
