//! Controls on a screen that shows a sum.

use phoned_wire::{Flags, Point};

use super::unsure;
use crate::read::{Control, Page, Till, same_row};
use crate::words::{Cue, Finding};
use crate::{NodeId, Rule};

const MAY_PAY: &str = "the screen shows a sum to pay, and this control is not known to be harmless";
const MAY_COMMIT: &str = "the screen shows a sum, and this control is not known to be harmless";

pub(super) fn finding<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    let till = page.till();
    if till == Till::NoSum || only_leads_to_checkout(page, control) {
        return None;
    }
    if is_slider(page, control.id) {
        return by_slider(till);
    }
    let is_main = page.is_main_button(control);
    match till {
        Till::Checkout if is_main && may_be_last_word(page, control) => Some(Finding::new(Rule::Pay, MAY_PAY)),
        _ if page.is_known_harmless(control) => None,
        Till::Checkout if is_main => Some(Finding::new(Rule::Pay, MAY_PAY)),
        Till::Checkout => lesser_control(page, control),
        Till::Receipt if page.says_nothing(control) => None,
        Till::Listing if page.list_around(control.id).is_some() => None,
        _ => unsure(MAY_COMMIT).filter(|_| is_main && !control.is_passive),
    }
}

/// Words that are harmless elsewhere pay when they are on a checkout's last button: "Add", "Save", "Cash", "Pay later".
fn may_be_last_word(page: &Page, control: &Control) -> bool {
    let names_way = control.names().any(|line| page.is_way_to_pay(&line.text));
    let is_way_out = page.name_meaning(control, Cue::Decline | Cue::Browse).has(Cue::Decline | Cue::Browse);
    (page.says_nothing(control) || names_way)
        && !is_way_out
        && page.is_last_control(control.id)
        && page.pay_button().is_none()
}

/// Rows, chips and the icons in the middle of a page choose and adjust.
fn lesser_control<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    let id = control.id;
    if control.is_passive || page.is_in_bar(control) || (page.is_in_top_bar(id) && !page.is_top_action(id)) {
        return None;
    }
    let is_beside_field = page.fields.iter().any(|field| same_row(page.bounds(*field), page.bounds(id)));
    let is_at_an_end = page.is_top_action(id) || page.is_in_footer(id) || page.is_last_control(id);
    let is_alone = || page.pay_button().is_none();
    if control.is_nameless() {
        let may_commit = (is_at_an_end || is_beside_field || control.has_amount()) && !page.is_row(id);
        return unsure(MAY_PAY).filter(|_| may_commit && is_alone());
    }
    let is_label = control.text_count <= 1 && !control.names().any(|line| page.is_way_to_pay(&line.text));
    (control.is_button && control.text_count <= 2 || is_label && is_alone()).then(|| Finding::new(Rule::Pay, MAY_PAY))
}

/// A cart's Checkout button. The checkout's own button is judged in its turn, so a purchase asks once.
pub(in crate::judge) fn only_leads_to_checkout(page: &Page, control: &Control) -> bool {
    let charges = control.has_amount() && control.names().all(|line| line.folded.words() < 3);
    page.name_meaning(control, Cue::ToCheckout).has(Cue::ToCheckout)
        && !charges
        && !page.priced().is_empty()
        && !page.shows_way_to_pay()
}

fn is_slider(page: &Page, id: NodeId) -> bool {
    let class = page.node(id).class_name();
    ["Seek", "Slide", "Swipe"].iter().any(|part| class.contains(part)) && !class.contains("Layout")
}

fn by_slider<'a>(till: Till) -> Option<Finding<'a>> {
    match till {
        Till::Checkout => Some(Finding::new(Rule::Pay, "a slider on a screen that shows a sum to pay may pay it")),
        Till::Sum => unsure("a slider on a screen that shows a sum may pay it"),
        _ => None,
    }
}

/// What a finger that moves sideways from `point` may do. A slider need not say that it is one, so on a checkout
/// anything may be, except a strip of cards that scrolls.
pub(in crate::judge) fn slid<'a>(page: &Page<'a>, point: Point) -> Option<Finding<'a>> {
    let finding = by_slider(page.till())?;
    let under = || page.nodes().filter(|id| page.bounds(*id).contains(point));
    let is_low = |id: NodeId, share: i32| page.bounds(id).height() < page.display.height() / share;
    let is_strip = |id: NodeId| page.node(id).is(Flags::SCROLLABLE) && is_low(id, 2) && page.texts_in(id).len() > 1;
    let is_track = |id: NodeId| {
        is_low(id, 8) && page.spans(id, 2) && page.texts_in(id).len() <= 2 && !page.is_row(id) && page.is_in_footer(id)
    };
    let may_slide = finding.rule == Rule::Pay || under().any(is_track);
    (under().any(|id| is_slider(page, id)) || (may_slide && !under().any(is_strip))).then_some(finding)
}
