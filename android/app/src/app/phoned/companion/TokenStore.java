package app.phoned.companion;

import android.content.Context;
import android.content.SharedPreferences;
import app.phoned.companion.link.Secrets;

/** The token, made on first use. It lasts until the app is uninstalled or its data is cleared. */
final class TokenStore {
    private static final String KEY = "token";

    private TokenStore() {}

    static synchronized String load(Context context) {
        SharedPreferences store = context.getSharedPreferences("link", Context.MODE_PRIVATE);
        String token = store.getString(KEY, null);
        if (token == null) {
            token = Secrets.random();
            store.edit().putString(KEY, token).commit();
        }
        return token;
    }
}
