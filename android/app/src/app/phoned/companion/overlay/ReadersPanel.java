package app.phoned.companion.overlay;

import android.view.ViewGroup;
import app.phoned.companion.R;

/** The reader mark: who reads the screen without driving. All of it is a Pause button. */
final class ReadersPanel extends Panel {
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
        boolean named = !locked && !readers.names.isEmpty() && !readers.names.get(0).isEmpty();
        setText(R.id.readers_status, context.getString(paused ? R.string.reading : R.string.reading_with_hint));
        setText(R.id.readers_name, named ? readers.names.get(0) : context.getString(R.string.an_agent));
        setText(R.id.readers_others, others(readers.count - 1));

        // The names are spoken last, so that a long one cannot hold up the rest.
        String spoken = named
                ? context.getString(R.string.readers_named, readers.count, String.join(", ", readers.names))
                : context.getString(R.string.readers_counted, readers.count);
        view.setContentDescription(paused ? spoken : context.getString(R.string.readers_pause, spoken));
        view.setClickable(!paused);
    }

    private String others(long count) {
        if (count == 0) {
            return "";
        }
        return count == 1 ? context.getString(R.string.one_other) : context.getString(R.string.others, count);
    }
}
