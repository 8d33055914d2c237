package app.phoned.companion.screen;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** The limits of a walk, on trees that are too large to build from views. */
@RunWith(RobolectricTestRunner.class)
public final class NodeWalkTest {
    private static final int AMPLE = 600_000;
    private static final Rect DISPLAY = new Rect(0, 0, 1080, 2400);
    private static final Rect ROW = new Rect(0, 500, 1080, 600);
    private static final Rect ABOVE = new Rect(0, 0, 1080, 0);
    private static final Rect BELOW = new Rect(0, 2400, 1080, 2400);

    private int fetches;

    @Test
    public void stopsAtTheNodeLimitAndNeverGoesTooDeep() {
        Budget budget = new Budget(2_000, AMPLE, AMPLE);
        List<FetchedNode> nodes = walk(endless(), budget).onScreen();
        assertEquals(2_000, nodes.size());
        assertEquals(Budget.MAX_DEPTH, nodes.stream().mapToInt(node -> node.level).max().orElseThrow());
        assertTrue(budget.isTruncated());
    }

    @Test
    public void stopsWhenTimeIsUp() {
        Budget budget = new Budget(AMPLE, AMPLE, 0);
        assertEquals(1, walk(endless(), budget).onScreen().size());
        assertTrue(budget.isTruncated());
    }

    @Test
    public void textsShareOneAllowance() {
        Budget budget = new Budget(AMPLE, 5, AMPLE);
        assertEquals("abc|de|", budget.takeText("abc") + "|" + budget.takeText("def") + "|" + budget.takeText("g"));
        assertTrue(budget.isTruncated());
    }

    @Test
    public void rangesAndActionsCountAsNodesAndTheirWordsAsText() {
        Fake node = endless();
        node.setText(null);
        node.setRangeInfo(new AccessibilityNodeInfo.RangeInfo(0, 0, 9, 1));
        node.addAction(new AccessibilityNodeInfo.AccessibilityAction(0x7f000001, "Archive"));
        node.addAction(AccessibilityNodeInfo.AccessibilityAction.ACTION_DISMISS);
        List<FetchedNode> nodes = walk(node, new Budget(40, 10, AMPLE)).onScreen();
        assertEquals(10, nodes.size());
        assertEquals(List.of("Archive", "Dis"), List.copyOf(nodes.get(0).listed.actions.values()));
    }

    @Test
    public void aLongPageCostsTheScreenNothing() {
        Fake page = page();
        for (int row = 0; row < 10_000; row++) {
            Rect offScreen = row < 6_025 ? ABOVE : BELOW;
            page.add("row " + row, row >= 6_025 && row < 6_028 ? ROW : offScreen).add("cell " + row, offScreen);
        }
        page.add("Accept", ROW);
        Budget budget = new Budget(10, AMPLE, AMPLE);
        NodeWalk walk = walk(page, budget);
        List<String> onScreen = List.of("page", "row 6025", "row 6026", "row 6027", "Accept");
        assertEquals(onScreen, listed(walk.root));
        assertTrue("fetched " + fetches, fetches < 600);

        walk.listOffScreen(new Budget(3, AMPLE, AMPLE));
        assertEquals(List.of("page", "row 0", "cell 0", "row 1", "row 6025", "row 6026", "row 6027", "Accept"),
                listed(walk.root));
        assertFalse(budget.isTruncated());
    }

    @Test
    public void findsAFixedBarInAFooterThatIsOffTheScreen() {
        Fake page = page();
        page.add("footer", BELOW).add("box", BELOW).add("bar", ROW).add("Buy", ROW);
        NodeWalk walk = walk(page, new Budget(AMPLE, AMPLE, AMPLE));
        walk.findFixedBars(new Budget(AMPLE, 0, AMPLE));
        assertEquals(List.of("page", "bar", "Buy"), listed(walk.root));
        walk.listOffScreen(new Budget(AMPLE, AMPLE, AMPLE));
        assertEquals(List.of("page", "footer", "box", "bar", "Buy"), listed(walk.root));
    }

    @Test
    public void listsNoPartOfATextThatIsOffTheScreen() {
        Fake page = page();
        page.add("$1", BELOW);
        page.add("$1,000", BELOW);
        NodeWalk walk = walk(page, new Budget(AMPLE, AMPLE, AMPLE));
        walk.listOffScreen(new Budget(AMPLE, 4, AMPLE));
        assertEquals(List.of("page", "$1"), listed(walk.root));
    }

    private static NodeWalk walk(Fake root, Budget budget) {
        return new NodeWalk(root, KeyboardCover.NONE, DISPLAY, budget);
    }

    private static List<String> listed(FetchedNode node) {
        List<String> texts = new ArrayList<>();
        if (node.listed != null) {
            texts.add(node.listed.text);
        }
        node.children().forEach(child -> texts.addAll(listed(child)));
        return texts;
    }

    /** Its own child, twice over. */
    private Fake endless() {
        Fake node = new Fake("", ROW);
        node.children.addAll(List.of(node, node));
        return node;
    }

    private Fake page() {
        Fake page = new Fake("page", DISPLAY);
        page.setClassName("android.webkit.WebView");
        return page;
    }

    private final class Fake extends AccessibilityNodeInfo {
        final List<Fake> children = new ArrayList<>();

        Fake(String text, Rect bounds) {
            setText(text);
            setBoundsInScreen(bounds);
            setVisibleToUser(true);
        }

        Fake add(String text, Rect bounds) {
            Fake child = new Fake(text, bounds);
            children.add(child);
            return child;
        }

        @Override
        public int getChildCount() {
            return children.size();
        }

        @Override
        public AccessibilityNodeInfo getChild(int index) {
            fetches++;
            return children.get(index);
        }

        @Override
        public AccessibilityNodeInfo getChild(int index, int prefetch) {
            return getChild(index);
        }
    }
}
