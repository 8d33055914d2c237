package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import android.content.ContentProvider;
import android.content.pm.ProviderInfo;
import android.database.Cursor;
import android.net.Uri;
import android.widget.TextView;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.MainLoop;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.Robolectric;
import org.robolectric.shadows.ShadowBinder;

/** Who gets the token, and what the app's screen tells the owner. */
@RunWith(RobolectricTestRunner.class)
public final class OwnerTest {
    private static final Uri TOKEN = Uri.parse("content://app.phoned.companion/token");

    @Rule
    public final Device device = new Device();

    @Test
    public void onlyTheShellAndRootGetTheToken() {
        ProviderInfo declared = device.service().getPackageManager().resolveContentProvider(TOKEN.getAuthority(), 0);
        assertEquals("android.permission.DUMP", declared.readPermission);
        ContentProvider provider = Robolectric.buildContentProvider(TokenProvider.class).create(declared).get();
        for (int uid : new int[] {2000, 0}) {
            ShadowBinder.setCallingUid(uid);
            try (Cursor rows = provider.query(TOKEN, null, null, null)) {
                assertTrue(rows.moveToFirst());
                assertEquals(List.of("token"), List.of(rows.getColumnNames()));
                assertEquals(device.service().token(), rows.getString(0));
                assertTrue(rows.getString(0).matches("[0-9a-f]{64}"));
            }
        }
        ShadowBinder.setCallingUid(10_123);
        assertThrows(SecurityException.class, () -> provider.query(TOKEN, null, null, null));
    }

    @Test
    public void theScreenFollowsTheServiceAndItsDaemon() {
        TextView status = Robolectric.buildActivity(StatusActivity.class).setup().get().findViewById(R.id.status);
        assertEquals("The service is on. No daemon is connected.", status.getText().toString());
        Daemon daemon = device.connect();
        MainLoop.runUntil("the daemon is named", () -> status.getText().toString().endsWith("to desk daemon."));
        device.service().onUnbind(null);
        daemon.awaitHangUp();
        assertEquals("The service is off.", status.getText().toString());
    }

    @Test
    public void theTokenOutlastsARebinding() {
        String token = device.service().token();
        device.service().onUnbind(null);
        assertEquals("Probe", Daemon.welcomed(device.service().connect(), token, "desk").read().texts().get(0));
    }
}
