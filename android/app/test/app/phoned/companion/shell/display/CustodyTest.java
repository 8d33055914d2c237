package app.phoned.companion.shell.display;

import static android.content.pm.ActivityInfo.LAUNCH_MULTIPLE;
import static android.content.pm.ActivityInfo.LAUNCH_SINGLE_TASK;
import static app.phoned.companion.shell.display.Handset.DISPLAY;
import static app.phoned.companion.shell.display.Handset.icon;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.content.ComponentName;
import android.os.Build;
import android.view.WindowManager;
import app.phoned.companion.rig.Json;
import app.phoned.companion.shell.display.TaskManager.Entry;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.util.ReflectionHelpers;

/** The owner loses nothing, and wins. */
@RunWith(RobolectricTestRunner.class)
@Config(minSdk = 34)
public final class CustodyTest {
    @Rule
    public final Handset phone = new Handset();
    private final TaskManager tasks = phone.tasks;
    private final ComponentName notes = phone.install("notes", LAUNCH_MULTIPLE);
    private final ComponentName chat = phone.install("chat", LAUNCH_SINGLE_TASK);

    @Test
    public void givesABorrowedTaskBackWholeAndBehind() {
        Entry owners = borrowChat();
        assertEquals("done", phone.start(icon("chat").replace("false", "true"), false));
        assertEquals("done", phone.start(icon("notes"), false));
        assertEquals("", phone.hangUp());
        assertGivenBack(owners);
        assertEquals(List.of(), phone.leftOnDisplay);
    }

    @Test
    public void doesSoBeforeAndroid17Too() {
        Entry owners = borrowChat();
        int level = Build.VERSION.SDK_INT;
        phone.brokenCall = "moveRootTaskToDisplayOnTopOrBottom";
        ReflectionHelpers.setStaticField(Build.VERSION.class, "SDK_INT", 36);
        try {
            assertEquals("done", phone.result("{close_app:{package:chat}}"));
        } finally {
            ReflectionHelpers.setStaticField(Build.VERSION.class, "SDK_INT", level);
        }
        assertGivenBack(owners);
        assertEquals("", phone.hangUp());
    }

    @Test
    public void givesItBackInFrontRatherThanLoseIt() {
        Entry owners = borrowChat();
        phone.brokenCall = "moveRootTaskToDisplayOnTopOrBottom";
        assertEquals("", phone.hangUp());
        assertEquals(List.of(owners, phone.home), tasks.on(0));
    }

    @Test
    public void letsTasksOutliveTheDisplayOnlyWhileOneIsBorrowed() {
        borrowChat();
        assertEquals(WindowManager.REMOVE_CONTENT_MODE_MOVE_TO_PRIMARY, phone.removeContentMode);
        assertEquals("done", phone.result("{close_app:{package:chat}}"));
        assertEquals(WindowManager.REMOVE_CONTENT_MODE_DESTROY, phone.removeContentMode);

        assertEquals("done", phone.start(icon("chat"), true));
        tasks.failsToMove = true;
        assertEquals("internal", phone.result("{close_app:{package:chat}}"));
        phone.hangUp();
        assertEquals(1, phone.leftOnDisplay.size());
        assertEquals(WindowManager.REMOVE_CONTENT_MODE_MOVE_TO_PRIMARY, phone.removeContentMode);
    }

    @Test
    public void givesBackTheTaskThatReplacedACard() {
        tasks.open(chat, TaskManager.CARD);
        phone.connect();
        assertEquals("done", phone.start(icon("chat"), true));
        Entry heir = tasks.on(DISPLAY).get(0);
        assertEquals("", phone.hangUp());
        assertGivenBack(heir);
    }

    @Test
    public void leavesNoCardOfItsOwnInRecents() {
        phone.connect();
        assertEquals("done", phone.start(icon("notes"), false));
        tasks.move(tasks.on(DISPLAY).get(0), TaskManager.CARD, true);
        assertEquals("apart", phone.plan(icon("notes")));
        assertEquals("", phone.hangUp());
        assertEquals(List.of(), tasks.on(TaskManager.CARD));
    }

    @Test
    public void endsWhenTheOwnerPullsATaskOver() {
        Entry borrowed = borrowChat();
        assertEquals("done", phone.start(icon("notes"), false));
        Entry pulled = tasks.on(DISPLAY).get(0);
        tasks.start(notes, 0, 0, 0);
        assertEquals("{owner_opened:{package:notes}}", phone.ending());
        assertEquals(List.of(pulled, phone.home, borrowed), tasks.on(0));
    }

    @Test
    public void endsWhenTheOwnerOpensTheirOwnTaskOfTheApp() {
        Entry owners = phone.used(notes);
        phone.connect();
        assertEquals("done", phone.start(icon("notes"), false));
        tasks.move(owners, 0, true);
        assertEquals("{owner_opened:{package:notes}}", phone.ending());
        assertEquals(List.of(owners, phone.home), tasks.on(0));
        assertEquals(List.of(), phone.leftOnDisplay);
    }

    @Test
    public void returnsATaskThatArrivesUnasked() {
        Entry owners = phone.used(chat);
        phone.connect();
        tasks.move(owners, DISPLAY, true);
        assertEquals("{took_task:{package:chat}}", phone.ending());
        assertGivenBack(owners);
    }

    @Test
    public void returnsItInFrontIfItWasInFront() {
        Entry owners = tasks.open(chat, 0);
        phone.connect();
        tasks.move(owners, DISPLAY, true);
        assertEquals("{took_task:{package:chat}}", phone.ending());
        assertEquals(List.of(owners, phone.home), tasks.on(0));
    }

    @Test
    public void aLoanEndsWithCloseApp() {
        Entry owners = borrowChat();
        assertEquals("done", phone.result("{close_app:{package:chat}}"));
        tasks.move(owners, DISPLAY, true);
        assertEquals("{took_task:{package:chat}}", phone.ending());
    }

    @Test
    public void aSystemDialogOnBothDisplaysIsNoTakeover() {
        ComponentName dialog = new ComponentName("com.google.android.permissioncontroller", "Grant");
        phone.connect();
        tasks.open(dialog, DISPLAY);
        tasks.open(dialog, 0);
        phone.awaitLook();
        assertEquals("", phone.hangUp());
    }

    @Test
    public void aTaskThatIsHandedOverIsTheOwners() {
        phone.connect();
        assertEquals("not_found", phone.result("{hand_over:{}}"));
        assertEquals("done", phone.start(icon("notes"), false));
        Entry signIn = tasks.on(DISPLAY).get(0);
        assertEquals("done", phone.daemon.result(phone.request(DISPLAY, "null", Json.of("{hand_over:{}}"))));
        assertEquals("in_use", phone.start(icon("chat"), false));
        assertEquals("", phone.hangUp());
        assertEquals(List.of(signIn, phone.home), tasks.on(0));
    }

    private Entry borrowChat() {
        Entry owners = phone.used(chat);
        phone.connect();
        assertEquals("done", phone.start(icon("chat"), true));
        assertEquals(List.of(owners), tasks.on(DISPLAY));
        return owners;
    }

    private void assertGivenBack(Entry task) {
        assertEquals(List.of(phone.home, task), tasks.on(0));
        assertTrue(task.isWhole);
        assertFalse(task.isHidden);
        assertEquals(0, tasks.timesCovered);
    }
}
