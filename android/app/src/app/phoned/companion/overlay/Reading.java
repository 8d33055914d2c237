package app.phoned.companion.overlay;

import app.phoned.companion.R;

/** What those on the reader mark read: the mark's words for it, and the width that they need. */
enum Reading {
    SCREEN(R.string.reading, R.string.reading_with_hint, R.string.readers_counted, 240),
    NOTIFICATIONS(R.string.listening, R.string.listening_with_hint, R.string.listeners_counted, 300),
    BOTH(R.string.reading_both, R.string.reading_both_with_hint, R.string.both_counted, 300);

    final int status;
    final int statusWithHint;
    final int counted;
    final int widthDp;

    Reading(int status, int statusWithHint, int counted, int widthDp) {
        this.status = status;
        this.statusWithHint = statusWithHint;
        this.counted = counted;
        this.widthDp = widthDp;
    }
}
