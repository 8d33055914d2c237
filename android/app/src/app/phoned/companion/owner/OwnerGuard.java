package app.phoned.companion.owner;

import android.graphics.Point;
import android.graphics.Rect;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;

/** Refuses input on the owner's behalf. The daemon checks too, but hears of a finger only after it has landed. */
public final class OwnerGuard {
    private final Owner owner;

    public OwnerGuard(Owner owner) {
        this.owner = owner;
    }

    public void checkInput() throws CallFailure {
        if (owner.state.isPaused()) {
            throw new CallFailure(Failure.PAUSED, "the owner has paused the phone");
        }
        if (owner.state.isStopped()) {
            throw new CallFailure(Failure.OWNER_ACTIVE, "the owner has pressed Stop");
        }
        if (owner.overlay.isInUse()) {
            throw inUse();
        }
    }

    public void checkGesture(Point from, Point to) throws CallFailure {
        checkInput();
        if (crosses(from, to, owner.overlay.covered())) {
            throw new CallFailure(Failure.ON_OVERLAY, "the gesture would touch the owner's controls");
        }
    }

    static CallFailure inUse() {
        return new CallFailure(Failure.OWNER_ACTIVE, "the owner is using the controls on the phone");
    }

    /** A segment misses a box only if their bounds are apart, or all four corners lie on one side of its line. */
    private static boolean crosses(Point from, Point to, Rect box) {
        Rect span = new Rect(Math.min(from.x, to.x), Math.min(from.y, to.y),
                Math.max(from.x, to.x) + 1, Math.max(from.y, to.y) + 1);
        if (box.isEmpty() || !Rect.intersects(span, box)) {
            return false;
        }
        int sides = side(from, to, box.left, box.top) + side(from, to, box.right, box.top)
                + side(from, to, box.left, box.bottom) + side(from, to, box.right, box.bottom);
        return Math.abs(sides) < 4;
    }

    private static int side(Point from, Point to, int x, int y) {
        return Long.signum((long) (to.x - from.x) * (y - from.y) - (long) (to.y - from.y) * (x - from.x));
    }
}
