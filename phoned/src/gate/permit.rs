//! The proof that an input has passed the gate.

use phoned_proto::{Error, Reason, Result};

use super::Turn;

/// Only the gate can build one, and every input to the phone takes one.
pub struct Permit<'a>(&'a Turn);

impl<'a> Permit<'a> {
    pub(super) fn new(turn: &'a Turn) -> Self {
        Self(turn)
    }

    /// Runs one input, if at this very moment the banner is up, the lease holds and there is no Pause.
    pub async fn send<T>(&self, input: impl Future<Output = Result<T>>) -> Result<T> {
        self.0.call.check()?;
        self.0.confirm_banner().await?;
        self.0.spend_request_id()?;
        self.0.call.start_input()?;
        self.0.observer.note_input();
        let outcome = input.await.map_err(|error| match error.reason {
            Reason::PhoneUnresponsive => Error::new(
                Reason::OutcomeUnknown,
                format!("{error}, so the input may or may not have reached the app"),
                "read the screen before trying again; do not repeat it blindly",
            ),
            _ => error,
        });
        if outcome.as_ref().map_or_else(|error| error.reason == Reason::OutcomeUnknown, |_| true) {
            self.0.note_sent();
        }
        outcome
    }
}
