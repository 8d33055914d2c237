//! Reads a label that no pattern knows, by its likeness to the examples in `labels/`.
//!
//! It is a linear classifier over runs of letters, so it follows a verb through its endings and into longer phrases.
//! The model, `labels.bin`, is read where it lies and takes no memory of its own.

mod features;
mod format;
mod train;

use features::{features, label_key};
use format::Model;
pub use train::{is_current, train};

use crate::Rule;
use crate::text::clean;

const MODEL: &[u8] = include_bytes!("../../labels.bin");

/// Training pushes risky examples above 1 and others below -1. A missed tap costs more than a question, so the line
/// lies below the middle.
const THRESHOLD: f32 = -0.25;

/// The rules that a label can fall under.
const RULES: [Rule; 6] = [Rule::Social, Rule::Send, Rule::Permission, Rule::Delete, Rule::Account, Rule::Pay];

/// What an example is an example of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Harmless,
    /// It says nothing by itself, as "Continue" and "Save" do not.
    Depends,
    Risky(Rule),
}

impl Class {
    /// From the mildest to the gravest.
    fn all() -> impl Iterator<Item = Self> {
        [Self::Harmless, Self::Depends].into_iter().chain(RULES.map(Self::Risky))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Harmless => "harmless",
            Self::Depends => "depends",
            Self::Risky(rule) => rule.name(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Guess {
    pub rule: Rule,
    /// 1 or more is as sure as of an example.
    pub score: f32,
}

/// The class of the example that has just these words.
pub fn known(label: &str) -> Option<Class> {
    Class::all().nth(Model::read(MODEL).class_of(label_key(label)?)?)
}

/// The rule that `label` reads most like, if it reads like one at all.
pub fn guess(label: &str) -> Option<Guess> {
    match known(label) {
        Some(Class::Risky(rule)) => Some(Guess { rule, score: 1.0 }),
        Some(_) => None,
        None => best(label).filter(|guess| guess.score > THRESHOLD),
    }
}

/// The word of `label` that counts most towards `rule`: the one without which the score is lowest.
pub fn telling_word(label: &str, rule: Rule) -> String {
    let label = clean(label);
    let words: Vec<_> = label.split(' ').collect();
    let head = RULES.iter().position(|other| *other == rule).unwrap_or_default();
    let without = |at: usize| scores(&[&words[..at], &words[at + 1..]].concat().join(" "))[head];
    let scored = (0..words.len()).filter(|at| label_key(words[*at]).is_some()).map(|at| (without(at), words[at]));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, word)| word).to_owned()
}

fn best(label: &str) -> Option<Guess> {
    let guesses = RULES.into_iter().zip(scores(label)).map(|(rule, score)| Guess { rule, score });
    guesses.max_by(|a, b| a.score.total_cmp(&b.score))
}

fn scores(label: &str) -> [f32; RULES.len()] {
    let (model, mut scores) = (Model::read(MODEL), [0.0; RULES.len()]);
    for (feature, value) in features(label) {
        for (head, weight) in model.weights_of(feature) {
            scores[head] += weight * value;
        }
    }
    scores
}
