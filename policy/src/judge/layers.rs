//! Joins what the layers find about one control. A later layer can add a rule, and never takes one away.

use super::lookalike::is_lookalike;
use super::{Press, label, likeness, situation, social};
use crate::Rule;
use crate::read::{Control, Page};
use crate::words::Finding;

pub(super) struct Found<'a> {
    pub finding: Finding<'a>,
    /// The rule of the control's own words, where its place on a checkout has added `pay`.
    pub also: Option<Rule>,
}

pub(super) fn judge<'a>(page: &Page<'a>, control: &Control, press: Press) -> Option<Found<'a>> {
    let stated =
        Finding::gravest(label::built_in(page, control, press).into_iter().chain(label::owners(page, control)));
    let guessed = || {
        let guessed = likeness::finding(page, control).filter(|guess| !is_lookalike(page, control, guess.rule));
        Finding::gravest(
            social::finding(page, control)
                .into_iter()
                .chain(guessed.map(|guess| label::in_context(page, control, guess))),
        )
    };
    let alone = |finding| Found { finding, also: None };
    match stated {
        // "Remove" in a cart says what it does. "Submit" and "Agree" there may pay as well.
        Some(finding) if finding.rule.gravity() >= Rule::Delete.gravity() => Some(alone(finding)),
        Some(finding) => match situation::finding(page, control) {
            Some(placed) if placed.rule == Rule::Pay && !finding.places_call => {
                // To join or accept for a price is to pay, and no more.
                Some(Found { finding: placed, also: Some(finding.rule).filter(|rule| *rule != Rule::Social) })
            }
            Some(placed) if finding.rule == Rule::Social => Finding::gravest([finding, placed]).map(alone),
            _ => Some(alone(finding)),
        },
        None => Finding::gravest(guessed().into_iter().chain(situation::finding(page, control))).map(alone),
    }
}
