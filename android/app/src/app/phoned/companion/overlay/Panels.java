package app.phoned.companion.overlay;

import android.content.Context;
import android.graphics.Point;
import android.graphics.Rect;
import android.view.ContextThemeWrapper;
import android.view.View;
import android.view.View.MeasureSpec;
import android.widget.LinearLayout;
import app.phoned.companion.R;

/**
 * The banner, and with it at most one of the card, Talk and the approval. They share a window, so none can cover
 * another's buttons: one above the other, or side by side in landscape.
 */
final class Panels {
    private static final int WIDTH_DP = 420;
    private static final int RESUME_ONLY_WIDTH_DP = 200;
    private static final int GAP_DP = 6;
    /** A keyboard leaves this much of the display free. It lies under the overlay, which so gets no insets for it. */
    private static final float ABOVE_KEYBOARD = 0.42f;

    final LinearLayout view;
    final TalkPanel talk;
    private final BannerPanel banner;
    private final CardPanel card;
    private final ApprovalPanel approval;
    private final float density;
    private boolean hasHolder;

    Panels(Context service, Controls controls, TalkPanel.Host host, String draft) {
        view = new LinearLayout(new ContextThemeWrapper(service, R.style.Overlay));
        view.setBaselineAligned(false);
        view.setLayoutDirection(service.getResources().getConfiguration().getLayoutDirection());
        density = service.getResources().getDisplayMetrics().density;
        banner = new BannerPanel(view, controls, host);
        card = new CardPanel(view, controls);
        talk = new TalkPanel(view, controls, host, draft);
        approval = new ApprovalPanel(view, controls);
    }

    /** The card comes first, because silence lets an agent in; an approval that is not seen is only refused. */
    void show(Scene scene, boolean paused, boolean locked, boolean talking) {
        hasHolder = scene.banner != null;
        card.show(scene.card, locked);
        talk.show(talking);
        approval.show(card.isShown() || talking ? null : scene.approval, locked);
        banner.show(scene.banner, paused, locked, card.isShown() || approval.isShown());
    }

    /** For when the buttons that grant something have moved. */
    void disarm() {
        banner.disarm();
        card.disarm();
        approval.disarm();
    }

    /** Arranges the panels and returns the size that they take. Text gives way, by scrolling; buttons never do. */
    Point fitInto(Rect area) {
        Panel sheet = sheet();
        boolean both = sheet != null && banner.isShown();
        boolean sideBySide = both && area.width() > area.height();
        view.setOrientation(sideBySide ? LinearLayout.HORIZONTAL : LinearLayout.VERTICAL);
        arrange(banner, sideBySide, sideBySide || talk.isShown(), 0);
        if (sheet != null) {
            arrange(sheet, sideBySide, sideBySide, both ? pixels(GAP_DP) : 0);
        }
        int wantedDp = sheet == null && !hasHolder ? RESUME_ONLY_WIDTH_DP : WIDTH_DP;
        int width = Math.min(area.width(), pixels(sideBySide ? 2 * WIDTH_DP : wantedDp));
        int height = talk.isShown() ? (int) (area.bottom * ABOVE_KEYBOARD) - area.top : area.height();
        view.measure(MeasureSpec.makeMeasureSpec(width, MeasureSpec.EXACTLY),
                MeasureSpec.makeMeasureSpec(height, MeasureSpec.AT_MOST));
        return new Point(width, view.getMeasuredHeight());
    }

    private Panel sheet() {
        for (Panel panel : new Panel[] {card, talk, approval}) {
            if (panel.isShown()) {
                return panel;
            }
        }
        return null;
    }

    private static void arrange(Panel panel, boolean sideBySide, boolean flexible, int gap) {
        View box = panel.view;
        LinearLayout.LayoutParams old = (LinearLayout.LayoutParams) box.getLayoutParams();
        LinearLayout.LayoutParams fresh = new LinearLayout.LayoutParams(
                sideBySide ? 0 : LinearLayout.LayoutParams.MATCH_PARENT,
                LinearLayout.LayoutParams.WRAP_CONTENT, flexible ? 1 : 0);
        fresh.topMargin = sideBySide ? 0 : gap;
        fresh.setMarginStart(sideBySide ? gap : 0);
        if (old.width != fresh.width || old.weight != fresh.weight || old.topMargin != fresh.topMargin) {
            box.setLayoutParams(fresh);
        }
    }

    private int pixels(int dp) {
        return Math.round(dp * density);
    }
}
