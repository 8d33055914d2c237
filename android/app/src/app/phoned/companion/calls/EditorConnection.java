package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.InputMethod;
import android.os.Build;
import android.text.TextUtils;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.SurroundingText;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;

/** Types as a keyboard does, from Android 13. It reaches terminals and editors that ignore accessibility actions. */
final class EditorConnection {
    /** On each side of the cursor. More would not fit the binder transaction that carries it. */
    private static final int REACH_CHARS = 100_000;

    private final AccessibilityService service;

    EditorConnection(AccessibilityService service) {
        this.service = service;
    }

    void commit(AccessibilityNodeInfo field, String text, boolean append, Guard guard) throws CallFailure {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.TIRAMISU) {
            throw new CallFailure(Failure.UNSUPPORTED, "the input connection needs Android 13");
        }
        InputMethod.AccessibilityInputConnection connection = connectionTo(field);
        if (connection == null) {
            throw new CallFailure(Failure.UNSUPPORTED, "the focused view has no input connection");
        }
        SurroundingText content = connection.getSurroundingText(REACH_CHARS, REACH_CHARS, 0);
        guard.check();
        if (content != null && content.getText().length() < REACH_CHARS) {
            int end = content.getText().length();
            connection.setSelection(append ? end : 0, end);
        } else if (content != null || !append) {
            throw new CallFailure(Failure.UNSUPPORTED, "the editor does not tell where its text ends");
        }
        connection.commitText(text, 1, null);
        // Commands are one-way. A question is answered after them, so the daemon's next read sees the text.
        connection.getSurroundingText(0, 0, 0);
    }

    /** Presses the keyboard's action key. False if there is no connection to do it through. */
    boolean performAction(AccessibilityNodeInfo field, Guard guard) throws CallFailure {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.TIRAMISU) {
            return false;
        }
        InputMethod.AccessibilityInputConnection connection = connectionTo(field);
        EditorInfo editor = connection == null ? null : service.getInputMethod().getCurrentInputEditorInfo();
        if (editor == null) {
            return false;
        }
        guard.check();
        connection.performEditorAction(
                editor.actionId == 0 ? editor.imeOptions & EditorInfo.IME_MASK_ACTION : editor.actionId);
        return true;
    }

    /** May be null. The connection trails focus, so for a moment it may still lead to the previous app. */
    private InputMethod.AccessibilityInputConnection connectionTo(AccessibilityNodeInfo field) {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.TIRAMISU) {
            return null;
        }
        InputMethod method = service.getInputMethod();
        EditorInfo editor = method == null ? null : method.getCurrentInputEditorInfo();
        boolean sameApp = editor != null && TextUtils.equals(editor.packageName, field.getPackageName());
        return sameApp ? method.getCurrentInputConnection() : null;
    }
}
