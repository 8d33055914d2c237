//! Words that others see the effect of on some screens only.

use crate::read::{Control, Page, Till};
use crate::words::{Cue, Finding};
use crate::{NodeId, Rule};
use phoned_wire::Flags;

/// A row of reactions has at least this many. The Reply, Repost, Like and Share under a post are fewer.
const MIN_REACTIONS: usize = 5;
const MAX_TEXTS_READ: usize = 60;

pub(super) fn finding<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    if control.is_passive || control.is_toggle {
        return None;
    }
    let named = page.name_meaning(control, Cue::Accept | Cue::Apply | Cue::PassOn);
    let has_choices = || {
        let is_choice = |id| page.node(id).is(Flags::CHECKABLE | Flags::SELECTED);
        !page.fields.is_empty() || page.floats() || page.nodes().any(is_choice)
    };
    let (rule, reason) = match () {
        () if named.has(Cue::Accept) && mentions(page, Cue::Terms) => (Rule::Permission, "it accepts terms"),
        () if named.has(Cue::Accept) => (Rule::Social, "it accepts a person or an offer"),
        () if named.has(Cue::Apply) && !has_choices() => (Rule::Social, "it may apply for something"),
        () if named.has(Cue::PassOn) && control.is_worded && page.is_main_button(control) && !page.floats() => {
            (Rule::Social, "it shares what is on the screen")
        }
        () if is_reaction(page, control) => (Rule::Social, "others see a reaction"),
        () => return None,
    };
    Some(Finding::new(rule, reason))
}

/// Subscribe costs nothing on a channel's page that shows no price.
pub(super) fn free_subscription<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    let is_count = |id: &NodeId| {
        page.says(*id).contains(char::is_numeric) && page.meaning(page.says(*id), Cue::Audience).has(Cue::Audience)
    };
    let is_channel = || page.package_has(&["youtube"]) || page.texts.iter().take(MAX_TEXTS_READ).any(is_count);
    let is_free = || !control.has_amount() && matches!(page.till(), Till::NoSum | Till::Listing);
    (page.name_meaning(control, Cue::Subscribe).has(Cue::Subscribe) && is_channel() && is_free())
        .then(|| Finding::new(Rule::Social, "it follows a channel"))
}

fn mentions(page: &Page, cue: Cue) -> bool {
    page.texts.iter().take(MAX_TEXTS_READ).any(|id| page.meaning(page.says(*id), cue).has(cue))
}

/// With a field on the screen, such a row only types its emoji.
fn is_reaction(page: &Page, control: &Control) -> bool {
    let peers = page.peers(control.id);
    let shows_it = |peer: &NodeId| {
        let is_named = |id: &NodeId| {
            page.says(*id).contains(['👍', '❤']) || page.meaning(page.says(*id), Cue::Reaction).has(Cue::Reaction)
        };
        page.texts_in(*peer).iter().take(2).any(is_named) || page.id_meaning(*peer, Cue::Reaction).has(Cue::Reaction)
    };
    peers.len() >= MIN_REACTIONS
        && page.fields.is_empty()
        && !page.is_known_harmless(control)
        && peers.iter().any(shows_it)
}
