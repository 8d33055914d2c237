package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Rect;
import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.screen.Budget;
import app.phoned.companion.screen.NodeWalk;
import app.phoned.companion.screen.ScreenReader;
import app.phoned.companion.screen.ScreenSource;
import app.phoned.companion.screen.TreeWriter;

/** Text and the editor action, for the field that has input focus. The owner's keyboard is never switched. */
public final class Typing {
    private final ScreenSource screen;
    private final EditorConnection editor;

    public Typing(AccessibilityService service, ScreenSource screen) {
        this.screen = screen;
        this.editor = new EditorConnection(service);
    }

    /** Success does not mean that the field kept the text: it may have a filter. */
    public Outcome setText(Rect expected, String text, boolean append, String route, Guard guard) throws CallFailure {
        boolean byAction = "action".equals(route);
        if (!byAction && !"input_connection".equals(route)) {
            throw Call.malformed("via");
        }
        AccessibilityNodeInfo field = focusedField();
        // Focus may have moved since the daemon looked, and a secret must not land in another field.
        if (!TreeWriter.boundsOf(field, screen.displayBounds()).equals(expected)) {
            throw new CallFailure(Failure.NOT_FOCUSED, "input focus is not on the expected field");
        }
        if (byAction) {
            setByAction(field, text, append, guard);
        } else {
            editor.commit(field, text, append, guard);
        }
        return Outcome.DONE;
    }

    public Outcome editorAction(Guard guard) throws CallFailure {
        AccessibilityNodeInfo field = focusedField();
        // The accessibility action is second best: a TextView passes it on as "unspecified", which some apps ignore.
        if (!editor.performAction(field, guard)) {
            if (!field.getActionList().contains(AccessibilityAction.ACTION_IME_ENTER)) {
                throw new CallFailure(Failure.UNSUPPORTED, "the focused view has no editor action");
            }
            perform(field, AccessibilityAction.ACTION_IME_ENTER, null, guard);
        }
        return Outcome.DONE;
    }

    private static void setByAction(AccessibilityNodeInfo field, String text, boolean append, Guard guard)
            throws CallFailure {
        if (!field.isEditable() && !field.getActionList().contains(AccessibilityAction.ACTION_SET_TEXT)) {
            throw new CallFailure(Failure.UNSUPPORTED, "the focused view takes no text by action");
        }
        if (append && field.isPassword()) {
            throw new CallFailure(Failure.UNSUPPORTED, "a password reads as dots, so the action cannot add to it");
        }
        // An empty field reports its hint as its text.
        boolean keep = append && field.getText() != null && !field.isShowingHintText();
        Bundle arguments = new Bundle();
        arguments.putCharSequence(
                AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, keep ? field.getText() + text : text);
        perform(field, AccessibilityAction.ACTION_SET_TEXT, arguments, guard);
    }

    private static void perform(AccessibilityNodeInfo field, AccessibilityAction action, Bundle arguments, Guard guard)
            throws CallFailure {
        guard.check();
        if (!field.performAction(action.getId(), arguments)) {
            throw new CallFailure(Failure.REJECTED, "the field declined");
        }
    }

    private AccessibilityNodeInfo focusedField() throws CallFailure {
        AccessibilityNodeInfo root = focusedRoot();
        AccessibilityNodeInfo focus = root == null ? null : root.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        if (focus != null && focus.isEditable()) {
            return focus;
        }
        // Toolkits that draw their own fields may answer with the view that hosts them, or with nothing.
        AccessibilityNodeInfo drawn = root == null ? null : focusedEditable(root);
        if (drawn == null && focus == null) {
            throw new CallFailure(Failure.NOT_FOCUSED, "no field has input focus");
        }
        return drawn == null ? focus : drawn;
    }

    private AccessibilityNodeInfo focusedRoot() {
        for (AccessibilityWindowInfo window : screen.freshWindows()) {
            if (window.isFocused()) {
                AccessibilityNodeInfo root = NodeWalk.rootOf(window);
                return ScreenReader.isOwnOverlay(window, root) ? null : root;
            }
        }
        return screen.activeRoot();
    }

    private static AccessibilityNodeInfo focusedEditable(AccessibilityNodeInfo root) {
        NodeWalk walk = new NodeWalk(root, new Budget());
        while (walk.advance()) {
            if (walk.node().isFocused() && walk.node().isEditable()) {
                return walk.node();
            }
        }
        return null;
    }
}
