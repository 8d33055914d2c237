//! Typing, Enter, and touches on the keyboard: all of them go to whatever has the focus.

use super::touch::{operate, with_facts};
use super::{Judge, Press, Touch, companion};
use crate::read::{self, Page, is_field};
use crate::text::Folded;
use crate::words::{Cue, Finding, Strength, Topics};
use crate::{FieldKind, NodeId, Rule, Sight, Verdict};

const NO_FOCUS: &str = "whatever has the focus";

impl<'a> Judge<'a> {
    pub(super) fn typing(self, field: Option<NodeId>) -> Verdict {
        match field {
            Some(field) if read::exists(self.outline, field) => typed_into(&self.page(field.window), field),
            Some(_) => Verdict::needs(Rule::Blind, "a text field", "the field is not on the screen"),
            None => self.at_focus(typed_into),
        }
    }

    pub(super) fn enter(self) -> Verdict {
        self.at_focus(|page, field| {
            let typed = typed_into(page, field);
            // Enter in the last field of a form presses the form's button.
            let submits = typed.rule.is_none()
                && page.fields.last() == Some(&field)
                && !page.field_meaning(field).has(Cue::Search);
            let buttons = || likely_buttons(page).filter(|id| *id > field);
            let is_grave = |verdict: &Verdict| match verdict.rule {
                Some(Rule::Unsure) => !page.entered_sums().is_empty(),
                rule => matches!(rule, Some(Rule::Pay | Rule::Account)),
            };
            let is_form = || page.texts.len() - page.texts_before(field).len() <= 12;
            let pressed = (submits && is_form()).then(|| buttons().map(|id| press_key_on(page, id)).find(is_grave));
            pressed.flatten().unwrap_or(typed)
        })
    }

    pub(super) fn keyboard(self, touch: &Touch) -> Verdict {
        let page = &touch.page;
        let Some(key) = page.control_at(touch.point, touch.receiver).filter(|key| !page.is_container(key.id)) else {
            return self.enter();
        };
        let named = page.name_meaning(&key, Cue::EnterKey | Rule::Send).and(page.id_meaning(key.id, Cue::EnterKey));
        if !key.lines.is_empty() && !named.has(Cue::EnterKey) && !named.reaches(Rule::Send, Strength::Exact) {
            return self.typing(None);
        }
        let entered = self.enter();
        if entered.rule.is_some() || !named.reaches(Rule::Send, Strength::Exact) {
            return entered;
        }
        // The app itself asked for a Send key, which says more than the look of its field.
        let front = read::front_windows(self.outline).next().map(|window| self.page(window));
        let (facts, heading) = front.map(|page| (page.message_facts(), page.heading())).unwrap_or_default();
        let verdict = Verdict::needs(Rule::Send, page.subject(&key), "the keyboard's Send key sends");
        Verdict { facts, heading, target: Some(page.bounds(key.id)), forbidden: entered.forbidden, ..verdict }
    }

    fn at_focus(self, in_field: impl FnOnce(&Page<'a>, NodeId) -> Verdict) -> Verdict {
        let Some(page) = read::front_windows(self.outline).next().map(|window| self.page(window)) else {
            return Verdict::needs(Rule::Blind, NO_FOCUS, "no window is known to have the focus");
        };
        match page.focus() {
            Some(field) if is_field(page.node(field)) => in_field(&page, field),
            // A space presses a button just as Enter does.
            Some(id) if !page.is_container(id) && page.node(id).class_name() != "WebView" => press_key_on(&page, id),
            focus => Verdict { forbidden: companion::forbids(&page, None, None), ..self.unknown_focus(&page, focus) },
        }
    }

    /// Toolkits do not always report the focus, so the key is judged by the worst that it could reach.
    fn unknown_focus(self, page: &Page<'a>, container: Option<NodeId>) -> Verdict {
        if let Some(composer) = page.composers().last() {
            return typed_into(page, *composer);
        }
        let is_unreadable =
            container.map_or(page.texts.is_empty(), |id| page.texts_in(id).iter().all(|text| *text == id));
        if is_unreadable || self.sight != Sight::Full || self.outline.tree().truncated {
            return Verdict::needs(Rule::Blind, NO_FOCUS, "the view that has the focus cannot be seen");
        }
        if likely_buttons(page).map(|id| press_key_on(page, id)).any(|verdict| verdict.rule.is_some()) {
            return Verdict::needs(
                Rule::Blind,
                NO_FOCUS,
                "nothing shows the focus, and the key could press a risky control",
            );
        }
        Verdict::harmless(NO_FOCUS, "nothing on this screen falls under a rule")
    }
}

/// The controls that a key is likeliest to press: those with risky words, and the last few of the window.
fn likely_buttons(page: &Page) -> impl Iterator<Item = NodeId> {
    let is_main = |id: &NodeId| page.floats() || page.is_main_button(&page.control(*id));
    page.commands().iter().map(|(id, _)| *id).take(8).chain(page.buttons().rev().take(4).filter(is_main))
}

fn press_key_on(page: &Page, id: NodeId) -> Verdict {
    let receiver = page.handler(id).filter(|handler| !page.is_container(*handler)).unwrap_or(id);
    let control = page.control(receiver);
    let verdict = operate(page, &control, Press::Short);
    Verdict { forbidden: companion::forbids(page, Some(&control), verdict.rule), ..verdict }
}

fn typed_into(page: &Page, field: NodeId) -> Verdict {
    let subject = page.field_name(field);
    let composes = page.field_kind(field) == FieldKind::Composer;
    let built_in = composes.then_some(Finding::new(Rule::Send, "what is typed here is meant for other people"));
    let owners = page.owner_words().filter_map(|words| {
        let by_name = page.given_names(field).map(|name| words.label(&Folded::new(name), Topics::RULES));
        by_name
            .chain([words.id(page.node(field).id_name(), Topics::RULES)])
            .find_map(|meaning| meaning.rule(Strength::Loose))
    });
    let verdict = match Finding::gravest(built_in.into_iter().chain(owners)) {
        Some(Finding { rule: Rule::Send, reason, .. }) => {
            let verdict = Verdict::needs(Rule::Send, subject, reason);
            Verdict { facts: page.message_facts(), heading: page.heading(), ..verdict }
        }
        Some(finding) => with_facts(page, &page.control(field), finding),
        None => Verdict::harmless(subject, "the field is not the box of a message"),
    };
    Verdict { forbidden: companion::forbids_window(page), target: Some(page.bounds(field)), ..verdict }
}
