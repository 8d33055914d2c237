package app.phoned.companion.link;

/** Until when, and on which screen, an input may be made. A condition that the daemon did not set is null. */
public final class Validity {
    /** On the clock of {@code SystemClock.elapsedRealtime}. */
    public final long untilMs;
    public final Integer rotation;
    public final Integer shortSide;
    public final Integer focusedWindow;
    public final Integer touchedWindow;

    Validity(Call fields) throws CallFailure {
        untilMs = fields.count("until_ms");
        rotation = fields.optionalInteger("rotation");
        shortSide = fields.optionalInteger("short_side");
        focusedWindow = fields.optionalInteger("focused_window");
        touchedWindow = fields.optionalInteger("touched_window");
    }
}
