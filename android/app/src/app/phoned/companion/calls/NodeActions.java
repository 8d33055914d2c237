package app.phoned.companion.calls;

import android.os.Bundle;
import android.text.style.ClickableSpan;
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
        checkAnswered(patience);
        throw new CallFailure(Failure.REJECTED, refusal);
    }

    /** Android's stand-in for a span waits for the app's answer but drops it, so a refusal passes for success. */
    static void click(ClickableSpan span, Guard guard) throws CallFailure {
        guard.check();
        Deadline patience = Deadline.inMillis(UNANSWERED_MS);
        try {
            // A stand-in needs no view. A plain URLSpan, given one, would open its address as the companion.
            span.onClick(null);
        } catch (RuntimeException e) {
            throw new CallFailure(Failure.REJECTED, "the link cannot be clicked without a finger", e);
        }
        checkAnswered(patience);
    }

    private static void checkAnswered(Deadline patience) throws CallFailure {
        if (patience.hasPassed()) {
            throw new CallFailure(Failure.INTERNAL, "the app did not answer, and may yet perform the action");
        }
    }
}
