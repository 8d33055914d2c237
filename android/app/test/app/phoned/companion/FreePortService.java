package app.phoned.companion;

import app.phoned.companion.rig.MainLoop;

/** The real service, on a free port. */
public final class FreePortService extends CompanionService {
    @Override
    int port() {
        return 0;
    }

    /** Does what Android does on binding, and returns the port. */
    public int connect() {
        onServiceConnected();
        MainLoop.runUntil("the service listens", () -> Status.running().port() > 0);
        return Status.running().port();
    }

    public String token() {
        return TokenStore.load(this);
    }
}
