package app.phoned.companion.overlay;

import android.content.Context;
import android.view.LayoutInflater;
import android.view.View;
import android.view.ViewGroup;
import android.widget.TextView;
import app.phoned.companion.R;
import java.util.List;

/** One rounded box of the overlay. Its setters skip what is unchanged, so that showing it again costs no layout. */
abstract class Panel {
    final View view;
    final Context context;
    final Controls controls;

    Panel(ViewGroup parent, int layout, Controls controls) {
        this.controls = controls;
        context = parent.getContext();
        view = LayoutInflater.from(context).inflate(layout, parent, false);
        parent.addView(view);
    }

    final void listenTo(View.OnClickListener listener, int... buttons) {
        for (int id : buttons) {
            View button = view.findViewById(id);
            if (button instanceof HumanButton) {
                ((HumanButton) button).setOnPress(listener);
            } else {
                button.setOnClickListener(listener);
            }
        }
    }

    final void setShown(boolean shown) {
        view.setVisibility(shown ? View.VISIBLE : View.GONE);
    }

    final boolean isShown() {
        return view.getVisibility() == View.VISIBLE;
    }

    final void setShown(int id, boolean shown) {
        view.findViewById(id).setVisibility(shown ? View.VISIBLE : View.GONE);
    }

    /** An empty text takes no room. */
    final void setText(int id, String text) {
        TextView label = view.findViewById(id);
        if (!text.contentEquals(label.getText())) {
            label.setText(text);
        }
        setShown(id, !text.isEmpty());
    }

    /** Each item gets a row of its own, so that one cannot pass for two. */
    final void setRows(int id, List<String> items) {
        ViewGroup rows = view.findViewById(id);
        if (items.equals(rows.getTag())) {
            return;
        }
        rows.setTag(items);
        rows.removeAllViews();
        for (String item : items) {
            View row = LayoutInflater.from(context).inflate(R.layout.row, rows, false);
            row.<TextView>findViewById(R.id.row_text).setText(item);
            rows.addView(row);
        }
    }

    final String quoted(String text) {
        return text.isEmpty() ? "" : context.getString(R.string.quoted, text);
    }

    final void disarm(int id) {
        view.<HumanButton>findViewById(id).disarm();
    }
}
