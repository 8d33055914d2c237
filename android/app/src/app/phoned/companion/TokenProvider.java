package app.phoned.companion;

import android.content.ContentProvider;
import android.content.ContentValues;
import android.database.Cursor;
import android.database.MatrixCursor;
import android.net.Uri;
import android.os.Binder;
import android.os.Process;

/** Hands the token to the adb shell: {@code content query --uri content://app.phoned.companion/token}. */
public final class TokenProvider extends ContentProvider {
    @Override
    public boolean onCreate() {
        return true;
    }

    @Override
    public Cursor query(Uri uri, String[] columns, String selection, String[] arguments, String order) {
        // The manifest's DUMP permission is not enough, since adb can grant it to any app.
        int caller = Binder.getCallingUid();
        if (caller != Process.SHELL_UID && caller != Process.ROOT_UID) {
            throw new SecurityException("only the adb shell may read the token");
        }
        MatrixCursor rows = new MatrixCursor(new String[] {"token"});
        if ("/token".equals(uri.getPath())) {
            rows.addRow(new Object[] {TokenStore.load(getContext())});
        }
        return rows;
    }

    @Override
    public String getType(Uri uri) {
        return null;
    }

    @Override
    public Uri insert(Uri uri, ContentValues values) {
        throw readOnly();
    }

    @Override
    public int update(Uri uri, ContentValues values, String selection, String[] arguments) {
        throw readOnly();
    }

    @Override
    public int delete(Uri uri, String selection, String[] arguments) {
        throw readOnly();
    }

    private static UnsupportedOperationException readOnly() {
        return new UnsupportedOperationException("the token is read-only");
    }
}
