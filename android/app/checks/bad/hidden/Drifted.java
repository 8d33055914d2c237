import android.app.ActivityManager;
import android.app.IActivityTaskManager;
import android.app.TaskInfo;
import android.content.res.Configuration;
import android.graphics.Rect;
import android.os.RemoteException;
import android.view.IDisplayWindowListener;
import java.util.List;

/** Code that compiles, and would fail on some Android from 14 to 17. lint.sh expects a complaint about each part. */
final class Drifted {
    void removedMethod(IActivityTaskManager tasks) throws RemoteException {
        tasks.cancelRecentsAnimation(false);
    }

    boolean removedField(TaskInfo task) {
        return task.topActivityInSizeCompat;
    }

    int changedValue() {
        return ActivityManager.PROCESS_CAPABILITY_ALL;
    }

    Object unguarded() throws ReflectiveOperationException {
        return IActivityTaskManager.class
                .getMethod("moveRootTaskToDisplayOnTopOrBottom", int.class, int.class, boolean.class);
    }

    Object wrongConstructor() throws ReflectiveOperationException {
        return Class.forName("android.app.UiAutomation").getConstructor(int.class);
    }

    Object wrongClass() throws ReflectiveOperationException {
        return Class.forName("android.app.NoSuchClass");
    }

    Object computed(String name) throws ReflectiveOperationException {
        return TaskInfo.class.getMethod(name);
    }

    static final class Outgrown extends IDisplayWindowListener.Stub {
        @Override
        public void onDisplayAdded(int display) {}

        @Override
        public void onDisplayConfigurationChanged(int display, Configuration configuration) {}

        @Override
        public void onDisplayRemoved(int display) {}

        @Override
        public void onFixedRotationStarted(int display, int rotation) {}

        @Override
        public void onFixedRotationFinished(int display) {}

        @Override
        public void onKeepClearAreasChanged(int display, List<Rect> restricted, List<Rect> unrestricted) {}
    }
}
