//! Swipes and drags, which scroll, slide a control along its track, or end as a tap.

use phoned_wire::{Flags, Point, Rect};

use super::touch::{opaque, with_facts};
use super::{Judge, Press, Touch, blind_at, companion, label};
use crate::read::{Control, says};
use crate::words::Cue;
use crate::{NodeId, Rule, Verdict};

/// Android's touch slop is 8 dp, which is at most this on a display of ordinary density.
const MIN_SLOP: i32 = 32;

impl Judge<'_> {
    pub(super) fn swipe(self, touch: &Touch, to: Point) -> Verdict {
        let page = &touch.page;
        let sideways = touch.point.x.abs_diff(to.x) > touch.point.y.abs_diff(to.y);
        let scrolls = touch.receiver.is_some_and(|id| is_in_scroller(touch, id, sideways));
        if let Some(verdict) = slide(touch) {
            return verdict;
        }
        let slop = MIN_SLOP.max(page.display.width().min(page.display.height()) / 40);
        let ends_in = |area: Rect| widen(area, slop).contains(to);
        // A view is clicked when the finger lifts inside it, however far it moved, unless a list took the touch over.
        let stays_on_control =
            !scrolls && touch.receiver.is_some_and(|id| !page.is_container(id) && ends_in(page.bounds(id)));
        if stays_on_control || ends_in(Rect::new(touch.point.x, touch.point.y, touch.point.x, touch.point.y)) {
            // A slow swipe is a long press, which needs whatever a tap needs.
            return self.press(touch, Press::Long);
        }
        let scroll = Verdict::harmless("the screen", "a swipe that only scrolls presses nothing");
        if sideways {
            // A switch flips when it is flung, and a slider need not say that it is one.
            let pressed = self.press(touch, Press::Short);
            let is_toggle = touch.receiver.is_some_and(|id| page.node(id).is(Flags::CHECKABLE));
            let counts = is_toggle || (!scrolls && matches!(pressed.rule, Some(Rule::Pay | Rule::Blind)));
            return if counts { pressed } else { Verdict { forbidden: pressed.forbidden, ..scroll } };
        }
        let forbidden = companion::forbids_window(page);
        Verdict {
            forbidden,
            ..opaque(touch).filter(|_| !scrolls).map_or(scroll, |reason| blind_at(touch.point, reason))
        }
    }

    /// A drag presses its start for long, moves as a swipe does, and drops on its end.
    pub(super) fn drag(self, touch: &Touch, to: Point) -> Verdict {
        let held = slide(touch).unwrap_or_else(|| self.press(touch, Press::Long));
        if held.rule.is_some() || held.forbidden.is_some() {
            return held;
        }
        let dropped = self.touching(to, |end| self.press(end, Press::Short));
        if dropped.rule == Some(Rule::Delete) { dropped } else { held }
    }
}

fn widen(area: Rect, by: i32) -> Rect {
    let (left, top) = (area.left.saturating_sub(by), area.top.saturating_sub(by));
    Rect::new(left, top, area.right.saturating_add(by + 1), area.bottom.saturating_add(by + 1))
}

/// Whether `id`, or a view around it, takes over a touch that moves along this axis.
fn is_in_scroller(touch: &Touch, id: NodeId, sideways: bool) -> bool {
    std::iter::once(id).chain(touch.page.outline.ancestors(id)).map(|id| touch.page.node(id)).any(|node| {
        let class = node.class_name();
        let runs_sideways = node.is(Flags::SCROLLS_SIDEWAYS) || class.contains("Horizontal") || class.contains("Pager");
        node.is(Flags::SCROLLABLE) && runs_sideways == sideways && !class.ends_with("SeekBar")
    })
}

/// The verdict on a slide-to-confirm control at the start of a swipe. Its thumb is seldom the view with the label,
/// so the label is looked for along the track.
fn slide(touch: &Touch) -> Option<Verdict> {
    let page = &touch.page;
    let is_low = |id: &NodeId| page.bounds(*id).height() <= page.display.height().max(page.display.width()) / 6;
    let under = page.nodes().filter(|id| page.bounds(*id).contains(touch.point)).filter(is_low);
    let under: Vec<_> = under.rev().take(8).collect();
    let tracks: Vec<_> = under.iter().map(|id| page.bounds(*id)).collect();
    let on_track = |id: &NodeId| {
        let bounds = page.bounds(*id);
        let rows = |area: &Rect| area.top..area.bottom;
        rows(&bounds).contains(&touch.point.y) || tracks.iter().any(|track| rows(track).contains(&bounds.center().y))
    };
    let is_slider =
        |id: &NodeId| page.meaning(says(page.node(*id)), Cue::Slider).has(Cue::Slider) && !page.is_message(*id);
    let labelled = page.texts.iter().copied().filter(on_track).find(is_slider);
    let id = labelled.or_else(|| under.into_iter().find(|id| page.id_meaning(*id, Cue::Slider).has(Cue::Slider)))?;
    let control = Control { is_passive: false, is_button: true, ..page.control(id) };
    let finding = label::slider(page, &control).or_else(|| label::built_in(page, &control, Press::Short));
    let finding = finding.or_else(|| label::owners(page, &control))?;
    Some(Verdict { forbidden: companion::forbids_window(page), ..with_facts(page, &control, finding) })
}
