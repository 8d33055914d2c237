package app.phoned.companion;

import android.content.Context;
import app.phoned.companion.notifications.Binding;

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

    static String describeListener(Context context) {
        if (Binding.isBound()) {
            return context.getString(R.string.listener_on);
        }
        boolean allowed = Binding.isAllowed(context, NotificationListener.component(context));
        return context.getString(allowed ? R.string.listener_waiting : R.string.listener_off);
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

    static void changed() {
        Runnable onChange = observer;
        if (onChange != null) {
            onChange.run();
        }
    }
}
