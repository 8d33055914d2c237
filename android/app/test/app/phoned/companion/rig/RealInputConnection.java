package app.phoned.companion.rig;

import org.robolectric.annotation.Implements;

/** Displaces Robolectric's shadow, which only records calls, so that they reach a real editor. */
@Implements(className = "com.android.internal.inputmethod.RemoteAccessibilityInputConnection", minSdk = 33)
public final class RealInputConnection {}
