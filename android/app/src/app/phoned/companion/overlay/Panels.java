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
import java.util.Arrays;
import java.util.List;

/**
 * The banners, the small marks, and at most one of the card, Talk, the approval and the live view's picture. They share
 * a window, so none can cover another's buttons: one above the other, or side by side in landscape.
 */
final class Panels {
    private static final int WIDTH_DP = 420;
    private static final int RESUME_ONLY_WIDTH_DP = 200;
    private static final int BACKGROUND_MARK_WIDTH_DP = 136;
    private static final int GAP_DP = 6;
    /** A keyboard leaves this much of the display free. It lies under the overlay, which so gets no insets for it. */
    private static final float ABOVE_KEYBOARD = 0.42f;
    /** Of the height, in portrait. The rest is for the banners. */
    private static final float LIVE_PICTURE_SHARE = 0.42f;

    final LinearLayout view;
    final TalkPanel talk;
    /** Holds the banners, and in landscape the small marks under them. */
    private final LinearLayout column;
    private final BannerPanel banner;
    private final BannerPanel backgroundBanner;
    private final CardPanel card;
    private final ApprovalPanel approval;
    private final LivePanel live;
    private final BackgroundMarkPanel backgroundMark;
    private final ReadersPanel readers;
    private final Overlay overlay;
    private final float density;
    private boolean hasHolder;
    /** Which of the panels around the sheet were last shown. */
    private List<Boolean> neighbours;

    Panels(Context service, Controls controls, Overlay overlay, String draft) {
        this.overlay = overlay;
        Context themed = new ContextThemeWrapper(service, R.style.Overlay);
        view = new LinearLayout(themed);
        view.setBaselineAligned(false);
        view.setLayoutDirection(service.getResources().getConfiguration().getLayoutDirection());
        density = service.getResources().getDisplayMetrics().density;
        column = new LinearLayout(themed);
        column.setOrientation(LinearLayout.VERTICAL);
        view.addView(column);
        banner = new BannerPanel(column, controls, overlay, false);
        backgroundBanner = new BannerPanel(column, controls, overlay, true);
        card = new CardPanel(view, controls);
        talk = new TalkPanel(view, controls, overlay, draft);
        approval = new ApprovalPanel(view, controls);
        live = new LivePanel(view, controls, overlay);
        backgroundMark = new BackgroundMarkPanel(view, controls, overlay);
        readers = new ReadersPanel(view, controls);
    }

    /** The card comes first, because silence lets an agent in; an approval that is not seen is only refused. */
    void show(Scene scene, boolean paused, boolean locked) {
        hasHolder = scene.banner != null;
        card.show(scene.card, locked);
        talk.show(overlay.isTalking());
        approval.show(card.isShown() || talk.isShown() ? null : scene.approval, locked);
        boolean asks = card.isShown() || approval.isShown();
        live.show(overlay.isWatching() && !asks && !talk.isShown() ? scene.background : null, locked);

        // Talk has only the banner of the agent that it is for.
        Scene.Banner working = talk.isShown() && !overlay.isTalkInBackground() ? null : scene.bannerOf(true);
        if (working != null && overlay.isWatching()) {
            backgroundBanner.show(working, paused, locked, asks);
        } else {
            backgroundBanner.hide();
        }
        backgroundMark.show(backgroundBanner.isShown() ? null : working, paused, locked);
        if (backgroundBanner.isShown() && (talk.isShown() || !hasHolder)) {
            banner.hide();
        } else {
            banner.show(scene.banner, paused, locked, asks || backgroundBanner.isShown());
        }
        readers.show(scene.readers, paused, locked);

        // In a window that already has its full height, these move buttons without changing its frame.
        List<Boolean> shown = Arrays.asList(
                banner.isShown(), backgroundBanner.isShown(), backgroundMark.isShown(), readers.isShown());
        if (neighbours != null && !shown.equals(neighbours)) {
            disarm();
        }
        neighbours = shown;
    }

    /** Asks for the pictures that what is showing needs, and shows the latest. A locked phone gets none. */
    void showPictures(Pictures pictures, Scene scene, boolean locked) {
        if (!locked && approval.isShown() && scene.approval.display != 0) {
            pictures.follow(Arrays.<Object>asList(scene.approval.id, scene.approval.target), scene.approval.display,
                    false);
        } else if (!locked && live.isShown() && scene.background.display != 0) {
            pictures.follow(live, scene.background.display, true);
        } else {
            pictures.stop();
        }
        approval.showPicture(pictures);
        live.showPicture(pictures);
    }

    boolean isBackgroundMarkAlone() {
        return backgroundMark.isShown() && !banner.isShown() && !readers.isShown() && sheet() == null;
    }

    HumanButton resume() {
        return (banner.isShown() ? banner : backgroundBanner).resume();
    }

    /** For when the buttons that grant something have moved. */
    void disarm() {
        banner.disarm();
        backgroundBanner.disarm();
        card.disarm();
        approval.disarm();
        live.disarm();
    }

    /** Arranges the panels and returns the size that they take. Text gives way, by scrolling; buttons never do. */
    Point fitInto(Rect area) {
        Panel sheet = sheet();
        boolean landscape = area.width() > area.height();
        // Under the rest, the small marks shift no button as they come and go. Landscape has no height for that.
        move(backgroundMark, landscape ? column : view);
        move(readers, landscape ? column : view);
        boolean hasBanner = banner.isShown() || backgroundBanner.isShown();
        boolean hasColumn = hasBanner || landscape && (backgroundMark.isShown() || readers.isShown());
        boolean sideBySide = landscape && hasColumn && sheet != null;
        boolean bannerGivesWay = sheet == null || talk.isShown() || live.isShown();
        view.setOrientation(sideBySide ? LinearLayout.HORIZONTAL : LinearLayout.VERTICAL);
        live.setPictureHeight(landscape ? area.height() : (int) (area.height() * LIVE_PICTURE_SHARE));
        arrange(column, sideBySide, sideBySide || bannerGivesWay, 0);
        arrange(banner.view, false, !backgroundBanner.isShown(), 0);
        arrange(backgroundBanner.view, false, true, gapIf(banner.isShown()));
        if (sheet != null) {
            arrange(sheet.view, sideBySide, sideBySide || !bannerGivesWay, gapIf(hasColumn));
        }
        boolean hasAbove = hasBanner || !landscape && sheet != null;
        arrange(backgroundMark.view, false, false, gapIf(hasAbove));
        arrange(readers.view, false, false, gapIf(hasAbove || backgroundMark.isShown()));
        int width = Math.min(area.width(), pixels(sideBySide ? 2 * WIDTH_DP : stackWidthDp()));
        int height = talk.isShown() ? (int) (area.bottom * ABOVE_KEYBOARD) - area.top : area.height();
        view.measure(MeasureSpec.makeMeasureSpec(width, MeasureSpec.EXACTLY),
                MeasureSpec.makeMeasureSpec(height, MeasureSpec.AT_MOST));
        return new Point(width, view.getMeasuredHeight());
    }

    private Panel sheet() {
        for (Panel panel : new Panel[] {card, talk, approval, live}) {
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
        if (readers.isShown()) {
            return readers.widthDp();
        }
        return banner.isShown() ? RESUME_ONLY_WIDTH_DP : BACKGROUND_MARK_WIDTH_DP;
    }

    private static void move(Panel panel, ViewGroup parent) {
        ViewGroup old = (ViewGroup) panel.view.getParent();
        if (!parent.equals(old)) {
            old.removeView(panel.view);
            parent.addView(panel.view);
        }
    }

    private int gapIf(boolean wanted) {
        return wanted ? pixels(GAP_DP) : 0;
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
