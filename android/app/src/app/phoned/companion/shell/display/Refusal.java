package app.phoned.companion.shell.display;

/** This phone cannot give an agent a display safely. The message is for its owner. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    Refusal(String why) {
        super(why);
    }
}
