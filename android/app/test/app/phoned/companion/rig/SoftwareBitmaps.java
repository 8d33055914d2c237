package app.phoned.companion.rig;

import android.graphics.Bitmap;
import android.graphics.ColorSpace;
import android.hardware.HardwareBuffer;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowNativeBitmap;

/** There is no GPU here, so a hardware buffer becomes a blank bitmap of its size. */
@Implements(value = Bitmap.class, callNativeMethodsByDefault = true)
public class SoftwareBitmaps extends ShadowNativeBitmap {
    @Implementation
    protected static Bitmap wrapHardwareBuffer(HardwareBuffer buffer, ColorSpace colors) {
        return Bitmap.createBitmap(buffer.getWidth(), buffer.getHeight(), Bitmap.Config.ARGB_8888, false, colors);
    }
}
