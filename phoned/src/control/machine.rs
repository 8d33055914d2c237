//! The lease and its queue, as a pure state machine: time comes in as an argument, and records go out in a list.

use std::collections::VecDeque;
use std::time::Duration;

use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::EntryKind;
use phoned_proto::{Error, Reason, Result, v1};
use tokio::time::Instant;

use super::claim::{Agent, Claim, Grant, TURN_KEPT, Wish, seconds};
use super::owner::{Card, Question};
use crate::store::{Letter, Record};

/// How long a holder may keep the phone once someone else waits for it.
pub const MAX_TENURE: Duration = Duration::from_secs(300);
/// How long a waiter's place is kept after its call has ended.
pub const PLACE_KEPT: Duration = Duration::from_secs(120);
/// How long a holder keeps its lease through a Pause.
pub const PAUSED_HOLD: Duration = Duration::from_secs(600);
const MAX_WAITERS: usize = 1000;
const REMEMBERED_ENDINGS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Released,
    Lapsed,
    TenureOver,
    PausedTooLong,
    Stopped,
    Revoked,
}

impl Ending {
    fn describe(self) -> &'static str {
        match self {
            Self::Released => "the lease was released",
            Self::Lapsed => "the lease lapsed, unused",
            Self::TenureOver => "the lease ended, because others had waited five minutes",
            Self::PausedTooLong => "the lease ended after ten minutes of Pause",
            Self::Stopped => "the owner pressed Stop",
            Self::Revoked => "the lease ended with its token",
        }
    }
}

#[derive(Debug)]
struct Ended {
    id: String,
    agent: Agent,
    how: Ending,
    /// How many inputs the phone had had by then; the most there can be once its agent has let go.
    inputs: u64,
    apps: Vec<v1::AppFilter>,
}

#[derive(Debug, Default)]
pub struct Machine {
    /// `None` when unattended: nothing is asked of the owner.
    pub(super) countdown: Option<Duration>,
    pub(super) holder: Option<Claim>,
    pub(super) queue: VecDeque<Claim>,
    pub(super) paused_since: Option<Instant>,
    pub(super) busy_until: Option<Instant>,
    /// Until then, a free phone passes to a waiter with no new countdown.
    pub(super) handover_until: Option<Instant>,
    pub(super) card: Option<Card>,
    pub(super) question: Option<Question>,
    pub(super) letters: Vec<Letter>,
    /// Numbers cards, questions and letters.
    pub(super) last_id: u64,
    /// Rises whenever a waiter, the timer or the overlay should look again.
    pub(super) revision: u64,
    pub(super) records: Vec<Record>,
    ended: VecDeque<Ended>,
    inputs: u64,
}

impl Machine {
    /// `None` means that the agent waits, until [`Self::decision`] says otherwise; then [`Self::stop_waiting`] is due.
    pub fn ask(&mut self, now: Instant, agent: &Agent, wish: Wish, new_id: String) -> Result<Option<Grant>> {
        self.check_not_busy(now)?;
        self.revision += 1;
        if let Some(holder) = self.holder.as_mut().filter(|holder| holder.agent == *agent) {
            holder.take(wish);
            holder.last_call_ended = now;
            return Ok(Some(holder.tell()));
        }
        if self.position(agent).is_none() {
            if self.queue.len() >= MAX_WAITERS {
                return Err(Error::new(
                    Reason::Overloaded,
                    format!("{MAX_WAITERS} agents are waiting already"),
                    "try later",
                ));
            }
            self.queue.push_back(Claim::new(new_id, agent.clone(), now));
        }
        if let Some(waiter) = self.queue.iter_mut().find(|waiter| waiter.agent == *agent) {
            waiter.take(wish);
            waiter.calls += 1;
        }
        Ok(None)
    }

    /// `None` while the agent still waits.
    pub fn decision(&mut self, now: Instant, agent: &Agent) -> Option<Result<Grant>> {
        if let Some(holder) = self.holder.as_mut().filter(|holder| holder.agent == *agent) {
            return Some(Ok(holder.tell()));
        }
        let left = || Err(Error::new(Reason::LeaseLost, "this agent left the queue", "ask again"));
        self.position(agent).is_none().then(|| self.check_not_busy(now).and_then(|()| left()))
    }

    pub fn stop_waiting(&mut self, now: Instant, agent: &Agent, answered: bool) {
        if let Some(waiter) = self.queue.iter_mut().find(|waiter| waiter.agent == *agent) {
            (waiter.calls, waiter.last_call_ended, waiter.will_return) =
                (waiter.calls.saturating_sub(1), now, answered);
            self.revision += 1;
        }
    }

    /// Whether the queue stands still until the owner acts.
    pub fn is_obstructed(&self) -> bool {
        self.paused_since.is_some() || self.card.as_ref().is_some_and(|card| card.needs_unlock)
    }

    /// Why a waiter is still waiting.
    pub fn obstacle(&self, agent: &Agent) -> Error {
        let position = self.position(agent).unwrap_or_default() + 1;
        let (reason, why) = match (&self.holder, &self.card) {
            _ if self.paused_since.is_some() => (Reason::Paused, "the owner has paused the phone".to_owned()),
            (_, Some(card)) if card.needs_unlock => {
                (Reason::PhoneLocked, "the phone is locked, and asks its owner to unlock it".to_owned())
            }
            (_, Some(_)) => (Reason::Queued, "the phone is counting down for its owner".to_owned()),
            (Some(holder), _) if holder.note.is_empty() => {
                (Reason::Queued, format!("{} has the phone", one_line(&holder.agent.name)))
            }
            (Some(holder), _) => {
                (Reason::Queued, format!("{} has the phone ({})", one_line(&holder.agent.name), quoted(&holder.note)))
            }
            (None, None) => (Reason::Queued, "the phone is changing hands".to_owned()),
        };
        let hint = "ask again under the same agent name within two minutes to keep your place";
        Error::new(reason, format!("{why}; you are number {position} in the queue"), hint)
            .with("position", position)
            .with("agent", &agent.name)
    }

    pub fn renew(&mut self, now: Instant, principal: &str, id: &str, note: &str) -> Result<v1::Lease> {
        self.revision += 1;
        let holder = self.held(principal, id)?;
        holder.take(Wish { note: note.to_owned(), ..Wish::default() });
        holder.last_call_ended = now;
        Ok(holder.lease())
    }

    /// Gives up the lease `id` or, if that is empty, whatever the agent holds or waits for.
    pub fn release(&mut self, now: Instant, agent: &Agent, id: &str) -> bool {
        let is_meant = |id_of: &str, of: &Agent| {
            if id.is_empty() { of == agent } else { id_of == id && of.principal == agent.principal }
        };
        // Whoever lets go on purpose expects nothing of the screen next time.
        for ended in self.ended.iter_mut().filter(|ended| is_meant(&ended.id, &ended.agent)) {
            ended.inputs = u64::MAX;
        }
        self.remove(now, |claim| is_meant(&claim.id, &claim.agent), Ending::Released)
    }

    pub fn revoke(&mut self, now: Instant, principal: &str) {
        self.remove(now, |claim| claim.agent.principal == principal, Ending::Revoked);
    }

    pub fn end_call(&mut self, now: Instant, id: &str) {
        if let Some(holder) = self.holder.as_mut().filter(|holder| holder.id == id) {
            (holder.calls, holder.last_call_ended) = (holder.calls.saturating_sub(1), now);
            self.revision += 1;
        }
    }

    /// Whether that lease may drive at this moment.
    pub fn check(&mut self, principal: &str, id: &str) -> Result<&mut Claim> {
        let is_paused = self.paused_since.is_some();
        let holder = self.held(principal, id)?;
        if is_paused { Err(super::paused()) } else { Ok(holder) }
    }

    pub fn start_input(&mut self, principal: &str, id: &str) -> Result<()> {
        self.check(principal, id)?.has_driven = true;
        self.inputs += 1;
        Ok(())
    }

    pub fn held(&mut self, principal: &str, id: &str) -> Result<&mut Claim> {
        if id.is_empty() {
            let hint = "call LeaseService/AcquireLease, and put the id that it returns in the \"lease\" field";
            return Err(Error::new(Reason::LeaseRequired, "driving the phone needs a lease", hint));
        }
        let lost = || {
            let ending = self.ended.iter().find(|ended| ended.id == id && ended.agent.principal == principal);
            let why = ending.map_or("this token holds no such lease", |ended| ended.how.describe());
            Error::new(Reason::LeaseLost, why, "acquire a new lease, and read the screen before going on")
        };
        self.holder.as_mut().filter(|holder| holder.id == id && holder.agent.principal == principal).ok_or_else(lost)
    }

    /// Whose lease that is, or was.
    pub fn agent_of(&self, principal: &str, id: &str) -> Option<&Agent> {
        let holder = self.holder.iter().map(|holder| (&holder.id, &holder.agent));
        let mut leases = holder.chain(self.ended.iter().map(|ended| (&ended.id, &ended.agent)));
        leases.find(|(id_of, agent)| *id_of == id && agent.principal == principal).map(|(_, agent)| agent)
    }

    /// Ends what is over by `now`, and offers a free phone to the next in line.
    pub fn advance(&mut self, now: Instant) {
        let waiters = self.queue.len();
        self.queue.retain(|waiter| waiter.calls > 0 || now < waiter.last_call_ended + PLACE_KEPT);
        self.revision += u64::from(self.queue.len() < waiters);
        if let Some((_, how)) = self.holder_deadlines(now).find(|(deadline, _)| now >= *deadline) {
            self.end(now, how);
        }
        self.expire_question(now);
        self.offer(now);
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let absent = self.queue.iter().filter(|waiter| waiter.calls == 0);
        let places = absent.flat_map(|waiter| [TURN_KEPT, PLACE_KEPT].map(|kept| waiter.last_call_ended + kept));
        let owner = [
            self.card.as_ref().and_then(|card| card.ends),
            self.question.as_ref().map(|question| question.ends),
            self.handover_until,
        ];
        let holder = self.holder_deadlines(now).map(|(deadline, _)| deadline);
        places.chain(holder).chain(owner.into_iter().flatten()).filter(|deadline| *deadline > now).min()
    }

    pub fn sharing(&self, now: Instant) -> v1::Sharing {
        v1::Sharing {
            holder: self.holder.as_ref().map(|holder| holder.driver(now)),
            queue: self.queue.iter().map(|waiter| waiter.driver(now)).collect(),
            paused: self.paused_since.is_some(),
            busy_seconds: self.busy_until.map_or(0, |until| seconds(until.saturating_duration_since(now))),
            asking: self.asking(),
            unattended: self.countdown.is_none(),
        }
    }

    pub(super) fn grant(&mut self, now: Instant, position: usize) {
        let Some(mut waiter) = self.queue.remove(position) else { return };
        let last = self.ended.iter().rfind(|ended| ended.agent == waiter.agent);
        let others_drove = last.is_some_and(|last| last.how != Ending::Released && last.inputs < self.inputs);
        // A lapse must not widen what the agent had confined itself to.
        let kept =
            last.filter(|last| last.how == Ending::Lapsed && last.inputs != u64::MAX).map(|last| last.apps.clone());
        for filter in kept.unwrap_or_default() {
            waiter.take(Wish { apps: Some(filter), ..Wish::default() });
        }
        self.forward_letters(&waiter.agent);
        let mut text = "took the phone".to_owned();
        if !waiter.note.is_empty() {
            text = format!("{text}: {}", quoted(&waiter.note));
        }
        if !waiter.allowed.is_empty() {
            text = format!(
                "{text}, allowed to {}",
                waiter.allowed.iter().map(|rule| rule.name()).collect::<Vec<_>>().join(", ")
            );
        }
        self.records.push(Record::new(EntryKind::Lease, Some(&waiter.agent), text));
        self.holder = Some(Claim { since: now, calls: 0, last_call_ended: now, others_drove, ..waiter });
        (self.card, self.handover_until) = (None, None);
        self.revision += 1;
    }

    pub(super) fn end(&mut self, now: Instant, how: Ending) {
        let Some(Claim { id, agent, apps, .. }) = self.holder.take() else { return };
        self.records.push(Record::new(EntryKind::Lease, Some(&agent), how.describe()));
        if self.ended.len() >= REMEMBERED_ENDINGS {
            self.ended.pop_front();
        }
        self.ended.push_back(Ended { id, agent, how, inputs: self.inputs, apps });
        let is_awaited = self.paused_since.is_none() && self.queue.iter().any(|waiter| waiter.is_present(now));
        self.handover_until = is_awaited.then_some(now + TURN_KEPT);
        self.question = None;
        self.revision += 1;
    }

    fn remove(&mut self, now: Instant, is_meant: impl Fn(&Claim) -> bool, how: Ending) -> bool {
        let waiters = self.queue.len();
        self.queue.retain(|waiter| !is_meant(waiter));
        let is_holder = self.holder.as_ref().is_some_and(is_meant);
        if is_holder {
            self.end(now, how);
        }
        self.revision += 1;
        is_holder || self.queue.len() < waiters
    }

    fn position(&self, agent: &Agent) -> Option<usize> {
        self.queue.iter().position(|waiter| waiter.agent == *agent)
    }

    /// A Pause stops the holder's own clocks, since it cannot use the time.
    fn holder_deadlines(&self, now: Instant) -> impl Iterator<Item = (Instant, Ending)> + use<> {
        let deadlines = match (&self.holder, self.paused_since) {
            (None, _) => [None, None],
            (Some(_), Some(paused)) => [Some((paused + PAUSED_HOLD, Ending::PausedTooLong)), None],
            (Some(holder), None) => {
                let waiter = self.queue.iter().find(|waiter| waiter.is_present(now));
                [
                    (holder.calls == 0).then_some((holder.last_call_ended + holder.ttl, Ending::Lapsed)),
                    waiter.map(|waiter| (holder.since.max(waiter.since) + MAX_TENURE, Ending::TenureOver)),
                ]
            }
        };
        deadlines.into_iter().flatten()
    }
}
