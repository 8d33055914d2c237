package app.phoned.companion.rig;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.InputMethod;
import android.os.Looper;
import android.view.View;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import android.view.inputmethod.InputMethodManager;
import com.android.internal.inputmethod.CancellationGroup;
import com.android.internal.inputmethod.IRemoteAccessibilityInputConnection;
import com.android.internal.inputmethod.RemoteAccessibilityInputConnection;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

/** Hands the service the input connection of the focused view, as the system does from Android 13. */
public final class Keyboard {
    private Keyboard() {}

    public static void connect(AccessibilityService service, View focus) {
        EditorInfo editor = new EditorInfo();
        editor.packageName = service.getPackageName();
        editor.fieldId = focus == null ? View.NO_ID : focus.getId();
        InputConnection connection = focus == null ? null : focus.onCreateInputConnection(editor);
        if (ReflectionHelpers.getField(service, "mInputMethod") == null) {
            ReflectionHelpers.setField(service, "mInputMethod", new InputMethod(service));
        }
        // Android starts input on a view that is no editor too, with no connection.
        ReflectionHelpers.callInstanceMethod(service.getInputMethod(), "startInput",
                ClassParameter.from(RemoteAccessibilityInputConnection.class,
                        connection == null ? null : remote(service, focus, connection)),
                ClassParameter.from(EditorInfo.class, editor));
    }

    private static RemoteAccessibilityInputConnection remote(
            AccessibilityService service, View focus, InputConnection connection) {
        Object appSide = ReflectionHelpers.callConstructor(
                ReflectionHelpers.loadClass(
                        View.class.getClassLoader(), "android.view.inputmethod.RemoteInputConnectionImpl"),
                ClassParameter.from(Looper.class, Looper.getMainLooper()),
                ClassParameter.from(InputConnection.class, connection),
                ClassParameter.from(InputMethodManager.class, service.getSystemService(InputMethodManager.class)),
                ClassParameter.from(View.class, focus));
        IRemoteAccessibilityInputConnection remote =
                ReflectionHelpers.callInstanceMethod(appSide, "asIRemoteAccessibilityInputConnection");
        return ReflectionHelpers.callConstructor(
                RemoteAccessibilityInputConnection.class,
                ClassParameter.from(IRemoteAccessibilityInputConnection.class, remote),
                ClassParameter.from(CancellationGroup.class, new CancellationGroup()));
    }
}
