package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.InputMethod;
import android.os.Build;
import android.os.SystemClock;
import android.text.InputType;
import android.text.TextUtils;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.SurroundingText;
import app.phoned.companion.R;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;

/**
 * Types into one editor as a keyboard does, from Android 13. It reaches terminals, editors that ignore accessibility
 * actions, and fields that are hidden from the service.
 */
final class EditorConnection {
    /** On each side of the cursor. More would not fit the binder transaction that carries it. */
    private static final int REACH_CHARS = 100_000;

    private final AccessibilityService service;
    private final EditorInfo editor;

    private EditorConnection(AccessibilityService service, EditorInfo editor) {
        this.service = service;
        this.editor = editor;
    }

    /** Null if there is none. The connection trails focus, so for a moment it may still lead to the previous field. */
    static EditorConnection current(AccessibilityService service) {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.TIRAMISU) {
            return null;
        }
        InputMethod method = service.getInputMethod();
        EditorInfo editor = method == null ? null : method.getCurrentInputEditorInfo();
        // Input also starts on a view that is no editor, but with no connection.
        boolean connected = editor != null && method.getCurrentInputConnection() != null;
        return connected ? new EditorConnection(service, editor) : null;
    }

    static CallFailure missing() {
        return new CallFailure(Failure.UNSUPPORTED, Build.VERSION.SDK_INT < Build.VERSION_CODES.TIRAMISU
                ? "the input connection needs Android 13"
                : "the focused view has no input connection");
    }

    boolean isIn(CharSequence packageName) {
        return TextUtils.equals(editor.packageName, packageName);
    }

    /** The package alone does not tell, since the test screen shares it. */
    boolean isTalk() {
        return isIn(service.getPackageName()) && editor.fieldId == R.id.draft;
    }

    /** "Visible password" does not count: apps give it to ordinary fields, to turn suggestions off. */
    boolean hasPasswordType() {
        int type = editor.inputType & (InputType.TYPE_MASK_CLASS | InputType.TYPE_MASK_VARIATION);
        return type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD)
                || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_WEB_PASSWORD)
                || type == (InputType.TYPE_CLASS_NUMBER | InputType.TYPE_NUMBER_VARIATION_PASSWORD);
    }

    void commit(String text, boolean append, Guard guard) throws CallFailure {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.TIRAMISU) {
            throw missing();
        }
        SurroundingText content = connection().getSurroundingText(REACH_CHARS, REACH_CHARS, 0);
        guard.check();
        InputMethod.AccessibilityInputConnection connection = connection();
        if (content != null && content.getText().length() < REACH_CHARS) {
            int end = content.getText().length();
            connection.setSelection(append ? end : 0, end);
        } else if (content != null || !append) {
            throw new CallFailure(Failure.UNSUPPORTED, "the editor does not tell where its text ends");
        }
        insert(connection, text);
    }

    /** Does what a keyboard's Enter key does in this editor. */
    void pressEnter(Guard guard) throws CallFailure {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.TIRAMISU) {
            throw missing();
        }
        guard.check();
        InputMethod.AccessibilityInputConnection connection = connection();
        int action = editor.imeOptions & EditorInfo.IME_MASK_ACTION;
        // A multi-line field names an action too, such as Send or Next, and sets this flag to keep it off the key.
        boolean allowsAction = (editor.imeOptions & EditorInfo.IME_FLAG_NO_ENTER_ACTION) == 0;
        if (editor.inputType == InputType.TYPE_NULL) {
            connection.sendKeyEvent(enterKey(KeyEvent.ACTION_DOWN));
            connection.sendKeyEvent(enterKey(KeyEvent.ACTION_UP));
        } else if (allowsAction && editor.actionLabel != null) {
            connection.performEditorAction(editor.actionId);
        } else if (allowsAction && action != EditorInfo.IME_ACTION_NONE) {
            connection.performEditorAction(action);
        } else {
            insert(connection, "\n");
        }
    }

    /** Fails if input has started anew, since what was checked of the editor may no longer hold. */
    @SuppressWarnings("PMD.CompareObjectsWithEquals") // Each start of input brings an object of its own.
    private InputMethod.AccessibilityInputConnection connection() throws CallFailure {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.TIRAMISU) {
            throw missing();
        }
        InputMethod method = service.getInputMethod();
        // In this order, because the main thread may replace both in between.
        InputMethod.AccessibilityInputConnection connection =
                method == null ? null : method.getCurrentInputConnection();
        if (connection == null || method.getCurrentInputEditorInfo() != editor) {
            throw new CallFailure(Failure.NOT_FOCUSED, "input focus has just moved");
        }
        return connection;
    }

    private static void insert(InputMethod.AccessibilityInputConnection connection, String text) {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            connection.commitText(text, 1, null);
            // Commands are one-way. A question is answered after them, so the daemon's next read sees the text.
            connection.getSurroundingText(0, 0, 0);
        }
    }

    private static KeyEvent enterKey(int action) {
        long now = SystemClock.uptimeMillis();
        return new KeyEvent(now, now, action, KeyEvent.KEYCODE_ENTER, 0, 0, KeyCharacterMap.VIRTUAL_KEYBOARD, 0,
                KeyEvent.FLAG_SOFT_KEYBOARD | KeyEvent.FLAG_KEEP_TOUCH_MODE);
    }
}
