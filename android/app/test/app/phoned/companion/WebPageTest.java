package app.phoned.companion;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.Page;
import app.phoned.companion.rig.SystemServer.Window;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** Trees that a toolkit makes up. Their bounds and visibility are as Chromium gives them. */
@RunWith(RobolectricTestRunner.class)
public final class WebPageTest {
    private static final Rect BOX = new Rect(0, 600, 1080, 1200);
    private static final Rect BUTTON = new Rect(100, 700, 980, 850);

    @Rule
    public final Device device = new Device();

    @Test
    public void listsAVisibleNodeInPlaceOfItsInvisibleParent() {
        Daemon daemon = device.connect();
        for (String className : List.of(Page.WEB_VIEW, View.class.getName())) {
            Page page = show(className);
            page.add(Page.ROOT, "Welcome", new Rect(0, 520, 1080, 600), true);
            int box = page.add(Page.ROOT, "Hidden", BOX, false);
            page.add(box, "Continue", BUTTON, true);
            page.add(box, "Hidden too", BUTTON, false);
            Json screen = daemon.read();
            assertEquals(List.of("Welcome", "Continue"), screen.texts());
            assertEquals(screen.node("Welcome").number("d"), screen.node("Continue").number("d"));
        }
    }

    @Test
    public void listsAVisibleNodeInABoxOfNoHeightWhichAndroidCallsInvisible() {
        showStatusBar();
        Page page = show(Page.WEB_VIEW);
        page.add(page.add(Page.ROOT, "", new Rect(0, 600, 1080, 600), true), "Continue", BUTTON, true);
        assertEquals("[100,700,980,850]", device.connect().read().node("Continue").text("b"));
    }

    @Test
    public void listsNothingOfAPageWhoseViewIsInvisible() {
        Page page = show(Page.WEB_VIEW);
        page.add(Page.ROOT, "Continue", BUTTON, true);
        page.setAlpha(0);
        assertEquals(List.of(), device.connect().read().texts());
    }

    @Test
    public void listsWhatIsScrolledAwayWithNoBoundsWhateverItsVisibility() {
        Page page = show(Page.WEB_VIEW);
        page.setTranslationY(200);
        page.add(Page.ROOT, "Above", new Rect(0, 200, 1080, 200), true);
        page.add(Page.ROOT, "Here", BUTTON, true);
        page.add(Page.ROOT, "Below", new Rect(0, 2400, 1080, 2400), true);
        Daemon daemon = device.connect();
        List<String> expected = List.of("Above[0,0,0,0]", "Here[100,700,980,850]", "Below[0,0,0,0]");
        assertEquals(expected, placedTexts(daemon.read()));
        showStatusBar();
        assertEquals(expected, placedTexts(daemon.read()));
    }

    @Test
    public void saysWhenItLeavesOutSomeOfWhatIsScrolledAway() {
        Page page = show(Page.WEB_VIEW);
        page.add(Page.ROOT, "Below", new Rect(0, 2400, 1080, 2400), true);
        Daemon daemon = device.connect();
        Json whole = daemon.read();
        assertEquals(List.of("Below"), whole.texts());
        assertFalse(whole.toString().contains("off_screen_cut"));
        page.addTooMuchBelow();
        Json cut = daemon.read();
        assertEquals(4, cut.texts().size());
        assertEquals("true", cut.text("off_screen_cut"));
        assertEquals("false", cut.text("truncated"));
    }

    @Test
    public void listsNothingThatIsScrolledAwayOutsideAPage() {
        Page page = show(View.class.getName());
        page.add(page.add(Page.ROOT, "Below", new Rect(0, 2500, 1080, 2600), false), "Inside", BUTTON, true);
        assertEquals(List.of(), device.connect().read().texts());
    }

    private static List<String> placedTexts(Json screen) {
        return screen.texts().stream().map(text -> text + screen.node(text).text("b")).toList();
    }

    private void showStatusBar() {
        device.show(new Window(8, AccessibilityWindowInfo.TYPE_SYSTEM, new Rect(0, 0, 1080, 120), false, null));
    }

    private Page show(String className) {
        Page page = new Page(device.activity(), className);
        device.showOnly(page);
        return page;
    }
}
