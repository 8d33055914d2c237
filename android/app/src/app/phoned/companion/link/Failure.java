package app.phoned.companion.link;

/** Why a call failed. All but {@link #CANCELLED} and {@link #INTERNAL} promise that nothing was done. */
public enum Failure {
    BAD_REQUEST,
    UNSUPPORTED,
    NOT_FOUND,
    NOT_FOCUSED,
    REJECTED,
    SECURE,
    CANCELLED,
    INTERNAL
}
