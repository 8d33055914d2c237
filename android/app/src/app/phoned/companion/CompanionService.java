package app.phoned.companion;

import android.accessibilityservice.AccessibilityService;
import android.content.Intent;
import android.content.res.Configuration;
import android.view.accessibility.AccessibilityEvent;

/** The accessibility service. Android starts it when it is enabled, and again after a reboot's first unlock. */
public class CompanionService extends AccessibilityService {
    private static final int PORT = 8766;

    private ServicePhone phone;

    @Override
    protected void onServiceConnected() {
        // Android may connect one instance again, as it does after a `uiautomator dump`.
        stopServing();
        phone = new ServicePhone(this);
        phone.start(port());
    }

    @Override
    public void onAccessibilityEvent(AccessibilityEvent event) {
        if (phone != null) {
            phone.onEvent(event);
        }
    }

    @Override
    public void onConfigurationChanged(Configuration configuration) {
        super.onConfigurationChanged(configuration);
        if (phone != null) {
            phone.onConfigurationChanged();
        }
    }

    @Override
    public void onInterrupt() {
        // This asks a service to stop speaking or vibrating.
    }

    @Override
    public boolean onUnbind(Intent intent) {
        stopServing();
        return false;
    }

    @Override
    public void onDestroy() {
        stopServing();
        super.onDestroy();
    }

    /** Tests, which run side by side, take a free port instead. */
    int port() {
        return PORT;
    }

    private void stopServing() {
        if (phone != null) {
            phone.stop();
            phone = null;
        }
    }
}
