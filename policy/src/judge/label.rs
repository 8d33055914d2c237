//! What a control does, going by its words and by where it stands.

use super::lookalike::is_lookalike;
use super::{Press, social};
use crate::read::{Control, Line, Page, same_row, says};
use crate::text::Folded;
use crate::words::{Cue, Finding, Meaning, Source, Strength, Topics};
use crate::{NodeId, Rule};

/// A label that merely begins with "Order" or "Call" is a command only if it is this short.
const MAX_LOOSE_WORDS: usize = 5;
/// Anything longer is a headline or a sentence.
const MAX_LABEL_WORDS: usize = 10;
const MAX_CAPTION_WORDS: usize = 3;

/// Packages whose every "OK" or "Install" is a consent.
const CONSENT_PACKAGES: &[&str] = &["permissioncontroller", "packageinstaller", "vpndialogs", "companiondevicemanager"];

fn cues() -> Topics {
    Cue::Decline
        | Cue::Harmless
        | Cue::Browse
        | Cue::Proceed
        | Cue::Commit
        | Cue::Share
        | Cue::Opener
        | Cue::Record
        | Cue::Slider
}

pub(super) fn built_in<'a>(page: &Page<'a>, control: &Control, press: Press) -> Option<Finding<'a>> {
    let named = page.name_meaning(control, cues());
    let finding = by_words(page, control, &named)
        .map(|finding| in_context(page, control, finding))
        .or_else(|| by_id(page, control, &named))
        .or_else(|| by_surroundings(page, control, &named))
        .or_else(|| by_place(page, control, &named, press))?;
    (!is_lookalike(page, control, finding.rule)).then_some(finding)
}

/// The owner's patterns mean what they say: nothing about the screen softens them.
pub(super) fn owners<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    Finding::gravest(page.owner_words().filter_map(|words| {
        let by_label = control.lines.iter().map(|line| words.label(&line.folded, Topics::RULES));
        let by_id = own_parts(page, control).map(|id| words.id(page.node(id).id_name(), Topics::RULES));
        let found = by_label.chain(by_id).find_map(|meaning| meaning.rule(Strength::Loose));
        found.or_else(|| page.dialog_around(control.id).filter(|_| page.agrees(control))?.rule(words))
    }))
}

fn own_parts(page: &Page, control: &Control) -> impl Iterator<Item = NodeId> {
    page.outline.subtree(control.id).take(6).filter(|id| page.handler(*id) == page.handler(control.id))
}

/// How well words must fit for this control to be taken for a command. A video, a search result or a setting may begin
/// with any verb.
pub(super) fn least_strength(page: &Page, control: &Control) -> Strength {
    let is_row = is_list_row(page, control);
    let is_suggestion =
        || page.focus().is_some_and(|id| page.fields.contains(&id) && page.field_meaning(id).has(Cue::Search));
    match control {
        _ if control.is_passive && !page.name_meaning(control, Cue::Slider).has(Cue::Slider) => Strength::Exact,
        _ if control.is_toggle || (is_row && (control.text_count > 2 || is_suggestion())) => Strength::Exact,
        _ if is_row && shows_state(page, control) => Strength::Exact,
        _ if is_row && is_captioned(page, control) => Strength::Sure,
        _ => Strength::Loose,
    }
}

fn is_list_row(page: &Page, control: &Control) -> bool {
    !control.is_button && page.list_around(control.id).is_some()
}

fn by_words<'a>(page: &Page<'a>, control: &Control, named: &Meaning) -> Option<Finding<'a>> {
    let (is_row, least) = (is_list_row(page, control), least_strength(page, control));
    let grants = control.is_toggle && page.package_has(&["settings", "permissioncontroller", "securitycenter"]);
    // "Total $12 | Place order" is a button, but "Mum | Pay now | 9:41" is a preview.
    let details_count = control.text_count <= 4
        && !control.has_clock()
        && !named.has(Cue::Decline | Cue::Harmless | Cue::Browse)
        && (!is_row || control.has_amount());
    Finding::gravest(control.lines.iter().filter_map(|line| {
        let words = line.folded.words();
        let least = match words {
            _ if line.folded.is_question || (!line.leads && !details_count) => return None,
            _ if !line.leads || words > MAX_LABEL_WORDS => Strength::Exact,
            _ if words > MAX_LOOSE_WORDS && !control.is_button => least.max(Strength::Sure),
            _ => least,
        };
        let meaning = page.words().label(&line.folded, Topics::RULES);
        let granted = || meaning.rule(Strength::Loose).filter(|finding| grants && finding.rule == Rule::Permission);
        meaning.rule(least).or_else(granted)
    }))
}

/// Whether a row shows a setting's value: "Delete old chats | Off".
fn shows_state(page: &Page, control: &Control) -> bool {
    control.lines.iter().any(|line| !line.leads && page.words().label(&line.folded, Cue::State).has(Cue::State))
}

/// Whether a row is a name over a short caption: "Block Blast | Puzzle". A command is explained by a sentence, or
/// stands over a sum or the kind of a phone number.
fn is_captioned(page: &Page, control: &Control) -> bool {
    let is_caption = |line: &Line| !line.leads && (1..=MAX_CAPTION_WORDS).contains(&line.folded.words());
    let is_title_case = |line: &Line| line.text.split(' ').all(|word| word.starts_with(char::is_uppercase));
    control.lines.iter().any(is_caption)
        && control.names().all(is_title_case)
        && !control.has_amount()
        && !page.name_meaning(control, Cue::Call).has(Cue::Call)
}

/// "Delete" under "Delete your account?" is `account`, and "Send" under a sum to transfer is `pay`.
pub(super) fn in_context<'a>(page: &Page<'a>, control: &Control, finding: Finding<'a>) -> Finding<'a> {
    if let Some(free) = (finding.rule == Rule::Pay).then(|| social::free_subscription(page, control)).flatten() {
        return free;
    }
    if !page.composers().is_empty() {
        return finding;
    }
    let dialog = page.dialog_around(control.id).filter(|dialog| dialog.asks);
    let asked = dialog.and_then(|dialog| dialog.heading_rule(page.words()));
    let paid = matches!(finding.rule, Rule::Send | Rule::Permission).then(|| page.reviews_payment()).flatten();
    Finding::gravest([Some(finding), asked, paid].into_iter().flatten()).unwrap_or(finding)
}

/// An id speaks for an icon, and for a button whose words are unknown. Words that are known outrank it: apps reuse
/// one view for Send and for the microphone.
fn by_id<'a>(page: &Page<'a>, control: &Control, named: &Meaning) -> Option<Finding<'a>> {
    if control.is_passive || named.has(Cue::Decline | Cue::Harmless | Cue::Browse | Cue::Record) {
        return None;
    }
    let node = page.node(control.id);
    let is_label = control.is_button || (control.text_count == 1 && page.list_around(control.id).is_none());
    let is_terse = is_label && !control.is_toggle && control.names().all(|line| line.folded.words() <= 4);
    let parts = match control {
        _ if control.is_nameless() => 6,
        _ if is_terse => 1,
        _ => 0,
    };
    let ids = own_parts(page, control).take(parts).map(|id| page.node(id).id_name());
    // Test tags leak into descriptions: `ic_send`, `sendButton`.
    let is_tag =
        |text: &&str| text.is_ascii() && !text.contains(' ') && text.starts_with(|c: char| c.is_ascii_lowercase());
    let tag = Some(node.description.as_str()).filter(is_tag).filter(|_| node.text.is_empty());
    Finding::gravest(ids.chain(tag).filter_map(|id| page.words().id(id, Topics::RULES).rule(Strength::Loose)))
}

fn by_surroundings<'a>(page: &Page<'a>, control: &Control, named: &Meaning) -> Option<Finding<'a>> {
    if named.has(Cue::Slider) {
        return slider(page, control);
    }
    if !page.agrees(control) {
        return None;
    }
    let dialog = page.dialog_around(control.id);
    let asked = dialog.as_ref().and_then(|dialog| match dialog.asks {
        _ if dialog.reports(page.words()) => None,
        true => dialog.rule(page.words()),
        false if named.has(Cue::Commit) => dialog.heading_rule(page.words()),
        // A wizard's last page is headed "Delete account" and asks nothing.
        false => {
            dialog.heading_rule(page.words()).filter(|finding| matches!(finding.rule, Rule::Account | Rule::Delete))
        }
    });
    let consent = Finding::new(Rule::Permission, "it accepts a system consent");
    asked
        .or_else(|| named.has(Cue::Commit).then(|| page.reviews_payment())?)
        .or_else(|| page.package_has(CONSENT_PACKAGES).then_some(consent))
}

/// What a control that says "Slide to ..." does at the end of its track.
pub(super) fn slider<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    let said = control.names().find_map(|line| {
        let meaning = page.words().read(Source::Question, &line.folded, Topics::RULES);
        meaning.and(page.words().label(&line.folded, Topics::RULES)).rule(Strength::Loose)
    });
    let confirms =
        control.is_nameless() || page.name_meaning(control, Cue::Slider).reaches(Cue::Slider, Strength::Sure);
    let shows_sum = || page.texts.iter().any(|id| Folded::new(says(page.node(*id))).has_amount);
    let payment = Finding::new(Rule::Pay, "it confirms the sum on the screen");
    said.or_else(|| (confirms && shows_sum()).then_some(payment))
}

fn by_place<'a>(page: &Page<'a>, control: &Control, named: &Meaning, press: Press) -> Option<Finding<'a>> {
    let found = |rule, reason| Some(Finding::new(rule, reason));
    if control.is_passive {
        return None;
    }
    if control.is_button && control.is_nameless() && control.has_amount() && !control.is_toggle {
        // Several prices side by side are a choice of amounts.
        let is_price = |id: &&NodeId| {
            let node = page.node(**id);
            same_row(node.bounds, page.bounds(control.id)) && !page.is_prose(**id) && Folded::new(says(node)).has_amount
        };
        return found(Rule::Pay, "a button that shows only a price buys")
            .filter(|_| page.texts.iter().filter(is_price).count() == 1);
    }
    if page.name_meaning(control, Cue::HoldToTalk).has(Cue::HoldToTalk) {
        return found(Rule::Send, "pressing it records and sends a voice message");
    }
    if page.sets_password() && (page.agrees(control) || page.name_meaning(control, Cue::Password).has(Cue::Password)) {
        let is_field_label = named.has(Cue::Browse | Cue::Harmless) || page.is_known_harmless(control);
        return found(Rule::Account, "it sets a new password").filter(|_| !is_field_label);
    }
    let may_send = control.is_nameless() || named.has(Cue::Share | Cue::Record | Cue::Proceed | Cue::Commit);
    let composer = *may_send.then(|| page.composers().last())??;
    let is_beside = same_row(page.bounds(composer), page.bounds(control.id));
    if named.has(Cue::Record) {
        return found(Rule::Send, "holding it records and sends a voice message").filter(|_| press == Press::Long);
    }
    // Reply and Share under each post of a feed only open an editor.
    let is_in_feed = page.list_around(control.id).is_some_and(|list| !page.outline.is_within(composer, list));
    let has_draft = !page.field_value(composer).is_empty();
    let has_own_send = || page.commands_of(Rule::Send).any(|id| same_row(page.bounds(id), page.bounds(composer)));
    let submits = match named {
        _ if named.has(Cue::Share) => {
            is_beside || (!is_in_feed && !has_own_send() && (control.is_worded || page.chat_box().is_none()))
        }
        _ if named.has(Cue::Commit) => true,
        _ if named.has(Cue::Proceed) => is_beside,
        _ => {
            let is_known = page.id_meaning(control.id, Cue::Harmless).has(Cue::Harmless);
            has_draft && !is_known && page.trailing_button(composer) == Some(control.id) && !has_own_send()
        }
    };
    found(Rule::Send, "it submits the message that is being written").filter(|_| submits)
}
