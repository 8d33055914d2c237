package app.phoned.companion.notifications;

import android.os.Bundle;

/**
 * A bundle that another app filled. A value is unpacked only as it is read, and may be of any type, of a class that
 * only that app has, or nested without end. Such a value counts as missing.
 */
final class Extras {
    private final Bundle bundle;

    Extras(Bundle bundle) {
        this.bundle = bundle;
    }

    /** Null unless it is of that type. */
    @SuppressWarnings("deprecation") // The typed getters need Android 13.
    <T> T get(String key, Class<T> type) {
        try {
            Object value = bundle.get(key);
            return type.isInstance(value) ? type.cast(value) : null;
        } catch (RuntimeException | LinkageError | StackOverflowError | OutOfMemoryError e) {
            return null;
        }
    }

    String text(String key) {
        return Texts.clean(get(key, CharSequence.class));
    }

    boolean flag(String key) {
        Boolean flag = get(key, Boolean.class);
        return flag != null && flag;
    }

    String lines(String key) {
        CharSequence[] lines = get(key, CharSequence[].class);
        StringBuilder joined = new StringBuilder();
        for (int i = 0; lines != null && i < lines.length && joined.length() < 2 * Texts.MAX_CHARS; i++) {
            joined.append(joined.length() == 0 ? "" : "\n").append(Texts.clean(lines[i]));
        }
        return Texts.clean(joined);
    }
}
