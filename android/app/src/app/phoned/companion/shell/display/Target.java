package app.phoned.companion.shell.display;

import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;

/** A destination, resolved to the one activity that would open. */
final class Target {
    final App app;
    /** Names the activity, so that what is started is what was planned. */
    final Intent intent;
    final Kind kind;
    /** Whether the agent's own tasks of the app are closed first. */
    final boolean isFresh;
    private final ActivityInfo activity;

    enum Kind { ONLY_ICON, ONE_OF_SEVERAL_ICONS, PAGE }

    Target(Intent intent, ActivityInfo activity, int user, Kind kind, boolean isFresh) {
        this.app = new App(activity.packageName, user);
        this.intent = new Intent(intent).setComponent(new ComponentName(activity.packageName, activity.name));
        this.activity = activity;
        this.kind = kind;
        this.isFresh = isFresh;
    }

    /** Whether showing that task as it is amounts to opening this. A link or a page has to be delivered. */
    boolean isMetBy(Task task) {
        return task.app.equals(app) && task.place != Task.Place.CARD && !task.isTestScreen()
                && (kind == Kind.ONLY_ICON || kind == Kind.ONE_OF_SEVERAL_ICONS && isBaseOf(task));
    }

    /** Android ignores MULTIPLE_TASK for the other launch modes, and a new document may push an old one out. */
    boolean allowsSecondTask() {
        return activity.launchMode != ActivityInfo.LAUNCH_SINGLE_TASK
                && activity.launchMode != ActivityInfo.LAUNCH_SINGLE_INSTANCE
                && activity.documentLaunchMode == ActivityInfo.DOCUMENT_LAUNCH_NONE;
    }

    /** Under its own name or, for an alias, that of the activity behind it. */
    boolean isBaseOf(Task task) {
        return task.base != null && task.base.getPackageName().equals(activity.packageName)
                && (task.base.getClassName().equals(activity.name)
                        || task.base.getClassName().equals(activity.targetActivity));
    }
}
