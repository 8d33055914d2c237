//! Why a run is over.

use std::time::Duration;

use phoned_proto::{Error, Reason};

use crate::outcome::RunOutcome;

const WAITED: &str = "waited_seconds";

pub struct EndReason {
    pub outcome: RunOutcome,
    pub answer: String,
    pub hint: String,
    pub has_lost_lease: bool,
}

impl EndReason {
    pub fn new(outcome: RunOutcome, answer: impl Into<String>) -> Self {
        Self { outcome, answer: answer.into(), hint: String::new(), has_lost_lease: false }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

impl From<Error> for EndReason {
    fn from(error: Error) -> Self {
        let outcome = match error.reason {
            _ if error.facts.contains_key(WAITED) => RunOutcome::Unavailable,
            Reason::OwnerBusy | Reason::LeaseLost | Reason::OwnerTookApp => RunOutcome::Stopped,
            Reason::HumanRequired => RunOutcome::HumanRequired,
            _ => RunOutcome::Error,
        };
        let has_lost_lease = matches!(error.reason, Reason::LeaseLost | Reason::LeaseRequired);
        Self { has_lost_lease, ..Self::new(outcome, format!("{error} ({})", error.reason_name())).hint(error.hint) }
    }
}

/// The run has waited for the phone for as long as it may, and `obstacle` is still in its way.
pub fn waited_in_vain(obstacle: Error, patience: Duration) -> Error {
    let message = format!("the phone was not free within {} s: {obstacle}", patience.as_secs());
    Error::new(obstacle.reason, message, "try again later, or wait longer with --max-wait")
        .with(WAITED, patience.as_secs())
}

/// Whether no choice of the model's could get past `error`.
pub fn is_fatal(error: &Error) -> bool {
    use Reason::*;
    error.facts.contains_key(WAITED)
        || matches!(
            error.reason,
            LeaseLost
                | LeaseRequired
                | OwnerBusy
                | OwnerTookApp
                | BackgroundUnavailable
                | Unauthenticated
                | DaemonUnreachable
                | NoPhone
                | SeveralPhones
                | PhoneUnauthorized
                | PhoneClaimed
        )
}
