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
final class Keyboard {
    private Keyboard() {}

    static void connect(AccessibilityService service, View focus) {
        EditorInfo editor = new EditorInfo();
        editor.packageName = service.getPackageName();
        InputConnection connection = focus == null ? null : focus.onCreateInputConnection(editor);
        InputMethod method = new InputMethod(service);
        ReflectionHelpers.setField(service, "mInputMethod", method);
        if (connection == null) {
            return;
        }
        Object appSide = ReflectionHelpers.callConstructor(
                ReflectionHelpers.loadClass(
                        View.class.getClassLoader(), "android.view.inputmethod.RemoteInputConnectionImpl"),
                ClassParameter.from(Looper.class, Looper.getMainLooper()),
                ClassParameter.from(InputConnection.class, connection),
                ClassParameter.from(InputMethodManager.class, service.getSystemService(InputMethodManager.class)),
                ClassParameter.from(View.class, focus));
        IRemoteAccessibilityInputConnection remote =
                ReflectionHelpers.callInstanceMethod(appSide, "asIRemoteAccessibilityInputConnection");
        RemoteAccessibilityInputConnection serviceSide = ReflectionHelpers.callConstructor(
                RemoteAccessibilityInputConnection.class,
                ClassParameter.from(IRemoteAccessibilityInputConnection.class, remote),
                ClassParameter.from(CancellationGroup.class, new CancellationGroup()));
        ReflectionHelpers.callInstanceMethod(method, "startInput",
                ClassParameter.from(RemoteAccessibilityInputConnection.class, serviceSide),
                ClassParameter.from(EditorInfo.class, editor));
    }
}
