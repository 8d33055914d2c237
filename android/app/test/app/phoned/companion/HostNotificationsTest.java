package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import java.util.List;
import java.util.Optional;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** The daemon's scenarios rely on these lines of the host. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = 37)
public final class HostNotificationsTest {
    private static final String OK = "owner ok";
    private static final String REPLY = "{reply:{index:0,action:Reply,text:Yes,may_take_screen:false}}";

    @Rule
    public final Device device = new Device();
    private HostNotifications host;
    private Daemon daemon;

    @Before
    public void connect() {
        host = new HostNotifications(device);
        daemon = device.connect();
        assertEquals("false", daemon.follow().text("off", "is_allowed"));
        assertEquals(OK, say("listener on"));
        assertEquals("[]", daemon.news().text("showing", "notifications"));
    }

    @Test
    public void theAppsRecordEachDeedOnce() {
        Json chat = post("{package:chat,title:Trip,text:Hi,sender:Ada,conversation:Trip,reply:true,actions:[Mute]}");
        assertEquals("Trip", chat.text("title"));
        assertEquals("done", use(chat, REPLY));
        chat = daemon.news().at("posted");
        assertEquals(List.of("Hi", "Yes"), chat.list("messages").stream().map(each -> each.text("text")).toList());
        assertEquals("done", use(chat, "{press:{index:1,action:Mute,may_take_screen:false}}"));
        say("used");
        assertEquals("done", use(chat, "{open:{}}"));
        assertEquals(chat.text("key"), daemon.news().text("removed", "key"));
        assertEquals("done", use(post("{package:mail,tag:t,title:Bill,text:Due}"), "{dismiss:{}}"));
        assertEquals(OK + " " + Json.of("{all:[{package:chat,tag:Trip,did:reply,text:Yes},"
                + "{package:chat,tag:Trip,did:press,text:Mute},{package:chat,tag:Trip,did:open,text:''},"
                + "{package:mail,tag:t,did:dismiss,text:''}]}").at("all"), say("used"));
    }

    @Test
    public void theLockHoldsBackAnActionThatNeedsIt() {
        Json chat = post("{package:chat,title:Ada,text:Hi,reply:true,needs_unlock:true}");
        assertEquals(OK, say("lock"));
        assertEquals("locked", use(chat, REPLY));
        assertEquals(OK, say("unlock"));
        assertEquals("done", use(chat, REPLY));
    }

    @Test
    public void itCancelsAndListsTheCompanionsOwn() {
        String key = post("{package:chat,title:Ada,text:Hi}").text("key");
        assertEquals(OK, say("cancel {package:chat,tag:Ada}"));
        assertEquals(key, daemon.news().text("removed", "key"));
        assertEquals("done", daemon.result("{report:{tag:a,title:Done,text:Booked}}"));
        assertEquals(OK + " [{\"title\":\"Done\",\"text\":\"Booked\"}]", say("reports"));
    }

    @Test
    public void aBadLineFails() {
        for (String line : List.of("notify {", "notify {title:x}", "cancel {package:chat,tag:none}")) {
            assertTrue(line, say(line).startsWith("owner failed: "));
        }
        assertEquals(Optional.empty(), host.answer("pause"));
    }

    private String say(String line) {
        return host.answer(line).orElseThrow();
    }

    private Json post(String notification) {
        assertEquals(OK, say("notify " + notification));
        return daemon.news().at("posted");
    }

    private String use(Json notification, String deed) {
        return daemon.result(daemon.requestUse(notification, deed));
    }
}
