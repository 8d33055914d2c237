package app.phoned.companion.shell.display;

import android.os.RemoteException;
import android.util.Log;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Server;
import app.phoned.companion.shell.display.Task.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Knows whose each task on the display is, by comparing one look at all tasks with the last, and sees to it that the
 * owner gets theirs back. A task is the agent's own only if it was first seen on the display.
 * Whoever acts on a look holds this object's lock from the look to the deed.
 */
final class Custody {
    final Tasks tasks;
    private final Said said;
    /** Includes those that have finished, and are only a card in Recents. */
    private final Set<Integer> own = new HashSet<>();
    private final Set<Integer> owners = new HashSet<>();
    /** The apps whose tasks the owner has agreed to lend. */
    private final Set<App> lent = new HashSet<>();
    private Map<Integer, Task> last = new HashMap<>();
    private boolean outlivesDisplay;
    private volatile boolean isHandedOver;
    private volatile boolean hasEnded;

    Custody(Tasks tasks, Said said) {
        this.tasks = tasks;
        this.said = said;
    }

    synchronized void begin() throws RemoteException {
        // Android keeps such settings under the display's name, and the last process may have been killed.
        tasks.setOutlivesDisplay(false);
        look();
    }

    boolean hasEnded() {
        return hasEnded;
    }

    boolean isAgentsTurn() {
        return !hasEnded && !isHandedOver;
    }

    synchronized Set<Integer> own() {
        return Collections.unmodifiableSet(own);
    }

    /** Looks, and fails if the agent's turn is over. */
    synchronized List<Task> lookForAgent() throws CallFailure, RemoteException {
        List<Task> now = look();
        if (!isAgentsTurn()) {
            throw new CallFailure(Failure.IN_USE, "the owner has taken over from the agent's display");
        }
        return now;
    }

    synchronized List<Task> look() throws RemoteException {
        List<Task> now = tasks.list();
        Map<Integer, Task> before = last;
        last = new HashMap<>();
        List<Task> taken = new ArrayList<>();
        for (Task task : now) {
            last.put(task.id, task);
            Task earlier = before.get(task.id);
            boolean wasHere = earlier != null && earlier.place == Place.HERE;
            if (task.place != Place.HERE) {
                noteElsewhere(task);
            } else if (!owners.contains(task.id) && !own.contains(task.id)) {
                (replacesCard(task, before) ? owners : own).add(task.id);
            } else if (owners.contains(task.id) && !wasHere && (wasInFront(earlier) || !lent.contains(task.app))) {
                taken.add(task);
            }
        }
        for (Task task : taken) {
            giveBack(task, wasInFront(before.get(task.id)));
        }
        if (taken.isEmpty()) {
            watchOwner(now, before);
        } else if (end()) {
            said.tookTask(taken.get(0).app.packageName);
        }
        protectBorrowed(!borrowed(now).isEmpty());
        return now;
    }

    /** Comes before the task is moved, so that it is never here unprotected. */
    synchronized void allowBorrowing(App app) throws RemoteException {
        lent.add(app);
        protectBorrowed(true);
    }

    /** Those of the last look. Each profile's if {@code user} is null. */
    synchronized void closeOwn(String packageName, Integer user) throws RemoteException {
        for (Task task : new ArrayList<>(last.values())) {
            if (own.contains(task.id) && task.app.packageName.equals(packageName)
                    && (user == null || user == task.app.user)) {
                tasks.remove(task.id);
            }
        }
    }

    synchronized void closeApp(String packageName) throws CallFailure, RemoteException {
        for (Task task : borrowed(lookForAgent())) {
            if (task.app.packageName.equals(packageName)) {
                giveBack(task, false);
            }
        }
        closeOwn(packageName, null);
        for (App app : new ArrayList<>(lent)) {
            if (app.packageName.equals(packageName)) {
                lent.remove(app);
            }
        }
        for (Task task : borrowed(look())) {
            if (task.app.packageName.equals(packageName)) {
                throw new CallFailure(Failure.INTERNAL, "Android did not move the owner's task back");
            }
        }
    }

    synchronized void handOver() throws CallFailure, RemoteException {
        for (Task task : lookForAgent()) {
            if (task.place == Place.HERE) {
                tasks.sendToFront(task);
                isHandedOver = true;
                look();
                return;
            }
        }
        throw new CallFailure(Failure.NOT_FOUND, "no app is on the agent's display");
    }

    /** Leaves nothing of the owner's on the display, and nothing of the agent's in Recents. */
    synchronized void finish() throws RemoteException {
        hasEnded = true;
        List<Task> now;
        try {
            now = look();
        } catch (RemoteException | RuntimeException e) {
            Log.w(Server.LOG_TAG, "going by the last look at the tasks", e);
            now = new ArrayList<>(last.values());
        }
        for (Task task : borrowed(now)) {
            giveBack(task, false);
        }
        for (int id : own) {
            // The test screen leaves no card, and removing a task asks Android to end its app: here, the companion.
            if (!last.containsKey(id) || !last.get(id).isTestScreen()) {
                tasks.remove(id);
            }
        }
        // Whatever could not be given back still has its chance when the display goes.
        look();
    }

    /** A task that runs on a display of the owner's is theirs from then on, whoever started it. */
    private void noteElsewhere(Task task) {
        if (task.place != Place.CARD) {
            own.remove(task.id);
        }
        if (!own.contains(task.id)) {
            owners.add(task.id);
        }
    }

    /** Android drops an app's card when the app gets a new task, which is then all that the owner has of it. */
    private boolean replacesCard(Task task, Map<Integer, Task> before) {
        for (Task card : before.values()) {
            if (card.place == Place.CARD && owners.contains(card.id) && card.app.equals(task.app)) {
                return !task.isTestScreen();
            }
        }
        return false;
    }

    private void watchOwner(List<Task> now, Map<Integer, Task> before) {
        for (Task task : now) {
            Task earlier = before.get(task.id);
            boolean hasLeft = earlier != null && earlier.place == Place.HERE
                    && (task.place == Place.IN_FRONT || task.place == Place.BEHIND);
            boolean isWanted = hasLeft || task.place == Place.HERE && isInFront(task.app, now);
            if (isWanted && !task.app.isSystemDialog() && !task.isTestScreen() && end()) {
                said.ownerOpened(task.app.packageName);
            }
        }
    }

    private static boolean isInFront(App app, List<Task> now) {
        for (Task task : now) {
            if (task.place == Place.IN_FRONT && task.shows(app) && !task.isTestScreen()) {
                return true;
            }
        }
        return false;
    }

    private static boolean wasInFront(Task earlier) {
        return earlier != null && earlier.place == Place.IN_FRONT;
    }

    /** True if the daemon is to be told why: once, and not after it has handed the display over itself. */
    private boolean end() {
        boolean isNews = isAgentsTurn();
        hasEnded |= isNews;
        return isNews;
    }

    /** Leaves out those that have been given back since {@code now}. */
    private List<Task> borrowed(List<Task> now) {
        List<Task> borrowed = new ArrayList<>();
        for (Task task : now) {
            if (task.place == Place.HERE && owners.contains(task.id) && last.containsKey(task.id)) {
                borrowed.add(task);
            }
        }
        return borrowed;
    }

    /** In front is better than lost. If that fails too the task stays borrowed, and the others still get their turn. */
    private void giveBack(Task task, boolean inFront) {
        if (!inFront && tryToSend(task, false) || tryToSend(task, true)) {
            // So that the next look does not take its leaving for the owner's doing.
            last.remove(task.id);
        }
    }

    private boolean tryToSend(Task task, boolean inFront) {
        try {
            if (inFront) {
                tasks.sendToFront(task);
            } else {
                tasks.sendBehind(task);
            }
            return true;
        } catch (RemoteException | RuntimeException | LinkageError e) {
            Log.w(Server.LOG_TAG, "a task could not be given back", e);
            return false;
        }
    }

    private void protectBorrowed(boolean hasBorrowed) throws RemoteException {
        if (hasBorrowed != outlivesDisplay) {
            tasks.setOutlivesDisplay(hasBorrowed);
            outlivesDisplay = hasBorrowed;
        }
    }
}
