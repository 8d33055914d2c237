//! Controls that could send what has been written.

use super::unsure;
use crate::read::{Control, Page, same_row};
use crate::text::Folded;
use crate::words::{Cue, Finding};
use crate::{FieldKind, NodeId, Rule};

/// A field with this many words holds something that was composed, as opposed to a name or a number.
const MIN_PROSE_WORDS: usize = 3;

const MAY_SEND: &str = "a message is being written, and this control is not known to be harmless";

pub(super) fn finding<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    if page.fields.is_empty() || control.is_passive || control.text_count > 2 {
        return None;
    }
    let (field, is_message) = draft(page)?;
    // Beside a message, Save and Add are how it is sent, and so is the view that was a microphone.
    let is_reused = control.is_nameless() && page.id_has(control.id, &["voice", "mic", "record"]);
    let may_submit = is_message && (is_reused || page.says_nothing(control)) && !page.backs_out(control.id);
    if (page.is_known_harmless(control) && !may_submit) || page.name_meaning(control, Cue::Record).has(Cue::Record) {
        return None;
    }
    let id = control.id;
    let is_beside = same_row(page.bounds(field), page.bounds(id));
    let is_likeliest = if page.chat_box() == Some(field) && is_beside && page.trailing_button(field).is_some() {
        page.trailing_button(field) == Some(id)
    } else {
        is_last_under(page, field, id) || (!page.is_docked(field) && ends_page(page, control))
    };
    let is_in_editor = !page.is_docked(field) && !page.is_row(id) && !page.is_in_bar(control);
    let is_back = page.is_in_top_bar(id) && !page.is_top_action(id) && !control.is_worded;
    let is_possible = is_likeliest || (is_message && (is_beside || (is_in_editor && !is_back)));
    match () {
        () if !is_possible || has_own_send(page, field, id) => None,
        () if is_likeliest && is_message => Some(Finding::new(Rule::Send, MAY_SEND)),
        () if is_message => unsure(MAY_SEND),
        // The nameless icon beside an empty box is its microphone.
        () if page.written_in(field).is_empty() && control.is_nameless() => None,
        () => unsure("it could send what is on the screen, and is not known to be harmless").filter(|_| is_likeliest),
    }
}

/// The field in which a draft may be, and whether there is one that is known to be meant for other people.
fn draft(page: &Page) -> Option<(NodeId, bool)> {
    let is_filled = |field: &NodeId| !page.written_in(*field).trim().is_empty();
    if let Some(composer) = page.composers().iter().copied().rfind(is_filled) {
        return Some((composer, true));
    }
    let is_written = |field: &NodeId| is_filled(field) && !page.field_meaning(*field).has(Cue::Search);
    if let Some(composer) = page.composers().last().copied() {
        // A mail goes with only an address, a post with only a title, and a photo with no caption.
        let is_editor = !page.is_docked(composer) && page.fields.iter().any(is_written);
        return Some((composer, is_editor));
    }
    let is_address =
        |field: &NodeId| page.field_meaning(*field).has(Cue::Recipient) || page.field_value(*field).contains('@');
    let is_mail = page.fields.iter().any(is_address);
    let is_prose = |field: &NodeId| {
        let is_named = page.field_meaning(*field).has(Cue::Plain | Cue::Identity | Cue::Search);
        let words = Folded::new(page.written_in(*field)).words();
        // An older dump has a field's hint where its text would be, and then the field is seldom the focused one.
        let least = match () {
            () if is_mail => 1,
            () if page.focus() == Some(*field) || !page.node(*field).hint.is_empty() => MIN_PROSE_WORDS,
            () => 2 * MIN_PROSE_WORDS,
        };
        words >= least
            && !is_named
            && !is_address(field)
            && !page.is_in_top_bar(*field)
            && page.field_kind(*field) == FieldKind::Plain
    };
    page.fields.iter().copied().rfind(is_prose).map(|field| (field, false))
}

/// Whether it is the main or the floating button of a page that is all editor, or the last action in its top bar.
fn ends_page(page: &Page, control: &Control) -> bool {
    let reach = |id: NodeId| page.bounds(id).center().x.abs_diff(page.window().bounds.center().x);
    let actions = || page.buttons().filter(|id| page.is_top_action(*id));
    let is_last_action = || {
        let further = actions().filter(|id| reach(*id) > reach(control.id));
        further.take(4).all(|id| page.is_known_harmless(&page.control(id)))
    };
    let floats_last =
        page.is_last_control(control.id) && page.peers(control.id).len() == 1 && !page.is_in_top_bar(control.id);
    page.is_main_button(control)
        || (floats_last && !page.is_row(control.id))
        || (page.is_top_action(control.id) && is_last_action())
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
    (is_under || same_row(above, bounds))
        && !page.is_row(id)
        && page.ahead(field, bounds) >= 0
        && !page.buttons().any(is_further)
}

/// Where another control says that it sends, this one does not.
fn has_own_send(page: &Page, field: NodeId, id: NodeId) -> bool {
    page.commands_of(Rule::Send).any(|send| {
        let is_call = page.meaning(page.says(send), Cue::Call).has(Cue::Call);
        let is_at_hand = !page.is_docked(field) || page.bounds(send).bottom > page.bounds(field).top;
        !is_call && is_at_hand && !page.outline.is_within(send, id) && !page.is_row(send)
    })
}
