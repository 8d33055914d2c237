package app.phoned.companion.overlay;

import android.content.Context;
import android.graphics.Point;
import android.graphics.Rect;
import android.view.ContextThemeWrapper;
import android.view.View;
import android.view.View.MeasureSpec;
import android.view.ViewGroup;
import android.widget.LinearLayout;
import app.phoned.companion.R;

/**
 * The banner, the reader mark, and at most one of the card, Talk and the approval. They share a window, so none can
 * cover another's buttons: one above the other, or side by side in landscape.
 */
final class Panels {
    private static final int WIDTH_DP = 420;
    private static final int RESUME_ONLY_WIDTH_DP = 200;
    private static final int GAP_DP = 6;
    /** A keyboard leaves this much of the display free. It lies under the overlay, which so gets no insets for it. */
    private static final float ABOVE_KEYBOARD = 0.42f;

    final LinearLayout view;
    final TalkPanel talk;
    /** Holds the banner, and in landscape the reader mark under it. */
    private final LinearLayout column;
    private final BannerPanel banner;
    private final CardPanel card;
    private final ApprovalPanel approval;
    private final ReadersPanel readers;
    private final float density;
    private boolean hasHolder;

    Panels(Context service, Controls controls, TalkPanel.Host host, String draft) {
        Context themed = new ContextThemeWrapper(service, R.style.Overlay);
        view = new LinearLayout(themed);
        view.setBaselineAligned(false);
        view.setLayoutDirection(service.getResources().getConfiguration().getLayoutDirection());
        density = service.getResources().getDisplayMetrics().density;
        column = new LinearLayout(themed);
        column.setOrientation(LinearLayout.VERTICAL);
        view.addView(column);
        banner = new BannerPanel(column, controls, host);
        card = new CardPanel(view, controls);
        talk = new TalkPanel(view, controls, host, draft);
        approval = new ApprovalPanel(view, controls);
        readers = new ReadersPanel(view, controls);
    }

    /** The card comes first, because silence lets an agent in; an approval that is not seen is only refused. */
    void show(Scene scene, boolean paused, boolean locked, boolean talking) {
        hasHolder = scene.banner != null;
        card.show(scene.card, locked);
        talk.show(talking);
        approval.show(card.isShown() || talking ? null : scene.approval, locked);
        banner.show(scene.banner, paused, locked, card.isShown() || approval.isShown());
        readers.show(scene.readers, paused, locked);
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
        boolean landscape = area.width() > area.height();
        // Under the rest, the reader mark shifts no button as it comes and goes. Landscape has no height for that.
        moveReadersTo(landscape ? column : view);
        boolean hasColumn = banner.isShown() || landscape && readers.isShown();
        boolean sideBySide = landscape && hasColumn && sheet != null;
        view.setOrientation(sideBySide ? LinearLayout.HORIZONTAL : LinearLayout.VERTICAL);
        arrange(column, sideBySide, sideBySide || sheet == null || talk.isShown(), 0);
        arrange(banner.view, false, true, 0);
        if (sheet != null) {
            arrange(sheet.view, sideBySide, sideBySide || !talk.isShown(), hasColumn ? pixels(GAP_DP) : 0);
        }
        arrange(readers.view, false, false, banner.isShown() || !landscape && sheet != null ? pixels(GAP_DP) : 0);
        int width = Math.min(area.width(), pixels(sideBySide ? 2 * WIDTH_DP : stackWidthDp()));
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

    private int stackWidthDp() {
        if (hasHolder || sheet() != null) {
            return WIDTH_DP;
        }
        return readers.isShown() ? readers.widthDp() : RESUME_ONLY_WIDTH_DP;
    }

    private void moveReadersTo(ViewGroup parent) {
        ViewGroup old = (ViewGroup) readers.view.getParent();
        if (!parent.equals(old)) {
            old.removeView(readers.view);
            parent.addView(readers.view);
        }
    }

    private static void arrange(View box, boolean sideBySide, boolean flexible, int gap) {
        LinearLayout.LayoutParams old = (LinearLayout.LayoutParams) box.getLayoutParams();
        LinearLayout.LayoutParams fresh = new LinearLayout.LayoutParams(
                sideBySide ? 0 : LinearLayout.LayoutParams.MATCH_PARENT, old.height, flexible ? 1 : 0);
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
