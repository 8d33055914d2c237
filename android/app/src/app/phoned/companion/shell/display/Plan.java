package app.phoned.companion.shell.display;

import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.shell.display.Task.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What starting a target would do to the owner's tasks. */
final class Plan {
    final Way way;
    /** The task to show as it is. Null if the target's intent is to be started. */
    final Task task;

    enum Way { APART, BORROW, IN_FRONT }

    private Plan(Way way, Task task) {
        this.way = way;
        this.task = task;
    }

    /** {@code own} has the ids of the agent's own tasks. */
    static Plan of(Target target, List<Task> tasks, Set<Integer> own) throws CallFailure {
        Task here = null;
        List<Task> owners = new ArrayList<>();
        for (Task task : tasks) {
            if (task.isTestScreen()) {
                continue;
            }
            if (task.place == Place.IN_FRONT && task.shows(target.app)) {
                return new Plan(Way.IN_FRONT, null);
            }
            boolean isOwn = own.contains(task.id);
            if (task.place != Place.HERE) {
                if (!isOwn && task.app.equals(target.app)) {
                    owners.add(task);
                }
            } else if (here == null && target.isMetBy(task) && !(isOwn && target.isFresh)) {
                here = task;
            }
        }
        return here != null || leavesAlone(target, owners) ? new Plan(Way.APART, here) : borrowing(target, owners);
    }

    /**
     * A launcher that only hands on to another activity would take the owner's task with it, whatever flags it was
     * started with. No manifest says which do that. One that is still at the bottom of each of their tasks does not.
     */
    private static boolean leavesAlone(Target target, List<Task> owners) {
        for (Task task : owners) {
            if (!target.allowsSecondTask() || !target.isBaseOf(task)) {
                return false;
            }
        }
        return true;
    }

    private static Plan borrowing(Target target, List<Task> owners) throws CallFailure {
        Task wanted = null;
        for (Task task : owners) {
            if (task.place != Place.CARD && !task.isMovable) {
                throw new CallFailure(Failure.REJECTED,
                        "the owner keeps that app in a split screen or a window, which could not be put back");
            }
            if (wanted == null && target.isMetBy(task)) {
                wanted = task;
            }
        }
        return new Plan(Way.BORROW, wanted);
    }
}
