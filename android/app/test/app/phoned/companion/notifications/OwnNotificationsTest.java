package app.phoned.companion.notifications;

import static app.phoned.companion.rig.OverlayViews.press;
import static app.phoned.companion.rig.OverlayViews.view;
import static app.phoned.companion.rig.OverlayViews.window;
import static app.phoned.companion.rig.OverlayViews.words;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Notification;
import android.app.NotificationManager;
import android.os.SystemClock;
import android.widget.TextView;
import app.phoned.companion.R;
import app.phoned.companion.overlay.ForeignText;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.Scenes;
import app.phoned.companion.rig.Shade;
import java.time.Duration;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Reports, and how the owner sees who listens. */
@RunWith(RobolectricTestRunner.class)
public final class OwnNotificationsTest {
    private static final String LISTENERS = "listeners:{names:['laptop: scout',triggers],count:3}";
    private static final String NOTICE = "Reading your notifications|laptop: scout, triggers and 1 other";
    private static final String MARK = "Reading notifications · touch to pause|laptop: scout|and 2 others";
    private static final Duration CHECK = Duration.ofSeconds(5);

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void aReportIsSilentUnlessItIsAFailureAndReplacesItsTag() {
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        assertEquals("done", report("{tag:a,title:'Done\\u202e',text:'Booked it'}"));
        assertEquals(List.of("Done|Booked it"), shown());
        assertEquals(NotificationManager.IMPORTANCE_LOW, importance());

        assertEquals("done", report("{tag:a,title:Failed,text:Locked,is_failure:true}"));
        assertEquals(NotificationManager.IMPORTANCE_DEFAULT, importance());
        device.service().onDestroy();
        device.startService();
        assertEquals(List.of("Failed|Locked"), shown());
    }

    @Test
    public void aReportsTextKeepsItsLinesButNoBidiControls() {
        assertEquals("done", report("{title:'To\\ndo',text:'\\n1. Milk\\u202e \\r\\n2.\\tEggs\\u2028\\u20673. Tea"
                + "\\n\\n \\n\\u200f\\nThat is all\\n'}"));
        assertEquals(List.of("To do|1. Milk\n2. Eggs\n3. Tea\n\nThat is all"), shown());
    }

    @Test
    public void aTextOfManyLinesIsCutBetweenCharacters() {
        assertEquals("a\n".repeat(1000) + "…", ForeignText.tameLines("a\n".repeat(5000)));
        assertEquals("a\n".repeat(999) + "b…", ForeignText.tameLines("a\n".repeat(999) + "b👍"));
    }

    @Test
    public void noReportIsForTheLockScreen() {
        assertEquals("done", report("{tag:a,title:Done,text:Booked}"));
        assertEquals("done", report("{tag:b,title:Failed,text:Declined,is_failure:true}"));
        assertEquals(2, Shade.own().size());
        for (Notification report : Shade.own()) {
            assertEquals(Notification.VISIBILITY_SECRET, report.visibility);
            assertNull(report.publicVersion);
            assertNull(report.tickerText);
        }
    }

    @Test
    public void theOldestReportsGiveWayButNotTheListeners() {
        daemon.show(LISTENERS);
        for (int i = 0; i < 22; i++) {
            assertEquals("done", report("{tag:t" + i + ",title:r" + i + "}"));
            // Of two that were posted in the same millisecond, neither is the older.
            long posted = System.currentTimeMillis();
            while (System.currentTimeMillis() == posted) {
                SystemClock.sleep(1);
            }
        }
        assertEquals(21, shown().size());
        assertTrue(shown().containsAll(List.of(NOTICE, "r2|", "r21|")));
        assertFalse(shown().contains("r0|") || shown().contains("r1|"));
    }

    @Test
    public void aReportThatAndroidWouldDropIsRejected() {
        assertEquals("done", report("{tag:a}"));
        block(Shade.own().get(0).getChannelId());
        assertEquals("rejected", report("{tag:b}"));
        shadowOf(Shade.manager()).setNotificationsEnabled(false);
        assertEquals("rejected", report("{tag:b,is_failure:true}"));
        assertEquals("bad_request", report("{tag:5}"));
        assertEquals(1, shown().size());
    }

    @Test
    public void listenersAreNamedInASilentOngoingNotification() {
        daemon.show(LISTENERS);
        assertEquals(List.of(NOTICE), shown());
        assertTrue(Shade.manager().getActiveNotifications()[0].isOngoing());
        assertEquals(NotificationManager.IMPORTANCE_LOW, importance());
        assertNull(window());
        daemon.show("listeners:{}");
        assertEquals(List.of("Reading your notifications|An agent"), shown());
        daemon.show();
        MainLoop.skip(CHECK);
        assertEquals(List.of(), shown());
    }

    @Test
    public void itComesBackIfSwipedAwayAndGoesWithItsConnection() {
        daemon.show(LISTENERS);
        Notification first = Shade.own().get(0);
        MainLoop.skip(CHECK);
        assertSame("it was posted again for no reason", first, Shade.own().get(0));
        Shade.manager().cancelAll();
        MainLoop.skip(CHECK);
        assertEquals(List.of(NOTICE), shown());
        daemon.hangUp();
        MainLoop.runUntil("it is gone", () -> shown().isEmpty());
    }

    @Test
    public void eitherServiceRemovesOneThatAKilledProcessLeft() {
        daemon.show(LISTENERS);
        device.shade.turnListenerOn();
        int id = Shade.manager().getActiveNotifications()[0].getId();
        Notification stale = Shade.own().get(0);
        device.shade.turnListenerOff();
        device.service().onDestroy();
        assertEquals(List.of(), shown());

        Shade.manager().notify(id, stale);
        device.shade.turnListenerOn();
        assertEquals(List.of(), shown());
        Shade.manager().notify(id, stale);
        device.startService();
        assertEquals(List.of(), shown());
    }

    @Test
    public void theMarkNamesThemWhereTheAppMayNotPost() {
        shadowOf(Shade.manager()).setNotificationsEnabled(false);
        daemon.show(LISTENERS);
        assertEquals(MARK, words());
        assertStatusFits();
        assertEquals("Pause all agents. 3 reading notifications: laptop: scout, triggers",
                view(R.id.readers).getContentDescription().toString());
        daemon.show(LISTENERS, Scenes.READERS);
        assertEquals("Screen and notifications · touch to pause|laptop: scout|and 4 others", words());
        assertStatusFits();
        press(R.id.readers);
        daemon.assertActs("{pause:{}}");
        assertTrue(words(), words().contains("|Reading the screen and notifications|"));
    }

    @Test
    public void theMarkFollowsTheChannelsSwitch() {
        daemon.show(LISTENERS);
        String channel = Shade.own().get(0).getChannelId();
        block(channel);
        MainLoop.skip(CHECK);
        assertEquals(MARK, words());
        Shade.manager().getNotificationChannel(channel).setImportance(NotificationManager.IMPORTANCE_LOW);
        MainLoop.skip(CHECK);
        assertNull(window());
        assertEquals(List.of(NOTICE), shown());
    }

    private String report(String fields) {
        return daemon.result(daemon.request(null, Json.of("{report:%s}", fields)));
    }

    private static void block(String channel) {
        Shade.manager().getNotificationChannel(channel).setImportance(NotificationManager.IMPORTANCE_NONE);
    }

    private static void assertStatusFits() {
        TextView status = view(R.id.readers_status);
        assertFalse(status.getPaint().measureText(status.getText().toString()) > status.getWidth());
    }

    private static int importance() {
        return Shade.manager().getNotificationChannel(Shade.own().get(0).getChannelId()).getImportance();
    }

    private static List<String> shown() {
        return Shade.own().stream().map(own -> own.extras.getCharSequence(Notification.EXTRA_TITLE) + "|"
                + own.extras.getCharSequence(Notification.EXTRA_BIG_TEXT)).toList();
    }
}
