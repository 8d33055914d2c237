//! What a run is to do, and how it will be judged.

use std::path::Path;

use phoned_proto::text::clipped;
use phoned_proto::v1::{AcquireLeaseRequest, AppFilter, Rule};
use phoned_proto::{Error, Result};
use serde::Deserialize;

use crate::checks::Checks;
use crate::config::{Mode, Settings};
use crate::event::Start;
use crate::files::{self, one_or_many};
use crate::macros::MacroStep;
use crate::record::RunRecord;
use crate::tools::arguments::named;

const MAX_GOAL_CHARS: usize = 20_000;
pub const MAX_NOTE_CHARS: usize = 200;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TaskSpec {
    pub version: Option<u32>,
    pub goal: String,
    /// Rules that the lease asks for.
    #[serde(deserialize_with = "one_or_many")]
    pub allow: Vec<String>,
    /// If any are listed, the only packages that may be read and driven.
    #[serde(deserialize_with = "one_or_many")]
    pub apps: Vec<String>,
    pub mode: Option<Mode>,
    pub max_steps: Option<u32>,
    /// Puts the phone in a known state first, with no model. What it sees is no evidence.
    pub setup: Vec<MacroStep>,
    pub checks: Checks,
    /// It works on the background display. Whoever starts it chooses that, and not its file.
    #[serde(skip)]
    pub background: bool,
}

impl TaskSpec {
    pub fn load(path: &Path) -> Result<Self> {
        let task: Self = files::read_toml(path)?;
        task.validate().map_err(|error| files::within(path, error))?;
        Ok(task)
    }

    /// The task of an earlier run. Its setup is not repeated.
    pub fn resuming(earlier: &RunRecord) -> Result<Self> {
        if earlier.is_running {
            return Err(Error::invalid("that run is still going", "stop it first, or wait for it"));
        }
        let Start { goal, allow, apps, mode, checks, background, .. } = earlier.start.clone();
        Ok(Self { goal, allow, apps, mode: Some(mode), checks, background, ..Self::default() })
    }

    pub fn validate(&self) -> Result<()> {
        if self.goal.trim().is_empty() {
            return Err(Error::invalid("there is no goal", "say what to do, such as \"Turn on Bluetooth\""));
        }
        if self.goal.chars().count() > MAX_GOAL_CHARS {
            return Err(Error::invalid("the goal is too long", format!("keep it to {MAX_GOAL_CHARS} characters")));
        }
        self.lease_request()?;
        MacroStep::validate_all(&self.setup)?;
        self.checks.validate()
    }

    /// The settings that the task has a view on.
    pub fn settings(&self) -> Settings {
        Settings { mode: self.mode, max_steps: self.max_steps, ..Settings::default() }
    }

    pub fn lease_request(&self) -> Result<AcquireLeaseRequest> {
        Ok(AcquireLeaseRequest { background: self.background, ..lease_request(&self.goal, &self.allow, &self.apps)? })
    }
}

pub fn lease_request(note: &str, allow: &[String], apps: &[String]) -> Result<AcquireLeaseRequest> {
    Ok(AcquireLeaseRequest {
        note: clipped(&note.split_whitespace().collect::<Vec<_>>().join(" "), MAX_NOTE_CHARS).into_owned(),
        allow: allow.iter().map(|name| named::<Rule>("rule", name).map(Into::into)).collect::<Result<_>>()?,
        apps: Some(AppFilter { only: apps.to_vec(), deny: Vec::new() }),
        ..Default::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documented_task_is_valid() {
        let manual = include_str!("../../docs/runs.md");
        let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
        files::parse_toml::<TaskSpec>(example).unwrap().validate().unwrap();
    }
}
