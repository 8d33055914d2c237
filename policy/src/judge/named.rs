//! A view's own actions, such as Archive. Each is judged as a button of that name on the view would be.

use phoned_wire::{Flags, Node};

use super::touch::operate;
use super::{Judge, Press, companion, layers};
use crate::read::{Control, Page};
use crate::text::{clean, has_clock};
use crate::{Fact, FactKind, NodeId, Outline, Rule, Verdict};

/// A mail is known by its sender and its subject.
const NAMING_TEXTS: usize = 3;
const MAX_TEXT_CHARS: usize = 120;

impl Judge<'_> {
    pub(super) fn named(self, view: NodeId, name: &str) -> Verdict {
        let (outline, button) = with_button(self.outline, view, name);
        let drawn = Page::new(self.rules, &outline, view.window);
        let control = drawn.control(button);
        let page = self.page(view.window);
        let mut verdict = match is_taken_for_an_answer(&drawn, &control) {
            true => Verdict::harmless(drawn.subject(&control), "no rule covers this action"),
            false => operate(&drawn, &control, Press::Short),
        };
        // "Activate" does whatever its view is for, as on a slider that pays.
        if verdict.rule.is_none_or(|rule| rule == Rule::Unsure) && !drawn.is_known_harmless(&control) {
            let own = match page.node(view).range {
                Some(_) => self.set_range(view),
                None => operate(&page, &page.control(view), Press::Short),
            };
            let is_mistaken = own.rule == Some(Rule::Unsure) && is_taken_for_an_answer(&page, &page.control(view));
            if own.rule.is_some_and(|rule| verdict.rule != Some(rule)) && !is_mistaken {
                verdict = Verdict { subject: verdict.subject, control: None, ..own };
            }
        }
        let row = Fact { kind: FactKind::Item, text: row_name(&page, view) };
        if !row.text.is_empty() && !verdict.facts.contains(&row) {
            verdict.facts.push(row);
        }
        let forbidden = companion::forbids(&drawn, Some(&control), verdict.rule);
        Verdict {
            forbidden: forbidden.or_else(|| companion::forbids_action(&page, view)),
            heading: page.heading(),
            ..verdict
        }
    }
}

/// A heading over a list of two rows has the shape of a dialog over its two answers.
fn is_taken_for_an_answer(page: &Page, control: &Control) -> bool {
    let is_guess = |found: layers::Found| found.finding.rule == Rule::Unsure && found.finding.is_answer;
    page.list_around(control.id).is_some()
        && !page.floats()
        && page.dialog_around(control.id).is_some_and(|dialog| !dialog.has_question)
        && layers::judge(page, control, Press::Short).is_some_and(is_guess)
}

/// The screen with a button that fills `view`, after all that is in it.
fn with_button(outline: &Outline, view: NodeId, name: &str) -> (Outline, NodeId) {
    let (mut tree, holder) = (outline.tree().clone(), outline.node(view));
    let button = NodeId { index: view.index + outline.subtree(view).len(), ..view };
    let node = Node {
        depth: holder.depth.saturating_add(1),
        class: "android.widget.Button".to_owned(),
        text: name.to_owned(),
        bounds: holder.bounds,
        flags: Flags::CLICKABLE | Flags::ENABLED,
        ..Node::default()
    };
    tree.windows[view.window].nodes.insert(button.index, node);
    (Outline::new(tree), button)
}

/// The first texts of the view or, if it has none, of the nearest view around it that has some.
fn row_name(page: &Page, view: NodeId) -> String {
    let mut family = std::iter::once(view).chain(page.outline.ancestors(view).take_while(|id| !page.is_container(*id)));
    let texts = family.find_map(|id| Some(page.texts_in(id)).filter(|texts| !texts.is_empty())).unwrap_or_default();
    // A time of day would void the approval as it ticks, unless it is all that there is to go by.
    let is_steady = |id: &&NodeId| texts.len() == 1 || !has_clock(page.says(**id));
    let shown = |id: &NodeId| clean(page.says(*id)).chars().take(MAX_TEXT_CHARS).collect::<String>();
    texts.iter().filter(is_steady).take(NAMING_TEXTS).map(shown).collect::<Vec<_>>().join(" | ")
}
