//! Things that carry the words of a risky button and are none.

use phoned_wire::Flags;

use super::situation::only_leads_to_checkout;
use crate::read::{Control, Line, Page, same_row, sums_in};
use crate::words::Cue;
use crate::{NodeId, Rule};

const LAUNCHERS: &[&str] = &["launcher", "com.miui.home"];

pub(super) fn is_lookalike(page: &Page, control: &Control, rule: Rule) -> bool {
    let node = page.node(control.id);
    let is_app_icon = page.package_has(LAUNCHERS) && node.is(Flags::LONG_CLICKABLE) && rule != Rule::Delete;
    let is_backspace = rule == Rule::Delete
        && node.text.is_empty()
        && node.bounds.top > page.display.height() / 6
        && page.has_keypad();
    let opens_editor = || {
        let is_asked = page.dialog_around(control.id).is_some_and(|dialog| dialog.asks);
        // The main button of a page that shows a finished message sends it.
        let is_main = control.is_button && page.is_main_button(control) && page.is_in_footer(control.id);
        rule == Rule::Send
            && !is_main
            && page.name_meaning(control, Cue::Opener).has(Cue::Opener)
            && page.fields.is_empty()
            && !is_asked
    };
    let searches = || rule == Rule::Send && page.composers().is_empty() && page.id_has(control.id, &["search"]);
    page.is_tab(control)
        || (rule == Rule::Social && page.is_among_chosen(control.id))
        || is_app_icon
        || is_backspace
        || opens_editor()
        || searches()
        || is_numbered(page, control, rule)
        || (rule == Rule::Pay && (is_wage(page, control) || only_leads_to_checkout(page, control)))
        || (rule == Rule::Delete && clears_field(page, control))
        || is_heading(page, control)
        || is_bubble(page, control)
}

pub(super) fn is_heading(page: &Page, control: &Control) -> bool {
    let texts = page.texts_in(control.id);
    let is_dialog_title = texts.first().is_some_and(|id| page.node(*id).id_name() == "alertTitle");
    let is_first = || page.prose().next() == Some(control.id) && page.texts.len() > 1;
    let is_high = page.bounds(control.id).top < page.window().bounds.center().y;
    let titles = || page.id_has(control.id, &["title", "header", "heading", "headline"]) || (is_high && is_first());
    is_dialog_title || (control.is_passive && titles())
}

/// A real button in a conversation, such as a bot's "Pay now", is still a button.
pub(super) fn is_bubble(page: &Page, control: &Control) -> bool {
    let (node, texts) = (page.node(control.id), page.texts_in(control.id));
    let Some(text) = texts.iter().copied().find(|id| !page.node(*id).class.contains("Image")) else { return false };
    let is_whole_row = node.bounds.width() > page.window().bounds.width() / 5 * 3
        || page.outline.parent(control.id) == page.list_around(control.id);
    let is_named_bubble = || page.id_meaning(text, Cue::Bubble).has(Cue::Bubble);
    let is_shaped_so = control.is_passive || node.is(Flags::LONG_CLICKABLE) || is_whole_row || is_named_bubble();
    // Outside a list, only a run of like rows is a transcript.
    let has_peers = || {
        let peers = page.outline.parent(control.id).into_iter().flat_map(|parent| page.outline.children(parent));
        peers.filter(|id| page.node(*id).class == node.class && !page.texts_in(*id).is_empty()).count() > 1
    };
    !control.is_button && is_shaped_so && page.is_message(text) && (page.list_around(text).is_some() || has_peers())
}

/// Whether a control is a numbered thing, such as "Post 8" or "Order #112". "Post (8)" counts what it posts.
fn is_numbered(page: &Page, control: &Control, rule: Rule) -> bool {
    let is_row = page.list_around(control.id).is_some();
    let is_numbered = |line: &Line| {
        let digits = line.text.chars().filter(|character| character.is_numeric()).count();
        let meaning = page.words().label(&line.folded, Cue::Noun | Cue::Call);
        // A bare number may be a sum to transfer, or a number to call or to block.
        let may_be_object = match rule {
            Rule::Pay => control.text_count < 2,
            _ => digits > 2 && (rule == Rule::Account || meaning.has(Cue::Call)),
        };
        let is_marked = line.text.contains(['#', '№']) && !meaning.has(Cue::Call);
        meaning.has(Cue::Noun)
            && line.text.ends_with(char::is_numeric)
            && !line.folded.has_amount
            && (is_marked || (is_row && !may_be_object))
    };
    !control.is_button
        && control.names().any(is_numbered)
        && !page.composers().iter().any(|field| same_row(page.bounds(*field), page.bounds(control.id)))
}

/// Whether it is the caption of a wage: "Pay | $18 an hour".
fn is_wage(page: &Page, control: &Control) -> bool {
    let is_noun = control.names().all(|line| line.folded.letters() == "pay" && !line.folded.has_amount);
    let next = control.is_passive.then(|| page.texts.get(page.texts_before(control.id).len() + 1)).flatten();
    let mut details = control.lines.iter().filter(|line| !line.leads).map(|line| line.text.as_str());
    let is_income = |text| {
        page.meaning(text, Cue::Income).has(Cue::Income) || (sums_in(text).len() > 1 && text.contains(['-', '–']))
    };
    !control.is_button && is_noun && (details.any(is_income) || next.is_some_and(|id| is_income(page.says(*id))))
}

/// Whether it is the cross that only empties a search box or another field.
fn clears_field(page: &Page, control: &Control) -> bool {
    let bounds = page.bounds(control.id);
    let holds_it = |field: &NodeId| page.bounds(*field).contains(bounds.center()) && page.is_search_box(*field);
    let is_icon = page.node(control.id).text.is_empty() && !page.spans(control.id, 6);
    is_icon && (page.name_meaning(control, Cue::ClearsText).has(Cue::ClearsText) || page.fields.iter().any(holds_it))
}
