package app.phoned.companion.overlay;

import android.view.ViewGroup;
import app.phoned.companion.R;

/** The reader mark: who reads the screen without driving. All of it is a Pause button. */
final class ReadersPanel extends Panel {
    private Reading reading = Reading.SCREEN;

    ReadersPanel(ViewGroup parent, Controls controls) {
        super(parent, R.layout.readers, controls);
        PauseTrigger.attach(view, controls);
    }

    /** Null hides it. */
    void show(Scene.Readers readers, boolean paused, boolean locked) {
        setShown(readers != null);
        if (readers == null) {
            return;
        }
        reading = readers.reading;
        boolean named = !locked && !readers.names.isEmpty() && !readers.names.get(0).isEmpty();
        setText(R.id.readers_status, context.getString(paused ? reading.status : reading.statusWithHint));
        setText(R.id.readers_name, named ? readers.names.get(0) : context.getString(R.string.an_agent));
        setText(R.id.readers_others, Scene.Readers.others(context, readers.count - 1));

        // The names are spoken last, so that a long one cannot hold up the rest.
        String counted = context.getString(reading.counted, readers.count);
        String spoken =
                named ? context.getString(R.string.readers_named, counted, String.join(", ", readers.names)) : counted;
        view.setContentDescription(paused ? spoken : context.getString(R.string.readers_pause, spoken));
        view.setClickable(!paused);
    }

    /** When it stands alone. */
    int widthDp() {
        return reading.widthDp;
    }
}
