//! Why a run is over.

use phoned_proto::{Error, Reason};

use crate::outcome::RunOutcome;

pub struct EndReason {
    pub outcome: RunOutcome,
    pub answer: String,
    pub hint: String,
}

impl EndReason {
    pub fn new(outcome: RunOutcome, answer: impl Into<String>) -> Self {
        Self { outcome, answer: answer.into(), hint: String::new() }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

impl From<Error> for EndReason {
    fn from(error: Error) -> Self {
        let outcome = match error.reason {
            Reason::OwnerBusy | Reason::LeaseLost => RunOutcome::Stopped,
            Reason::HumanRequired => RunOutcome::HumanRequired,
            _ => RunOutcome::Error,
        };
        Self::new(outcome, format!("{error} ({})", error.reason_name())).hint(error.hint)
    }
}

/// Whether no choice of the model's could get past `error`.
pub fn is_fatal(error: &Error) -> bool {
    use Reason::*;
    matches!(
        error.reason,
        LeaseLost
            | LeaseRequired
            | OwnerBusy
            | Unauthenticated
            | DaemonUnreachable
            | NoPhone
            | SeveralPhones
            | PhoneUnauthorized
            | PhoneClaimed
    )
}
