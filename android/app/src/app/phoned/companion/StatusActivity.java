package app.phoned.companion;

import android.app.Activity;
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
        }
    };

    @Override
    protected void onCreate(Bundle savedState) {
        super.onCreate(savedState);
        setContentView(R.layout.status);
        findViewById(R.id.open_settings).setOnClickListener(new View.OnClickListener() {
            @Override
            public void onClick(View button) {
                startActivity(new Intent(Settings.ACTION_ACCESSIBILITY_SETTINGS));
            }
        });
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
}
