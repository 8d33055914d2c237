package app.phoned.companion.shell.display;

import android.app.IActivityManager;
import android.app.IActivityTaskManager;
import android.content.Context;
import android.content.pm.IPackageManager;
import android.hardware.input.IInputManager;
import android.os.IBinder;
import android.os.IPowerManager;
import android.os.IUserManager;
import android.os.RemoteException;
import android.os.ServiceManager;
import android.view.IWindowManager;

/** The system server's own interfaces. The public managers around them need a Context, which this process lacks. */
final class Services {
    /** Android compares the package that a caller names with its uid. */
    static final String SHELL = "com.android.shell";

    final IActivityManager activities;
    final IActivityTaskManager tasks;
    final IWindowManager windows;
    final IPackageManager packages;
    final IInputManager input;
    final IPowerManager power;
    final IUserManager users;
    /** The user who had the phone when the process started. */
    final int user;

    interface Directory {
        IBinder find(String name);
    }

    Services(Directory directory) throws RemoteException {
        activities = IActivityManager.Stub.asInterface(directory.find(Context.ACTIVITY_SERVICE));
        tasks = IActivityTaskManager.Stub.asInterface(directory.find(Context.ACTIVITY_TASK_SERVICE));
        windows = IWindowManager.Stub.asInterface(directory.find(Context.WINDOW_SERVICE));
        packages = IPackageManager.Stub.asInterface(directory.find("package"));
        input = IInputManager.Stub.asInterface(directory.find(Context.INPUT_SERVICE));
        power = IPowerManager.Stub.asInterface(directory.find(Context.POWER_SERVICE));
        users = IUserManager.Stub.asInterface(directory.find(Context.USER_SERVICE));
        user = activities.getCurrentUserId();
    }

    static Services connect() throws RemoteException {
        return new Services(new Directory() {
            @Override
            public IBinder find(String name) {
                return ServiceManager.getService(name);
            }
        });
    }
}
