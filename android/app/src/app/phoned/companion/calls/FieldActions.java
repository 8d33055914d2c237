package app.phoned.companion.calls;

import android.os.Bundle;
import android.text.InputType;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;

/** Types into one field by accessibility actions, which need no input connection but can only replace all its text. */
final class FieldActions {
    /** A TextView reports no more than this, and one less if that would split a surrogate pair. */
    private static final int REPORTED_CHARS = 100_000;

    private final AccessibilityNodeInfo field;
    private final Guard guard;

    FieldActions(AccessibilityNodeInfo field, Guard guard) {
        this.field = field;
        this.guard = guard;
    }

    void setText(String text, boolean append) throws CallFailure {
        if (!field.isEditable() && !field.getActionList().contains(AccessibilityAction.ACTION_SET_TEXT)) {
            throw new CallFailure(Failure.UNSUPPORTED, "the focused view takes no text by action");
        }
        Bundle arguments = new Bundle();
        arguments.putCharSequence(
                AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, append ? currentText(Failure.UNSUPPORTED) + text : text);
        perform(AccessibilityAction.ACTION_SET_TEXT, arguments);
    }

    /** The action would reach a multi-line field's listener, which may send, where a keyboard would add a line. */
    void pressEnter() throws CallFailure {
        if (field.isEditable() && isMultiLine()) {
            breakLine();
        } else if (field.getActionList().contains(AccessibilityAction.ACTION_IME_ENTER)) {
            perform(AccessibilityAction.ACTION_IME_ENTER, null);
        } else {
            throw new CallFailure(Failure.UNSUPPORTED, "the focused view has no editor action");
        }
    }

    private boolean isMultiLine() {
        int multiLineText = InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_FLAG_MULTI_LINE;
        return field.isMultiLine()
                || (field.getInputType() & (InputType.TYPE_MASK_CLASS | multiLineText)) == multiLineText;
    }

    /** It never fails as unsupported, after which the daemon would send the Enter key to that same listener. */
    private void breakLine() throws CallFailure {
        String text = currentText(Failure.REJECTED);
        int start = text.isEmpty() ? 0 : Math.min(field.getTextSelectionStart(), field.getTextSelectionEnd());
        int end = text.isEmpty() ? 0 : Math.max(field.getTextSelectionStart(), field.getTextSelectionEnd());
        // A placeholder that is not marked as a hint has no cursor either.
        if (start < 0 || end > text.length()) {
            throw new CallFailure(Failure.REJECTED, "the field does not tell where its cursor is");
        }
        String broken = text.substring(0, start) + "\n" + text.substring(end);
        // The field's filter would make room by cutting off the end.
        if (field.getMaxTextLength() >= 0 && broken.length() > field.getMaxTextLength()) {
            throw new CallFailure(Failure.REJECTED, "the field is full");
        }
        setText(broken, false);
        if (end < text.length()) {
            moveCursor(start + 1);
        }
    }

    /** It follows a change of the text, which a failure would deny, so it is neither guarded nor checked. */
    private void moveCursor(int position) {
        Bundle arguments = new Bundle();
        arguments.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_START_INT, position);
        arguments.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_END_INT, position);
        field.performAction(AccessibilityNodeInfo.ACTION_SET_SELECTION, arguments);
    }

    /** Fails where writing back what the field reports would destroy what it holds. */
    private String currentText(Failure refusal) throws CallFailure {
        if (field.isPassword()) {
            throw new CallFailure(refusal, "a password reads as dots, so the action cannot add to it");
        }
        // An empty field reports its hint as its text.
        String text = field.getText() == null || field.isShowingHintText() ? "" : field.getText().toString();
        if (text.length() >= REPORTED_CHARS - 1) {
            throw new CallFailure(refusal, "the text is too long for the action to add to it");
        }
        return text;
    }

    private void perform(AccessibilityAction action, Bundle arguments) throws CallFailure {
        NodeActions.perform(field, action.getId(), arguments, guard, "the field declined");
    }
}
