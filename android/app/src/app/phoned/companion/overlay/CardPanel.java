package app.phoned.companion.overlay;

import android.view.View;
import android.view.ViewGroup;
import android.widget.TextView;
import app.phoned.companion.R;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Says that an agent is about to take the phone, or that it waits for the phone to be unlocked. */
final class CardPanel extends Panel implements View.OnClickListener {
    private long cardId;
    private List<Object> asked;

    CardPanel(ViewGroup parent, Controls controls) {
        super(parent, R.layout.card, controls);
        listenTo(this, R.id.go, R.id.dont_ask, R.id.busy);
    }

    /** Null hides it. */
    void show(Scene.Card card, boolean locked) {
        setShown(card != null);
        if (card == null) {
            asked = null;
            return;
        }
        cardId = card.id;
        boolean grants = !card.grants.isEmpty();
        boolean standing = !card.standing.isEmpty();
        setText(R.id.card_title, context.getString(title(card)));
        setText(R.id.busy, context.getString(card.isBackground ? R.string.busy_background : R.string.busy));
        setShown(R.id.card_background, card.isBackground);
        setText(R.id.card_seconds, card.needsUnlock ? "" : context.getString(R.string.seconds, card.secondsLeft()));
        setText(R.id.card_agent, locked ? "" : card.agent);
        setText(R.id.card_note, locked ? "" : quoted(card.note));
        setShown(R.id.card_details, !locked);
        setShown(R.id.grants_box, grants && !card.needsUnlock);
        setRows(R.id.grants, locked ? Collections.<String>emptyList() : card.grants);
        setShown(R.id.standing_box, standing && !card.needsUnlock);
        setRows(R.id.standing, locked ? Collections.<String>emptyList() : card.standing);
        setText(R.id.card_hint, context.getString(hint(card, locked)));
        setShown(R.id.go, !card.needsUnlock && !(locked && (grants || standing)));
        setShown(R.id.dont_ask, !card.needsUnlock && !locked);

        List<Object> asking = Arrays.<Object>asList(
                card.id, card.agent, card.note, card.grants, card.standing, card.needsUnlock, card.isBackground,
                locked);
        if (!asking.equals(asked)) {
            asked = asking;
            // A long note must not push the grants out of sight.
            view.<TextView>findViewById(R.id.card_note).setMaxLines(grants || standing ? 2 : 4);
            view.findViewById(R.id.card_details).scrollTo(0, 0);
            disarm();
        }
    }

    void disarm() {
        disarm(R.id.go);
        disarm(R.id.dont_ask);
    }

    @Override
    public void onClick(View button) {
        disarm();
        if (button.getId() == R.id.go) {
            controls.goAhead(cardId);
        } else if (button.getId() == R.id.dont_ask) {
            controls.dontAsk(cardId);
        } else {
            controls.busy();
        }
    }

    private static int title(Scene.Card card) {
        if (card.needsUnlock) {
            return R.string.card_unlock;
        }
        return card.isBackground ? R.string.card_title_background : R.string.card_title;
    }

    /** It lies outside the part that scrolls, so the owner always learns that there are grants. */
    private static int hint(Scene.Card card, boolean locked) {
        if (card.needsUnlock) {
            return R.string.card_hint_unlock;
        }
        if (card.grants.isEmpty() && card.standing.isEmpty()) {
            return R.string.card_hint;
        }
        if (locked) {
            return R.string.card_hint_grants_locked;
        }
        return card.standing.isEmpty() ? R.string.card_hint_grants : R.string.card_hint_standing;
    }
}
