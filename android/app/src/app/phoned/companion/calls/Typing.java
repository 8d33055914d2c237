package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.screen.InputFocus;
import app.phoned.companion.screen.ScreenSource;
import app.phoned.companion.screen.TreeWriter;

/** Text and Enter, for the field that has input focus on one display. The owner's keyboard is never switched. */
public final class Typing {
    private final AccessibilityService service;
    private final ScreenSource screen;

    public Typing(AccessibilityService service, ScreenSource screen) {
        this.service = service;
        this.screen = screen;
    }

    /** Success does not mean that the field kept the text: it may have a filter. {@code hidden} may be null. */
    public Outcome setText(Rect expected, HiddenField hidden, String text, boolean append, String route, Guard guard)
            throws CallFailure {
        boolean byAction = "action".equals(route);
        if (!byAction && !"input_connection".equals(route)) {
            throw Call.malformed("via");
        }
        if (!byAction && !screen.isMain()) {
            throw noConnection();
        }
        AccessibilityNodeInfo field = focusedField(hidden);
        if (field == null) {
            if (byAction) {
                throw new CallFailure(Failure.UNSUPPORTED, "a hidden field takes no text by action");
            }
            connectionTo(hidden).commit(text, append, guard);
            return Outcome.DONE;
        }
        // Focus may have moved since the daemon looked, and a secret must not land in another field.
        if (!TreeWriter.boundsOf(field, screen.displayBounds()).equals(expected)) {
            throw wrongField();
        }
        if (byAction) {
            new FieldActions(field, guard).setText(text, append);
            return Outcome.DONE;
        }
        EditorConnection editor = connectionTo(field);
        if (editor == null) {
            throw noConnection();
        }
        editor.commit(text, append, guard);
        return Outcome.DONE;
    }

    /** {@code hidden} may be null. */
    public Outcome editorAction(HiddenField hidden, Guard guard) throws CallFailure {
        AccessibilityNodeInfo field = focusedField(hidden);
        EditorConnection editor = field == null ? connectionTo(hidden) : connectionTo(field);
        if (editor == null) {
            // Second best: a TextView passes the action on as "unspecified", which some apps ignore.
            new FieldActions(field, guard).pressEnter();
        } else {
            editor.pressEnter(guard);
        }
        return Outcome.DONE;
    }

    /** Null if the daemon expects a hidden field and the service sees no other. */
    private AccessibilityNodeInfo focusedField(HiddenField hidden) throws CallFailure {
        AccessibilityNodeInfo focus = InputFocus.find(screen);
        if (hidden != null) {
            return focus != null && focus.isEditable() ? focus : null;
        }
        if (focus == null) {
            throw new CallFailure(Failure.NOT_FOCUSED, "no field has input focus");
        }
        return focus;
    }

    /** May be null. */
    private EditorConnection connectionTo(AccessibilityNodeInfo field) {
        EditorConnection editor = connection();
        return editor != null && editor.isIn(field.getPackageName()) && !editor.isTalk() ? editor : null;
    }

    private EditorConnection connectionTo(HiddenField hidden) throws CallFailure {
        EditorConnection editor = connection();
        if (editor == null) {
            throw noConnection();
        }
        if (!hidden.matches(editor)) {
            throw wrongField();
        }
        return editor;
    }

    /** May be null. The phone has one, which leads to the owner's field even if the same app is on both displays. */
    private EditorConnection connection() {
        return screen.isMain() ? EditorConnection.current(service) : null;
    }

    private CallFailure noConnection() {
        return screen.isMain()
                ? EditorConnection.missing()
                : new CallFailure(Failure.UNSUPPORTED, "the background display has no input connection");
    }

    private static CallFailure wrongField() {
        return new CallFailure(Failure.NOT_FOCUSED, "input focus is not on the expected field");
    }
}
