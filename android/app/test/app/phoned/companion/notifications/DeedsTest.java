package app.phoned.companion.notifications;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.ActivityOptions;
import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.content.Intent;
import android.os.Build;
import android.os.Bundle;
import android.os.PowerManager;
import android.os.SystemClock;
import android.os.UserHandle;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.Shade;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.json.JSONException;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowApplication;

/** Replying to a notification, pressing its actions, opening it and dismissing it. */
@RunWith(RobolectricTestRunner.class)
public final class DeedsTest {
    private static final String APP = "com.example.chat";
    private static final String REPLY = "{reply:{index:0,action:Reply,text:'Oui 😀\\nà midi',may_take_screen:false}}";
    private static final String MUTE = "{press:{index:1,action:Mute,may_take_screen:true}}";
    private static final String VIEW = "{press:{index:2,action:View,may_take_screen:true}}";
    private static final String OPEN = "{open:{}}";
    private static final String DISMISS = "{dismiss:{}}";
    private static final List<String> ALL = List.of(REPLY, MUTE, VIEW, OPEN, DISMISS);

    @Rule
    public final Device device = new Device();
    private ShadowApplication app;
    private Daemon daemon;
    private Json chat;

    @Before
    public void post() {
        app = shadowOf(RuntimeEnvironment.getApplication());
        device.shade.turnListenerOn();
        daemon = device.connect();
        daemon.follow();
        post(chat());
    }

    @Test
    public void aReplyReachesTheAppInAPocket() {
        device.setLocked(true);
        shadowOf(device.service().getSystemService(PowerManager.class)).turnScreenOn(false);
        assertEquals("done", use(REPLY));
        assertEquals(List.of("Reply"), received());
        Intent answer = broadcasts().get(0);
        assertEquals("Oui 😀\nà midi", RemoteInput.getResultsFromIntent(answer).getCharSequence(Actions.RESULT_KEY));
        assertEquals(RemoteInput.SOURCE_FREE_FORM_INPUT, RemoteInput.getResultsSource(answer));
        assertTrue(isShowing());
    }

    @Test
    public void aWatchsReplyIsSentToo() {
        post(Shade.builder("Ada", "")
                .extend(new Notification.WearableExtender().addAction(Actions.reply("Reply").build())));
        assertEquals("done", use(REPLY));
        assertEquals(List.of("Reply"), received());
    }

    @Test
    public void aPressSendsItsActionAndLeavesTheNotification() {
        assertEquals("done", use(MUTE));
        assertEquals(List.of("Mute"), received());
        assertEquals("done", use(VIEW));
        assertEquals("View", app.getNextStartedActivity().getAction());
        assertTrue(isShowing());
    }

    @Test
    public void openingRemovesItOnlyIfItsAppAsked() {
        assertEquals("done", use(OPEN));
        assertEquals("Open", app.getNextStartedActivity().getAction());
        assertTrue(isShowing());
        post(chat().setAutoCancel(true));
        assertEquals("done", use(OPEN));
        assertEquals(chat.text("key"), daemon.news().text("removed", "key"));
    }

    @Test
    public void dismissingWorksBehindTheLock() {
        device.setLocked(true);
        assertEquals("done", use(DISMISS));
        assertFalse(isShowing());
        assertEquals("not_found", use(DISMISS));
    }

    @Test
    public void whatDoesNotFitItsActionIsRejected() {
        assertRefused("rejected", "{press:{index:0,action:Reply,may_take_screen:true}}",
                "{reply:{index:1,action:Mute,text:x,may_take_screen:true}}", VIEW.replace("true", "false"));
        post(Shade.builder("Ada", "").setOngoing(true));
        assertRefused("rejected", OPEN, DISMISS);
    }

    @Test
    public void aCancelledIntentIsRejected() {
        Notification notification = chat().setAutoCancel(true).build();
        post(notification);
        notification.contentIntent.cancel();
        notification.actions[0].actionIntent.cancel();
        assertRefused("rejected", OPEN, REPLY);
    }

    @Test
    @Config(sdk = 37)
    public void aReplyThatWouldLoseItsTextIsRejected() {
        post(Shade.builder("Ada", "")
                .addAction(Actions.reply("Reply", Actions.broadcast("Reply", PendingIntent.FLAG_IMMUTABLE)).build()));
        assertRefused("rejected", REPLY);
    }

    @Test
    public void anythingThatHasChangedStopsIt() throws JSONException {
        assertRefused("window_changed", REPLY.replace("action:Reply", "action:Pay"), MUTE.replace("index:1", "index:3"),
                MUTE.replace("index:1", "index:4294967297"));
        Json stale = chat;
        post(chat());
        ((JSONObject) chat.value()).put("title", "Bob");
        assertRefused("window_changed", ALL);
        chat = stale;
        assertRefused("window_changed", ALL);
    }

    @Test
    public void aMalformedDeedIsRefused() {
        assertRefused("bad_request", "{snooze:{}}", "{reply:{index:0,action:Reply,may_take_screen:false}}",
                MUTE.replace("index:1", "index:-1"), "open");
    }

    @Test
    public void theCompanionsOwnCannotBeUsed() throws JSONException {
        String key = device.shade.post(device.service().getPackageName(), "a", chat().build());
        ((JSONObject) chat.value()).put("key", key);
        assertRefused("not_found", ALL);
    }

    @Test
    public void nothingWorksOnceTheListenerIsOff() {
        device.shade.setAllowed(false);
        assertRefused("unsupported", ALL);
        device.shade.turnListenerOff();
        assertRefused("unsupported", ALL);
    }

    @Test
    public void pauseStopsIt() {
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        assertRefused("paused", ALL);
    }

    @Test
    public void aPauseOrTheDeadlineDuringTheFetchStopsIt() {
        Semaphore fetching = new Semaphore(0);
        device.shade.duringFetch = fetching::acquireUninterruptibly;
        for (String deed : ALL) {
            int id = daemon.requestUse(chat, deed);
            MainLoop.runUntil("it is being fetched", fetching::hasQueuedThreads);
            assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
            fetching.release();
            assertEquals(deed, "paused", daemon.result(id));
            assertEquals("done", daemon.result("{set_paused:{paused:false}}"));
        }
        int id = daemon.request(Json.of("{until_ms:%d}", SystemClock.elapsedRealtime() + 60_000),
                Json.of("{use_notification:{key:'%s',posted_ms:%s,title:Ada,deed:%s}}",
                        chat.text("key"), chat.text("posted_ms"), REPLY));
        MainLoop.runUntil("it is being fetched", fetching::hasQueuedThreads);
        MainLoop.skip(Duration.ofMinutes(1));
        fetching.release();
        assertEquals("expired", daemon.result(id));
        assertNothingWasDone();
    }

    @Test
    public void whatTakesTheScreenNeedsThePhoneUnlocked() {
        device.setLocked(true);
        assertRefused("locked", OPEN, VIEW);
        // Android 11 does not say that this one stays in the background.
        assertEquals(Build.VERSION.SDK_INT == Build.VERSION_CODES.R ? "locked" : "done", use(MUTE));
    }

    @Test
    @Config(sdk = 37)
    public void anActionThatNeedsAuthenticationNeedsItsOwnProfileUnlocked() {
        Notification guarded = Shade.builder("Ada", "")
                .addAction(Actions.reply("Reply").setAuthenticationRequired(true).build()).build();
        device.shade.post(APP, "a", guarded, UserHandle.of(10));
        chat = daemon.news().at("posted");
        assertEquals("true", chat.list("actions").get(0).text("needs_unlock"));
        assertRefused("locked", REPLY);

        post(guarded);
        device.setLocked(true);
        assertRefused("locked", REPLY);
        device.setLocked(false);
        assertEquals("done", use(REPLY));
    }

    @Test
    @Config(sdk = 37)
    public void anAppMayStartAnActivityOnlyWhereTheScreenMayBeTaken() {
        assertEquals("done", use(REPLY));
        assertNull(app.getBroadcastOptions(broadcasts().get(0)));
        assertEquals("done", use(MUTE));
        assertEquals(3, startMode(app.getBroadcastOptions(broadcasts().get(1))));
        assertEquals("done", use(OPEN));
        assertEquals(3, startMode(app.getNextStartedActivityForResult().options));
    }

    private static int startMode(Bundle options) {
        return ActivityOptions.fromBundle(options).getPendingIntentBackgroundActivityStartMode();
    }

    private static Notification.Builder chat() {
        return Shade.builder("Ada", "Lunch?").setContentIntent(Actions.activity("Open"))
                .addAction(Actions.reply("Reply").build()).addAction(Actions.press("Mute").build())
                .addAction(Actions.of("View", Actions.activity("View")).build());
    }

    private void post(Notification.Builder builder) {
        post(builder.build());
    }

    private void post(Notification notification) {
        device.shade.post(APP, "a", notification);
        chat = daemon.news().at("posted");
    }

    private String use(String deed) {
        return daemon.result(daemon.requestUse(chat, deed));
    }

    private void assertRefused(String code, String... deeds) {
        assertRefused(code, List.of(deeds));
    }

    private void assertRefused(String code, List<String> deeds) {
        for (String deed : deeds) {
            assertEquals(deed, code, use(deed));
        }
        assertNothingWasDone();
    }

    private void assertNothingWasDone() {
        assertEquals(List.of(), received());
        assertNull(app.getNextStartedActivity());
        assertTrue(isShowing());
    }

    private boolean isShowing() {
        return device.shade.shows(chat.text("key"));
    }

    private List<String> received() {
        return broadcasts().stream().map(Intent::getAction).toList();
    }

    private List<Intent> broadcasts() {
        return app.getBroadcastIntents().stream().filter(intent -> !intent.getAction().startsWith("android.")).toList();
    }
}
