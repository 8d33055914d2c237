package app.phoned.companion.rig;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.GestureDescription;
import android.graphics.Bitmap;
import android.graphics.ColorSpace;
import android.hardware.HardwareBuffer;
import android.os.Build;
import android.os.Handler;
import android.os.Looper;
import android.util.SparseArray;
import android.view.MotionEvent;
import android.view.accessibility.AccessibilityInteractionClient;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowAccessibilityService;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;

/** Plays gestures and answers screenshots. As on Android 17, a real touch does not end a gesture. */
@Implements(AccessibilityService.class)
public class ShadowService extends ShadowAccessibilityService {
    @RealObject
    private AccessibilityService service;
    private final Handler main = new Handler(Looper.getMainLooper());
    private final Queue<Integer> screenshotErrors = new ConcurrentLinkedQueue<>();
    private Supplier<Bitmap> displayPicture = () -> Bitmap.createBitmap(6, 8, Bitmap.Config.ARGB_8888);
    private IntFunction<Object> windowPicture = id -> AccessibilityService.ERROR_TAKE_SCREENSHOT_INVALID_WINDOW;
    private Supplier<Bitmap> backgroundPicture = () -> Bitmap.createBitmap(3, 4, Bitmap.Config.ARGB_8888);
    private final Map<Integer, Consumer<MotionEvent>> screens = new ConcurrentHashMap<>();
    private final Map<Integer, Injector> injectors = new ConcurrentHashMap<>();
    private final List<Integer> picturedDisplays = new CopyOnWriteArrayList<>();

    public void deliverTo(Consumer<MotionEvent> target) {
        deliverTo(0, target);
    }

    public void deliverTo(int display, Consumer<MotionEvent> target) {
        screens.put(display, target);
    }

    /** Android has one for each display. */
    private Injector injector(int display) {
        return injectors.computeIfAbsent(display, id -> new Injector(event -> screens.get(id).accept(event)));
    }

    /** What the owner's finger does to a running gesture before Android 17. */
    public void cancelGesture() {
        injector(0).cancel();
    }

    @Implementation
    @Override
    protected boolean dispatchGesture(
            GestureDescription gesture, AccessibilityService.GestureResultCallback callback, Handler handler) {
        AccessibilityService.GestureResultCallback listener =
                callback == null ? new AccessibilityService.GestureResultCallback() { } : callback;
        return super.dispatchGesture(gesture, listener, handler)
                && main.post(() -> injector(gesture.getDisplayId()).inject(gesture, listener));
    }

    /** Through Android's own cache, which Robolectric's shadow leaves out. */
    @Implementation
    @Override
    protected SparseArray<List<AccessibilityWindowInfo>> getWindowsOnAllDisplays() {
        return AccessibilityInteractionClient.getInstance().getWindowsOnAllDisplays(connectionId());
    }

    @Implementation
    @Override
    protected AccessibilityNodeInfo getRootInActiveWindow() {
        AccessibilityInteractionClient client = AccessibilityInteractionClient.getInstance();
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.TIRAMISU) {
            return client.getRootInActiveWindow(connectionId(), 0);
        }
        return ReflectionHelpers.callInstanceMethod(
                client, "getRootInActiveWindow", ClassParameter.from(int.class, connectionId()));
    }

    private int connectionId() {
        return ReflectionHelpers.getField(service, "mConnectionId");
    }

    /** The next screenshots fail with these codes. */
    public void failScreenshots(Integer... codes) {
        screenshotErrors.addAll(List.of(codes));
    }

    public void stopFailingScreenshots() {
        screenshotErrors.clear();
    }

    /** What a screenshot shows. It is asked on the main thread. */
    public void pictureDisplayAs(Supplier<Bitmap> picture) {
        displayPicture = picture;
    }

    public void pictureBackgroundAs(Supplier<Bitmap> picture) {
        backgroundPicture = picture;
    }

    /** The display of each screenshot that has been asked for. */
    public List<Integer> picturedDisplays() {
        return picturedDisplays;
    }

    /** What a capture of one window gives, by its id: a bitmap, or else an error's code. */
    public void pictureWindowsAs(IntFunction<Object> picture) {
        windowPicture = picture;
    }

    @Implementation
    @Override
    protected void takeScreenshot(
            int display, Executor executor, AccessibilityService.TakeScreenshotCallback callback) {
        Integer error = screenshotErrors.poll();
        picturedDisplays.add(display);
        executor.execute(() ->
                answer(error == null ? (display == 0 ? displayPicture : backgroundPicture).get() : error, callback));
    }

    @Implementation(minSdk = Build.VERSION_CODES.UPSIDE_DOWN_CAKE)
    protected void takeScreenshotOfWindow(
            int window, Executor executor, AccessibilityService.TakeScreenshotCallback callback) {
        executor.execute(() -> answer(windowPicture.apply(window), callback));
    }

    private static void answer(Object pictureOrError, AccessibilityService.TakeScreenshotCallback callback) {
        if (pictureOrError instanceof Bitmap picture) {
            callback.onSuccess(ReflectionHelpers.callConstructor(AccessibilityService.ScreenshotResult.class,
                    ClassParameter.from(HardwareBuffer.class, SoftwareBitmaps.bufferOf(picture)),
                    ClassParameter.from(ColorSpace.class, ColorSpace.get(ColorSpace.Named.SRGB)),
                    ClassParameter.from(long.class, 0L)));
        } else {
            callback.onFailure((int) pictureOrError);
        }
    }
}
