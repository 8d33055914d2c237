package app.phoned.companion.shell.display;

import static android.content.pm.ActivityInfo.LAUNCH_MULTIPLE;
import static android.content.pm.ActivityInfo.LAUNCH_SINGLE_TASK;
import static app.phoned.companion.shell.display.Handset.DISPLAY;
import static app.phoned.companion.shell.display.Handset.icon;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.app.WindowConfiguration;
import android.content.ComponentName;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.UserInfo;
import android.os.UserManager;
import app.phoned.companion.shell.display.TaskManager.Entry;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

/** What each start would do to the owner's tasks, and what it then does. */
@RunWith(RobolectricTestRunner.class)
@Config(minSdk = 34)
public final class StartsTest {
    @Rule
    public final Handset phone = new Handset();
    private final TaskManager tasks = phone.tasks;
    private final ComponentName notes = phone.install("notes", LAUNCH_MULTIPLE);
    private final ComponentName chat = phone.install("chat", LAUNCH_SINGLE_TASK);

    @Test
    public void startsAnAppThatTheOwnerHasNoTaskOfAndThenOnlyRaisesIt() {
        phone.connect();
        assertEquals("apart", phone.plan(icon("chat")));
        assertEquals("done", phone.start(icon("chat"), false));
        Entry own = tasks.on(DISPLAY).get(0);
        assertEquals("done", phone.start(icon("notes"), false));
        assertEquals("done", phone.start(icon("chat"), false));
        assertEquals(List.of(chat, notes), tasks.on(DISPLAY).stream().map(task -> task.base).toList());
        assertTrue(own.isWhole);

        assertEquals("done", phone.start(icon("chat").replace("false", "true"), false));
        assertFalse(tasks.has(own));
        assertEquals(chat, tasks.on(DISPLAY).get(0).base);
        assertEquals(0, tasks.timesCovered);
    }

    @Test
    public void saysWhichAppsAreOpenOnItsDisplayEvenBehindAnother() {
        phone.used(notes);
        phone.connect();
        assertEquals("done", phone.start(icon("chat"), false));
        assertEquals("false", phone.planned(icon("notes")).text("plan", "is_open"));
        assertEquals("done", phone.start(icon("notes"), false));
        assertEquals("true", phone.planned(icon("chat")).text("plan", "is_open"));
    }

    @Test
    public void startsASecondTaskWhereThatIsSafe() {
        Entry owners = phone.used(notes);
        phone.connect();
        assertEquals("apart", phone.plan(icon("notes")));
        assertEquals("done", phone.start(icon("notes"), false));
        assertEquals(0, owners.display);
        assertEquals(1, tasks.on(DISPLAY).size());
    }

    @Test
    public void asksToBorrowWhereItIsNotKnownToBe() {
        phone.used(chat);
        phone.used(phone.install("single", ActivityInfo.LAUNCH_SINGLE_INSTANCE));
        ComponentName documents = phone.install("documents", LAUNCH_MULTIPLE);
        tasks.activities.get(documents).documentLaunchMode = ActivityInfo.DOCUMENT_LAUNCH_NEVER;
        phone.used(documents);
        ComponentName inner = phone.install(new ComponentName("splash", "Inner"), LAUNCH_MULTIPLE);
        tasks.trampolines.put(phone.install("splash", LAUNCH_MULTIPLE), inner);
        phone.used(inner);
        tasks.open(notes, TaskManager.CARD);
        phone.connect();
        for (String app : List.of("chat", "single", "documents", "splash", "notes")) {
            assertEquals(app, "borrow", phone.plan(icon(app)));
            assertEquals(app, "in_use", phone.start(icon(app), false));
        }
        assertEquals(List.of(), tasks.on(DISPLAY));
    }

    @Test
    public void neverStartsWhatTheOwnerHasInFront() {
        phone.used(chat).mode = WindowConfiguration.WINDOWING_MODE_PINNED;
        tasks.open(phone.install("desk", LAUNCH_MULTIPLE), 2);
        tasks.open(notes, 0).top = phone.install("browser", LAUNCH_MULTIPLE);
        phone.connect();
        for (String app : List.of("chat", "desk", "notes", "browser")) {
            assertEquals(app, "in_front", phone.plan(icon(app)));
            assertEquals(app, "in_use", phone.start(icon(app), true));
        }
        tasks.isLocked = true;
        assertEquals("in_front", phone.plan(icon("notes")));
    }

    @Test
    public void doesNotBorrowHalfOfASplitScreen() {
        phone.used(chat).mode = WindowConfiguration.WINDOWING_MODE_MULTI_WINDOW;
        phone.connect();
        assertEquals("rejected", phone.start(icon("chat"), true));
    }

    @Test
    public void keepsProfilesApart() {
        tasks.open(chat, 0);
        phone.profiles.add(new UserInfo(10, "work", null, 0, UserManager.USER_TYPE_PROFILE_MANAGED));
        phone.profiles.add(new UserInfo(11, "private", null, 0, "android.os.usertype.profile.PRIVATE"));
        phone.connect();
        assertEquals("not_found", phone.plan("{icon:{package:chat,activity:Main,profile:11}}"));
        assertEquals("done", phone.start("{icon:{package:chat,activity:Main,profile:10}}", false));
        assertEquals(10, tasks.on(DISPLAY).get(0).user);
        phone.profiles.get(0).flags = UserInfo.FLAG_QUIET_MODE;
        assertEquals("rejected", phone.plan("{icon:{package:chat,activity:Main,profile:10}}"));
    }

    @Test
    public void opensOnlyWhatAnAppCouldWithoutAsking() {
        tasks.activities.get(phone.install("guarded", LAUNCH_MULTIPLE)).permission = "android.permission.DUMP";
        tasks.activities.get(phone.install("paused", LAUNCH_MULTIPLE)).applicationInfo.flags =
                ApplicationInfo.FLAG_SUSPENDED;
        phone.connect();
        assertEquals("rejected", phone.plan("{link:{url:'https://example.com',package:''}}"));
        assertEquals("rejected", phone.plan("{link:{url:'FILE:///sdcard/a',package:notes}}"));
        assertEquals("bad_request", phone.plan("{link:{url:'example.com',package:notes}}"));
        assertEquals("not_found", phone.plan("{action:{action:'a.B',package:absent}}"));
        assertEquals("not_found", phone.plan(icon("")));
        assertEquals("rejected", phone.plan(icon("guarded")));
        assertEquals("rejected", phone.plan("{action:{action:'a.B',package:guarded}}"));
        assertEquals("apart", phone.plan("{action:{action:'android.settings.BLUETOOTH_SETTINGS',package:guarded}}"));
        assertEquals("rejected", phone.plan(icon("paused")));
        assertEquals("done", phone.start("{link:{url:'https://example.com',package:notes}}", false));
        assertEquals(notes, tasks.on(DISPLAY).get(0).base);
    }

    @Test
    public void undoesAStartThatLandsOnTheMainScreen() {
        tasks.ignoresLaunchDisplay = true;
        phone.connect();
        assertEquals("cancelled", phone.start(icon("notes"), false));
        assertEquals(List.of(phone.home), tasks.on(0));
    }

    @Test
    public void opensATestScreenBesideTheOwners() {
        Entry owners = tasks.open(phone.install(Task.TEST_SCREEN, LAUNCH_MULTIPLE), 0);
        phone.connect();
        assertEquals("done", phone.result("{open_test_screen:{}}"));
        assertEquals("done", phone.result("{open_test_screen:{}}"));
        assertEquals(1, tasks.on(DISPLAY).size());
        assertFalse("the second was not afresh", tasks.on(DISPLAY).get(0).isWhole);
        assertEquals("", phone.hangUp());
        assertEquals(owners, tasks.on(0).get(0));
        assertTrue(owners.isWhole);
    }
}
