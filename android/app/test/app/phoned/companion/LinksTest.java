package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.content.Intent;
import android.os.Parcel;
import android.os.Parcelable;
import android.text.Spannable;
import android.text.SpannableString;
import android.text.SpannableStringBuilder;
import android.text.TextUtils;
import android.text.method.LinkMovementMethod;
import android.text.style.ClickableSpan;
import android.text.style.URLSpan;
import android.view.View;
import android.view.ViewGroup;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.CheckBox;
import android.widget.EditText;
import android.widget.FrameLayout;
import android.widget.TextView;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.Json.Flag;
import app.phoned.companion.rig.MainLoop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.Shadows;

/** Links inside a text. */
@RunWith(RobolectricTestRunner.class)
public final class LinksTest {
    @Rule
    public final Device device = new Device();
    private final List<String> fired = new ArrayList<>();
    /** Where each fired link starts in its text. */
    private final List<Integer> firedAt = new ArrayList<>();
    private Daemon daemon;

    @Before
    public void connect() {
        daemon = device.connect();
    }

    @Test
    public void eachLinkIsAChildThatATouchFires() {
        TextView view = text("Read the [Terms] and the [Guide] first");
        view.setPadding(120, 70, 0, 0);
        view.setTranslationY(300);
        device.showOnly(view);
        Json screen = daemon.read();
        Json terms = screen.node("Terms");
        assertEquals(List.of("Read the Terms and the Guide first", "Terms", "Guide"), screen.texts());
        assertEquals(screen.nodesOf("TextView").get(0).number("d") + 1, terms.number("d"));
        assertEquals(List.of(Flag.CLICKABLE, Flag.ENABLED, Flag.LINK),
                Arrays.stream(Flag.values()).filter(terms::has).toList());
        assertEquals(List.of("Terms", "Guide"), tapEachLink());
    }

    @Test
    public void theBoundsEndWhereTheLinkDoes() {
        device.showOnly(text("mmmm[mmmm]mmmm"));
        List<Json> edges = links().get(0).list("b");
        int left = edges.get(0).number();
        int right = edges.get(2).number();
        // Android goes by the nearest gap between characters, so it is exact to half of one.
        int character = (right - left) / 4;
        List<Integer> counts = new ArrayList<>();
        for (int x : new int[] {left - character, left + 1, right - character, right + character}) {
            daemon.tap(Json.of("{b:[%d,%s,%1$d,%s]}", x, edges.get(1), edges.get(3)));
            counts.add(fired.size());
        }
        assertEquals(List.of(0, 1, 2, 2), counts);
    }

    @Test
    public void aLinkOverSeveralLinesHasANodeForEachVisibleOne() {
        device.showOnly(text("See [one\ntwo\nthree] here"));
        assertEquals(List.of(false, true, true), links().stream().map(link -> link.has(Flag.LINK_CONTINUED)).toList());
        assertEquals(Collections.nCopies(3, "one\ntwo\nthree"), tapEachLink());
        TextView twoLines = text("See [one\ntwo\nthree] here");
        twoLines.setMaxLines(2);
        device.showOnly(twoLines);
        assertEquals(2, links().size());
    }

    @Test
    public void aLinkLeavesOutTheWordsThatAChangeOfDirectionPutsWithinIt() {
        device.showOnly(text("قرأت [سياسة الخصوصية] وأوافق"), text("Open [the מדריך] עכשיו please"));
        assertEquals(List.of("سياسة الخصوصية", "the מדריך", "the מדריך"), tapEachLink());
    }

    /** The toggle is Android's own doing, and the daemon has to reckon with it. */
    @Test
    public void aTouchOnACheckBoxsLinkFiresItAndTogglesTheBox() {
        CheckBox box = linked(new CheckBox(device.activity()), "Email me offers, as in the [Privacy notice]");
        device.showOnly(box);
        assertEquals(List.of("Privacy notice"), tapEachLink());
        MainLoop.runUntil("the box is ticked", box::isChecked);
    }

    @Test
    public void aLinkThatAnEllipsisHasCutOffHasNoNode() {
        TextView laterParagraph = text("First\n" + "Another paragraph\n".repeat(20) + "Last, with a [link]");
        TextView sameLine = text("[Start] " + "word ".repeat(30) + "[end] and more");
        for (TextView view : List.of(laterParagraph, sameLine)) {
            // A text that can scroll is never cut.
            view.setMovementMethod(null);
            view.setText(view.getText(), TextView.BufferType.NORMAL);
            view.setMaxLines(1);
            view.setEllipsize(TextUtils.TruncateAt.END);
        }
        device.showOnly(laterParagraph, sameLine);
        assertEquals(List.of("Start"), links().stream().map(link -> link.text("t")).toList());
    }

    @Test
    public void anAddressIsALinkTooAndIsDisabledWithItsText() {
        SpannableString words = new SpannableString("Visit us");
        words.setSpan(new URLSpan("https://example.com"), 6, 8, 0);
        TextView view = new TextView(device.activity());
        view.setText(words);
        view.setEnabled(false);
        device.showOnly(view);
        Json link = daemon.read().node("us");
        assertTrue(link.has(Flag.LINK) && !link.has(Flag.ENABLED));
    }

    @Test
    public void extrasThatCannotBeUnpackedDoNotFailTheRead() {
        TextView view = text("Read the [Terms]");
        view.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(host, node);
                node.getExtras().putParcelable("own", new AppsOwnClass());
            }
        });
        device.showOnly(view);
        assertEquals("Read the Terms", daemon.read().texts().get(0));
    }

    @Test
    public void aFieldHasNoLinks() {
        device.showOnly(linked(new EditText(device.activity()), "A [draft]"));
        assertEquals(List.of("A draft"), daemon.read().texts());
    }

    @Test
    public void aLinkThatIsAChildAlreadyIsNotRepeated() {
        TextView child = new TextView(device.activity());
        child.setClickable(true);
        child.setText("Terms");
        TextView parent = text("[Terms] and the [Guide]");
        parent.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(host, node);
                node.addChild(child);
            }
        });
        FrameLayout both = new FrameLayout(device.activity());
        both.addView(parent);
        both.addView(child, ViewGroup.LayoutParams.WRAP_CONTENT, ViewGroup.LayoutParams.WRAP_CONTENT);
        device.showOnly(both);
        assertEquals(List.of("Guide"), links().stream().map(link -> link.text("t")).toList());
    }

    @Test
    public void theLinkActionFiresACheckBoxsLinkAndLeavesTheBoxAlone() {
        CheckBox box = linked(new CheckBox(device.activity()), "Email me offers, as in the [Privacy notice]");
        device.showOnly(box);
        assertEquals("done", click(address("CheckBox"), "Privacy notice", 0));
        assertEquals(List.of("Privacy notice"), fired);
        assertFalse(daemon.read().nodesOf("CheckBox").get(0).has(Flag.CHECKED));
    }

    @Test
    public void linksWithOneTextAreCountedWithoutTheirLaterLinesOrOtherLinks() {
        device.showOnly(linked(new CheckBox(device.activity()), "[Terms] [see\nhere] or [see\nhere]"));
        String address = address("CheckBox");
        assertEquals("done", click(address, "see\\nhere", 1));
        assertEquals("done", click(address, "see\\nhere", 0));
        assertEquals("not_found", click(address, "see\\nhere", 2));
        assertEquals("not_found", click(address, "see", 0));
        assertEquals("bad_request", click(address, "Terms", -1));
        assertEquals("bad_request",
                daemon.result("{view_action:{view:%s,action:{link:{text:Terms,nth:0},set_range:{value:1}}}}", address));
        assertEquals(List.of(18, 6), firedAt);
    }

    @Test
    public void aLinkThatAReadDoesNotListIsNotCounted() {
        TextView view = text("[here]\n\n\n[here]");
        view.setMaxLines(1);
        device.showOnly(view);
        view.scrollTo(0, view.getLayout().getLineTop(3));
        assertEquals(1, links().size());
        assertEquals("not_found", click(address("TextView"), "here", 1));
        assertEquals("done", click(address("TextView"), "here", 0));
        assertEquals(List.of(7), firedAt);
    }

    @Test
    public void theLinkActionHasTheAppOpenAnAddressUnlessTheViewIsDisabled() {
        SpannableString words = new SpannableString("Visit us");
        words.setSpan(new URLSpan("https://example.com"), 6, 8, 0);
        TextView view = new TextView(device.activity());
        view.setText(words);
        view.setEnabled(false);
        device.showOnly(view);
        assertEquals("not_found", click(address("TextView"), "us", 0));
        view.setEnabled(true);
        assertEquals("done", click(address("TextView"), "us", 0));
        Intent opened = Shadows.shadowOf(device.activity()).getNextStartedActivity();
        assertEquals("https://example.com", opened.getDataString());
    }

    @Test
    public void anAddressThatHasNoStandInIsRejected() {
        TextView view = text("[Terms] and us");
        view.setAccessibilityDelegate(new View.AccessibilityDelegate() {
            @Override
            public void onInitializeAccessibilityNodeInfo(View host, AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(host, node);
                ((Spannable) node.getText()).setSpan(new URLSpan("https://example.com"), 10, 12, 0);
            }
        });
        device.showOnly(view);
        assertEquals("rejected", click(address("TextView"), "us", 0));
    }

    @Test
    public void aPauseDuringTheSearchStopsTheClickAndSilenceMayYetAct() {
        device.showOnly(text("Read the [Terms]"));
        String address = address("TextView");
        CompletableFuture<Void> searching = new CompletableFuture<>();
        CompletableFuture<Void> paused = new CompletableFuture<>();
        device.system.duringNext("findAccessibilityNodeInfoByAccessibilityId", () -> {
            searching.complete(null);
            paused.join();
        });
        int action = daemon.request("{view_action:{view:%s,action:{link:{text:Terms,nth:0}}}}", address);
        MainLoop.runUntil("the search begins", searching::isDone);
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        paused.complete(null);
        assertEquals("paused", daemon.result(action));
        assertEquals(List.of(), fired);
        assertEquals("done", daemon.result("{set_paused:{paused:false}}"));
        device.system.neverAnswerActions();
        assertEquals("internal", click(address, "Terms", 0));
    }

    private String address(String className) {
        Json node = daemon.read().nodesOf(className).get(0);
        return "{window:7,bounds:%s,class:'%s',id:'',texts:[]}".formatted(node.text("b"), node.text("c"));
    }

    private String click(String address, String words, int nth) {
        return daemon.result("{view_action:{view:%s,action:{link:{text:'%s',nth:%d}}}}", address, words, nth);
    }

    private List<Json> links() {
        return daemon.read().nodesOf("link");
    }

    private List<String> tapEachLink() {
        links().forEach(daemon::tap);
        return fired;
    }

    private TextView text(String marked) {
        return linked(new TextView(device.activity()), marked);
    }

    /** What stands in square brackets becomes a link. */
    private <T extends TextView> T linked(T view, String marked) {
        SpannableStringBuilder text = new SpannableStringBuilder();
        String[] parts = marked.split("[\\[\\]]");
        for (int i = 0; i < parts.length; i++) {
            String words = parts[i];
            if (i % 2 == 0) {
                text.append(words);
            } else {
                int start = text.length();
                text.append(words, new ClickableSpan() {
                    @Override
                    public void onClick(View widget) {
                        fired.add(words);
                        firedAt.add(start);
                    }
                }, SpannableString.SPAN_EXCLUSIVE_EXCLUSIVE);
            }
        }
        view.setText(text);
        view.setMovementMethod(LinkMovementMethod.getInstance());
        return view;
    }

    /** With no creator it cannot be unpacked, like a class that the companion does not have. */
    private static final class AppsOwnClass implements Parcelable {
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
