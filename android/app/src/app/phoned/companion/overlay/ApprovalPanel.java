package app.phoned.companion.overlay;

import android.graphics.Bitmap;
import android.graphics.Rect;
import android.view.View;
import android.view.ViewGroup;
import app.phoned.companion.R;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Asks whether one risky action may go ahead. */
final class ApprovalPanel extends Panel implements View.OnClickListener {
    private long approvalId;
    private List<Object> asked;
    private Rect target;
    private boolean isPictured;

    ApprovalPanel(ViewGroup parent, Controls controls) {
        super(parent, R.layout.approval, controls);
        listenTo(this, R.id.allow_once, R.id.allow_for_task, R.id.allow_always, R.id.deny);
    }

    /** Null hides it. */
    void show(Scene.Approval approval, boolean locked) {
        setShown(approval != null);
        if (approval == null) {
            asked = null;
            return;
        }
        approvalId = approval.id;
        target = approval.target;
        int seconds = approval.secondsLeft();
        setText(R.id.approval_time, context.getString(R.string.minutes_seconds, seconds / 60, seconds % 60));
        setText(R.id.question, locked ? "" : approval.question);
        setRows(R.id.facts, locked ? Collections.<String>emptyList() : approval.facts);
        setShown(R.id.approval_details, !locked);
        setShown(R.id.approval_background, approval.display != 0);
        setShown(R.id.approval_frame, approval.display != 0);
        setShown(R.id.facts, !approval.facts.isEmpty());
        setText(R.id.approval_hint, context.getString(locked ? R.string.approval_locked : R.string.approval_hint));
        setShown(R.id.allow_once, !locked);
        setShown(R.id.allow_for_task, !locked && !approval.isForOnce);
        setShown(R.id.allow_always, !locked && approval.offersAlways);

        List<Object> asking = Arrays.<Object>asList(approval.id, approval.question, approval.facts, approval.target,
                approval.display, approval.offersAlways, approval.isForOnce, locked);
        if (!asking.equals(asked)) {
            asked = asking;
            view.findViewById(R.id.approval_details).scrollTo(0, 0);
            disarm();
        }
    }

    void showPicture(Pictures pictures) {
        Bitmap picture = isShown() ? pictures.latest() : null;
        view.<PictureView>findViewById(R.id.approval_picture).show(picture, target);
        setShown(R.id.approval_no_picture, isShown() && pictures.hasFailed());
        // The owner gets a moment to see it, as they do with the words.
        if (picture != null && !isPictured) {
            disarm();
        }
        isPictured = picture != null;
    }

    void disarm() {
        disarm(R.id.allow_once);
        disarm(R.id.allow_for_task);
        disarm(R.id.allow_always);
    }

    @Override
    public void onClick(View button) {
        disarm();
        if (button.getId() == R.id.deny) {
            controls.answer(approvalId, "deny");
        } else if (button.getId() == R.id.allow_always) {
            controls.answer(approvalId, "allow_always");
        } else {
            controls.answer(approvalId, button.getId() == R.id.allow_once ? "allow_once" : "allow_for_task");
        }
    }
}
