//! A call that changes something or asks the owner, and has no lease.

use std::sync::Arc;

use phoned_proto::Result;
use tokio::time::{Instant, sleep_until};

use super::{Control, ControlState};
use crate::lease::{self, Approval, Question};
use crate::store::{Agent, random_hex};

pub struct UnleasedCall {
    control: Arc<Control>,
    agent: Agent,
    /// The mailbox's count when the call began.
    times_heeded: u64,
}

impl Control {
    pub fn enter_unleased(self: &Arc<Self>, agent: &Agent) -> UnleasedCall {
        let times_heeded = self.state.lock().mailbox.times_heeded;
        UnleasedCall { control: self.clone(), agent: agent.clone(), times_heeded }
    }
}

impl UnleasedCall {
    fn check_in(&self, state: &ControlState, now: Instant) -> Result<()> {
        if state.is_paused {
            return Err(lease::paused());
        }
        state.check_welcome(now, &self.agent)?;
        state.mailbox.check(&self.agent, self.times_heeded)
    }

    /// Whether it may go on: there is no Pause, no Stop and no eviction, and it has heeded the owner.
    pub fn check(&self) -> Result<()> {
        self.control.update(|state, now| self.check_in(state, now))
    }

    /// The last check of a change. What the agent had left the owner to answer was asked before it, and is void.
    pub fn start_change(&self) -> Result<()> {
        self.control.update(|state, now| self.check_in(state, now).map(|()| state.requests.drop_left(&self.agent)))
    }

    /// As [`super::LeasedCall::ask_owner`].
    pub async fn ask_owner(&self, question: Question, leave_at: Option<Instant>) -> Result<Approval> {
        let id = self.control.update(|state, now| {
            self.check_in(state, now)?;
            state.requests.put(now, &self.agent, question, random_hex(8))
        })?;
        let mut shown = ShownRequest { control: &self.control, id, outcome: None };
        let decision = |state: &mut ControlState, now| match self.check_in(state, now) {
            Ok(()) => state.requests.answer_to(id).map(Ok),
            Err(error) => Some(Err(error)),
        };
        let approval = tokio::select! {
            biased;
            decided = self.control.until(decision) => decided?,
            () = sleep_until(leave_at.unwrap_or_else(Instant::now)), if leave_at.is_some() => {
                self.control.update(|state, now| self.check_in(state, now).map(|()| state.requests.leave(id)))?
            }
        };
        Ok(shown.outcome.insert(approval).clone())
    }
}

struct ShownRequest<'a> {
    control: &'a Control,
    id: u64,
    outcome: Option<Approval>,
}

impl Drop for ShownRequest<'_> {
    fn drop(&mut self) {
        if self.outcome != Some(Approval::Pending) {
            self.control.update(|state, _| state.requests.withdraw(self.id, self.outcome.is_none()));
        }
    }
}
