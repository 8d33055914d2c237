//! What happens in a run. Each event is a line of the run's record, and is shown to its operator.

use phoned_proto::text::one_line;
use phoned_proto::v1::{Element, Point, Screen};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::checks::{Checks, RunVerdict};
use crate::config::Mode;
use crate::outcome::RunOutcome;
use crate::speaker::Speaker;
use crate::usage::Usage;

/// In place of a password that was typed as it is.
pub const HIDDEN: &str = "[hidden]";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Start(Box<Start>),
    /// A read that was no step: at the start and the end, and after a wait.
    Seen {
        screen: Box<Screen>,
    },
    /// Written before a tool is called. One with no step after it may or may not have reached the phone.
    Intent {
        step: u32,
        choice: Choice,
    },
    Step(Box<Step>),
    Words {
        from: Speaker,
        text: String,
    },
    /// The agent's own remark: a wait, a retry, a warning.
    Notice {
        text: String,
    },
    End(End),
    Verdict(RunVerdict),
    /// From a later version.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    pub version: u32,
    pub id: String,
    pub time: String,
    pub goal: String,
    /// Empty for a macro with no model behind it.
    pub model: String,
    pub mode: Mode,
    pub allow: Vec<String>,
    pub apps: Vec<String>,
    pub checks: Checks,
    /// The id of the run that this one continues.
    pub resumes: Option<String>,
    /// It works on the background display, and so does a run that resumes it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub background: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    /// Empty if the reply was no call.
    pub tool: String,
    pub arguments: Value,
    /// The call in words, with a ref replaced by its label.
    pub summary: String,
    /// What the model wrote beside it.
    pub thought: String,
}

/// One decision: what there was to choose from, what was chosen, whether it was let through, and what came of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub step: u32,
    pub candidates: Vec<Candidate>,
    pub choice: Choice,
    /// `allowed`, `declined`, `not_run`, `garbled`, or an error's reason such as `POLICY_DENIED`.
    pub verdict: String,
    pub outcome: StepResult,
    pub usage: Usage,
}

impl Step {
    pub const ALLOWED: &str = "allowed";
    pub const DECLINED: &str = "declined";
    pub const NOT_RUN: &str = "not_run";
    pub const GARBLED: &str = "garbled";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub r#ref: u32,
    pub name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StepResult {
    /// In full, as the model first got it.
    pub text: String,
    pub capsule: String,
    pub screen: Option<Screen>,
    pub found: Vec<Element>,
    pub target: Option<Element>,
    pub point: Option<Point>,
    /// For `do`: one for each step that was done, with its target where that is known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps_done: Vec<Option<Element>>,
    pub changed: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct End {
    pub outcome: RunOutcome,
    /// The answer, or why there is none.
    pub answer: String,
    #[serde(default)]
    pub hint: String,
    pub steps: u32,
    /// The model's replies. Zero in a record that did not count them.
    #[serde(default)]
    pub turns: u32,
    pub usage: Usage,
    /// An estimate of what the provider did not count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uncounted: Option<Usage>,
    pub seconds: f64,
}

impl End {
    pub fn totals(&self) -> String {
        let Self { outcome, steps, turns, usage, seconds, .. } = self;
        let (tokens, cost) = (usage.tokens(), usage.cost_text());
        let plural = if *steps == 1 { "" } else { "s" };
        let used = if tokens == 0 { String::new() } else { format!(" ({} cached), cost {cost}", usage.cached) };
        let turns = if (1..*steps).contains(turns) { format!(" in {turns} turns") } else { String::new() };
        format!("{}: {steps} step{plural}{turns}, {tokens} tokens{used}, {seconds:.1} s", outcome.name())
    }
}

impl Event {
    /// For a terminal, where it stays text. `None` for what is not worth a line.
    pub fn to_text(&self) -> Option<String> {
        Some(match self {
            Self::Intent { step, choice } => format!("{step:>2}. {}", one_line(&choice.summary)),
            Self::Step(step) => format!("    {}", one_line(&step.outcome.capsule)),
            Self::Words { from, text } => format!("    the {} says: {}", from.name(), one_line(text)),
            Self::Notice { text } => format!("    note: {}", one_line(text)),
            Self::End(end) => end.totals(),
            Self::Verdict(verdict) => verdict.to_text(),
            Self::Start(_) | Self::Seen { .. } | Self::Unknown => return None,
        })
    }
}
