package app.phoned.companion;

import android.app.Activity;
import android.content.ActivityNotFoundException;
import android.content.Intent;
import android.os.Bundle;
import android.provider.Settings;
import android.view.View;
import android.widget.TextView;

/** The app's main screen: what it is, whether it is on, and who is connected. */
public final class StatusActivity extends Activity {
    private final Runnable refresh = new Runnable() {
        @Override
        public void run() {
            TextView status = findViewById(R.id.status);
            status.setText(Status.describe(StatusActivity.this));
            TextView listener = findViewById(R.id.listener_status);
            listener.setText(Status.describeListener(StatusActivity.this));
        }
    };

    @Override
    protected void onCreate(Bundle savedState) {
        super.onCreate(savedState);
        setContentView(R.layout.status);
        leadTo(R.id.open_settings, Settings.ACTION_ACCESSIBILITY_SETTINGS);
        leadTo(R.id.open_listener_settings, Settings.ACTION_NOTIFICATION_LISTENER_SETTINGS);
    }

    @Override
    protected void onResume() {
        super.onResume();
        Status.observe(new Runnable() {
            @Override
            public void run() {
                runOnUiThread(refresh);
            }
        });
        refresh.run();
    }

    @Override
    protected void onPause() {
        Status.observe(null);
        super.onPause();
    }

    private void leadTo(int button, final String settings) {
        findViewById(button).setOnClickListener(new View.OnClickListener() {
            @Override
            public void onClick(View pressed) {
                try {
                    startActivity(new Intent(settings));
                } catch (ActivityNotFoundException e) {
                    // Some phones lack the page, and a crash would take the service with it.
                    pressed.setEnabled(false);
                }
            }
        });
    }
}
