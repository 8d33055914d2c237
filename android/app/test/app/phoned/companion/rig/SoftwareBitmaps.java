package app.phoned.companion.rig;

import android.graphics.Bitmap;
import android.graphics.ColorSpace;
import android.hardware.HardwareBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowNativeBitmap;

/** There is no GPU here, so a hardware buffer only stands for an ordinary bitmap. */
@Implements(value = Bitmap.class, callNativeMethodsByDefault = true)
public class SoftwareBitmaps extends ShadowNativeBitmap {
    private static final Map<HardwareBuffer, Bitmap> CONTENTS = new ConcurrentHashMap<>();

    static HardwareBuffer bufferOf(Bitmap picture) {
        HardwareBuffer buffer = HardwareBuffer.create(picture.getWidth(), picture.getHeight(),
                HardwareBuffer.RGBA_8888, 1, HardwareBuffer.USAGE_GPU_SAMPLED_IMAGE);
        CONTENTS.put(buffer, picture);
        return buffer;
    }

    @Implementation
    protected static Bitmap wrapHardwareBuffer(HardwareBuffer buffer, ColorSpace colors) {
        return CONTENTS.remove(buffer);
    }
}
