package app.phoned.companion.notifications;

import static org.junit.Assert.assertEquals;
import static org.robolectric.Shadows.shadowOf;

import android.app.Notification;
import android.app.Notification.MessagingStyle;
import android.app.Person;
import android.app.RemoteInput;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import android.os.Build;
import android.os.Bundle;
import android.os.Parcel;
import android.os.Parcelable;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.Shade;
import java.util.List;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** What a daemon is told of one notification. */
@RunWith(RobolectricTestRunner.class)
public final class ContentTest {
    private static final String APP = "com.example.chat";

    @Rule
    public final Device device = new Device();
    private Daemon daemon;

    @Before
    public void follow() {
        device.shade.turnListenerOn();
        daemon = device.connect();
        daemon.follow();
    }

    @Test
    public void aPlainOneHasEveryField() {
        PackageInfo app = new PackageInfo();
        app.packageName = APP;
        app.applicationInfo = new ApplicationInfo();
        app.applicationInfo.packageName = APP;
        app.applicationInfo.nonLocalizedLabel = "Chat";
        shadowOf(device.service().getPackageManager()).installPackage(app);
        Json sent = send(Shade.builder("Ada", "Lunch?"));
        assertEquals(Json.of("{key:'0|%s|1|a|10123',posted_ms:%s,package:%1$s,app_label:Chat,title:Ada,text:'Lunch?',"
                + "conversation:'',is_group_conversation:false,messages:[],actions:[],can_open:false,can_dismiss:true,"
                + "is_ongoing:false,is_summary:false}", APP, sent.text("posted_ms")).toString(), sent.toString());

        sent = send(Shade.builder("", "").setOngoing(true).setGroup("g").setGroupSummary(true)
                .setContentIntent(Actions.activity("open")));
        assertEquals("true|false|true|true", fields(sent, "can_open", "can_dismiss", "is_ongoing", "is_summary"));
    }

    @Test
    public void theTextIsTheLongestForm() {
        assertEquals("Long\ntext", send(Shade.builder("", "Short")
                .setStyle(new Notification.BigTextStyle().bigText("Long\ntext"))).text("text"));
        assertEquals("Big|One\nTwo", fields(send(Shade.builder(null, "Short").setStyle(
                new Notification.InboxStyle().setBigContentTitle("Big").addLine("One").addLine("Two"))),
                "title", "text"));
    }

    @Test
    public void aConversationTellsTheUsersMessagesFromOthers() {
        Person user = new Person.Builder().setName("Sam").setKey("me").build();
        Json sent = send(Shade.builder("", "").setStyle(new MessagingStyle(user)
                .setConversationTitle("Trip").setGroupConversation(true)
                .addMessage("Hi", 1, named("Ada")).addMessage("No sender", 2, (Person) null).addMessage("Me", 3, user)
                .addMessage("Namesake", 4, new Person.Builder().setName("Sam").setKey("other").build())
                .addMessage("Keyless", 5, named("Sam"))));
        assertEquals("Trip|true", fields(sent, "conversation", "is_group_conversation"));
        assertEquals(List.of("Ada|Hi|1|false", "Sam|No sender|2|true", "Sam|Me|3|true", "Sam|Namesake|4|false",
                "Sam|Keyless|5|false"), messages(sent));
    }

    @Test
    public void withoutKeysTheNameDecidesUnlessItIsEmpty() {
        assertEquals(List.of("Sam|Me|1|true"), messages(send(Shade.builder("", "")
                .setStyle(new MessagingStyle(named("Sam")).addMessage("Me", 1, named("Sam"))))));
        assertEquals(List.of("|Hidden|1|false"), messages(send(Shade.builder("", "")
                .setStyle(new MessagingStyle(named("")).addMessage("Hidden", 1, named(""))))));
    }

    @Test
    public void textsAndListsAreCut() {
        Notification huge = HugeNotification.titled("");
        huge.extras.putString(Notification.EXTRA_TITLE, "😀".repeat(4_001));
        huge.actions = new Notification.Action[9];
        for (int i = 0; i < huge.actions.length; i++) {
            huge.actions[i] = Actions.press("a" + i).build();
        }
        Json sent = send(huge);
        assertEquals("😀".repeat(4_000), sent.text("title"));
        assertEquals(8, sent.list("actions").size());
        assertEquals(10, messages(sent).size());
        assertEquals("y".repeat(4_000) + "|0", fields(sent.list("messages").get(0), "sender", "time_ms"));
    }

    @Test
    public void halfASurrogatePairIsReplaced() {
        assertEquals("a\ufffd\0\"\ufffd", Texts.clean("a\ud83d\0\"\ud83d"));
        Json sent = send(Shade.builder("a\ud83d\u0001\"", ""));
        assertEquals("done", daemon.result(daemon.requestUse(sent, "{dismiss:{}}")));
    }

    @Test
    public void actionsSayWhatTheyTake() {
        boolean eleven = Build.VERSION.SDK_INT == Build.VERSION_CODES.R;
        RemoteInput choice = new RemoteInput.Builder("c").setAllowFreeFormInput(false)
                .setChoices(new String[] {"Yes"}).build();
        Json sent = send(Shade.builder("", "").addAction(Actions.reply("Reply").build())
                .addAction(Actions.of("Dead", null).build())
                .addAction(Actions.press("Pick").addRemoteInput(choice).setSemanticAction(-4).build())
                .addAction(Actions.of("View", Actions.activity("view")).build()));
        assertEquals(
                List.of("Reply|true|false|false|1", "Pick|false|" + eleven + "|false|0", "View|false|true|false|0"),
                actions(sent));
    }

    @Test
    public void aWatchsReplyStandsInForAMissingOne() {
        Notification.WearableExtender watch = new Notification.WearableExtender()
                .addAction(Actions.press("Like").build()).addAction(Actions.reply("Answer").build());
        assertEquals(List.of("Answer|true|false|false|1"), actions(send(Shade.builder("", "").extend(watch))));
        assertEquals(List.of("Reply|true|false|false|1"),
                actions(send(Shade.builder("", "").addAction(Actions.reply("Reply").build()).extend(watch))));
    }

    @Test
    public void extrasOfTheWrongTypeCountAsMissing() {
        Notification odd = Shade.builder("Title", "Text").build();
        for (String key : List.of(Notification.EXTRA_BIG_TEXT, Notification.EXTRA_TEXT_LINES,
                Notification.EXTRA_MESSAGES, Notification.EXTRA_IS_GROUP_CONVERSATION, "android.wearable.EXTENSIONS")) {
            odd.extras.putInt(key, 5);
        }
        assertEquals("Title|Text|[]|[]", fields(send(odd), "title", "text", "messages", "actions"));
    }

    @Test
    public void extrasThatCannotBeUnpackedCostOnlyThemselves() {
        Bundle bad = new Bundle();
        for (String key : List.of("text", "time", "sender_person", "actions")) {
            bad.putParcelable(key, new Unreadable());
        }
        Bundle good = new Bundle();
        good.putCharSequence("text", "Fine");
        good.putLong("time", 1);
        Notification hostile = Shade.builder("Title", "Text").build();
        hostile.extras.putParcelableArray(Notification.EXTRA_MESSAGES, new Bundle[] {bad, null, good});
        hostile.extras.putBundle("android.wearable.EXTENSIONS", bad);
        Json sent = send(hostile);
        assertEquals("Title|[]", fields(sent, "title", "actions"));
        assertEquals(List.of("|Fine|1|true"), messages(sent));

        // Before Android 13, one bad value spoils its whole bundle.
        Notification spoilt = Shade.builder("Title", "Text").build();
        spoilt.extras.putParcelable(Notification.EXTRA_BIG_TEXT, new Unreadable());
        assertEquals(APP, send(spoilt).text("package"));
        assertEquals(1, daemon.follow().list("showing", "notifications").size());
    }

    private Json send(Notification.Builder builder) {
        return send(builder.build());
    }

    private Json send(Notification notification) {
        device.shade.post(APP, "a", notification);
        return daemon.news().at("posted");
    }

    private static Person named(String name) {
        return new Person.Builder().setName(name).build();
    }

    private static List<String> messages(Json sent) {
        return sent.list("messages").stream().map(each -> fields(each, "sender", "text", "time_ms", "is_own")).toList();
    }

    private static List<String> actions(Json sent) {
        return sent.list("actions").stream()
                .map(each -> fields(each, "title", "takes_text", "takes_screen", "needs_unlock", "semantic")).toList();
    }

    private static String fields(Json object, String... keys) {
        return String.join("|", List.of(keys).stream().map(object::text).toList());
    }

    /** It has no {@code CREATOR}, so it fails as a class that only its own app has. */
    private static final class Unreadable implements Parcelable {
        @Override
        public int describeContents() {
            return 0;
        }

        @Override
        public void writeToParcel(Parcel parcel, int flags) {
            parcel.writeInt(1);
        }
    }
}
