package app.phoned.companion.shell.display;

import android.content.Intent;
import android.os.RemoteException;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.shell.display.Plan.Way;
import app.phoned.companion.shell.display.Task.Place;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.json.JSONException;
import org.json.JSONObject;

/** Plans starts and carries them out, and checks where each one landed. */
final class Starts {
    private final Custody custody;
    private final Tasks tasks;

    Starts(Custody custody) {
        this.custody = custody;
        this.tasks = custody.tasks;
    }

    Outcome plan(Target target) throws CallFailure, RemoteException, JSONException {
        synchronized (custody) {
            List<Task> all = custody.lookForAgent();
            Plan plan = Plan.of(target, all, custody.own());
            boolean isOpen = false;
            for (Task task : all) {
                isOpen |= task.place == Place.HERE && !task.isTestScreen() && task.app.equals(target.app);
            }
            return Outcome.of("plan", new JSONObject()
                    .put("package", target.app.packageName)
                    .put("way", plan.way.name().toLowerCase(Locale.ROOT))
                    .put("is_open", isOpen)
                    .toString());
        }
    }

    void start(Target target, boolean mayBorrow, Admission admission) throws CallFailure, RemoteException {
        synchronized (custody) {
            List<Task> before = admission.check();
            Plan plan = Plan.of(target, before, custody.own());
            if (plan.way == Way.IN_FRONT) {
                throw new CallFailure(Failure.IN_USE, "the owner has that app on their screen");
            }
            boolean borrows = plan.way == Way.BORROW;
            if (borrows && !mayBorrow) {
                throw new CallFailure(Failure.IN_USE, "it would take the owner's task of that app");
            }
            if (target.isFresh) {
                custody.closeOwn(target.app.packageName, target.app.user);
            }
            if (borrows) {
                custody.allowBorrowing(target.app);
            }
            if (plan.task == null) {
                launch(target.intent, target.app.user, borrows ? 0 : Intent.FLAG_ACTIVITY_MULTIPLE_TASK);
            } else if (borrows) {
                tasks.bringHere(plan.task);
            } else {
                tasks.raise(plan.task);
            }
            checkLanding(target.app, before);
        }
    }

    void openTestScreen(int user, Admission admission) throws CallFailure, RemoteException {
        synchronized (custody) {
            List<Task> before = admission.check();
            // Android looks on this display first, so CLEAR_TASK leaves a test screen on the main one alone.
            launch(new Intent().setComponent(Task.TEST_SCREEN), user,
                    hasTestScreen(before) ? Intent.FLAG_ACTIVITY_CLEAR_TASK : Intent.FLAG_ACTIVITY_MULTIPLE_TASK);
            if (!hasTestScreen(custody.look())) {
                throw new CallFailure(Failure.INTERNAL, "the test screen did not open on the agent's display");
            }
        }
    }

    private void launch(Intent intent, int user, int flags) throws CallFailure, RemoteException {
        try {
            if (!tasks.start(intent, user, flags)) {
                throw new CallFailure(Failure.REJECTED, "Android declined to open that");
            }
        } catch (SecurityException e) {
            throw new CallFailure(Failure.REJECTED, "Android or a policy does not let the shell open that", e);
        }
    }

    /** Android reports success wherever it has put the task. */
    private void checkLanding(App app, List<Task> before) throws CallFailure, RemoteException {
        Set<Integer> known = new HashSet<>();
        for (Task task : before) {
            known.add(task.id);
        }
        Task stray = null;
        for (Task task : custody.look()) {
            boolean isNew = !known.contains(task.id);
            // A new task of another app is one that a link was handed on to.
            if (task.place == Place.HERE && (isNew || task.shows(app))) {
                checkNotEnded();
                return;
            }
            if (task.place == Place.IN_FRONT && isNew && task.app.equals(app)) {
                stray = task;
            }
        }
        if (stray != null) {
            // It is a moment old, so it holds nothing of the owner's, and it covers what they were using.
            tasks.remove(stray.id);
            throw new CallFailure(Failure.CANCELLED, "Android opened that on the main screen, so it was closed again");
        }
        checkNotEnded();
        throw new CallFailure(Failure.INTERNAL, "that was started, but is not on the agent's display");
    }

    private void checkNotEnded() throws CallFailure {
        if (custody.hasEnded()) {
            throw new CallFailure(Failure.CANCELLED, "the start met an app that the owner is using");
        }
    }

    private static boolean hasTestScreen(List<Task> tasks) {
        for (Task task : tasks) {
            if (task.place == Place.HERE && task.isTestScreen()) {
                return true;
            }
        }
        return false;
    }
}
