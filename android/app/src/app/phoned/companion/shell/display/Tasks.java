package app.phoned.companion.shell.display;

import android.app.ActivityManager;
import android.app.ActivityOptions;
import android.app.ActivityTaskManager.RootTaskInfo;
import android.app.IActivityTaskManager;
import android.app.TaskInfo;
import android.content.Intent;
import android.os.Build;
import android.os.RemoteException;
import android.view.Display;
import android.view.WindowManager;
import android.window.WindowContainerTransaction;
import app.phoned.companion.shell.display.Task.Place;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Lists, starts and moves tasks. Whose they are is for {@link Custody} to know. */
final class Tasks {
    private final Services android;
    private final int display;

    Tasks(Services android, int display) {
        this.android = android;
        this.display = display;
    }

    /** Those of one display are in order, its top one first. Cards come last. */
    List<Task> list() throws RemoteException {
        // Recents first: a card that has given way to a new task is then never missing without that task being listed.
        List<ActivityManager.RecentTaskInfo> recents =
                android.tasks.getRecentTasks(Integer.MAX_VALUE, 0, android.user).getList();
        List<RootTaskInfo> roots = android.tasks.getAllRootTaskInfos();
        List<Task> tasks = new ArrayList<>();
        Set<Integer> running = new HashSet<>();
        for (TaskInfo info : android.tasks.getTasks(Integer.MAX_VALUE, false, false, Display.INVALID_DISPLAY)) {
            running.add(info.taskId);
            tasks.add(new Task(info, placeOf(info, roots)));
        }
        for (TaskInfo info : recents) {
            if (!running.contains(info.taskId)) {
                tasks.add(new Task(info, Place.CARD));
            }
        }
        return tasks;
    }

    /** False if Android declined. It has placed the task by the time that it answers. */
    boolean start(Intent intent, int user, int flags) throws RemoteException {
        // Without NO_USER_ACTION, the app that is left might go into picture-in-picture.
        Intent flagged = new Intent(intent)
                .addFlags(flags | Intent.FLAG_ACTIVITY_NEW_TASK | Intent.FLAG_ACTIVITY_NO_USER_ACTION);
        ActivityOptions options = ActivityOptions.makeBasic().setLaunchDisplayId(display);
        return ActivityManager.isStartResultSuccessful(android.tasks.startActivityAsUser(
                null, Services.SHELL, null, flagged, null, null, null, 0, 0, null, options.toBundle(), user));
    }

    /** On the display where it is. */
    void raise(Task task) throws RemoteException {
        android.tasks.moveTaskToFront(null, Services.SHELL, task.id, ActivityManager.MOVE_TASK_NO_USER_ACTION, null);
    }

    /** As it is. An intent would clear a singleTask app down to its first screen. */
    void bringHere(Task task) throws RemoteException {
        android.tasks.moveRootTaskToDisplay(task.id, display);
    }

    void sendToFront(Task task) throws RemoteException {
        android.tasks.moveRootTaskToDisplay(task.id, Display.DEFAULT_DISPLAY);
    }

    /** To the bottom of the main display, without ever showing there or taking the focus. */
    void sendBehind(Task task) throws RemoteException {
        if (Build.VERSION.SDK_INT >= 37) {
            try {
                IActivityTaskManager.class
                        .getMethod("moveRootTaskToDisplayOnTopOrBottom", int.class, int.class, boolean.class)
                        .invoke(android.tasks, task.id, Display.DEFAULT_DISPLAY, false);
                return;
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("Android did not move the task", e);
            }
        }
        // Older versions only move a task to the top. A hidden one covers nothing there and cannot have the focus, and
        // within the same call Android puts the owner's task back above it.
        apply(new WindowContainerTransaction().setHidden(task.token, true));
        WindowContainerTransaction last = new WindowContainerTransaction().setHidden(task.token, false);
        try {
            sendToFront(task);
            last.reorder(task.token, false);
        } finally {
            apply(last);
        }
        // The task has kept the title of focused app that it had on this display. No window's focus changes by this.
        android.tasks.focusTopTask(Display.DEFAULT_DISPLAY);
    }

    /** As a swipe in Recents does. Merely finishing its activities would leave a card there. */
    void remove(int id) throws RemoteException {
        android.tasks.removeTask(id);
    }

    /**
     * Whether the display's tasks move to the main one if this process is killed, instead of being destroyed. Android
     * heeds it from 16. Before that it goes by the flag that the display was made with.
     */
    void setOutlivesDisplay(boolean outlives) throws RemoteException {
        android.windows.setRemoveContentMode(display, outlives
                ? WindowManager.REMOVE_CONTENT_MODE_MOVE_TO_PRIMARY
                : WindowManager.REMOVE_CONTENT_MODE_DESTROY);
    }

    private void apply(WindowContainerTransaction change) throws RemoteException {
        android.tasks.getWindowOrganizerController().applyTransaction(change);
    }

    /** A root task's {@code visible} says only that no other task covers it, so it holds behind the lock screen too. */
    private Place placeOf(TaskInfo task, List<RootTaskInfo> roots) {
        if (task.displayId == display) {
            return Place.HERE;
        }
        for (RootTaskInfo root : roots) {
            if (root.visible && root.displayId == task.displayId) {
                for (int child : root.childTaskIds) {
                    if (child == task.taskId) {
                        return Place.IN_FRONT;
                    }
                }
            }
        }
        return task.isVisibleRequested ? Place.IN_FRONT : Place.BEHIND;
    }
}
