//! Controls on a screen that shows a sum.

use phoned_wire::{Flags, Point};

use super::unsure;
use crate::read::{Control, Page, Till, same_row};
use crate::words::{Cue, Finding};
use crate::{NodeId, Rule};

const MAY_PAY: &str = "the screen shows a sum to pay, and this control is not known to be harmless";
const MAY_COMMIT: &str = "the screen shows a sum, and this control is not known to be harmless";

pub(super) fn finding<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    let is_main = page.is_main_button(control);
    // Most taps end here, before the whole window is read.
    if !is_main && !is_slider(page, control.id) && page.is_known_harmless(control) {
        return None;
    }
    let till = page.till();
    if till == Till::NoSum || only_leads_to_checkout(page, control) {
        return None;
    }
    if is_slider(page, control.id) {
        return by_slider(till);
    }
    match till {
        Till::Checkout if is_main && may_be_last_word(page, control) => Some(Finding::new(Rule::Pay, MAY_PAY)),
        _ if page.is_known_harmless(control) => None,
        Till::Checkout if is_main => Some(Finding::new(Rule::Pay, MAY_PAY)),
        Till::Checkout => lesser_control(page, control),
        _ if only_closes(page, control, till) => None,
        // A long bill whose word for Total is not known.
        Till::Listing if is_main && page.shows_way_to_pay() => Some(Finding::new(Rule::Pay, MAY_PAY)),
        Till::Listing if !page.is_last_control(control.id) || page.is_row(control.id) => None,
        _ if control.text_count > 1 && !control.is_button && page.list_around(control.id).is_some() => None,
        Till::Sum if is_at_an_end(page, control) => unsure(MAY_COMMIT),
        _ => unsure(MAY_COMMIT).filter(|_| is_main && !control.is_passive),
    }
}

/// The Done of a receipt, or the lone OK of a notice that tells how a payment ended.
fn only_closes(page: &Page, control: &Control, till: Till) -> bool {
    let is_outcome = |id| page.meaning(page.says(id), Cue::Outcome).has(Cue::Outcome);
    let is_notice = || page.floats() && page.buttons().nth(1).is_none() && page.prose().take(2).any(is_outcome);
    page.agrees(control) && (till == Till::Receipt || is_notice())
}

/// Whether it is a page's last control, or a worded action in its top bar.
fn is_at_an_end(page: &Page, control: &Control) -> bool {
    let id = control.id;
    let is_action = page.is_top_action(id)
        && page.list_around(id).is_none()
        && !control.is_nameless()
        && (control.is_worded || page.spans(id, 5));
    let is_last = page.is_in_footer(id) && page.is_last_control(id) && !page.is_row(id);
    (is_action || is_last) && !control.is_passive && control.text_count <= 1 && !page.is_in_bar(control)
}

/// Words that are harmless elsewhere pay when no other button of a checkout could: "Add", "Save", "Cash", "Payment".
fn may_be_last_word(page: &Page, control: &Control) -> bool {
    let named = page.name_meaning(control, Cue::Decline | Cue::Browse | Cue::Payment);
    let speaks_of_paying = control.has_amount() || named.has(Cue::Payment) || names_way_to_pay(page, control);
    (page.says_nothing(control) || speaks_of_paying)
        && !named.has(Cue::Decline | Cue::Browse)
        && page.pay_button().is_none()
        && !has_other_main(page, control)
}

fn has_other_main(page: &Page, control: &Control) -> bool {
    let mut others = page.buttons().rev().take(8).filter(|id| *id != control.id).map(|id| page.control(id));
    others.any(|other| page.is_main_button(&other) && !page.is_known_harmless(&other))
}

/// Rows, chips and the icons in the middle of a page choose and adjust.
fn lesser_control<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    let id = control.id;
    if control.is_passive || page.is_in_bar(control) || (page.is_in_top_bar(id) && !page.is_top_action(id)) {
        return None;
    }
    let (pays, row) = (Some(Finding::new(Rule::Pay, MAY_PAY)), page.repeated_row(id));
    if control.is_button && !control.is_nameless() && control.text_count <= 2 {
        // A bill's lines begin with a caption that explains the fee.
        return pays.filter(|_| row.is_none_or(|row| page.texts_in(row).first() != Some(&id)));
    }
    if page.pay_button().is_some() {
        return None;
    }
    let is_outermost = page.is_top_action(id) || page.is_in_footer(id) || page.is_last_control(id);
    match control {
        _ if (1..=3).contains(&control.text_count)
            && page.is_last_control(id)
            && (control.has_amount() || (page.is_in_footer(id) && row.is_none())) =>
        {
            pays
        }
        _ if row.is_some() || control.text_count > 1 || names_way_to_pay(page, control) => None,
        _ if control.is_nameless() && page.is_last_control(id) && is_outermost && !has_other_main(page, control) => {
            pays
        }
        _ if control.is_nameless() => {
            let is_beside_field = page.fields.iter().any(|field| same_row(page.bounds(*field), page.bounds(id)));
            unsure(MAY_PAY).filter(|_| is_outermost || is_beside_field || control.has_amount())
        }
        _ if has_other_main(page, control) => unsure(MAY_PAY).filter(|_| is_outermost || page.spans(id, 3)),
        _ => pays,
    }
}

fn names_way_to_pay(page: &Page, control: &Control) -> bool {
    control.names().any(|line| page.is_way_to_pay(&line.text))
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
        Till::Sum | Till::Listing => unsure("a slider on a screen that shows a sum may pay it"),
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
