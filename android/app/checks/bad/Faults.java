import android.accessibilityservice.AccessibilityService;
import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import app.phoned.companion.shell.display.Lifetime;

/** Code that the checks must refuse. lint.sh expects a complaint about each class. */
final class Faults {
    static final class Lambda {
        Runnable make() {
            return () -> { };
        }
    }

    static final class Hidden {
        long read(AccessibilityNodeInfo node) {
            return node.getSourceNodeId();
        }
    }

    static final class Reflective {
        Object load() throws ClassNotFoundException {
            return Class.forName("android.app.UiAutomationConnection");
        }
    }

    static final class Unguarded {
        void clear(AccessibilityService service) {
            service.clearCache();
        }
    }

    static final class GuardedTooLow {
        boolean read(AccessibilityNodeInfo node) {
            return Build.VERSION.SDK_INT >= 33 && node.isAccessibilityDataSensitive();
        }
    }

    static final class PastTheGuard {
        void clear(AccessibilityService service) {
            if (Build.VERSION.SDK_INT >= 33) {
                service.getWindows();
            }
            service.clearCache();
        }
    }

    static final class Trespassing {
        int run() {
            return new Lifetime(null, null).run();
        }
    }

    static final class Untidy {
        private int neverUsed;
    }
}
