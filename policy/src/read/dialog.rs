//! The text around a button, which says what a bare "OK" agrees to.

use super::page::{Page, says};
use crate::text::{Folded, clean, sentences, without_clocks};
use crate::words::{Cue, Finding, Lexicon, Source, Strength, Topics};
use crate::{NodeId, Rule, classifier};

/// A panel with more texts than this is a page, not a dialog.
const MAX_DIALOG_TEXTS: usize = 16;
/// Most texts of a page that are read to learn what its "Confirm" confirms.
const MAX_PAGE_TEXTS: usize = 60;
const MAX_LEAD_IN_WORDS: usize = 8;

pub struct Dialog {
    pub panel: NodeId,
    pub fills_display: bool,
    pub has_question: bool,
    prose: Vec<String>,
    /// It offers a choice, as opposed to telling what has happened.
    pub asks: bool,
}

impl Dialog {
    pub fn text(&self) -> String {
        without_clocks(&self.prose.join(" "))
    }

    /// The rule of a heading that reads like a button: "Delete 3 photos?".
    pub fn heading_rule<'a>(&self, words: &'a Lexicon) -> Option<Finding<'a>> {
        let heading = Folded::new(self.prose.first()?);
        words.label(&heading, Topics::RULES).rule(if heading.is_question { Strength::Loose } else { Strength::Sure })
    }

    /// The first text that falls under a rule decides, since a title outranks the small print.
    pub fn rule<'a>(&self, words: &'a Lexicon) -> Option<Finding<'a>> {
        let by_text = |text: &String| {
            let by_words = words.read(Source::Question, &Folded::new(text), Topics::RULES).rule(Strength::Loose);
            Finding::gravest(by_words.into_iter().chain(proposal(text, words)))
        };
        self.heading_rule(words).or_else(|| self.prose.iter().find_map(by_text))
    }

    /// The rule of a heading that no pattern knows.
    pub fn guess<'a>(&self) -> Option<Finding<'a>> {
        let guess = classifier::guess(self.prose.first()?).filter(|guess| guess.score > 0.0)?;
        Some(Finding::new(guess.rule, "it says yes to a dialog whose heading reads like a label under this rule"))
    }

    /// A heading and a line or two, and so no page of details.
    pub fn is_brief(&self) -> bool {
        self.prose.len() <= 3
    }

    pub fn has_amount(&self) -> bool {
        self.prose.iter().any(|text| Folded::new(text).has_amount)
    }

    /// Whether its heading begins with the words of `label`.
    pub fn repeats(&self, label: &Folded) -> bool {
        let heading = Folded::new(self.prose.first().map_or("", String::as_str));
        heading.letters().starts_with(label.letters()) && heading.is_edge(label.letters().len())
    }

    /// Whether it only tells how something ended: "Payment failed". A second text must propose nothing.
    pub fn reports(&self, words: &Lexicon) -> bool {
        let is_outcome = |text: &Folded| words.label(text, Cue::Outcome).has(Cue::Outcome);
        let proposes = |text: &Folded| words.read(Source::Question, text, Topics::RULES).has(Topics::RULES);
        let texts: Vec<_> = self.prose.iter().map(|text| Folded::new(text)).collect();
        texts.first().is_some_and(is_outcome)
            && texts.iter().all(|text| !text.is_question && !text.has_amount && (is_outcome(text) || !proposes(text)))
    }
}

/// The rule of what follows "Do you want to", read as a button, so that questions share the buttons' vocabulary.
fn proposal<'a>(text: &str, words: &'a Lexicon) -> Option<Finding<'a>> {
    let sentence = sentences(text).next()?;
    let splits = sentence.match_indices(' ').take(MAX_LEAD_IN_WORDS).map(|(at, _)| sentence.split_at(at));
    let proposals = splits.filter(|(start, _)| words.label(&Folded::new(start), Cue::LeadIn).has(Cue::LeadIn));
    Finding::gravest(
        proposals.filter_map(|(_, rest)| words.label(&Folded::new(rest), Topics::RULES).rule(Strength::Loose)),
    )
}

impl<'a> Page<'a> {
    /// The largest panel around `button` that is still small enough to be a dialog.
    pub fn dialog_around(&self, button: NodeId) -> Option<Dialog> {
        let is_prose = |id: &NodeId| self.is_prose(*id) && !self.outline.is_within(*id, button);
        let fills_display = |id: NodeId| self.bounds(id).area() / 9 >= self.display.area() / 10;
        let mut panel = None;
        for ancestor in self.outline.ancestors(button) {
            let texts = self.texts_in(ancestor);
            if texts.len() > MAX_DIALOG_TEXTS || (panel.is_some() && fills_display(ancestor)) {
                break;
            }
            if texts.iter().any(is_prose) {
                panel = Some(ancestor);
            }
        }
        let panel = panel?;
        let (prose, controls): (Vec<NodeId>, Vec<NodeId>) = self.texts_in(panel).iter().copied().partition(is_prose);
        let prose: Vec<_> = prose.into_iter().map(|id| clean(says(self.node(id)))).collect();
        let can_decline = controls.iter().any(|id| {
            self.node(*id).id == "android:id/button2"
                || self.meaning(says(self.node(*id)), Cue::Decline).has(Cue::Decline)
        });
        let has_question = prose.iter().any(|text| text.contains(['?', '؟']));
        let is_system_made = self.node(button).id == "android:id/button1";
        let asks = if fills_display(panel) && !is_system_made {
            can_decline && has_question
        } else {
            can_decline || has_question
        };
        Some(Dialog { panel, fills_display: fills_display(panel), has_question, prose, asks })
    }

    /// Whether the window shows a sum and speaks of paying or transferring it.
    pub fn reviews_payment(&self) -> Option<Finding<'a>> {
        let texts = self.prose().take(MAX_PAGE_TEXTS).chain(self.fields.iter().copied());
        let texts: Vec<_> = texts.map(|id| Folded::new(says(self.node(id)))).collect();
        let speaks_of_paying = |text: &Folded| {
            let meaning = self.words().read(Source::Question, text, Rule::Pay.into());
            meaning.and(self.words().label(text, Rule::Pay)).rule(Strength::Sure)
        };
        texts.iter().any(|text| text.has_amount).then(|| texts.iter().find_map(speaks_of_paying))?
    }
}
