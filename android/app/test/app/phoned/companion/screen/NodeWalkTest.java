package app.phoned.companion.screen;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import android.view.accessibility.AccessibilityNodeInfo;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

/** A tree in which every node is its own child, twice over, has no end but the budget. */
@RunWith(RobolectricTestRunner.class)
public final class NodeWalkTest {
    private static final int AMPLE = 600_000;

    @Test
    public void stopsAtTheNodeLimitAndNeverGoesTooDeep() {
        Budget budget = new Budget(2_000, AMPLE, AMPLE);
        NodeWalk walk = new NodeWalk(new Endless(), KeyboardCover.NONE, budget);
        int nodes = 0;
        int deepest = 0;
        while (walk.advance()) {
            nodes++;
            deepest = Math.max(deepest, walk.depth());
        }
        assertEquals(2_000, nodes);
        assertEquals(Budget.MAX_DEPTH, deepest);
        assertTrue(budget.isTruncated());
    }

    @Test
    public void stopsWhenTimeIsUp() {
        Budget budget = new Budget(AMPLE, AMPLE, 0);
        assertTrue(!new NodeWalk(new Endless(), KeyboardCover.NONE, budget).advance() && budget.isTruncated());
    }

    @Test
    public void textsShareOneAllowance() {
        Budget budget = new Budget(AMPLE, 5, AMPLE);
        assertEquals("abc|de|", budget.takeText("abc") + "|" + budget.takeText("def") + "|" + budget.takeText("g"));
        assertTrue(budget.isTruncated());
    }

    private static final class Endless extends AccessibilityNodeInfo {
        @Override
        public boolean isVisibleToUser() {
            return true;
        }

        @Override
        public int getChildCount() {
            return 2;
        }

        @Override
        public AccessibilityNodeInfo getChild(int index) {
            return this;
        }

        @Override
        public AccessibilityNodeInfo getChild(int index, int prefetch) {
            return this;
        }
    }
}
