package app.phoned.companion.screen;

import android.graphics.Insets;
import android.graphics.Rect;
import android.util.JsonWriter;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** What a read reports beside the windows. Only the service knows it, so the shell reader leaves it blank. */
public final class PhoneState {
    public boolean screenOff;
    public boolean locked;
    public boolean secureLock;
    public boolean ownerActive;
    /** Empty when nothing is up. */
    public Rect overlay = new Rect();
    /** Null if unknown. */
    public Insets gestureEdges;
    public List<Toasts.Toast> toasts = Collections.emptyList();

    void write(JsonWriter json, Budget budget) throws IOException {
        if (gestureEdges != null) {
            json.name("gesture_edges").beginObject()
                    .name("left").value(gestureEdges.left).name("top").value(gestureEdges.top)
                    .name("right").value(gestureEdges.right).name("bottom").value(gestureEdges.bottom)
                    .endObject();
        }
        json.name("screen_off").value(screenOff)
                .name("locked").value(locked)
                .name("secure_lock").value(secureLock)
                .name("owner_active").value(ownerActive)
                .name("overlay").beginArray();
        if (!overlay.isEmpty()) {
            json.beginArray().value(overlay.left).value(overlay.top).value(overlay.right).value(overlay.bottom)
                    .endArray();
        }
        json.endArray().name("toasts").beginArray();
        for (Toasts.Toast toast : toasts) {
            json.beginObject()
                    .name("at_ms").value(toast.atMs)
                    .name("package").value(budget.takeText(toast.packageName))
                    .name("text").value(budget.takeText(toast.text))
                    .endObject();
        }
        json.endArray();
    }
}
