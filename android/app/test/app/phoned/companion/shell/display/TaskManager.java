package app.phoned.companion.shell.display;

import android.app.ActivityManager;
import android.app.ActivityOptions;
import android.app.ActivityTaskManager.RootTaskInfo;
import android.app.TaskInfo;
import android.app.WindowConfiguration;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ParceledListSlice;
import android.os.Binder;
import android.os.Bundle;
import android.window.IWindowContainerToken;
import android.window.IWindowOrganizerController;
import android.window.WindowContainerToken;
import android.window.WindowContainerTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Stands in for Android's task manager. It finds a task to reuse on any display, as ActivityStarter does, and notes
 * each time that a call covers the main screen. Tests act as the owner and as apps through it.
 */
final class TaskManager {
    static final int CARD = -1;

    final Map<ComponentName, ActivityInfo> activities = new HashMap<>();
    /** Launchers that finish at once, and the activity that each starts in a task. */
    final Map<ComponentName, ComponentName> trampolines = new HashMap<>();
    volatile boolean isLocked;
    volatile boolean ignoresLaunchDisplay;
    volatile boolean failsToMove;
    volatile int timesCovered;
    volatile int looks;
    /** The top one first. */
    private final List<Entry> entries = new ArrayList<>();
    private int lastId;

    static final class Entry {
        final Binder binder = new Binder();
        int id;
        int user;
        ComponentName base;
        ComponentName top;
        volatile int display;
        volatile int mode = WindowConfiguration.WINDOWING_MODE_FULLSCREEN;
        /** Stands for what the owner has done in it. */
        volatile boolean isWhole = true;
        volatile boolean isHidden;
    }

    synchronized Entry open(ComponentName activity, int display) {
        Entry entry = new Entry();
        lastId++;
        entry.id = lastId;
        entry.base = activity;
        entry.top = activity;
        move(entry, display, true);
        return entry;
    }

    synchronized void move(Entry entry, int display, boolean onTop) {
        entries.remove(entry);
        entries.add(onTop ? 0 : entries.size(), entry);
        entry.display = display;
    }

    synchronized List<Entry> on(int display) {
        return entries.stream().filter(entry -> entry.display == display).toList();
    }

    synchronized boolean has(Entry entry) {
        return entries.contains(entry);
    }

    /** Answers a call of IActivityTaskManager or of its window organizer. */
    synchronized Object answer(String method, Object... arguments) {
        Entry front = front();
        Object result = switch (method) {
            case "getTasks" -> running();
            case "getRecentTasks" -> new ParceledListSlice<>(
                    entries.stream().map(entry -> fill(new ActivityManager.RecentTaskInfo(), entry)).toList());
            case "getAllRootTaskInfos" ->
                    entries.stream().filter(entry -> entry.display != CARD).map(this::root).toList();
            case "getWindowOrganizerController" -> Handset.standIn(IWindowOrganizerController.class, this::answer);
            case "startActivityAsUser" -> start((Intent) arguments[3], (Bundle) arguments[10], (int) arguments[11]);
            case "removeTask" -> entries.removeIf(entry -> entry.id == (int) arguments[0]);
            default -> change(method, arguments);
        };
        if (!front.equals(front())) {
            timesCovered++;
        }
        return result;
    }

    private Object change(String method, Object... arguments) {
        switch (method) {
            case "moveTaskToFront" -> move(byId(arguments[2]), byId(arguments[2]).display, true);
            case "moveRootTaskToDisplay", "moveRootTaskToDisplayOnTopOrBottom" -> {
                if (failsToMove) {
                    throw new IllegalStateException("no moves today");
                }
                move(byId(arguments[0]), (int) arguments[1], arguments.length == 2 || (boolean) arguments[2]);
            }
            case "applyTransaction" -> apply((WindowContainerTransaction) arguments[0]);
            case "focusTopTask" -> { }
            default -> throw new UnsupportedOperationException(method);
        }
        return null;
    }

    private void apply(WindowContainerTransaction transaction) {
        for (Entry entry : List.copyOf(entries)) {
            WindowContainerTransaction.Change change = transaction.getChanges().get(entry.binder);
            if (change != null) {
                entry.isHidden = change.getHidden();
            }
            transaction.getHierarchyOps().stream().filter(step -> entry.binder.equals(step.getContainer()))
                    .forEach(step -> move(entry, entry.display, step.getToTop()));
        }
    }

    private int start(Intent intent, Bundle options, int user) {
        int display = ignoresLaunchDisplay ? 0 : ActivityOptions.fromBundle(options).getLaunchDisplayId();
        ComponentName next = trampolines.get(intent.getComponent());
        start(next == null ? intent.getComponent() : next, next == null ? intent.getFlags() : 0, display, user);
        return ActivityManager.START_SUCCESS;
    }

    synchronized void start(ComponentName activity, int flags, int display, int user) {
        int mode = activities.get(activity).launchMode;
        boolean isSingle = mode == ActivityInfo.LAUNCH_SINGLE_TASK || mode == ActivityInfo.LAUNCH_SINGLE_INSTANCE;
        boolean isMultiple = (flags & Intent.FLAG_ACTIVITY_MULTIPLE_TASK) != 0;
        List<Entry> same = entries.stream().filter(entry -> entry.base.equals(activity) && entry.user == user).toList();
        List<Entry> running = same.stream().filter(entry -> entry.display != CARD).toList();
        if (running.isEmpty() || isMultiple && !isSingle) {
            if (!isMultiple) {
                entries.removeAll(same);
            }
            open(activity, display).user = user;
        } else {
            Entry found = running.stream().filter(entry -> entry.display == display).findFirst().orElse(running.get(0));
            found.isWhole &= !isSingle && (flags & Intent.FLAG_ACTIVITY_CLEAR_TASK) == 0;
            move(found, display, true);
        }
    }

    private List<ActivityManager.RunningTaskInfo> running() {
        looks++;
        return entries.stream().filter(entry -> entry.display != CARD)
                .map(entry -> fill(new ActivityManager.RunningTaskInfo(), entry)).toList();
    }

    private RootTaskInfo root(Entry entry) {
        RootTaskInfo root = fill(new RootTaskInfo(), entry);
        root.visible = isUncovered(entry);
        root.childTaskIds = new int[] {entry.id};
        return root;
    }

    private <T extends TaskInfo> T fill(T info, Entry entry) {
        info.taskId = entry.id;
        info.userId = entry.user;
        info.displayId = entry.display;
        info.parentTaskId = -1;
        info.realActivity = entry.base;
        info.baseActivity = entry.display == CARD ? null : entry.base;
        info.topActivity = entry.display == CARD ? null : entry.top;
        info.isVisibleRequested = !isLocked && isUncovered(entry);
        info.token =
                new WindowContainerToken(Handset.standIn(IWindowContainerToken.class, (name, none) -> entry.binder));
        info.configuration.windowConfiguration.setWindowingMode(entry.mode);
        info.configuration.windowConfiguration.setActivityType(WindowConfiguration.ACTIVITY_TYPE_STANDARD);
        return info;
    }

    private boolean isUncovered(Entry entry) {
        return entry.mode == WindowConfiguration.WINDOWING_MODE_PINNED || entry.equals(topOf(entry.display));
    }

    private Entry front() {
        return topOf(0);
    }

    private Entry topOf(int display) {
        return on(display).stream().filter(entry -> !entry.isHidden).findFirst().orElse(null);
    }

    private Entry byId(Object id) {
        return entries.stream().filter(entry -> id.equals(entry.id)).findFirst().orElseThrow();
    }
}
