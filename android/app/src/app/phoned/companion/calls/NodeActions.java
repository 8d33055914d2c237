package app.phoned.companion.calls;

import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Deadline;
import app.phoned.companion.link.Failure;

/** Asks an app to perform an accessibility action, and tells its refusal from its silence. */
final class NodeActions {
    /** Android stops waiting after 5 s, and then answers false as for a refusal. */
    private static final int UNANSWERED_MS = 4_000;

    private NodeActions() {}

    /** {@code refusal} is the message for an app that declines. */
    static void perform(AccessibilityNodeInfo node, int action, Bundle arguments, Guard guard, String refusal)
            throws CallFailure {
        guard.check();
        Deadline patience = Deadline.inMillis(UNANSWERED_MS);
        if (node.performAction(action, arguments)) {
            return;
        }
        if (patience.hasPassed()) {
            throw new CallFailure(Failure.INTERNAL, "the app did not answer, and may yet perform the action");
        }
        throw new CallFailure(Failure.REJECTED, refusal);
    }
}
