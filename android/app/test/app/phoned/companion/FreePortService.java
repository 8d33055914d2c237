package app.phoned.companion;

import android.content.pm.PackageManager;
import app.phoned.companion.rig.MainLoop;

/** The real service, on a free port. */
public final class FreePortService extends CompanionService {
    /** Runs on the caller's thread whenever the package manager is asked for. */
    public volatile Runnable duringPackageLookUp = () -> { };

    @Override
    public PackageManager getPackageManager() {
        duringPackageLookUp.run();
        return super.getPackageManager();
    }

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
