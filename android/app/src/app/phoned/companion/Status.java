package app.phoned.companion;

import android.content.Context;

/** What the app's screen says about the running service. */
final class Status {
    static final int PORT_TAKEN = -1;

    private static volatile Status current;
    private static volatile Runnable observer;

    private volatile int port;
    private volatile String daemon;

    /** Null while the service is off. */
    static Status running() {
        return current;
    }

    static void publish(Status status) {
        current = status;
        changed();
    }

    /** The observer is called on any thread. Null removes it. */
    static void observe(Runnable onChange) {
        observer = onChange;
    }

    static String describe(Context context) {
        Status status = running();
        if (status == null) {
            return context.getString(R.string.service_off);
        }
        String name = status.daemon;
        if (name != null) {
            return context.getString(R.string.connected, name);
        }
        return context.getString(status.port() == PORT_TAKEN ? R.string.port_taken : R.string.no_daemon);
    }

    /** Zero until the first attempt to listen. */
    int port() {
        return port;
    }

    void setPort(int listeningOn) {
        port = listeningOn;
        changed();
    }

    void setDaemon(String name) {
        daemon = name;
        changed();
    }

    private static void changed() {
        Runnable onChange = observer;
        if (onChange != null) {
            onChange.run();
        }
    }
}
