package app.phoned.companion;

import static org.junit.Assert.assertEquals;

import android.graphics.Rect;
import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.FrameLayout;
import android.widget.LinearLayout;
import android.widget.SeekBar;
import android.widget.TextView;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.SystemServer.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Named actions and ranges: how they are listed, and that only the view that was read gets them. */
@RunWith(RobolectricTestRunner.class)
public final class ViewActionTest {
    private static final int ARCHIVE_ID = 0x7f0a0001;
    private static final String ARCHIVE = named(ARCHIVE_ID, "Archive");
    private static final String FETCH = "findAccessibilityNodeInfoByAccessibilityId";

    @Rule
    public final Device device = new Device();
    private final List<String> performed = new ArrayList<>();
    private Daemon daemon;
    private Row row;

    @Before
    public void showARow() {
        daemon = device.connect();
        row = new Row("Invoice from Ada");
        device.showOnly(row, new Row("Lunch?"));
    }

    @Test
    public void listsNamedActionsButNoneThatATouchDoes() {
        row.actions.addAll(List.of(AccessibilityAction.ACTION_DISMISS, AccessibilityAction.ACTION_COLLAPSE,
                new AccessibilityAction(AccessibilityNodeInfo.ACTION_EXPAND, "Show more"),
                new AccessibilityAction(AccessibilityNodeInfo.ACTION_CLICK, "Open"),
                new AccessibilityAction(AccessibilityNodeInfo.ACTION_LONG_CLICK, "Select"),
                new AccessibilityAction(android.R.id.accessibilityActionScrollDown, "Older"),
                new AccessibilityAction(ARCHIVE_ID + 1, " ")));
        assertEquals(List.of("Archive", "Collapse", "Dismiss", "Show more"),
                rowNode().list("a").stream().map(action -> action.text("name")).sorted().toList());
        assertEquals("not_found", act(address(rowNode()), named(AccessibilityNodeInfo.ACTION_CLICK, "Open")));
        assertEquals("done", act(address(rowNode()), named(AccessibilityNodeInfo.ACTION_DISMISS, "Dismiss")));
        assertEquals(List.of(AccessibilityNodeInfo.ACTION_DISMISS + " Invoice from Ada"), performed);
    }

    @Test
    public void listsSixteenActionsAtMost() {
        IntStream.range(1, 30).forEach(i -> row.actions.add(new AccessibilityAction(ARCHIVE_ID + i, "Move " + i)));
        assertEquals(16, rowNode().list("a").size());
    }

    @Test
    public void performsAnActionOnTheRowThatWasRead() {
        assertEquals(Json.of("{id:%d,name:Archive}", ARCHIVE_ID).toString(), rowNode().list("a").get(0).toString());
        assertEquals("done", act(address(rowNode(), "Invoice"), ARCHIVE));
        assertEquals(List.of(ARCHIVE_ID + " Invoice from Ada"), performed);
    }

    @Test
    public void findsNoViewIfAnyPartOfTheAddressOrOfTheActionDiffers() {
        String address = address(rowNode(), "Invoice");
        for (String wrong : List.of(address.replace("window:7", "window:8"), address.replace("[0,", "[1,"),
                address.replace("LinearLayout", "FrameLayout"), address.replace("id:''", "id:row"),
                address(rowNode(), "Invoice", "Lunch"), address(rowNode(), "from Ada"))) {
            assertEquals(wrong, "not_found", act(wrong, ARCHIVE));
        }
        assertEquals("not_found", act(address, named(ARCHIVE_ID, "Delete")));
        assertEquals("not_found", act(address, named(ARCHIVE_ID + 1, "Archive")));
        assertEquals("not_found", act(address, "{set_range:{value:1}}"));
        assertEquals("bad_request", act(address, "{}"));
        assertEquals(List.of(), performed);
    }

    @Test
    public void aRowThatIsReusedAfterTheReadOrDuringTheSearchIsNotFound() {
        String address = address(rowNode(), "Invoice");
        row.label.setText("Tickets");
        assertEquals("not_found", act(address, ARCHIVE));
        row.label.setText("Invoice from Ada");
        // The window list is asked for once before the search, and again when it has found the row.
        device.system.duringNext(FETCH, () -> device.system.duringNext("getWindows", () -> CompletableFuture.runAsync(
                () -> row.label.setText("Tickets"), device.service().getMainExecutor()).join()));
        assertEquals("not_found", act(address, ARCHIVE));
        assertEquals(List.of(), performed);
    }

    @Test
    public void twinsADisabledViewAndACoveredOneAreNotFound() {
        String address = address(rowNode());
        row.setEnabled(false);
        assertEquals("not_found", act(address, ARCHIVE));
        row.setEnabled(true);
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_INPUT_METHOD, new Rect(0, 0, 1080, 900), false, null));
        assertEquals("not_found", act(address, ARCHIVE));
        device.system.remove(8);
        FrameLayout stack = new FrameLayout(device.activity());
        stack.addView(new Row("Twin"));
        stack.addView(new Row("Twin"));
        device.showOnly(stack);
        assertEquals("not_found", act(address(rowNode(), "Twin"), ARCHIVE));
        assertEquals(List.of(), performed);
    }

    @Test
    public void aPauseThatComesDuringTheSearchStopsTheAction() {
        String address = address(rowNode());
        CompletableFuture<Void> searching = new CompletableFuture<>();
        CompletableFuture<Void> paused = new CompletableFuture<>();
        device.system.duringNext(FETCH, () -> {
            searching.complete(null);
            paused.join();
        });
        int action = daemon.request("{view_action:{view:%s,action:%s}}", address, ARCHIVE);
        MainLoop.runUntil("the search begins", searching::isDone);
        assertEquals("done", daemon.result("{set_paused:{paused:true}}"));
        paused.complete(null);
        assertEquals("paused", daemon.result(action));
        assertEquals(List.of(), performed);
    }

    @Test
    public void aRefusalIsRejectedButSilenceMayYetAct() {
        String address = address(rowNode());
        row.accepts = false;
        assertEquals("rejected", act(address, ARCHIVE));
        row.accepts = true;
        device.system.neverAnswerActions();
        assertEquals("internal", act(address, ARCHIVE));
    }

    @Test
    public void setsASliderToAnyValueInItsRangeAndToNoOther() {
        SeekBar slider = new SeekBar(device.activity());
        slider.setMin(-5);
        slider.setMax(15);
        device.showOnly(slider);
        String address = address(daemon.read().nodesOf("SeekBar").get(0));
        for (int value : new int[] {15, -5, 7, 7}) {
            assertEquals("done", act(address, "{set_range:{value:%d.0}}".formatted(value)));
            assertEquals(value, slider.getProgress());
            assertEquals(value + ".0", daemon.read().nodesOf("SeekBar").get(0).text("r", "current"));
        }
        for (String value : List.of("16", "-5.5", "2.5", "1e99", "null", "'3'")) {
            assertEquals("bad_request", act(address, "{set_range:{value:%s}}".formatted(value)));
        }
        assertEquals(7, slider.getProgress());
    }

    private Json rowNode() {
        return daemon.read().nodes().stream().filter(node -> !node.list("a").isEmpty()).findFirst().orElseThrow();
    }

    private String act(String address, String action) {
        return daemon.result("{view_action:{view:%s,action:%s}}", address, action);
    }

    private static String address(Json node, String... texts) {
        return "{window:7,bounds:%s,class:'%s',id:'',texts:[%s]}".formatted(node.text("b"), node.text("c"),
                Stream.of(texts).map(text -> "'" + text + "'").collect(Collectors.joining(",")));
    }

    private static String named(int id, String name) {
        return "{named:{id:%d,name:'%s'}}".formatted(id, name);
    }

    /** A row of a list, whose text is in a child. */
    private final class Row extends LinearLayout {
        final List<AccessibilityAction> actions =
                new ArrayList<>(List.of(new AccessibilityAction(ARCHIVE_ID, "Archive")));
        final TextView label = new TextView(device.activity());
        boolean accepts = true;

        Row(String text) {
            super(device.activity());
            label.setText(text);
            addView(label);
        }

        @Override
        public void onInitializeAccessibilityNodeInfo(AccessibilityNodeInfo node) {
            super.onInitializeAccessibilityNodeInfo(node);
            actions.forEach(node::addAction);
        }

        @Override
        public boolean performAccessibilityAction(int action, Bundle arguments) {
            return accepts && performed.add(action + " " + label.getText());
        }
    }
}
