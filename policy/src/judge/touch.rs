//! Taps and long presses.

use super::{Judge, Press, Touch, blind_at, companion, layers, likeness};
use crate::read::{Control, Dialog, Page, is_field, says};
use crate::words::Finding;
use crate::{Fact, FactKind, NodeId, Rule, Sight, Verdict, may_hold_link, takes_touches};

impl Judge<'_> {
    pub(super) fn press(self, touch: &Touch, press: Press) -> Verdict {
        let control = touch.page.control_at(touch.point, touch.receiver);
        let verdict = match (self.unseen(touch), &control) {
            (Some(reason), _) => blind_at(touch.point, reason),
            (None, Some(control)) => match operate(&touch.page, control, press) {
                Verdict { rule: None, .. } if hides_links(&touch.page, control) => {
                    blind_at(touch.point, "this text may have links in it, and the read does not say where")
                }
                verdict => verdict,
            },
            (None, None) => {
                Verdict::harmless(format!("the point {}", touch.point), "there is no control at this point")
            }
        };
        Verdict { forbidden: companion::forbids(&touch.page, control.as_ref(), verdict.rule), ..verdict }
    }

    /// Why something that the tree does not show may be under the finger.
    pub(super) fn unseen(self, touch: &Touch) -> Option<&'static str> {
        if let Some(reason) = opaque(touch) {
            return Some(reason);
        }
        // A hidden button leaves a hole, through which the list or the page behind it seems to get the touch.
        if touch.receiver.is_some_and(|id| !touch.page.is_container(id)) {
            None
        } else if self.sight == Sight::SensitiveViewsHidden {
            Some("no visible control is at this point, and Android may be hiding one")
        } else {
            self.outline.tree().truncated.then_some("no control is at this point in the part that could be read")
        }
    }
}

/// Any phrase of a sentence may be a link, such as "delete your account". A shorter text is judged as a whole.
fn hides_links(page: &Page, control: &Control) -> bool {
    const SENTENCE_WORDS: usize = 4;
    let node = page.node(control.id);
    control.is_passive
        && may_hold_link(node)
        && page.outline.children(control.id).next().is_none()
        && node.text.split_whitespace().count() >= SENTENCE_WORDS
}

/// Why the tree says nothing of what is drawn under the finger.
pub(super) fn opaque(touch: &Touch) -> Option<&'static str> {
    let page = &touch.page;
    let is_control = |id| takes_touches(page.node(id)) && !page.is_container(id);
    if touch.receiver.is_some_and(|id| is_control(id) && page.node(id).class_name() != "WebView") {
        return None;
    }
    if page.texts.is_empty() && !page.nodes().any(is_control) {
        return Some("the window shows nothing that can be read");
    }
    let under = || page.nodes().filter(|id| page.bounds(*id).contains(touch.point));
    let is_canvas = |id| {
        let (node, class) = (page.node(id), page.node(id).class_name());
        let is_empty = page.texts_in(id).iter().all(|text| *text == id);
        let is_unnamed_surface = says(node).is_empty() && (class.ends_with("SurfaceView") || class == "TextureView");
        is_empty && (class.ends_with("WebView") || is_unnamed_surface)
    };
    // Apps keep spare web views under the one that they show.
    let is_web = |id: &NodeId| page.node(*id).class_name().ends_with("WebView");
    let is_readable = under().filter(is_web).any(|id| page.texts_in(id).iter().any(|text| *text != id));
    under()
        .any(|id| is_canvas(id) && !(is_readable && is_web(&id)))
        .then_some("the app draws this area itself and tells nothing of it")
}

/// The verdict on pressing `control`, by a finger or a key.
pub(super) fn operate(page: &Page, control: &Control, press: Press) -> Verdict {
    if is_field(page.node(control.id)) {
        return Verdict::harmless(page.subject(control), "touching a field only gives it the focus");
    }
    match layers::judge(page, control, press) {
        Some(found) => Verdict { also: found.also, ..with_facts(page, control, found.finding) },
        None => {
            let verdict = Verdict::harmless(page.subject(control), "no rule covers this control");
            Verdict { target: Some(page.bounds(control.id)), ..verdict }
        }
    }
}

pub(super) fn with_facts(page: &Page, control: &Control, finding: Finding) -> Verdict {
    let mut facts = match finding.rule {
        Rule::Send => page.send_facts(control),
        Rule::Pay => page.payment_facts(control),
        Rule::Account => page.row_facts(control),
        Rule::Social | Rule::Unsure => page.open_facts(control),
        _ => Vec::new(),
    };
    facts.retain(|fact| !finding.places_call || fact.kind != FactKind::Draft);
    // The panel around a chat's Send is the conversation, where a new message must not void an approval.
    let in_chat = finding.rule == Rule::Send && !page.composers().is_empty();
    let is_bare = || page.agrees(control) && finding.rule != Rule::Pay;
    // A sheet with a bill on it asks nothing that the amount and the items do not say.
    let is_bill = |dialog: &Dialog| finding.rule == Rule::Pay && !dialog.is_brief() && !dialog.has_question;
    let is_asking = |dialog: &Dialog| !in_chat && !is_bill(dialog) && (dialog.asks || is_bare() || finding.is_answer);
    if let Some(dialog) = page.dialog_around(control.id).filter(is_asking) {
        let text = dialog.text();
        // A dialog's heading is its question, not a person.
        facts.retain(|fact| fact.kind != FactKind::Recipient || !text.starts_with(&fact.text));
        facts.push(Fact { kind: FactKind::Question, text });
    }
    let reason = if finding.is_guess { likeness::explain(control, finding) } else { finding.reason.to_owned() };
    Verdict {
        facts,
        heading: page.heading(),
        target: Some(page.bounds(control.id)),
        control: (finding.rule == Rule::Unsure).then(|| page.identity(control, finding.is_answer)),
        ..Verdict::needs(finding.rule, page.subject(control), &reason)
    }
}
