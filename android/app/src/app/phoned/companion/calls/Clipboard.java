package app.phoned.companion.calls;

import android.accessibilityservice.AccessibilityService;
import android.app.KeyguardManager;
import android.content.ClipData;
import android.content.ClipboardManager;
import android.graphics.PixelFormat;
import android.view.View;
import android.view.ViewTreeObserver;
import android.view.WindowManager;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import org.json.JSONException;

/** The clipboard, which any app may write but only the focused one may read. */
public final class Clipboard {
    private static final int FOCUS_TIMEOUT_MS = 2_000;

    private final AccessibilityService service;

    public Clipboard(AccessibilityService service) {
        this.service = service;
    }

    public Outcome set(String text) {
        service.getSystemService(ClipboardManager.class).setPrimaryClip(ClipData.newPlainText("phoned", text));
        return Outcome.DONE;
    }

    public Outcome get() throws CallFailure, InterruptedException, JSONException {
        // Android would answer as if the clipboard were empty.
        if (service.getSystemService(KeyguardManager.class).isDeviceLocked()) {
            throw new CallFailure(Failure.REJECTED, "the clipboard cannot be read while the phone is locked");
        }
        FocusWindow window = new FocusWindow();
        try {
            window.open();
            ClipData clip = service.getSystemService(ClipboardManager.class).getPrimaryClip();
            CharSequence text = clip == null || clip.getItemCount() == 0 ? null : clip.getItemAt(0).getText();
            return Outcome.of("text", "text", text == null ? "" : text.toString());
        } finally {
            window.close();
        }
    }

    /** One clear pixel that borrows focus. Unlike an activity, it does not pause the app in front. */
    private final class FocusWindow implements ViewTreeObserver.OnWindowFocusChangeListener {
        private final CallbackResult<Boolean> focused = new CallbackResult<>();
        /** Only the service's own window manager holds the token that an accessibility overlay needs. */
        private final WindowManager windows = service.getSystemService(WindowManager.class);
        private View view;

        void open() throws CallFailure, InterruptedException {
            service.getMainExecutor().execute(new Runnable() {
                @Override
                public void run() {
                    add();
                }
            });
            String refusal = "Android did not grant the focus that reading the clipboard takes";
            if (!focused.await(FOCUS_TIMEOUT_MS, Failure.REJECTED, refusal)) {
                throw new CallFailure(Failure.REJECTED, refusal);
            }
        }

        void close() {
            service.getMainExecutor().execute(new Runnable() {
                @Override
                public void run() {
                    if (view.getParent() != null) {
                        windows.removeViewImmediate(view);
                    }
                }
            });
        }

        @Override
        public void onWindowFocusChanged(boolean hasFocus) {
            if (hasFocus) {
                focused.set(true);
            }
        }

        private void add() {
            view = new View(service);
            view.getViewTreeObserver().addOnWindowFocusChangeListener(this);
            // The last flag leaves the keyboard with the app that has it.
            int flags = WindowManager.LayoutParams.FLAG_NOT_TOUCHABLE
                    | WindowManager.LayoutParams.FLAG_NOT_TOUCH_MODAL
                    | WindowManager.LayoutParams.FLAG_ALT_FOCUSABLE_IM;
            try {
                windows.addView(view, new WindowManager.LayoutParams(
                        1, 1, WindowManager.LayoutParams.TYPE_ACCESSIBILITY_OVERLAY, flags, PixelFormat.TRANSLUCENT));
            } catch (WindowManager.BadTokenException serviceWasTurnedOff) {
                focused.set(false);
            }
        }
    }
}
