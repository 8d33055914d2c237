//! A call that runs under a lease.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phoned_policy::Rule;
use phoned_proto::v1::EntryKind;
use phoned_proto::{Error, Result};
use tokio::time::{Instant, sleep_until};

use super::{Control, ControlState, Standing};
use crate::device::DisplayId;
use crate::lease::{Approval, Claim, Extent, Grantor, Notices, Question};
use crate::store::{Agent, Record};

/// The lease cannot lapse while this lasts.
pub struct LeasedCall {
    control: Arc<Control>,
    display: DisplayId,
    id: String,
    pub agent: Agent,
    /// The mailbox's count when the call began.
    times_heeded: u64,
}

impl Control {
    pub fn enter(self: &Arc<Self>, of: &Standing, id: &str) -> Result<LeasedCall> {
        self.update(|state, now| {
            let holder = state.display(now, of.display).held(&of.agent.principal, id)?;
            holder.calls += 1;
            let (agent, times_heeded) = (holder.agent.clone(), state.mailbox.times_heeded);
            Ok(LeasedCall { control: self.clone(), display: of.display, id: id.to_owned(), agent, times_heeded })
        })
    }
}

impl LeasedCall {
    fn held<'a>(&self, state: &'a mut ControlState, now: Instant) -> Result<&'a mut Claim> {
        state.display(now, self.display).held(&self.agent.principal, &self.id)
    }

    fn check_in(&self, state: &mut ControlState, now: Instant) -> Result<()> {
        state.display(now, self.display).check(&self.agent.principal, &self.id)?;
        state.mailbox.check(&self.agent, self.times_heeded)
    }

    /// Whether the holder may drive: it has the lease, there is no Pause, and it has heeded the owner.
    pub fn check(&self) -> Result<()> {
        self.control.update(|state, now| self.check_in(state, now))
    }

    /// As [`Self::check`], for an input that may change the screen, of which a lapsed holder must then be told.
    pub fn start_input(&self) -> Result<()> {
        self.control.update(|state, now| {
            self.check_in(state, now)?;
            state.requests.drop_left(&self.agent);
            state.display(now, self.display).start_input(&self.agent.principal, &self.id)
        })
    }

    /// Whether the lease is still held, Pause or no Pause.
    pub fn check_held(&self) -> Result<()> {
        self.control.update(|state, now| self.held(state, now).map(drop))
    }

    /// Pauses the phone, unless it is paused already, so that the caller knows whose Pause it is.
    pub fn pause(&self) -> Result<()> {
        let record = Record::paused_by(&self.agent);
        self.control.update(|state, now| self.check_in(state, now).map(|()| state.pause(now, record)))
    }

    /// Ends once the phone is not paused.
    pub async fn resumed(&self) {
        self.control.until(|state, _| (!state.is_paused).then_some(())).await;
    }

    /// Ends when the lease does, with the reason.
    pub async fn lost(&self) -> Error {
        self.control.until(|state, now| self.held(state, now).err()).await
    }

    /// Ends at Pause or when the lease does, with the reason. Talk stops only what has not begun.
    pub async fn interruption(&self) -> Error {
        self.control
            .until(|state, now| state.display(now, self.display).check(&self.agent.principal, &self.id).err())
            .await
    }

    pub fn has_driven(&self) -> bool {
        self.control.update(|state, now| self.held(state, now).is_ok_and(|holder| holder.has_driven))
    }

    pub fn is_allowed(&self, rule: Rule) -> bool {
        self.control.update(|state, now| self.held(state, now).is_ok_and(|holder| holder.allowed.contains_key(&rule)))
    }

    /// Those of `rules` that the lease has for an act of that `extent`, and how it came by each.
    pub fn grants(&self, rules: &BTreeSet<Rule>, extent: &Extent) -> BTreeMap<Rule, Grantor> {
        self.control.update(|state, now| {
            let Ok(Claim { allowed, limits, .. }) = self.held(state, now) else { return BTreeMap::new() };
            let covers = |(rule, _): &(Rule, Grantor)| rules.contains(rule) && limits.allow(*rule, extent);
            allowed.clone().into_iter().filter(covers).collect()
        })
    }

    /// Names the lease and what it is held for. An approval holds only for as long as this stays the same.
    pub fn purpose(&self) -> (String, u32) {
        let number = self.control.update(|state, now| self.held(state, now).map(|holder| holder.purpose_number));
        (self.id.clone(), number.unwrap_or_default())
    }

    /// Changes what the banner says.
    pub fn notice(&self, change: impl FnOnce(&mut Notices)) {
        self.control.update(|state, now| {
            let is_new = self.held(state, now).is_ok_and(|Claim { notices, .. }| {
                let before = notices.clone();
                change(notices);
                *notices != before
            });
            state.display(now, self.display).revision += u64::from(is_new);
        });
    }

    /// For a change that is not made on the screen. See [`Machine::drop_left_question`](crate::lease::Machine).
    pub fn start_change(&self) -> Result<()> {
        self.control.update(|state, now| {
            self.check_in(state, now)?;
            state.requests.drop_left(&self.agent);
            state.display(now, self.display).drop_left_question();
            Ok(())
        })
    }

    /// Asks on the phone, and afar. The question comes down if the future is dropped, or the owner talks instead of answering.
    /// At `leave_at` it is left up, for a later call that asks the same.
    pub async fn ask_owner(&self, question: Question, leave_at: Option<Instant>) -> Result<Approval> {
        let text = question.text.clone();
        let id = self.control.update(|state, now| {
            state.display(now, self.display).put_question(now, &self.agent.principal, &self.id, question)
        })?;
        let mut shown = ShownQuestion { call: self, id, text, outcome: None };
        let decision = |state: &mut ControlState, now| match self.check_in(state, now) {
            Ok(()) => state.display(now, self.display).answer_to(id).map(Ok),
            Err(error) => Some(Err(error)),
        };
        let approval = tokio::select! {
            biased;
            decided = self.control.until(decision) => decided?,
            () = sleep_until(leave_at.unwrap_or_else(Instant::now)), if leave_at.is_some() => {
                self.control.update(|state, now| {
                    self.check_in(state, now).map(|()| state.display(now, self.display).leave_question(id))
                })?
            }
        };
        Ok(shown.outcome.insert(approval).clone())
    }
}

impl Drop for LeasedCall {
    fn drop(&mut self) {
        self.control.update(|state, now| state.display(now, self.display).end_call(now, &self.id));
    }
}

struct ShownQuestion<'a> {
    call: &'a LeasedCall,
    id: u64,
    text: String,
    outcome: Option<Approval>,
}

impl Drop for ShownQuestion<'_> {
    fn drop(&mut self) {
        if self.outcome == Some(Approval::Pending) {
            return;
        }
        let LeasedCall { control, display, agent, .. } = self.call;
        control.update(|state, now| state.display(now, *display).withdraw_question(self.id));
        if self.outcome.is_none() {
            let text = format!("abandoned the approval: {}", self.text);
            control.journal.write(Record::new(EntryKind::Refusal, Some(agent), text));
        }
    }
}
