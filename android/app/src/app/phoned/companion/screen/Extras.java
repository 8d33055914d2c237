package app.phoned.companion.screen;

import android.os.BadParcelableException;
import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;

/** A node's extras. Before Android 13 one value of a class that only its app has makes all of them unreadable. */
final class Extras {
    private Extras() {}

    /** Null if it is missing or unreadable. */
    @SuppressWarnings("deprecation") // The typed getters need Android 13.
    static Object get(AccessibilityNodeInfo node, String key) {
        Bundle extras = node.getExtras();
        try {
            return extras.get(key);
        } catch (BadParcelableException unreadable) {
            return null;
        }
    }
}
