package app.phoned.companion.calls;

import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;

/** What the daemon knows of a field that Android may hide from the service, as it does sensitive ones from 14. */
public final class HiddenField {
    /** Empty if the daemon could not read it. The request's focused window then stands for it. */
    private final String packageName;
    private final boolean password;

    private HiddenField(Call hidden) throws CallFailure {
        packageName = hidden.text("package");
        password = hidden.has("password") && hidden.flag("password");
    }

    /** Null if the call has no {@code hidden}. */
    public static HiddenField of(Call call) throws CallFailure {
        return call.has("hidden") ? new HiddenField(call.part("hidden")) : null;
    }

    /**
     * The password check goes one way. An app that shows a password in the clear often leaves its input type alone, so
     * a field that reads as ordinary text may have any type.
     */
    boolean matches(EditorConnection editor) {
        return !editor.isTalk()
                && (packageName.isEmpty() || editor.isIn(packageName))
                && (!password || editor.hasPasswordType());
    }
}
