package app.phoned.companion.notifications;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ServiceInfo;
import android.os.Process;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import android.widget.TextView;
import app.phoned.companion.R;
import app.phoned.companion.StatusActivity;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.Shade;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.shadows.ShadowNotificationListenerService;

/** Which news a daemon gets, and when. */
@RunWith(RobolectricTestRunner.class)
public final class NewsTest {
    private static final String APP = "com.example.chat";

    @Rule
    public final Device device = new Device();
    private Shade shade;
    private Daemon daemon;

    @Before
    public void connect() {
        shade = device.shade;
        daemon = device.connect();
    }

    @Test
    public void onlyAndroidCanBindTheListener() {
        ServiceInfo declared = device.service().getPackageManager()
                .queryIntentServices(new Intent(NotificationListenerService.SERVICE_INTERFACE), 0).get(0).serviceInfo;
        assertEquals("app.phoned.companion/app.phoned.companion.NotificationListener",
                new ComponentName(declared.packageName, declared.name).flattenToString());
        assertEquals("android.permission.BIND_NOTIFICATION_LISTENER_SERVICE", declared.permission);
    }

    @Test
    public void aListComesFirstAndThenEachChangeInOrder() {
        shade.turnListenerOn();
        String first = post("a", "One");
        post("b", "Two");
        assertEquals("done", daemon.result("{ping:{}}"));
        assertEquals(List.of(), daemon.unread);
        assertEquals(List.of("One", "Two"), titles(daemon.follow()));

        post("a", "Three");
        shade.cancel(first);
        post("c", "Four");
        assertEquals("Three", daemon.news().text("posted", "title"));
        assertEquals(first, daemon.news().text("removed", "key"));
        assertEquals("Four", daemon.news().text("posted", "title"));
        assertEquals(List.of("Two", "Four"), titles(daemon.follow()));
    }

    @Test
    public void theDaemonAndTheScreenFollowTheSwitch() {
        TextView status =
                Robolectric.buildActivity(StatusActivity.class).setup().get().findViewById(R.id.listener_status);
        assertEquals("Notification access is off.", status.getText().toString());
        assertEquals("{\"off\":{\"is_allowed\":false}}", daemon.follow().toString());
        assertEquals(0, ShadowNotificationListenerService.getRebindRequestCount());
        shade.setAllowed(true);
        assertEquals("true", daemon.follow().text("off", "is_allowed"));
        assertEquals(1, ShadowNotificationListenerService.getRebindRequestCount());

        post("a", "One");
        shade.turnListenerOn();
        assertEquals(List.of("One"), titles(daemon.news()));
        assertEquals("Notification access is on.", status.getText().toString());
        shade.turnListenerOff();
        assertEquals("false", daemon.news().text("off", "is_allowed"));
        assertEquals("Notification access is off.", status.getText().toString());
    }

    @Test
    public void aListenerThatAndroidRefusesIsOffUntilItGetsAList() {
        shade.turnListenerOn();
        shade.setAllowed(false);
        assertEquals("false", daemon.follow().text("off", "is_allowed"));
        shade.setAllowed(true);
        post("a", "One");
        assertEquals(List.of("One"), titles(daemon.news()));
    }

    @Test
    public void followingEndsWithTheConnection() {
        shade.turnListenerOn();
        daemon.follow();
        daemon = device.connect();
        assertNull(Binding.feed());
        post("a", "One");
        assertEquals(List.of("One"), titles(daemon.follow()));
        daemon.hangUp();
        MainLoop.runUntil("nothing is kept", () -> Binding.feed() == null);
    }

    @Test
    public void theCompanionsOwnAreNoNews() {
        shade.turnListenerOn();
        String own = device.service().getPackageName();
        shade.post(own, "a", Shade.builder("Mine", "").build());
        assertEquals(List.of(), titles(daemon.follow()));
        shade.cancel(shade.post(own, "b", Shade.builder("Mine", "").build()));
        post("k".repeat(5_000), "A key that is too long");
        post("a", "Theirs");
        assertEquals("Theirs", daemon.news().text("posted", "title"));
    }

    @Test
    public void aCallbackThatTrailsTheListIsNoNews() {
        shade.turnListenerOn();
        shade.post(postedAt(2_000, "New"));
        assertEquals(List.of("New"), titles(daemon.follow()));
        shade.post(postedAt(1_000, "Old"));
        shade.post(postedAt(2_000, "New"));
        shade.post(postedAt(2_000, "Newer"));
        assertEquals("Newer", daemon.news().text("posted", "title"));
    }

    @Test
    public void aClockThatWasSetBackLosesNothing() {
        shade.turnListenerOn();
        shade.post(postedAt(Long.MAX_VALUE, "Before"));
        daemon.follow();
        shade.post(postedAt(1_000, "After"));
        assertEquals("After", daemon.news().text("posted", "title"));
    }

    @Test
    public void aBurstThatOutrunsTheFeedBecomesOneList() {
        Semaphore fetching = new Semaphore(0);
        shade.turnListenerOn();
        shade.duringFetch = fetching::acquireUninterruptibly;
        int follow = daemon.request("{follow_notifications:{}}");
        MainLoop.runUntil("the feed is held up", fetching::hasQueuedThreads);
        for (int i = 0; i < 10_000; i++) {
            shade.post(postedAt(i, "n" + i, "tag" + i % 300));
        }
        MainLoop.turn();
        assertEquals("Probe", daemon.read().texts().get(0));

        fetching.release(2);
        assertEquals("done", daemon.result(follow));
        daemon.news();
        assertEquals(IntStream.range(10_000 - 256, 10_000).mapToObj(i -> "n" + i).toList(), titles(daemon.news()));
        post("last", "Last");
        assertEquals("Last", daemon.news().text("posted", "title"));
    }

    @Test
    public void aDaemonThatStopsReadingCatchesUpWithAList() {
        shade.turnListenerOn();
        daemon.follow();
        daemon.reading.acquireUninterruptibly();
        int posts = 600;
        for (int i = 1; i <= posts; i++) {
            shade.post(APP, "a", HugeNotification.titled("n" + i));
            MainLoop.turn();
        }
        int ping = daemon.request("{ping:{}}");
        daemon.reading.release();
        assertEquals("done", daemon.result(ping));
        int frames = 1;
        while (!List.of("n" + posts).equals(titles(daemon.news()))) {
            frames++;
        }
        assertTrue(frames + " frames", frames < posts / 2);
    }

    @Test
    public void hugeNotificationsGiveWayInAList() {
        shade.turnListenerOn();
        post("small", "Small");
        for (int i = 0; i < 60; i++) {
            shade.post(APP, "tag" + i, HugeNotification.titled("Huge"));
        }
        Json showing = daemon.follow();
        assertEquals("Small", titles(showing).get(0));
        int chars = showing.toString().length();
        assertTrue(chars + " characters", chars > 1_500_000 && chars < 2_001_000);
    }

    private String post(String tag, String title) {
        String key = shade.post(APP, tag, Shade.builder(title, "").build());
        MainLoop.turn();
        return key;
    }

    private static StatusBarNotification postedAt(long timeMs, String title) {
        return postedAt(timeMs, title, "a");
    }

    private static StatusBarNotification postedAt(long timeMs, String title, String tag) {
        return new StatusBarNotification(
                APP, APP, 1, tag, 0, 0, Shade.builder(title, "").build(), Process.myUserHandle(), null, timeMs);
    }

    /** Of a list, or of one that was posted. */
    private static List<String> titles(Json news) {
        if (news.at("showing").value() == null) {
            return List.of(news.text("posted", "title"));
        }
        return news.list("showing", "notifications").stream().map(each -> each.text("title")).toList();
    }
}
