//! What a control does, going by how much its words are like the classifier's examples.

use super::label::least_strength;
use crate::read::{Control, Line, Page};
use crate::words::{Cue, Finding, Strength, Topics};
use crate::{Rule, classifier};

/// The examples are labels. Anything longer is a sentence or a headline.
const MAX_WORDS: usize = 7;
/// Where any verb may begin a text, as in a row of a list, a likeness must be this close.
const CLOSE: f32 = 0.6;
/// And this close for what may be a name, a picture's description, something to look at, or a word too short to tell.
const FAIR: f32 = 0.2;
const SHORT_WORD_BYTES: usize = 5;

pub(super) fn finding<'a>(page: &Page<'a>, control: &Control) -> Option<Finding<'a>> {
    let least = least_strength(page, control);
    if page.name_meaning(control, Cue::Decline | Cue::Harmless).has(Cue::Decline | Cue::Harmless) {
        return None;
    }
    let browses = |line: &Line| page.words().label(&line.folded, Cue::Browse).has(Cue::Browse);
    let may_be_content = |line: &Line| {
        let is_button = control.is_button && control.text_count <= 1 && (control.is_worded || line.folded.words() <= 3);
        !is_button || line.text.len() <= SHORT_WORD_BYTES || browses(line)
    };
    let by_line = |line: &Line| {
        let guess = classifier::guess(&line.text)?;
        let strength = match classifier::known(&line.text) {
            Some(_) => Strength::Exact,
            None if !control.is_button && browses(line) && guess.score < 1.0 => return None,
            None if guess.score >= CLOSE => Strength::Sure,
            None if guess.score < FAIR && may_be_content(line) => return None,
            None => Strength::Loose,
        };
        let is_call = guess.rule == Rule::Send && page.words().label(&line.folded, Cue::Call).has(Cue::Call);
        (strength >= least && !page.words().excepts(&line.folded, Topics::from(guess.rule)))
            .then(|| Finding { places_call: is_call, ..Finding::guessed(guess.rule) })
    };
    let labels = control.names().filter(|line| line.folded.words() <= MAX_WORDS && !line.folded.is_question);
    Finding::gravest(labels.filter_map(by_line))
}

/// Why a guess was made, with the word that weighed most.
pub(super) fn explain(control: &Control, finding: Finding) -> String {
    let is_source = |line: &&Line| classifier::guess(&line.text).is_some_and(|guess| guess.rule == finding.rule);
    match control.names().find(is_source).map(|line| classifier::telling_word(&line.text, finding.rule)) {
        Some(word) => format!("{}, above all for the word “{word}”", finding.reason),
        None => finding.reason.to_owned(),
    }
}
