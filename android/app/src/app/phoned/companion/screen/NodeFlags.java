package app.phoned.companion.screen;

import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityNodeInfo.CollectionInfo;
import java.util.List;

/** A node's state as the bits of {@code Flags} in the wire crate. */
final class NodeFlags {
    private static final int CHECKABLE = 1;
    private static final int CHECKED = 1 << 1;
    private static final int CLICKABLE = 1 << 2;
    private static final int ENABLED = 1 << 3;
    private static final int FOCUSABLE = 1 << 4;
    private static final int FOCUSED = 1 << 5;
    private static final int SCROLLABLE = 1 << 6;
    private static final int LONG_CLICKABLE = 1 << 7;
    private static final int PASSWORD = 1 << 8;
    private static final int SELECTED = 1 << 9;
    private static final int EDITABLE = 1 << 10;
    private static final int SHOWING_HINT = 1 << 11;
    private static final int SCROLLS_FORWARD = 1 << 12;
    private static final int SCROLLS_BACKWARD = 1 << 13;
    private static final int SCROLLS_SIDEWAYS = 1 << 14;
    private static final int SENSITIVE = 1 << 15;
    private static final int INVALID = 1 << 16;
    private static final int SETS_RANGE = 1 << 17;
    private static final int LINK = 1 << 18;
    private static final int LINK_CONTINUED = 1 << 19;

    private NodeFlags() {}

    static int of(AccessibilityNodeInfo node) {
        return bit(CHECKABLE, node.isCheckable())
                | bit(CHECKED, node.isChecked())
                | bit(CLICKABLE, node.isClickable())
                | bit(ENABLED, node.isEnabled())
                | bit(FOCUSABLE, node.isFocusable())
                | bit(FOCUSED, node.isFocused())
                | bit(LONG_CLICKABLE, node.isLongClickable())
                | bit(PASSWORD, node.isPassword())
                | bit(SELECTED, node.isSelected())
                | bit(EDITABLE, node.isEditable())
                | bit(SHOWING_HINT, node.isShowingHintText())
                | bit(SENSITIVE, isSensitive(node))
                | bit(INVALID, node.isContentInvalid())
                | bit(SETS_RANGE, Offers.setsRange(node))
                | (node.isScrollable() ? scrolling(node) : 0);
    }

    /** For one line of a link in the text of a node that has {@code parentFlags}. */
    static int ofLink(int parentFlags, boolean continued) {
        return LINK | CLICKABLE | parentFlags & (ENABLED | SENSITIVE) | bit(LINK_CONTINUED, continued);
    }

    private static boolean isSensitive(AccessibilityNodeInfo node) {
        return Build.VERSION.SDK_INT >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE && node.isAccessibilityDataSensitive();
    }

    /** A view offers a scroll action only while there is more in that direction. */
    private static int scrolling(AccessibilityNodeInfo node) {
        List<AccessibilityAction> actions = node.getActionList();
        boolean down = actions.contains(AccessibilityAction.ACTION_SCROLL_DOWN);
        boolean up = actions.contains(AccessibilityAction.ACTION_SCROLL_UP);
        boolean right = actions.contains(AccessibilityAction.ACTION_SCROLL_RIGHT)
                || actions.contains(AccessibilityAction.ACTION_PAGE_RIGHT);
        boolean left = actions.contains(AccessibilityAction.ACTION_SCROLL_LEFT)
                || actions.contains(AccessibilityAction.ACTION_PAGE_LEFT);
        boolean forward = actions.contains(AccessibilityAction.ACTION_SCROLL_FORWARD);
        boolean backward = actions.contains(AccessibilityAction.ACTION_SCROLL_BACKWARD);
        boolean sideways = !down && !up && (left || right || looksHorizontal(node));
        // In a right-to-left layout forward is to the left, so directions count only where the view names no order.
        if (!forward && !backward) {
            forward = sideways ? right : down;
            backward = sideways ? left : up;
        }
        return SCROLLABLE | bit(SCROLLS_FORWARD, forward) | bit(SCROLLS_BACKWARD, backward)
                | bit(SCROLLS_SIDEWAYS, sideways);
    }

    /** RecyclerView and the older ViewPager name no direction. */
    private static boolean looksHorizontal(AccessibilityNodeInfo node) {
        CollectionInfo items = node.getCollectionInfo();
        boolean oneRow = items != null && items.getRowCount() == 1 && items.getColumnCount() > 1;
        return oneRow || String.valueOf(node.getClassName()).endsWith("ViewPager");
    }

    private static int bit(int flag, boolean set) {
        return set ? flag : 0;
    }
}
