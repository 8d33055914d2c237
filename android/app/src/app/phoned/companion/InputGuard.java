package app.phoned.companion;

import android.graphics.Point;
import android.os.SystemClock;
import app.phoned.companion.calls.Guard;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Validity;
import app.phoned.companion.owner.OwnerGuard;
import app.phoned.companion.screen.ScreenSource;
import app.phoned.companion.screen.WindowLookup;

/** Checks one input against the owner's state, the screen that it was meant for, and its deadline. */
final class InputGuard implements Guard {
    private final OwnerGuard owner;
    private final ScreenSource screen;
    private final Validity valid;
    /** Null unless the input is a gesture. */
    private final Point start;

    private InputGuard(Call call, OwnerGuard owner, ScreenSource screen) throws CallFailure {
        this.owner = owner;
        this.screen = screen;
        valid = call.validity();
        start = "gesture".equals(call.name()) ? call.point("from") : null;
    }

    /** Makes the first check. The owner's refusal comes before any fault of the request's own. */
    static Guard admit(Call call, OwnerGuard owner, ScreenSource screen) throws CallFailure {
        owner.checkInput();
        Guard guard = new InputGuard(call, owner, screen);
        guard.check();
        return guard;
    }

    /** Only the look-up can take time, so all else follows it. */
    @Override
    public void check() throws CallFailure {
        boolean sameScreen = hasSameWindows() && hasSameRotation();
        owner.checkInput();
        if (!sameScreen) {
            throw new CallFailure(Failure.WINDOW_CHANGED, "the input was meant for another window or rotation");
        }
        checkDeadline();
    }

    @Override
    public void checkLanding(Point from, Point to) throws CallFailure {
        owner.checkGesture(from, to);
        checkDeadline();
    }

    private boolean hasSameWindows() {
        boolean checksTouch = valid.touchedWindow != null && start != null;
        if (valid.focusedWindow == null && !checksTouch) {
            return true;
        }
        WindowLookup windows = new WindowLookup(screen);
        return (valid.focusedWindow == null || windows.isFocused(valid.focusedWindow))
                && (!checksTouch || windows.isTopmostAt(valid.touchedWindow, start));
    }

    private boolean hasSameRotation() {
        return valid.rotation == null || valid.rotation == screen.display().getRotation();
    }

    private void checkDeadline() throws CallFailure {
        long lateMs = SystemClock.elapsedRealtime() - valid.untilMs;
        if (lateMs >= 0) {
            throw new CallFailure(Failure.EXPIRED, "the input came " + lateMs + " ms after its deadline");
        }
    }
}
