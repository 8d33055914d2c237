//! The ways in which a run can end, and their exit codes.

use serde::{Deserialize, Serialize};

/// The exit codes of a run that is done and has not passed its checks.
pub const CHECKS_FAILED: u8 = 10;
pub const INCONCLUSIVE: u8 = 11;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunOutcome {
    Done,
    Error,
    GaveUp,
    HumanRequired,
    Stuck,
    OverBudget,
    Mismatch,
    Stopped,
    Unavailable,
    Interrupted,
}

impl RunOutcome {
    /// Each outcome with its name and exit code. Code 2 is taken by a bad command line.
    pub const ALL: [(Self, &str, u8); 10] = [
        (Self::Done, "done", 0),
        (Self::Error, "error", 1),
        (Self::GaveUp, "gave_up", 3),
        (Self::HumanRequired, "human_required", 4),
        (Self::Stuck, "stuck", 5),
        (Self::OverBudget, "over_budget", 6),
        (Self::Mismatch, "mismatch", 7),
        (Self::Stopped, "stopped", 8),
        (Self::Unavailable, "unavailable", 9),
        (Self::Interrupted, "interrupted", 130),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(outcome, ..)| *outcome == self).map_or("", |(_, name, _)| name)
    }

    pub fn exit_code(self) -> u8 {
        Self::ALL.iter().find(|(outcome, ..)| *outcome == self).map_or(1, |(.., code)| *code)
    }
}
