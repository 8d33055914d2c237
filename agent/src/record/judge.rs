//! Decides whether a run did what was asked, from the screens that it read and never from what the model says it saw.

use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{Element, Role, Screen};

use super::evidence::{Evidence, shows};
use crate::checks::{CheckResult, CheckStatus, Checks, RunVerdict, pattern};
use crate::event::{Event, Step};
use crate::outcome::RunOutcome;
use crate::screen::{self, has_words};

pub fn judge(checks: &Checks, events: &[Event]) -> RunVerdict {
    let seen = Evidence::of(events);
    let outcome = seen.end.map_or(RunOutcome::Interrupted, |end| end.outcome);
    // A run that was cut off says nothing of how it would have ended.
    let was_cut = matches!(outcome, RunOutcome::Error | RunOutcome::Interrupted | RunOutcome::Stopped);
    let was_read = !seen.reads.is_empty();
    let mut findings = Vec::new();
    let mut find = |holds: Option<bool>, text: String| {
        let label =
            holds.map_or(CheckStatus::Inconclusive, |holds| if holds { CheckStatus::Pass } else { CheckStatus::Fail });
        findings.push(CheckResult { label, text });
    };
    let so_far = |holds: bool| (holds || (was_read && !was_cut)).then_some(holds);
    let at_end = |holds: &dyn Fn(&Screen) -> bool| seen.last.map(holds).and_then(so_far);

    let expected =
        if checks.outcome.is_empty() { vec![RunOutcome::Done.name().to_owned()] } else { checks.outcome.clone() };
    let is_expected = expected.iter().any(|name| name == outcome.name());
    if !is_expected || !checks.outcome.is_empty() {
        let text = format!("the outcome is {} (it is {})", expected.join(" or "), outcome.name());
        find((is_expected || !was_cut).then_some(is_expected), text);
    }
    for wanted in &checks.answer {
        let answer = seen.end.filter(|_| !was_cut).map(|end| end.answer.trim());
        let holds = answer.zip(pattern(wanted).ok()).map(|(answer, pattern)| pattern.is_match(answer));
        find(holds, format!("the answer matches /{}/", clipped(wanted, 100)));
    }
    for text in &checks.reached {
        find(so_far(seen.first_showing(text, 0).is_some()), format!("{} was reached", quoted(text)));
    }
    for text in &checks.never {
        find(was_read.then(|| seen.first_showing(text, 0).is_none()), format!("{} never showed", quoted(text)));
    }
    for text in &checks.on_screen {
        find(at_end(&|last| shows(screen::showing(last), text)), format!("{} is on the last screen", quoted(text)));
    }
    for text in &checks.in_field {
        let holds = |field: &Element| field.role() == Role::Field && has_words(&field.value, text);
        find(at_end(&|last| screen::showing(last).any(holds)), format!("a field holds {}", quoted(text)));
    }
    for (labels, is_on, word) in [(&checks.switch_on, true, "on"), (&checks.switch_off, false, "off")] {
        for label in labels {
            find(so_far(seen.switch(label) == Some(is_on)), format!("{} was last seen {word}", quoted(label)));
        }
    }
    for app in &checks.app_reached {
        let holds = seen.reads.iter().any(|(screen, _)| screen.is_some_and(|screen| is_app(screen, app)));
        find(so_far(holds), format!("the app {} was reached", quoted(app)));
    }
    for app in &checks.app_in_front {
        find(at_end(&|last| is_app(last, app)), format!("the app {} is in front", quoted(app)));
    }
    let mut next = Some(0);
    for (number, text) in (1..).zip(&checks.milestones) {
        next = next.and_then(|start| seen.first_showing(text, start)).map(|index| index + 1);
        find(so_far(next.is_some()), format!("milestone {number}, {}, came in order", quoted(text)));
    }
    for reason in &checks.refused {
        let holds =
            seen.verdicts.iter().any(|verdict| *verdict != Step::ALLOWED && verdict.eq_ignore_ascii_case(reason));
        find(so_far(holds), format!("a step was refused with {reason}"));
    }
    // That the model said it was done is no evidence.
    if outcome == RunOutcome::Done && is_expected && (Checks { outcome: Vec::new(), ..checks.clone() }).is_empty() {
        find(None, "no checks were given; `phone-agent verify` can add them".to_owned());
    }
    let label = findings.iter().map(|finding| finding.label).max().unwrap_or(CheckStatus::Inconclusive);
    RunVerdict { label, checks: checks.clone(), findings }
}

fn is_app(screen: &Screen, name: &str) -> bool {
    screen
        .app
        .iter()
        .flat_map(|app| [&app.package, &app.label])
        .any(|known| screen::folded(known) == screen::folded(name))
}
