package app.phoned.companion.shell.display;

import android.os.RemoteException;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import java.util.ArrayList;
import java.util.List;

/**
 * One run of keys for the focused window of the agent's display. Android's own shortcuts act on the whole phone, and
 * take Meta, Alt, or Ctrl with Space, so none of those is ever held. A modifier is only a flag on its key.
 */
final class Keys {
    private static final int MAX_KEYSTROKES = 256;
    private static final int CTRL = KeyEvent.META_CTRL_ON | KeyEvent.META_CTRL_LEFT_ON;
    private static final int SHIFT = KeyEvent.META_SHIFT_ON | KeyEvent.META_SHIFT_LEFT_ON;
    /** In the order of the signs that they type on Android's virtual keyboard, without and with Shift. */
    private static final int[] SIGN_KEYS = {
        KeyEvent.KEYCODE_GRAVE, KeyEvent.KEYCODE_MINUS, KeyEvent.KEYCODE_EQUALS, KeyEvent.KEYCODE_LEFT_BRACKET,
        KeyEvent.KEYCODE_RIGHT_BRACKET, KeyEvent.KEYCODE_BACKSLASH, KeyEvent.KEYCODE_SEMICOLON,
        KeyEvent.KEYCODE_APOSTROPHE, KeyEvent.KEYCODE_COMMA, KeyEvent.KEYCODE_PERIOD, KeyEvent.KEYCODE_SLASH,
        KeyEvent.KEYCODE_SPACE, KeyEvent.KEYCODE_ENTER, KeyEvent.KEYCODE_TAB,
    };
    private static final String SIGNS = "`-=[]\\;',./ \n\t";
    private static final String SHIFTED_SIGNS = "~_+{}|:\"<>?";
    private static final String SHIFTED_DIGITS = ")!@#$%^&*(";

    private final List<Press> presses = new ArrayList<>();

    /** Fails before any key is pressed if one of them cannot be. */
    Keys(Call call) throws CallFailure {
        for (Call keystroke : call.parts("keys", MAX_KEYSTROKES)) {
            if (keystroke.has("key")) {
                presses.add(named(keystroke.text("key")));
            } else {
                for (char character : keystroke.text("text").toCharArray()) {
                    presses.add(typing(character));
                }
            }
        }
    }

    void press(AgentDisplay display, Admission admission) throws CallFailure, RemoteException {
        boolean hasApp = false;
        for (Task task : admission.check()) {
            hasApp |= task.place == Task.Place.HERE;
        }
        if (!hasApp) {
            throw new CallFailure(Failure.NOT_FOCUSED, "no app is on the agent's display");
        }
        boolean hasBegun = false;
        for (Press press : presses) {
            if (hasBegun) {
                admission.checkStillAllowed();
            }
            long downTime = SystemClock.uptimeMillis();
            boolean isTaken = display.inject(press.event(downTime, KeyEvent.ACTION_DOWN));
            // Whether this one is taken says nothing: the key may have closed its window by going down.
            display.inject(press.event(downTime, KeyEvent.ACTION_UP));
            if (!isTaken) {
                throw new CallFailure(hasBegun ? Failure.CANCELLED : Failure.NOT_FOCUSED,
                        "no window on the agent's display took a key");
            }
            hasBegun = true;
        }
    }

    private static Press named(String name) throws CallFailure {
        switch (name) {
            case "back":
                return new Press(KeyEvent.KEYCODE_BACK, 0);
            case "enter":
                return new Press(KeyEvent.KEYCODE_ENTER, 0);
            case "tab":
                return new Press(KeyEvent.KEYCODE_TAB, 0);
            case "backspace":
                return new Press(KeyEvent.KEYCODE_DEL, 0);
            case "up":
                return new Press(KeyEvent.KEYCODE_DPAD_UP, 0);
            case "down":
                return new Press(KeyEvent.KEYCODE_DPAD_DOWN, 0);
            case "left":
                return new Press(KeyEvent.KEYCODE_DPAD_LEFT, 0);
            case "right":
                return new Press(KeyEvent.KEYCODE_DPAD_RIGHT, 0);
            case "menu":
                return new Press(KeyEvent.KEYCODE_MENU, 0);
            case "select_all":
                return new Press(KeyEvent.KEYCODE_A, CTRL);
            case "move_to_end":
                return new Press(KeyEvent.KEYCODE_MOVE_END, CTRL);
            default:
                throw Call.malformed("key");
        }
    }

    private static Press typing(char character) throws CallFailure {
        if (character >= 'a' && character <= 'z') {
            return new Press(KeyEvent.KEYCODE_A + character - 'a', 0);
        }
        if (character >= 'A' && character <= 'Z') {
            return new Press(KeyEvent.KEYCODE_A + character - 'A', SHIFT);
        }
        if (character >= '0' && character <= '9') {
            return new Press(KeyEvent.KEYCODE_0 + character - '0', 0);
        }
        if (SHIFTED_DIGITS.indexOf(character) >= 0) {
            return new Press(KeyEvent.KEYCODE_0 + SHIFTED_DIGITS.indexOf(character), SHIFT);
        }
        if (SIGNS.indexOf(character) >= 0) {
            return new Press(SIGN_KEYS[SIGNS.indexOf(character)], 0);
        }
        if (SHIFTED_SIGNS.indexOf(character) >= 0) {
            return new Press(SIGN_KEYS[SHIFTED_SIGNS.indexOf(character)], SHIFT);
        }
        throw new CallFailure(Failure.BAD_REQUEST, "keys type only printable ASCII, line breaks and tabs");
    }

    private static final class Press {
        private final int code;
        private final int modifiers;

        Press(int code, int modifiers) {
            this.code = code;
            this.modifiers = modifiers;
        }

        KeyEvent event(long downTime, int action) {
            return new KeyEvent(downTime, SystemClock.uptimeMillis(), action, code, 0, modifiers,
                    KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD);
        }
    }
}
