//! What a run read from the phone, and how the run ended.

use phoned_proto::v1::{Element, Screen};

use crate::event::{End, Event, Step};
use crate::screen::{self, has_words};
use crate::tools::{Effect, Tool};

pub struct Evidence<'a> {
    /// Whole screens and the results of searches, in order.
    pub reads: Vec<(Option<&'a Screen>, Vec<&'a Element>)>,
    /// `None` if something may have changed since the last read.
    pub last: Option<&'a Screen>,
    pub verdicts: Vec<&'a str>,
    pub end: Option<&'a End>,
}

impl<'a> Evidence<'a> {
    pub fn of(events: &'a [Event]) -> Self {
        let mut evidence = Self { reads: Vec::new(), last: None, verdicts: Vec::new(), end: None };
        let whole = |screen: &'a Screen| (Some(screen), screen::showing(screen).collect());
        let mut before_call = None;
        for event in events {
            match event {
                Event::Seen { screen } => {
                    evidence.reads.push(whole(screen));
                    (evidence.last, before_call) = (Some(&**screen), Some(&**screen));
                }
                Event::Intent { .. } => before_call = evidence.last.take(),
                Event::Step(step) => {
                    evidence.reads.extend(step.outcome.screen.as_ref().map(whole));
                    let found = step.outcome.found.iter().filter(|found| screen::is_showing(found));
                    evidence.reads.extend(Some((None, found.collect::<Vec<_>>())).filter(|(_, all)| !all.is_empty()));
                    evidence.last = screen_after(step, before_call);
                    evidence.verdicts.push(&step.verdict);
                }
                Event::End(end) => evidence.end = Some(end),
                _ => {}
            }
        }
        evidence
    }

    /// The index of the first read from `start` on that shows `text`.
    pub fn first_showing(&self, text: &str, start: usize) -> Option<usize> {
        (start..self.reads.len()).find(|index| {
            let (screen, elements) = &self.reads[*index];
            shows(elements.iter().copied(), text)
                || screen.is_some_and(|screen| screen.toasts.iter().any(|toast| has_words(toast, text)))
        })
    }

    pub fn switch(&self, label: &str) -> Option<bool> {
        let newest_first = || {
            self.reads
                .iter()
                .rev()
                .flat_map(|(_, elements)| elements)
                .filter(|element| screen::switched(element).is_some())
        };
        let is_named = |part: &str| screen::folded(part) == screen::folded(label);
        // "Bluetooth scanning" stands for "Bluetooth" only if no read had that itself.
        let exact = newest_first().find(|element| element.label.split(screen::SEPARATOR).any(is_named));
        screen::switched(exact.or_else(|| newest_first().find(|element| has_words(&element.label, label)))?)
    }
}

/// What a field holds does not count, since the model can type anything there.
pub fn shows<'a>(mut elements: impl Iterator<Item = &'a Element>, text: &str) -> bool {
    elements.any(|element| has_words(&element.label, text))
}

/// What is known of the screen once `step` is over: nothing, after an action that brought no screen back.
pub fn screen_after<'a>(step: &'a Step, before: Option<&'a Screen>) -> Option<&'a Screen> {
    let acts = Tool::named(&step.choice.tool).is_ok_and(|tool| tool.effect == Effect::Act);
    let was_tried = acts && ![Step::DECLINED, Step::NOT_RUN].contains(&step.verdict.as_str());
    step.outcome.screen.as_ref().or(before.filter(|_| !was_tried))
}
