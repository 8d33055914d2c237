package app.phoned.companion.overlay;

/** What the owner can do on the overlay. Called on the main thread. */
public interface Controls {
    void goAhead(long card);

    void dontAsk(long card);

    void busy();

    void pause();

    void resume();

    /** For the agents of both displays. */
    void stop();

    /** False if the message cannot be kept, and so has not been sent. {@code question} is the one it answers, or 0. */
    boolean talk(String text, long question, boolean background);

    void bringToScreen(int display);

    /** {@code answer} is one of the wire's names, such as {@code allow_once}. */
    void answer(long approval, String answer);

    /** A finger has landed on the overlay or left it, or Talk has opened or closed. */
    void onOwnerActive(boolean active);

    void onLockChanged();
}
