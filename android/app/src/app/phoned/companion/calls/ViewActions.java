package app.phoned.companion.calls;

import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityNodeInfo.RangeInfo;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.screen.Offers;
import app.phoned.companion.screen.ScreenSource;
import app.phoned.companion.screen.ViewAddress;
import java.util.function.Predicate;

/** Performs a view's named action, sets its range or clicks one of its links, without a finger. */
public final class ViewActions {
    private final ScreenSource screen;

    public ViewActions(ScreenSource screen) {
        this.screen = screen;
    }

    public Outcome perform(ViewAddress address, Call action, Guard guard) throws CallFailure {
        if ((action.has("named") ? 1 : 0) + (action.has("set_range") ? 1 : 0) + (action.has("link") ? 1 : 0) != 1) {
            throw Call.malformed("action");
        }
        if (action.has("named")) {
            performNamed(address, action.part("named").integer("id"), action.part("named").text("name"), guard);
        } else if (action.has("link")) {
            Call link = action.part("link");
            NodeActions.click(address.findLink(screen, link.text("text"), link.count("nth")), guard);
        } else {
            setRange(address, action.part("set_range").number("value"), guard);
        }
        return Outcome.DONE;
    }

    private void performNamed(ViewAddress address, final int id, final String name, Guard guard) throws CallFailure {
        AccessibilityNodeInfo view = address.find(screen, new Predicate<AccessibilityNodeInfo>() {
            @Override
            public boolean test(AccessibilityNodeInfo node) {
                return name.equals(Offers.actionsOf(node).get(id));
            }
        });
        NodeActions.perform(view, id, null, guard, "the view declined the action");
    }

    private void setRange(ViewAddress address, float value, Guard guard) throws CallFailure {
        AccessibilityNodeInfo view = address.find(screen, new Predicate<AccessibilityNodeInfo>() {
            @Override
            public boolean test(AccessibilityNodeInfo node) {
                return Offers.setsRange(node);
            }
        });
        RangeInfo range = Offers.rangeOf(view);
        // A view would take the nearest end, or drop the fraction, and say that all went well.
        if (value < range.getMin() || value > range.getMax()) {
            throw new CallFailure(
                    Failure.BAD_REQUEST, "the value must lie between " + range.getMin() + " and " + range.getMax());
        }
        if (range.getType() == RangeInfo.RANGE_TYPE_INT && value != Math.rint(value)) {
            throw new CallFailure(Failure.BAD_REQUEST, "the view takes whole numbers only");
        }
        // A SeekBar declines the value that it has.
        if (value == range.getCurrent()) {
            guard.check();
            return;
        }
        Bundle arguments = new Bundle();
        arguments.putFloat(AccessibilityNodeInfo.ACTION_ARGUMENT_PROGRESS_VALUE, value);
        NodeActions.perform(
                view, AccessibilityAction.ACTION_SET_PROGRESS.getId(), arguments, guard, "the view declined the value");
    }
}
