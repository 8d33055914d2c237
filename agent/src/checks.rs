//! Decides whether a run did what was asked, from the screens that it read and never from what the model says it saw.

use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::{Element, Role, Screen};
use phoned_proto::{Error, Result};
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::files::{one_or_many, suggest};
use crate::record::{End, Event, Outcome, Step};
use crate::screen::{self, has_words};

/// Each kind of check is a list of texts, with a key in files and a flag.
macro_rules! checks {
    ($($(#[$about:meta])* $key:ident, $flag:literal, $value:literal;)*) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
        #[serde(default, deny_unknown_fields)]
        pub struct Checks {$(
            $(#[$about])*
            #[arg(long = $flag, id = $flag, value_name = $value, help_heading = "Checks")]
            #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
            pub $key: Vec<String>,
        )*}

        impl Checks {
            pub fn lists(&mut self) -> Vec<&mut Vec<String>> {
                vec![$(&mut self.$key),*]
            }
        }
    };
}

checks! {
    /// The answer matches this pattern, in any case
    answer, "expect", "REGEX";
    /// This text was on a screen
    reached, "reached", "TEXT";
    /// This text was on no screen
    never, "never", "TEXT";
    /// This text is on the last screen
    on_screen, "on-screen", "TEXT";
    /// A field on the last screen holds this text
    in_field, "in-field", "TEXT";
    /// The switch with this label was on when last seen
    switch_on, "switch-on", "LABEL";
    /// The switch with this label was off when last seen
    switch_off, "switch-off", "LABEL";
    /// This app came to the front
    app_reached, "app-reached", "APP";
    /// This app is in front at the end
    app_in_front, "app-in-front", "APP";
    /// These texts were on successive screens, in the order given
    milestones, "milestone", "TEXT";
    /// A step was refused for this reason, such as POLICY_DENIED
    refused, "refused", "REASON";
    /// The run ended in one of these ways [default: done]
    outcome, "outcome", "OUTCOME";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Pass,
    Inconclusive,
    Fail,
}

impl Label {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Inconclusive => "inconclusive",
            Self::Fail => "fail",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub label: Label,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub label: Label,
    pub checks: Checks,
    pub findings: Vec<Finding>,
}

impl Verdict {
    pub fn to_text(&self) -> String {
        let lines = self.findings.iter().map(|found| format!("\n  {}: {}", found.label.name(), one_line(&found.text)));
        format!("verdict: {}{}", self.label.name(), lines.collect::<String>())
    }
}

/// What a run read from the phone, and how it ended.
pub struct Evidence<'a> {
    /// Whole screens and the results of searches, in order.
    reads: Vec<(Option<&'a Screen>, Vec<&'a Element>)>,
    /// `None` if something may have changed since the last read.
    pub last: Option<&'a Screen>,
    verdicts: Vec<&'a str>,
    end: Option<&'a End>,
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
                    evidence.last = step.screen_after(before_call);
                    evidence.verdicts.push(&step.verdict);
                }
                Event::End(end) => evidence.end = Some(end),
                _ => {}
            }
        }
        evidence
    }

    /// The index of the first read from `start` on that shows `text`.
    fn first_showing(&self, text: &str, start: usize) -> Option<usize> {
        (start..self.reads.len()).find(|index| {
            let (screen, elements) = &self.reads[*index];
            shows(elements.iter().copied(), text)
                || screen.is_some_and(|screen| screen.toasts.iter().any(|toast| has_words(toast, text)))
        })
    }

    fn switch(&self, label: &str) -> Option<bool> {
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
fn shows<'a>(mut elements: impl Iterator<Item = &'a Element>, text: &str) -> bool {
    elements.any(|element| has_words(&element.label, text))
}

fn is_app(screen: &Screen, name: &str) -> bool {
    screen
        .app
        .iter()
        .flat_map(|app| [&app.package, &app.label])
        .any(|known| screen::folded(known) == screen::folded(name))
}

fn pattern(text: &str) -> Result<Regex> {
    RegexBuilder::new(text).case_insensitive(true).build().map_err(|error| {
        let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
        Error::invalid(format!("{} is not a pattern: {cause}", quoted(text)), "put \\ before any of .$()[]+*?")
    })
}

impl Checks {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn and(mut self, mut more: Self) -> Self {
        self.lists().into_iter().zip(more.lists()).for_each(|(list, more)| list.append(more));
        self
    }

    pub fn validate(&self) -> Result<()> {
        if self.clone().lists().iter().any(|list| list.iter().any(|text| text.trim().is_empty())) {
            return Err(Error::invalid(
                "a check is empty, so it would prove nothing",
                "give it a text, or leave it out",
            ));
        }
        let names = Outcome::ALL.map(|(_, name, _)| name);
        if let Some(unknown) = self.outcome.iter().find(|name| !names.contains(&name.as_str())) {
            return Err(Error::invalid(format!("there is no outcome {}", quoted(unknown)), suggest(unknown, names)));
        }
        self.answer.iter().try_for_each(|text| pattern(text).map(drop))
    }

    pub fn judge(&self, events: &[Event]) -> Verdict {
        let seen = Evidence::of(events);
        let outcome = seen.end.map_or(Outcome::Interrupted, |end| end.outcome);
        // A run that was cut off says nothing of how it would have ended.
        let was_cut = matches!(outcome, Outcome::Error | Outcome::Interrupted | Outcome::Stopped);
        let was_read = !seen.reads.is_empty();
        let mut findings = Vec::new();
        let mut find = |holds: Option<bool>, text: String| {
            let label = holds.map_or(Label::Inconclusive, |holds| if holds { Label::Pass } else { Label::Fail });
            findings.push(Finding { label, text });
        };
        let so_far = |holds: bool| (holds || (was_read && !was_cut)).then_some(holds);
        let at_end = |holds: &dyn Fn(&Screen) -> bool| seen.last.map(holds).and_then(so_far);

        let expected =
            if self.outcome.is_empty() { vec![Outcome::Done.name().to_owned()] } else { self.outcome.clone() };
        let is_expected = expected.iter().any(|name| name == outcome.name());
        if !is_expected || !self.outcome.is_empty() {
            let text = format!("the outcome is {} (it is {})", expected.join(" or "), outcome.name());
            find((is_expected || !was_cut).then_some(is_expected), text);
        }
        for wanted in &self.answer {
            let answer = seen.end.filter(|_| !was_cut).map(|end| end.answer.trim());
            let holds = answer.zip(pattern(wanted).ok()).map(|(answer, pattern)| pattern.is_match(answer));
            find(holds, format!("the answer matches /{}/", clipped(wanted, 100)));
        }
        for text in &self.reached {
            find(so_far(seen.first_showing(text, 0).is_some()), format!("{} was reached", quoted(text)));
        }
        for text in &self.never {
            find(was_read.then(|| seen.first_showing(text, 0).is_none()), format!("{} never showed", quoted(text)));
        }
        for text in &self.on_screen {
            find(at_end(&|last| shows(screen::showing(last), text)), format!("{} is on the last screen", quoted(text)));
        }
        for text in &self.in_field {
            let holds = |field: &Element| field.role() == Role::Field && has_words(&field.value, text);
            find(at_end(&|last| screen::showing(last).any(holds)), format!("a field holds {}", quoted(text)));
        }
        for (labels, is_on, word) in [(&self.switch_on, true, "on"), (&self.switch_off, false, "off")] {
            for label in labels {
                find(so_far(seen.switch(label) == Some(is_on)), format!("{} was last seen {word}", quoted(label)));
            }
        }
        for app in &self.app_reached {
            let holds = seen.reads.iter().any(|(screen, _)| screen.is_some_and(|screen| is_app(screen, app)));
            find(so_far(holds), format!("the app {} was reached", quoted(app)));
        }
        for app in &self.app_in_front {
            find(at_end(&|last| is_app(last, app)), format!("the app {} is in front", quoted(app)));
        }
        let mut next = Some(0);
        for (number, text) in (1..).zip(&self.milestones) {
            next = next.and_then(|start| seen.first_showing(text, start)).map(|index| index + 1);
            find(so_far(next.is_some()), format!("milestone {number}, {}, came in order", quoted(text)));
        }
        for reason in &self.refused {
            let holds =
                seen.verdicts.iter().any(|verdict| *verdict != Step::ALLOWED && verdict.eq_ignore_ascii_case(reason));
            find(so_far(holds), format!("a step was refused with {reason}"));
        }
        // That the model said it was done is no evidence.
        if outcome == Outcome::Done && is_expected && (Self { outcome: Vec::new(), ..self.clone() }).is_empty() {
            find(None, "no checks were given; `phone-agent verify` can add them".to_owned());
        }
        let label = findings.iter().map(|finding| finding.label).max().unwrap_or(Label::Inconclusive);
        Verdict { label, checks: self.clone(), findings }
    }
}
