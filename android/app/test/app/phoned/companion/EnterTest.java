package app.phoned.companion;

import static org.junit.Assert.assertEquals;

import android.text.InputFilter;
import android.text.InputType;
import android.text.method.PasswordTransformationMethod;
import android.view.KeyEvent;
import android.view.View;
import android.view.ViewGroup;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.inputmethod.BaseInputConnection;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import android.widget.EditText;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Keyboard;
import app.phoned.companion.rig.MainLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** {@code editor_action} does what the Enter key of a keyboard would. */
@RunWith(RobolectricTestRunner.class)
public final class EnterTest {
    @Rule
    public final Device device = new Device();
    private final List<Integer> actions = new ArrayList<>();
    private Daemon daemon;
    private EditText field;

    @Before
    public void makeAMessageField() {
        daemon = device.connect();
        field = device.activity().name;
        field.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_FLAG_MULTI_LINE);
        field.setImeOptions(EditorInfo.IME_ACTION_SEND);
        field.setOnEditorActionListener((view, action, key) -> actions.add(action));
    }

    @Test
    public void aMultiLineFieldGetsALineBreakAtItsCursor() {
        focusWith("one two", 3, 3);
        assertEnter("done", "one\n two");
        assertEquals(List.of(4, 4), List.of(field.getSelectionStart(), field.getSelectionEnd()));
    }

    @Test
    public void theLineBreakReplacesASelectionThatWasMadeBackwards() {
        focusWith("one two", 4, 3);
        assertEnter("done", "one\ntwo");
    }

    @Test
    public void theWordThatAKeyboardIsComposingStays() {
        focusWith("one", 3, 3);
        BaseInputConnection.setComposingSpans(field.getText());
        assertEnter("done", "one\n");
    }

    @Test
    public void theHintOfAnEmptyFieldDoesNotBecomeItsText() {
        focusWith("", 0, 0);
        assertEnter("done", "\n");
    }

    @Test
    @Config(sdk = 30)
    public void norDoesAPlaceholderThatIsReportedAsText() {
        field.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(host, node);
                node.setShowingHintText(false);
            }
        });
        focusWith("", 0, 0);
        assertEnter("rejected", "");
    }

    @Test
    @Config(sdk = 30)
    public void aPasswordIsNotOverwrittenWithItsDots() {
        field.setTransformationMethod(PasswordTransformationMethod.getInstance());
        focusWith("hunter2", 7, 7);
        assertEnter("rejected", "hunter2");
    }

    @Test
    @Config(sdk = 30)
    public void aTextThatAndroidReportsCutShortIsNotWrittenBack() {
        String text = "123456789\n".repeat(10_001);
        focusWith(text, 0, 0);
        assertEnter("rejected", text);
    }

    @Test
    @Config(sdk = 30)
    public void aFullFieldDoesNotLoseItsLastCharacter() {
        field.setFilters(new InputFilter[] {new InputFilter.LengthFilter(3)});
        focusWith("one", 1, 1);
        assertEnter("rejected", "one");
    }

    @Test
    @Config(sdk = 37)
    public void aFieldWithNoActionGetsALineBreak() {
        field.setRawInputType(InputType.TYPE_CLASS_TEXT);
        field.setImeOptions(EditorInfo.IME_ACTION_NONE);
        focusWith("one", 3, 3);
        assertEnter("done", "one\n");
    }

    @Test
    @Config(sdk = 37)
    public void anActionIdCountsOnlyWithItsLabel() {
        field.setInputType(InputType.TYPE_CLASS_TEXT);
        field.requestFocus();
        assertEquals(List.of(42, 0, EditorInfo.IME_ACTION_SEND),
                List.of(actionWith("Post", 42), actionWith("Post", 0), actionWith(null, 42)));
    }

    @Test
    @Config(sdk = 37)
    public void aTerminalGetsTheKey() {
        List<String> keys = new ArrayList<>();
        View terminal = new View(device.activity()) {
            @Override
            public InputConnection onCreateInputConnection(EditorInfo editor) {
                editor.inputType = InputType.TYPE_NULL;
                editor.imeOptions = EditorInfo.IME_FLAG_NO_ENTER_ACTION;
                return new BaseInputConnection(this, true) {
                    @Override
                    public boolean performEditorAction(int action) {
                        return keys.add("action");
                    }

                    @Override
                    public boolean sendKeyEvent(KeyEvent key) {
                        return keys.add(key.getKeyCode() + (key.getAction() == KeyEvent.ACTION_DOWN ? " down" : " up"));
                    }
                };
            }
        };
        terminal.setFocusableInTouchMode(true);
        device.activity().column.addView(terminal, 0, new ViewGroup.LayoutParams(300, 300));
        MainLoop.skip(Duration.ofSeconds(1));
        terminal.requestFocus();
        assertEquals("done", daemon.result("{editor_action:{}}"));
        MainLoop.turn();
        assertEquals(List.of(KeyEvent.KEYCODE_ENTER + " down", KeyEvent.KEYCODE_ENTER + " up"), keys);
    }

    private int actionWith(String label, int id) {
        field.setImeActionLabel(label, id);
        Keyboard.connect(device.service(), field);
        assertEquals("done", daemon.result("{editor_action:{}}"));
        MainLoop.runUntil("the action arrives", () -> !actions.isEmpty());
        return actions.remove(0);
    }

    private void focusWith(String text, int selectionStart, int selectionEnd) {
        field.setText(text);
        field.requestFocus();
        field.setSelection(selectionStart, selectionEnd);
    }

    private void assertEnter(String result, String text) {
        String outcome = daemon.result("{editor_action:{}}");
        MainLoop.turn();
        assertEquals(List.of(), actions);
        assertEquals(result, outcome);
        assertEquals(text, field.getText().toString());
    }
}
