package app.phoned.companion.link;

/** Why a call failed. All but {@link #CANCELLED} and {@link #INTERNAL} promise that nothing was done. */
public enum Failure {
    BAD_REQUEST,
    UNSUPPORTED,
    NOT_FOUND,
    NOT_FOCUSED,
    REJECTED,
    SECURE,
    PAUSED,
    OWNER_ACTIVE,
    ON_OVERLAY,
    EXPIRED,
    WINDOW_CHANGED,
    LOCKED,
    IN_USE,
    CANCELLED,
    INTERNAL
}
