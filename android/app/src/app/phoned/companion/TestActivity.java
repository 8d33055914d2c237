package app.phoned.companion;

import android.app.Activity;
import android.content.Context;
import android.content.Intent;
import android.os.Bundle;
import android.view.Display;
import android.view.KeyEvent;
import android.view.View;
import android.widget.TextView;
import app.phoned.companion.calls.MainDisplay;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** What {@code phonectl doctor --deep} and tests on real phones drive. Its controls change nothing outside it. */
public final class TestActivity extends Activity implements View.OnClickListener, TextView.OnEditorActionListener {
    /** There may be one on each display. */
    private static final List<TestActivity> OPEN = new CopyOnWriteArrayList<>();

    private int count;

    /**
     * On the main display, in a new task: closing it then brings back the app that was in front, and the background
     * display keeps its own, which Android would otherwise move over.
     */
    static void open(Context context) {
        close();
        Intent intent = new Intent(context, TestActivity.class)
                .addFlags(Intent.FLAG_ACTIVITY_NEW_TASK | Intent.FLAG_ACTIVITY_MULTIPLE_TASK);
        context.startActivity(intent, MainDisplay.options().toBundle());
    }

    /** Closes the main display's. Any thread may call. */
    static void close() {
        for (final TestActivity open : OPEN) {
            open.runOnUiThread(new Runnable() {
                @Override
                public void run() {
                    if (open.isOnMainDisplay()) {
                        open.finish();
                    }
                }
            });
        }
    }

    @Override
    protected void onCreate(Bundle savedState) {
        super.onCreate(savedState);
        setContentView(R.layout.test);
        showCount();
        findViewById(R.id.test_button).setOnClickListener(this);
        findViewById(R.id.test_bottom).setOnClickListener(this);
        TextView sensitive = findViewById(R.id.test_sensitive);
        sensitive.setOnEditorActionListener(this);
        OPEN.add(this);
    }

    @Override
    public void onClick(View button) {
        raiseCount();
    }

    @Override
    public boolean onEditorAction(TextView field, int action, KeyEvent key) {
        // A key comes here twice, going down and going up.
        if (key == null || key.getAction() == KeyEvent.ACTION_DOWN) {
            raiseCount();
        }
        return true;
    }

    @Override
    protected void onDestroy() {
        OPEN.remove(this);
        super.onDestroy();
    }

    @SuppressWarnings("deprecation") // Its successor throws for a context that has no display.
    private boolean isOnMainDisplay() {
        Display display = getWindowManager().getDefaultDisplay();
        return display != null && display.getDisplayId() == Display.DEFAULT_DISPLAY;
    }

    private void raiseCount() {
        count++;
        showCount();
    }

    /** As a string, because a formatted number would take the locale's digits. */
    private void showCount() {
        TextView label = findViewById(R.id.test_count);
        label.setText(getString(R.string.test_count, String.valueOf(count)));
    }
}
