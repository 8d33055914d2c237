//! Joins what the layers find about one control. A later layer can add a rule, and never takes one away.

use super::lookalike::is_lookalike;
use super::{Press, label, likeness, situation, social};
use crate::Rule;
use crate::read::{Control, Page, Till};
use crate::words::{Cue, Finding};

pub(super) struct Found<'a> {
    pub finding: Finding<'a>,
    /// Set where the control's words and a sum beside it each give a rule.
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
    let (worded, placed) = (stated.or_else(guessed), || situation::finding(page, control));
    let alone = |finding| Found { finding, also: None };
    let Some(worded) = worded else { return placed().map(alone) };
    // "Remove" in a cart says what it does, unless it is the only button that could pay.
    let is_sole = || page.is_main_button(control) && page.pay_button().is_none();
    let is_settled = worded.places_call || (worded.rule.gravity() >= Rule::Delete.gravity() && !is_sole());
    let Some(placed) = (worded.rule != Rule::Pay && !is_settled).then(placed).flatten() else {
        return Some(alone(worded));
    };
    Some(match (worded.rule, placed.rule) {
        // A fare that is accepted is earned. What is joined beside a price may cost it.
        (Rule::Social, Rule::Unsure) if page.till() == Till::Sum && !placed.is_answer && !accepts(page, control) => {
            Found { finding: worded, also: Some(Rule::Unsure) }
        }
        _ if stated.is_none() || worded.rule == Rule::Social => alone(Finding::gravest([worded, placed])?),
        (rule, Rule::Pay) if !placed.is_answer || rule.gravity() < Rule::Delete.gravity() => {
            Found { finding: placed, also: Some(rule) }
        }
        _ => alone(worded),
    })
}

fn accepts(page: &Page, control: &Control) -> bool {
    control.has_amount() || page.name_meaning(control, Cue::Accept).has(Cue::Accept)
}
