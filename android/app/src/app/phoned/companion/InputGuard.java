package app.phoned.companion;

import android.graphics.Point;
import android.graphics.Rect;
import android.os.SystemClock;
import app.phoned.companion.calls.Guard;
import app.phoned.companion.calls.Strokes;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Validity;
import app.phoned.companion.owner.OwnerGuard;
import app.phoned.companion.screen.Lock;
import app.phoned.companion.screen.ScreenSource;
import app.phoned.companion.screen.Screens;
import app.phoned.companion.screen.WindowLookup;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** Checks one input against the owner's state, the screen that it was meant for, and its deadline. */
final class InputGuard implements Guard {
    private final OwnerGuard owner;
    private final Lock lock;
    private final ScreenSource screen;
    private final Validity valid;
    /** Where each finger lands. Empty unless the input is a gesture, or the check for one. */
    private final List<Point> starts;
    /** On the background display, a window is the proof that the input was meant for it. */
    private final boolean needsWindow;

    private InputGuard(Call call, OwnerGuard owner, Lock lock, Screens screens) throws CallFailure {
        this.owner = owner;
        this.lock = lock;
        valid = call.validity();
        starts = startsOf(call);
        screen = screens.of(call.display());
        needsWindow = !screen.isMain() && !"check".equals(call.name());
    }

    /** Makes the first check. The owner's refusal comes before any fault of the request's own. */
    static InputGuard admit(Call call, OwnerGuard owner, Lock lock, Screens screens) throws CallFailure {
        owner.checkInput();
        InputGuard guard = new InputGuard(call, owner, lock, screens);
        guard.check();
        return guard;
    }

    ScreenSource screen() {
        return screen;
    }

    /** Only the look-up can take time, so all else follows it. */
    @Override
    public void check() throws CallFailure {
        boolean sameScreen = screen.display().isValid() && hasSameWindows() && hasSameRotation() && hasSameSize();
        owner.checkInput();
        lock.checkOpenTo(screen);
        if (needsWindow && valid.focusedWindow == null && (starts.isEmpty() || valid.touchedWindow == null)) {
            throw new CallFailure(Failure.WINDOW_CHANGED, "an input for the background display must name its window");
        }
        if (!sameScreen) {
            throw new CallFailure(Failure.WINDOW_CHANGED, "the input was meant for another window or rotation");
        }
        checkDeadline();
    }

    @Override
    public void checkLanding(Point from, Point to) throws CallFailure {
        if (screen.isMain()) {
            owner.checkGesture(from, to);
        } else {
            owner.checkInput();
        }
        checkDeadline();
    }

    private static List<Point> startsOf(Call call) throws CallFailure {
        if ("strokes".equals(call.name())) {
            return new Strokes(call).starts();
        }
        if ("check".equals(call.name()) && call.has("at")) {
            return Collections.singletonList(call.point("at"));
        }
        return "gesture".equals(call.name())
                ? Collections.singletonList(call.point("from"))
                : Collections.<Point>emptyList();
    }

    private boolean hasSameWindows() {
        boolean checksTouch = starts.size() > 1 || !starts.isEmpty() && valid.touchedWindow != null;
        if (valid.focusedWindow == null && !checksTouch) {
            return true;
        }
        WindowLookup windows = new WindowLookup(screen);
        return (valid.focusedWindow == null || windows.isFocused(valid.focusedWindow))
                && (!checksTouch || landsInOneWindow(windows));
    }

    private boolean landsInOneWindow(WindowLookup windows) {
        Integer wanted = valid.touchedWindow == null ? windows.topmostAt(starts.get(0)) : valid.touchedWindow;
        for (Point start : starts) {
            if (!Objects.equals(wanted, windows.topmostAt(start))) {
                return false;
            }
        }
        return true;
    }

    private boolean hasSameRotation() {
        return valid.rotation == null || valid.rotation == screen.display().getRotation();
    }

    /** A fold lays an app out anew in the same window. */
    private boolean hasSameSize() {
        if (valid.shortSide == null) {
            return true;
        }
        Rect display = screen.displayBounds();
        return valid.shortSide == Math.min(display.width(), display.height());
    }

    private void checkDeadline() throws CallFailure {
        long lateMs = SystemClock.elapsedRealtime() - valid.untilMs;
        if (lateMs >= 0) {
            throw new CallFailure(Failure.EXPIRED, "the input came " + lateMs + " ms after its deadline");
        }
    }
}
