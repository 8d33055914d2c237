//! The parts of an action that each have the display, and at most one approval, to themselves.

use std::sync::Arc;

use phoned_proto::Result;

use super::{Driver, Step};
use crate::privacy::Snapshot;

impl Driver<'_> {
    /// Makes `attempt` with the display to itself, and again after an approval, which covers nothing outside it.
    pub async fn stage<T, F: Future<Output = Result<T>>>(&self, attempt: impl Fn() -> F) -> Result<T> {
        let run = self.run;
        let serial = run.gate.serial_locks.lock().entry(run.view().standing.display).or_default().clone();
        // The lock is let go while the owner makes up their mind.
        let attempt = || async {
            let mut draft = serial.lock().await;
            run.approvals.lock().draft = draft.take();
            let outcome = attempt().await;
            *draft = run.approvals.lock().draft.take();
            outcome
        };
        run.with_approvals(self.step.effect, attempt).await
    }

    /// Says that the caller's declared effect is that of another stage than this one.
    pub fn waive_effect(&self) {
        self.run.waive_effect();
    }

    /// Whether an input of this stage has needed a rule. Such an input is never made again to correct it.
    pub fn has_met_rule(&self) -> bool {
        self.run.has_met_rule()
    }

    pub fn check_caller(&self) -> Result<()> {
        self.run.check_caller()
    }

    /// For an action inside this one, whose screen the caller does not get.
    pub fn unshown(&self) -> Self {
        let step = Step { is_shown: false, ..self.step };
        Self { reader: self.reader.clone(), step, canvas: Arc::default(), ..*self }
    }

    /// The newest read, as the caller may see it.
    pub async fn latest(&self) -> Option<Arc<Snapshot>> {
        Some(self.view().narrow(self.reader.latest()?).await)
    }

    /// `last`, if it is a dump that no input has followed, and otherwise a fresh read. A dump takes seconds.
    pub async fn look_unless(&self, last: Option<Arc<Snapshot>>) -> Result<Arc<Snapshot>> {
        match last.filter(|last| last.is_dump() && last.started > self.reader.last_input()) {
            Some(last) => self.check_drivable(&last).map(|()| last),
            None => self.look().await,
        }
    }
}
