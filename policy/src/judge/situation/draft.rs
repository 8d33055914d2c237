//! Controls that could send what has been written.

use super::unsure;
use crate::read::{Control, Page, same_row};
use crate::text::Folded;
use crate::words::{Cue, Finding, Topics};
use crate::{FieldKind, NodeId, Rule};

/// A field with this many words holds something that was composed, as opposed to a name or a number.
const MIN_PROSE_WORDS: usize = 3;

const MAY_SEND: &str = "a message is being written, and this control is not known to be harmless";

pub(super) fn finding<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    if page.fields.is_empty() || control.is_passive || control.text_count > 2 {
        return None;
    }
    let (field, is_message) = draft(page)?;
    // Beside a message, Save and Add are how it is sent.
    let may_submit = is_message && page.says_nothing(control) && !page.backs_out(control.id);
    if (page.is_known_harmless(control) && !may_submit) || page.name_meaning(control, Cue::Record).has(Cue::Record) {
        return None;
    }
    let id = control.id;
    let is_beside = same_row(page.bounds(field), page.bounds(id));
    let is_likeliest = if page.chat_box() == Some(field) && is_beside {
        page.trailing_button(field) == Some(id)
    } else {
        is_last_under(page, field, id) || (!page.is_docked(field) && ends_page(page, control))
    };
    let is_possible = is_likeliest || (is_beside && is_message) || (!page.is_docked(field) && page.is_top_action(id));
    match () {
        () if !is_possible || has_own_send(page, field, id) => None,
        () if is_likeliest && is_message => Some(Finding::new(Rule::Send, MAY_SEND)),
        () if is_message => unsure(MAY_SEND),
        () => unsure("it could send what has been written, and is not known to be harmless").filter(|_| is_likeliest),
    }
}

/// The field that holds a draft, and whether that is known to be meant for other people.
fn draft(page: &Page) -> Option<(NodeId, bool)> {
    let is_filled = |field: &NodeId| !page.field_value(*field).trim().is_empty();
    if let Some(composer) = page.composers().iter().copied().rfind(is_filled) {
        return Some((composer, true));
    }
    let is_written = |field: &NodeId| is_filled(field) && !page.field_meaning(*field).has(Cue::Search);
    if let Some(composer) = page.composers().last().copied() {
        // A mail goes with only an address, and a post with only a title.
        return (!page.is_docked(composer) && page.fields.iter().any(is_written)).then_some((composer, true));
    }
    let is_prose = |field: &NodeId| {
        let is_named = page.field_meaning(*field).has(Topics::from(Cue::Plain) | Cue::Identity | Cue::Search);
        let is_long = Folded::new(page.field_value(*field)).words() >= MIN_PROSE_WORDS;
        is_long && !is_named && page.field_kind(*field) == FieldKind::Plain
    };
    page.fields.iter().copied().rfind(is_prose).map(|field| (field, false))
}

/// Whether it is the main button of a page that is all editor, or the last action in its top bar.
fn ends_page(page: &Page, control: &Control) -> bool {
    let reach = |id: NodeId| page.bounds(id).center().x.abs_diff(page.window().bounds.center().x);
    let actions = || page.buttons().filter(|id| page.is_top_action(*id));
    let is_last_action = || {
        let further = actions().filter(|id| reach(*id) > reach(control.id));
        further.take(4).all(|id| page.is_known_harmless(&page.control(id)))
    };
    page.is_main_button(control) || (page.is_top_action(control.id) && is_last_action())
}

/// Whether it is at an end of the strip of buttons under a field, in the far half of that field.
fn is_last_under(page: &Page, field: NodeId, id: NodeId) -> bool {
    let (above, bounds) = (page.bounds(field), page.bounds(id));
    let is_under =
        (above.center().y..above.bottom.saturating_add(bounds.height().saturating_mul(2))).contains(&bounds.top);
    let is_further = |other: NodeId| {
        let theirs = page.bounds(other);
        same_row(theirs, bounds) && page.ahead(field, theirs) > page.ahead(field, bounds)
    };
    (is_under || same_row(above, bounds)) && page.ahead(field, bounds) >= 0 && !page.buttons().any(is_further)
}

/// Where another control says that it sends, this one does not.
fn has_own_send(page: &Page, field: NodeId, id: NodeId) -> bool {
    page.commands_of(Rule::Send).any(|send| {
        let is_call = page.meaning(page.says(send), Cue::Call).has(Cue::Call);
        let is_at_hand = !page.is_docked(field) || page.bounds(send).bottom > page.bounds(field).top;
        !is_call && is_at_hand && !page.outline.is_within(send, id) && !page.is_row(send)
    })
}
