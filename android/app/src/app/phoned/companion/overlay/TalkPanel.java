package app.phoned.companion.overlay;

import android.text.Editable;
import android.text.TextWatcher;
import android.view.View;
import android.view.ViewGroup;
import android.view.inputmethod.InputMethodManager;
import android.widget.EditText;
import app.phoned.companion.R;

/** The owner's message to the holder. Enter does not send it, since a key press cannot be told from an agent's. */
final class TalkPanel extends Panel implements View.OnClickListener, TextWatcher {
    private final Host host;
    private final EditText field;

    /** What opens and closes the panel. */
    interface Host {
        void openTalk(boolean inBackground);

        void closeTalk();

        /** Whether the panel was opened from the live view. */
        boolean isTalkInBackground();

        /** The banner's question when the panel was opened, or 0. */
        long question();

        /** The panel may need more room, or less. */
        void onDraftChanged();
    }

    TalkPanel(ViewGroup parent, Controls controls, Host host, String draft) {
        super(parent, R.layout.talk, controls);
        this.host = host;
        field = view.findViewById(R.id.draft);
        field.append(draft);
        field.addTextChangedListener(this);
        listenTo(this, R.id.send, R.id.close_talk);
    }

    void show(boolean open) {
        setShown(open);
        if (open && !field.isFocused()) {
            field.requestFocus();
            showKeyboard();
        }
    }

    /** Android ignores the request until it has finished giving the window focus, so it is queued behind that. */
    void showKeyboard() {
        view.post(new Runnable() {
            @Override
            public void run() {
                if (isShown()) {
                    context.getSystemService(InputMethodManager.class).showSoftInput(field, 0);
                }
            }
        });
    }

    void hideKeyboard() {
        context.getSystemService(InputMethodManager.class).hideSoftInputFromWindow(field.getWindowToken(), 0);
    }

    String draft() {
        return field.getText().toString();
    }

    @Override
    public void onClick(View button) {
        if (button.getId() == R.id.close_talk) {
            host.closeTalk();
        } else if (!draft().trim().isEmpty()) {
            send();
        }
    }

    @Override
    public void afterTextChanged(Editable text) {
        host.onDraftChanged();
    }

    @Override
    public void beforeTextChanged(CharSequence text, int start, int count, int after) {
        // Only the result matters.
    }

    @Override
    public void onTextChanged(CharSequence text, int start, int before, int count) {
        // Only the result matters.
    }

    private void send() {
        boolean sent = controls.talk(draft().trim(), host.question(), host.isTalkInBackground());
        setShown(R.id.talk_refused, !sent);
        if (sent) {
            field.setText("");
            host.closeTalk();
        } else {
            host.onDraftChanged();
        }
    }
}
