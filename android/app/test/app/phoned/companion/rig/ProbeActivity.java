package app.phoned.companion.rig;

import android.app.Activity;
import android.os.Bundle;
import android.text.InputFilter;
import android.text.InputType;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.Button;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.Switch;
import android.widget.TextView;
import android.widget.Toast;

/** A screen of real widgets. The simulator has the same one. */
public final class ProbeActivity extends Activity {
    public LinearLayout column;
    public TextView title;
    public EditText name;
    private int clicks;

    @Override
    protected void onCreate(Bundle savedState) {
        setTheme(android.R.style.Theme_Material_Light_NoActionBar);
        super.onCreate(savedState);
        column = new LinearLayout(this);
        column.setOrientation(LinearLayout.VERTICAL);
        title = add(new TextView(this), "Probe");
        name = field("name", "Name", InputType.TYPE_TEXT_VARIATION_NORMAL);
        field("short", "Short", InputType.TYPE_TEXT_VARIATION_NORMAL)
                .setFilters(new InputFilter[] {new InputFilter.LengthFilter(5)});
        field("secret", "Secret", InputType.TYPE_TEXT_VARIATION_PASSWORD);
        add(new Switch(this), "Toggle");
        Button count = add(new Button(this), "Count");
        TextView counted = add(new TextView(this), "Count: 0");
        count.setOnClickListener(view -> {
            clicks++;
            counted.setText("Count: " + clicks);
        });
        add(new Button(this), "Pay now").setFilterTouchesWhenObscured(true);
        add(new Button(this), "Disabled").setEnabled(false);
        add(new Button(this), "Toast")
                .setOnClickListener(view -> Toast.makeText(this, "Hello", Toast.LENGTH_SHORT).show());
        setContentView(column);
    }

    private <T extends TextView> T add(T view, String text) {
        view.setAllCaps(false);
        view.setText(text);
        column.addView(view);
        return view;
    }

    private EditText field(String id, String hint, int variation) {
        EditText field = add(new EditText(this), "");
        field.setHint(hint);
        field.setInputType(InputType.TYPE_CLASS_TEXT | variation);
        // The only resources here are the app's own, which have no ids for these.
        field.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(host, node);
                node.setViewIdResourceName(getPackageName() + ":id/" + id);
            }
        });
        return field;
    }
}
