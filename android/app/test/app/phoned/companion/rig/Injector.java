package app.phoned.companion.rig;

import android.accessibilityservice.AccessibilityService.GestureResultCallback;
import android.accessibilityservice.GestureDescription;
import android.accessibilityservice.GestureDescription.MotionEventGenerator;
import android.accessibilityservice.IAccessibilityServiceClient;
import android.os.Build;
import android.os.Looper;
import android.view.MotionEvent;
import com.android.server.accessibility.EventStreamTransformation;
import com.android.server.accessibility.MotionEventInjector;
import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

/** The system server's own code for turning gestures into motion events, on the main thread. */
final class Injector {
    private static final int SAMPLE_MS = 16;

    private final MotionEventInjector injector = create();
    /** By sequence number. */
    private final List<Consumer<Boolean>> results = new ArrayList<>();
    private final IAccessibilityServiceClient client = listener(IAccessibilityServiceClient.class, (name, in) -> {
        if ("onPerformGestureResult".equals(name)) {
            results.get((int) in[0]).accept((boolean) in[1]);
        }
    });

    Injector(Consumer<MotionEvent> screen) {
        injector.setNext(listener(EventStreamTransformation.class, (name, in) -> {
            if ("onMotionEvent".equals(name)) {
                screen.accept(MotionEvent.obtain((MotionEvent) in[0]));
            }
        }));
    }

    void inject(GestureDescription gesture, GestureResultCallback callback) {
        results.add(completed -> {
            if (completed) {
                callback.onCompleted(gesture);
            } else {
                callback.onCancelled(gesture);
            }
        });
        List<ClassParameter<?>> arguments = new ArrayList<>(List.of(
                ClassParameter.from(
                        List.class, MotionEventGenerator.getGestureStepsFromGestureDescription(gesture, SAMPLE_MS)),
                ClassParameter.from(IAccessibilityServiceClient.class, client),
                ClassParameter.from(int.class, results.size() - 1),
                ClassParameter.from(int.class, gesture.getDisplayId())));
        if (Build.VERSION.SDK_INT > Build.VERSION_CODES.R) {
            // Whether the service is an accessibility tool.
            arguments.add(ClassParameter.from(boolean.class, false));
        }
        ReflectionHelpers.callInstanceMethod(injector, "injectEvents", arguments.toArray(new ClassParameter<?>[0]));
    }

    void cancel() {
        ReflectionHelpers.callInstanceMethod(injector, "cancelAnyPendingInjectedEvents");
    }

    @SuppressWarnings("PMD.AvoidAccessibilityAlteration") // The framework's constructor is private.
    private static MotionEventInjector create() {
        if (Build.VERSION.SDK_INT == Build.VERSION_CODES.R) {
            return ReflectionHelpers.callConstructor(
                    MotionEventInjector.class, ClassParameter.from(Looper.class, Looper.getMainLooper()));
        }
        try {
            Constructor<?> trace = Class.forName("com.android.server.accessibility.AccessibilityTraceManager")
                    .getDeclaredConstructors()[0];
            trace.setAccessible(true);
            return ReflectionHelpers.callConstructor(MotionEventInjector.class,
                    ClassParameter.from(Looper.class, Looper.getMainLooper()),
                    ClassParameter.from(trace.getDeclaringClass(), trace.newInstance(null, null, null)));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static <T> T listener(Class<T> type, BiConsumer<String, Object[]> onCall) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, in) -> {
            onCall.accept(method.getName(), in);
            return ReflectionHelpers.defaultValueForType(method.getReturnType().getName());
        }));
    }
}
