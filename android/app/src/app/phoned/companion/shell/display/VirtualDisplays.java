package app.phoned.companion.shell.display;

import android.content.Context;
import android.content.ContextWrapper;
import android.graphics.PixelFormat;
import android.hardware.display.DisplayManagerGlobal;
import android.hardware.display.VirtualDisplay;
import android.hardware.display.VirtualDisplayConfig;
import android.media.Image;
import android.media.ImageReader;
import android.os.Handler;
import android.os.Looper;
import android.view.DisplayInfo;

/** Makes the virtual display, and throws its frames away: screenshots are the service's job. */
final class VirtualDisplays implements Displays, ImageReader.OnImageAvailableListener {
    /** The fewest with which the latest frame can be taken and older ones dropped. */
    private static final int FRAMES = 2;

    /** A display with no surface is off. The surface lasts only as long as its reader is referred to. */
    private ImageReader frames;
    private VirtualDisplay display;

    @Override
    public int create(int width, int height, int densityDpi, int flags) throws Refusal {
        frames = ImageReader.newInstance(width, height, PixelFormat.RGBA_8888, FRAMES);
        frames.setOnImageAvailableListener(this, new Handler(Looper.getMainLooper()));
        VirtualDisplayConfig config = new VirtualDisplayConfig.Builder("phoned", width, height, densityDpi)
                .setFlags(flags)
                .setSurface(frames.getSurface())
                .build();
        // The package's name is all that it is asked for.
        Context shell = new ContextWrapper(null) {
            @Override
            public String getPackageName() {
                return Services.SHELL;
            }
        };
        display = DisplayManagerGlobal.getInstance().createVirtualDisplay(shell, null, config, null, null);
        if (display == null) {
            throw new Refusal("Android declined to make another display");
        }
        return display.getDisplay().getDisplayId();
    }

    @Override
    public DisplayInfo describe(int id) {
        return DisplayManagerGlobal.getInstance().getDisplayInfo(id);
    }

    /** The reader is left to the process's end, since the main thread may be draining it. */
    @Override
    public void release() {
        if (display != null) {
            display.release();
        }
    }

    /** With every buffer full, the display would stop drawing. */
    @Override
    public void onImageAvailable(ImageReader reader) {
        try {
            discard(frames.acquireLatestImage());
        } catch (IllegalStateException | UnsupportedOperationException ignored) {
            // A frame that cannot be had was not wanted, and a crash would take the display's tasks with it.
        }
    }

    private static void discard(Image frame) {
        if (frame != null) {
            frame.close();
        }
    }
}
