package app.phoned.companion;

import android.app.Activity;
import android.content.Context;
import android.content.Intent;
import android.os.Bundle;
import android.view.KeyEvent;
import android.view.View;
import android.widget.TextView;
import java.util.concurrent.atomic.AtomicReference;

/** What {@code phonectl doctor --deep} and tests on real phones drive. Its controls change nothing outside it. */
public final class TestActivity extends Activity implements View.OnClickListener, TextView.OnEditorActionListener {
    private static final AtomicReference<TestActivity> OPEN = new AtomicReference<>();

    private int count;

    /** In a task of its own, so that closing it brings back the app that was in front. */
    static void open(Context context) {
        context.startActivity(new Intent(context, TestActivity.class)
                .addFlags(Intent.FLAG_ACTIVITY_NEW_TASK | Intent.FLAG_ACTIVITY_CLEAR_TASK));
    }

    /** Any thread may call. */
    static void close() {
        final TestActivity open = OPEN.get();
        if (open != null) {
            open.runOnUiThread(new Runnable() {
                @Override
                public void run() {
                    open.finish();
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
        OPEN.set(this);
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
        // Its successor may have been created already.
        OPEN.compareAndSet(this, null);
        super.onDestroy();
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
