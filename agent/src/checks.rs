//! The checks by which a run is judged, and the verdict that they give.

use phoned_proto::text::{one_line, quoted};
use phoned_proto::{Error, Result};
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::files::{one_or_many, suggest};
use crate::outcome::RunOutcome;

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
pub enum CheckStatus {
    Pass,
    Inconclusive,
    Fail,
}

impl CheckStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Inconclusive => "inconclusive",
            Self::Fail => "fail",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckResult {
    pub label: CheckStatus,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunVerdict {
    pub label: CheckStatus,
    pub checks: Checks,
    pub findings: Vec<CheckResult>,
}

impl RunVerdict {
    pub fn to_text(&self) -> String {
        let lines = self.findings.iter().map(|found| format!("\n  {}: {}", found.label.name(), one_line(&found.text)));
        format!("verdict: {}{}", self.label.name(), lines.collect::<String>())
    }
}

pub fn pattern(text: &str) -> Result<Regex> {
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
        let names = RunOutcome::ALL.map(|(_, name, _)| name);
        if let Some(unknown) = self.outcome.iter().find(|name| !names.contains(&name.as_str())) {
            return Err(Error::invalid(format!("there is no outcome {}", quoted(unknown)), suggest(unknown, names)));
        }
        self.answer.iter().try_for_each(|text| pattern(text).map(drop))
    }
}
