package app.phoned.companion.screen;

import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityNodeInfo.RangeInfo;
import java.util.LinkedHashMap;
import java.util.Map;

/** A view's range and named actions. A read and an input both go by these, so only what is listed can be asked for. */
public final class Offers {
    private static final int MAX_ACTIONS = 16;
    /** The first byte of the framework's own resource ids, which number its newer actions. */
    private static final int FRAMEWORK_PACKAGE = 1;

    private Offers() {}

    /** Null if the view has none, or its progress is indeterminate. */
    public static RangeInfo rangeOf(AccessibilityNodeInfo node) {
        RangeInfo range = node.getRangeInfo();
        boolean usable = range != null
                && range.getType() >= RangeInfo.RANGE_TYPE_INT && range.getType() <= RangeInfo.RANGE_TYPE_PERCENT
                && Float.isFinite(range.getMin()) && Float.isFinite(range.getMax())
                && Float.isFinite(range.getCurrent()) && range.getMin() < range.getMax();
        return usable ? range : null;
    }

    public static boolean setsRange(AccessibilityNodeInfo node) {
        return rangeOf(node) != null && node.getActionList().contains(AccessibilityAction.ACTION_SET_PROGRESS);
    }

    /** Names by id, in the view's order. */
    public static Map<Integer, String> actionsOf(AccessibilityNodeInfo node) {
        Map<Integer, String> named = new LinkedHashMap<>();
        for (AccessibilityAction action : node.getActionList()) {
            String name = nameOf(action);
            if (!name.isEmpty() && named.size() < MAX_ACTIONS) {
                named.put(action.getId(), name);
            }
        }
        return named;
    }

    /** Empty for an action that is not listed. */
    private static String nameOf(AccessibilityAction action) {
        String label = action.getLabel() == null ? "" : action.getLabel().toString().trim();
        switch (action.getId()) {
            case AccessibilityNodeInfo.ACTION_DISMISS:
                return label.isEmpty() ? "Dismiss" : label;
            case AccessibilityNodeInfo.ACTION_EXPAND:
                return label.isEmpty() ? "Expand" : label;
            case AccessibilityNodeInfo.ACTION_COLLAPSE:
                return label.isEmpty() ? "Collapse" : label;
            default:
                // A click may have a label too, and must not get past the rules for taps under that name.
                return isStandard(action.getId()) ? "" : label;
        }
    }

    /** The older actions are single bits. */
    private static boolean isStandard(int id) {
        return id >>> 24 == FRAMEWORK_PACKAGE
                || id >= 0 && id <= AccessibilityNodeInfo.ACTION_SET_TEXT && Integer.bitCount(id) <= 1;
    }
}
