//! The lease and its queue, as a pure state machine: time comes in as an argument.

use std::collections::VecDeque;
use std::time::Duration;

use phoned_proto::text::{one_line, quoted};
use phoned_proto::{Error, Reason, Result, v1};
use tokio::time::Instant;

pub const DEFAULT_TTL: Duration = Duration::from_secs(60);
/// How long a holder may keep the phone once someone else waits for it.
pub const MAX_TENURE: Duration = Duration::from_secs(300);
/// How long a waiter's place is kept after its call has ended.
pub const PLACE_KEPT: Duration = Duration::from_secs(120);
/// How long a free phone is kept for a waiter who has just been told to ask again.
pub const TURN_KEPT: Duration = Duration::from_secs(2);
const MAX_WAITERS: usize = 1000;
const REMEMBERED_ENDINGS: usize = 256;

/// Who asks: the token's name and the agent's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Agent {
    pub principal: String,
    pub name: String,
}

#[derive(Clone, Debug, Default)]
pub struct Wish {
    pub note: String,
    pub ttl: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub lease: v1::Lease,
    pub already_held: bool,
    pub others_drove: bool,
}

/// A request for the phone, from the queue until its lease ends.
#[derive(Debug)]
struct Claim {
    id: String,
    agent: Agent,
    note: String,
    ttl: Duration,
    /// When it began to wait, or to hold.
    since: Instant,
    /// Its calls that are in flight.
    calls: u32,
    last_call_ended: Instant,
    /// Its last call got an answer, so it will be back at once. A killed one will not.
    will_return: bool,
    others_drove: bool,
}

impl Claim {
    fn take(&mut self, wish: Wish) {
        if !wish.note.is_empty() {
            self.note = wish.note;
        }
        self.ttl = wish.ttl.unwrap_or(self.ttl);
    }

    fn is_present(&self, now: Instant) -> bool {
        self.calls > 0 || (self.will_return && now < self.last_call_ended + TURN_KEPT)
    }

    fn lease(&self) -> v1::Lease {
        let (id, agent, note) = (self.id.clone(), self.agent.name.clone(), self.note.clone());
        v1::Lease { id, agent, note, ttl_seconds: seconds(self.ttl) }
    }

    fn driver(&self, now: Instant) -> v1::Driver {
        v1::Driver { agent: self.agent.name.clone(), note: self.note.clone(), seconds: seconds(now - self.since) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Released,
    Lapsed,
    TenureOver,
}

#[derive(Debug)]
struct Ended {
    id: String,
    agent: Agent,
    how: Ending,
    /// How many inputs the phone had had by then.
    inputs: u64,
}

#[derive(Debug, Default)]
pub struct Leases {
    holder: Option<Claim>,
    queue: VecDeque<Claim>,
    ended: VecDeque<Ended>,
    inputs: u64,
    revision: u64,
}

impl Leases {
    /// Rises whenever a waiter or the timer should look again.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// `None` means that the agent waits, until [`Self::decision`] says otherwise; then [`Self::stop_waiting`] is due.
    pub fn ask(&mut self, now: Instant, agent: &Agent, wish: Wish, new_id: String) -> Result<Option<Grant>> {
        self.revision += 1;
        if let Some(holder) = self.holder.as_mut().filter(|holder| holder.agent == *agent) {
            holder.take(wish);
            holder.last_call_ended = now;
            return Ok(Some(Grant { lease: holder.lease(), already_held: true, others_drove: false }));
        }
        if self.position(agent).is_none() {
            if self.queue.len() >= MAX_WAITERS {
                return Err(Error::new(
                    Reason::Overloaded,
                    format!("{MAX_WAITERS} agents are waiting already"),
                    "try later",
                ));
            }
            self.queue.push_back(Claim {
                id: new_id,
                agent: agent.clone(),
                note: String::new(),
                ttl: DEFAULT_TTL,
                since: now,
                calls: 0,
                last_call_ended: now,
                will_return: false,
                others_drove: false,
            });
        }
        if let Some(waiter) = self.queue.iter_mut().find(|waiter| waiter.agent == *agent) {
            waiter.take(wish);
            waiter.calls += 1;
        }
        Ok(None)
    }

    /// `None` while the agent still waits.
    pub fn decision(&self, agent: &Agent) -> Option<Result<Grant>> {
        match &self.holder {
            Some(holder) if holder.agent == *agent => {
                Some(Ok(Grant { lease: holder.lease(), already_held: false, others_drove: holder.others_drove }))
            }
            _ if self.position(agent).is_some() => None,
            _ => Some(Err(Error::new(Reason::LeaseLost, "this agent left the queue", "ask again"))),
        }
    }

    pub fn stop_waiting(&mut self, now: Instant, agent: &Agent, answered: bool) {
        if let Some(waiter) = self.queue.iter_mut().find(|waiter| waiter.agent == *agent) {
            (waiter.calls, waiter.last_call_ended, waiter.will_return) =
                (waiter.calls.saturating_sub(1), now, answered);
            self.revision += 1;
        }
    }

    /// What a waiter is told when its wait runs out.
    pub fn queued(&self, agent: &Agent) -> Error {
        let position = self.position(agent).unwrap_or_default() + 1;
        let busy = self.holder.as_ref().map_or_else(String::new, |holder| match holder.note.as_str() {
            "" => format!("{} has the phone, and ", one_line(&holder.agent.name)),
            note => format!("{} has the phone ({}), and ", one_line(&holder.agent.name), quoted(note)),
        });
        let hint = "ask again under the same agent name within two minutes to keep your place";
        Error::new(Reason::Queued, format!("{busy}you are number {position} in the queue"), hint)
            .with("position", position)
            .with("agent", &agent.name)
    }

    pub fn renew(&mut self, now: Instant, principal: &str, id: &str, note: &str) -> Result<v1::Lease> {
        let holder = self.held(principal, id)?;
        holder.take(Wish { note: note.to_owned(), ttl: None });
        holder.last_call_ended = now;
        let lease = holder.lease();
        self.revision += 1;
        Ok(lease)
    }

    /// Gives up the lease `id` or, if that is empty, whatever the agent holds or waits for.
    pub fn release(&mut self, agent: &Agent, id: &str) -> bool {
        let is_meant = |id_of: &str, owner: &Agent| {
            if id.is_empty() { owner == agent } else { id_of == id && owner.principal == agent.principal }
        };
        // Whoever lets go on purpose expects nothing of the screen next time.
        self.ended.retain(|ended| !is_meant(&ended.id, &ended.agent));
        let waiters = self.queue.len();
        self.queue.retain(|waiter| !is_meant(&waiter.id, &waiter.agent));
        let is_holder = self.holder.as_ref().is_some_and(|holder| is_meant(&holder.id, &holder.agent));
        if is_holder {
            self.end(Ending::Released);
        }
        self.revision += 1;
        is_holder || self.queue.len() < waiters
    }

    pub fn begin_call(&mut self, principal: &str, id: &str) -> Result<Agent> {
        let holder = self.held(principal, id)?;
        holder.calls += 1;
        Ok(holder.agent.clone())
    }

    pub fn end_call(&mut self, now: Instant, id: &str) {
        if let Some(holder) = self.holder.as_mut().filter(|holder| holder.id == id) {
            (holder.calls, holder.last_call_ended) = (holder.calls.saturating_sub(1), now);
            self.revision += 1;
        }
    }

    pub fn check(&mut self, principal: &str, id: &str) -> Result<()> {
        self.held(principal, id).map(drop)
    }

    pub fn start_input(&mut self, principal: &str, id: &str) -> Result<()> {
        self.check(principal, id)?;
        self.inputs += 1;
        Ok(())
    }

    /// Ends what is over by `now`, and hands a free phone to the first waiter who is there to take it.
    pub fn advance(&mut self, now: Instant) {
        let waiters = self.queue.len();
        self.queue.retain(|waiter| waiter.calls > 0 || now < waiter.last_call_ended + PLACE_KEPT);
        self.revision += u64::from(self.queue.len() < waiters);
        if self.lapses_at().is_some_and(|lapse| now >= lapse) {
            self.end(Ending::Lapsed);
        } else if self.tenure_ends_at(now).is_some_and(|end| now >= end) {
            self.end(Ending::TenureOver);
        }
        let next =
            self.queue.iter().position(|waiter| waiter.is_present(now)).filter(|next| self.queue[*next].calls > 0);
        if let Some(waiter) = next.filter(|_| self.holder.is_none()).and_then(|next| self.queue.remove(next)) {
            let last = self.ended.iter().rfind(|ended| ended.agent == waiter.agent);
            let others_drove = last.is_some_and(|last| last.how != Ending::Released && last.inputs != self.inputs);
            self.holder = Some(Claim { since: now, calls: 0, last_call_ended: now, others_drove, ..waiter });
            self.revision += 1;
        }
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let absent = self.queue.iter().filter(|waiter| waiter.calls == 0);
        let places = absent.flat_map(|waiter| [TURN_KEPT, PLACE_KEPT].map(|kept| waiter.last_call_ended + kept));
        places.chain(self.lapses_at()).chain(self.tenure_ends_at(now)).filter(|deadline| *deadline > now).min()
    }

    pub fn sharing(&self, now: Instant) -> v1::Sharing {
        let queue = self.queue.iter().map(|waiter| waiter.driver(now)).collect();
        v1::Sharing { holder: self.holder.as_ref().map(|holder| holder.driver(now)), queue }
    }

    fn position(&self, agent: &Agent) -> Option<usize> {
        self.queue.iter().position(|waiter| waiter.agent == *agent)
    }

    fn lapses_at(&self) -> Option<Instant> {
        self.holder.as_ref().filter(|holder| holder.calls == 0).map(|holder| holder.last_call_ended + holder.ttl)
    }

    fn tenure_ends_at(&self, now: Instant) -> Option<Instant> {
        let waiter = self.queue.iter().find(|waiter| waiter.is_present(now))?;
        Some(self.holder.as_ref()?.since.max(waiter.since) + MAX_TENURE)
    }

    fn end(&mut self, how: Ending) {
        if let Some(Claim { id, agent, .. }) = self.holder.take() {
            if self.ended.len() >= REMEMBERED_ENDINGS {
                self.ended.pop_front();
            }
            self.ended.push_back(Ended { id, agent, how, inputs: self.inputs });
            self.revision += 1;
        }
    }

    fn held(&mut self, principal: &str, id: &str) -> Result<&mut Claim> {
        if id.is_empty() {
            let hint = "call LeaseService/AcquireLease, and put the id that it returns in the \"lease\" field";
            return Err(Error::new(Reason::LeaseRequired, "driving the phone needs a lease", hint));
        }
        let ending = self.ended.iter().find(|ended| ended.id == id && ended.agent.principal == principal);
        let why = match ending.map(|ended| ended.how) {
            Some(Ending::Released) => "the lease was released",
            Some(Ending::Lapsed) => "the lease lapsed, unused",
            Some(Ending::TenureOver) => "the lease ended, because others had waited five minutes",
            None => "this token holds no such lease",
        };
        let lost = || Error::new(Reason::LeaseLost, why, "acquire a new lease, and read the screen before going on");
        self.holder.as_mut().filter(|holder| holder.id == id && holder.agent.principal == principal).ok_or_else(lost)
    }
}

fn seconds(duration: Duration) -> u32 {
    u32::try_from(duration.as_secs()).unwrap_or(u32::MAX)
}
