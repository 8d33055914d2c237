package app.phoned.companion.shell.display;

import android.app.ActivityTaskManager;
import android.app.TaskInfo;
import android.app.WindowConfiguration;
import android.content.ComponentName;
import android.window.WindowContainerToken;

/** One of Android's tasks, at one moment. */
final class Task {
    static final ComponentName TEST_SCREEN =
            new ComponentName("app.phoned.companion", "app.phoned.companion.TestActivity");

    final int id;
    final Place place;
    /** The app that it was started for. */
    final App app;
    final WindowContainerToken token;
    /** The activity at its bottom. Null for a card. */
    final ComponentName base;
    /** An ordinary task that fills a display. Half of a split screen, a bubble or Home could not be put back. */
    final boolean isMovable;
    private final App topApp;

    enum Place {
        /** On the agent's display. */
        HERE,
        /** On a display of the owner's, and showing, or covered only by the lock screen or the shade. */
        IN_FRONT,
        /** On a display of the owner's, behind other tasks. */
        BEHIND,
        /** Only a card in Recents, with no running activity. */
        CARD
    }

    Task(TaskInfo info, Place place) {
        id = info.taskId;
        this.place = place;
        token = info.token;
        base = info.baseActivity;
        app = appOf(info.realActivity == null ? base : info.realActivity, info.userId);
        topApp = appOf(info.topActivity, info.userId);
        isMovable = info.parentTaskId == ActivityTaskManager.INVALID_TASK_ID
                && info.getWindowingMode() == WindowConfiguration.WINDOWING_MODE_FULLSCREEN
                && info.getActivityType() == WindowConfiguration.ACTIVITY_TYPE_STANDARD;
    }

    /** Also if it is another app's task with a screen of this one on top. */
    boolean shows(App wanted) {
        return app.equals(wanted) || topApp.equals(wanted);
    }

    boolean isTestScreen() {
        return TEST_SCREEN.equals(base);
    }

    private static App appOf(ComponentName activity, int user) {
        return new App(activity == null ? "" : activity.getPackageName(), user);
    }
}
