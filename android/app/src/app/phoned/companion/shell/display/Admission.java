package app.phoned.companion.shell.display;

import android.os.RemoteException;
import android.os.SystemClock;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import java.util.List;

/** Has the last word on one input. The windows and the owner's controls are the service's to check, just before. */
final class Admission {
    private final AgentDisplay display;
    private final Custody custody;
    private final long untilMs;

    Admission(Call call, AgentDisplay display, Custody custody) throws CallFailure {
        this.display = display;
        this.custody = custody;
        untilMs = call.validity().untilMs;
    }

    /** Just before Android is called. Returns the tasks as they are now. */
    List<Task> check() throws CallFailure, RemoteException {
        display.checkExists();
        List<Task> tasks = custody.lookForAgent();
        if (display.isLockedOrDark()) {
            throw new CallFailure(Failure.LOCKED, "the phone is locked, or its screen is off");
        }
        long lateMs = SystemClock.elapsedRealtime() - untilMs;
        if (lateMs >= 0) {
            throw new CallFailure(Failure.EXPIRED, "the input came " + lateMs + " ms after its deadline");
        }
        return tasks;
    }

    /** Between the events of an input that has begun. */
    void checkStillAllowed() throws CallFailure, RemoteException {
        if (!custody.isAgentsTurn() || display.isLockedOrDark()) {
            throw new CallFailure(Failure.CANCELLED, "the lock or the end of the agent's turn cut the input short");
        }
    }
}
