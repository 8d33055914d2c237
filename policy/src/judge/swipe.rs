//! Swipes and drags, which scroll, slide a control along its track, or end as a tap.

use phoned_wire::{Flags, Point, Rect};

use super::touch::{opaque, with_facts};
use super::{Judge, Press, Touch, blind_at, companion, label, situation};
use crate::read::{Control, says};
use crate::words::{Cue, Finding};
use crate::{NodeId, Rule, Verdict};

/// Android's touch slop is 8 dp, which is at most this on a display of ordinary density.
const MIN_SLOP: i32 = 32;
/// Words in the packages of apps whose rows are commonly swiped away: mail, notes and tasks.
const SWIPING_APPS: &[&str] =
    &["mail", "gm", "outlook", "keep", "notes", "tasks", "todo", "todos", "todoist", "reminder"];

impl Judge<'_> {
    pub(super) fn swipe(self, touch: &Touch, to: Point) -> Verdict {
        let page = &touch.page;
        let sideways = touch.point.x.abs_diff(to.x) > touch.point.y.abs_diff(to.y);
        let scrolls = touch.receiver.is_some_and(|id| is_in_scroller(touch, id, sideways));
        if let Some(verdict) = slide(touch) {
            return verdict;
        }
        if let Some(verdict) = self.slide_on_checkout(touch, to) {
            return verdict;
        }
        let slop = MIN_SLOP.max(page.display.width().min(page.display.height()) / 40);
        let travel = touch.point.x.abs_diff(to.x);
        if let Some(row) = removable_row(touch, travel).filter(|_| sideways && travel > slop.unsigned_abs()) {
            let pressed = self.press(touch, Press::Long);
            let finding = Finding::new(Rule::Delete, "swiping this row aside may delete it");
            return deleting(with_facts(page, &page.control(row), finding), pressed);
        }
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

    /// The verdict on a sideways move, where the screen shows a sum and a slider would pay it.
    pub(super) fn slide_on_checkout(self, touch: &Touch, to: Point) -> Option<Verdict> {
        let page = &touch.page;
        let sideways = touch.point.x.abs_diff(to.x) > touch.point.y.abs_diff(to.y).max(MIN_SLOP.unsigned_abs());
        let finding = sideways.then(|| situation::slid(page, touch.point))??;
        let pressed = self.press(touch, Press::Long);
        if pressed.rule.is_some_and(|rule| rule.gravity() >= Rule::Pay.gravity()) {
            return Some(pressed);
        }
        let under = page.nodes().rfind(|id| page.bounds(*id).contains(touch.point))?;
        let control = page.control_at(touch.point, touch.receiver).unwrap_or_else(|| page.control(under));
        let travel = touch.point.x.abs_diff(to.x);
        let removed = removable_row(touch, travel).map(|_| Rule::Delete);
        let also = pressed.rule.filter(|rule| *rule != Rule::Unsure).or(removed);
        Some(Verdict { forbidden: pressed.forbidden, also, ..with_facts(page, &control, finding) })
    }

    /// A drag presses its start for long, moves as a swipe does, and drops on its end.
    pub(super) fn drag(self, touch: &Touch, to: Point) -> Verdict {
        let slid = slide(touch).or_else(|| self.slide_on_checkout(touch, to));
        let held = slid.unwrap_or_else(|| self.press(touch, Press::Long));
        let dropped = self.touching(to, |end| self.press(end, Press::Short));
        if dropped.rule == Some(Rule::Delete) { deleting(dropped, held) } else { held }
    }
}

/// The verdict on a move that may delete, and that presses its start if the thing stays put.
fn deleting(moved: Verdict, pressed: Verdict) -> Verdict {
    match pressed.rule {
        Some(Rule::Blind | Rule::Delete) => pressed,
        None | Some(Rule::Social | Rule::Unsure) => {
            Verdict { forbidden: pressed.forbidden.or(moved.forbidden), ..moved }
        }
        Some(_) => Verdict { also: Some(Rule::Delete), ..pressed },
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

/// The row that a sideways swipe of `travel` pixels may remove. No tree says so outright: the signs are a wrapper
/// named for it, or a row of the owner's own things, which can be held to select it or is in a mail or notes app.
fn removable_row(touch: &Touch, travel: u32) -> Option<NodeId> {
    let (page, receiver) = (&touch.page, touch.receiver?);
    let list = page.list_around(receiver)?;
    let family = || std::iter::once(receiver).chain(page.outline.ancestors(receiver)).take_while(|id| *id != list);
    let bounds = page.bounds(family().last()?);
    let is_row = bounds.width() > page.bounds(list).width() / 4 * 3 && bounds.height() < bounds.width() / 2;
    let text = *page.texts_in(receiver).first()?;
    // In a conversation the gesture quotes a message, and in the shade it only hides a notification.
    if !is_row || travel < bounds.width().unsigned_abs() / 4 || page.is_message(text) || page.package_has(&["systemui"])
    {
        return None;
    }
    let is_wrapped = family().any(|id| {
        page.node(id).class_name().contains("Swipe")
            || page.id_has(id, &["swipe", "swipeable", "swipable", "dismissible"])
    });
    let holds_own_things = page.node(receiver).is(Flags::LONG_CLICKABLE)
        || page.window().package.split('.').any(|word| SWIPING_APPS.contains(&word));
    (is_wrapped || (holds_own_things && !is_in_scroller(touch, receiver, true))).then_some(receiver)
}

/// The verdict on a slide-to-confirm control at the start of a swipe. Its thumb is seldom the view with the label,
/// so the label is looked for along the track.
pub(super) fn slide(touch: &Touch) -> Option<Verdict> {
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
