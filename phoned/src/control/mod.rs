//! Who may drive. The state is a pure machine; this wraps it with a lock, a timer and the disk, and never waits on
//! the phone.

mod call;
mod claim;
mod machine;
mod owner;

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub use call::LeasedCall;
pub use claim::{Agent, Grant, Wish, rules_to_proto};
use machine::Machine;
use owner::Durable;
pub use owner::{Approval, Request, shown_name};
use parking_lot::Mutex;
use phoned_proto::{Error, Reason, Result, v1};
use phoned_wire::owner::{Overlay, OwnerAct};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};

use crate::store::{Journal, StateFile, random_hex};

/// A Pause or a lock may last for hours, so a waiter is told of it without waiting its full time.
const OBSTACLE_PATIENCE: Duration = Duration::from_secs(2);

pub struct Control {
    /// With what was last written to disk.
    machine: Mutex<(Machine, Durable)>,
    /// Signalled after each change.
    changed: watch::Sender<()>,
    state: Arc<StateFile>,
    pub journal: Arc<Journal>,
    pub is_attended: bool,
}

impl Control {
    /// With no `countdown`, the phone is unattended.
    pub fn start(countdown: Option<Duration>, state: Arc<StateFile>, journal: Arc<Journal>) -> Arc<Self> {
        let (stored, now) = (state.get(), Instant::now());
        let busy_for = Duration::from_secs(stored.busy_until.saturating_sub(since_epoch().as_secs())).min(owner::BUSY);
        let durable = Durable {
            paused: stored.paused,
            busy_until: (!busy_for.is_zero()).then(|| now + busy_for),
            letters: stored.letters,
        };
        let machine = Machine::new(now, countdown, durable.clone(), since_epoch().as_secs() * 1000);
        let is_attended = countdown.is_some();
        let control = Arc::new(Self {
            machine: Mutex::new((machine, durable)),
            changed: watch::Sender::new(()),
            state,
            journal,
            is_attended,
        });
        tokio::spawn(control.clone().keep_time());
        control
    }

    /// Time is applied before and after, so nothing is ever decided on a lease that should have lapsed.
    fn update<T>(&self, change: impl FnOnce(&mut Machine, Instant) -> T) -> T {
        let (machine, saved) = &mut *self.machine.lock();
        let (now, revision) = (Instant::now(), machine.revision);
        machine.advance(now);
        let outcome = change(machine, now);
        machine.advance(now);
        if machine.revision != revision {
            self.changed.send_replace(());
            machine.records.drain(..).for_each(|record| self.journal.write(record));
            let durable = machine.durable();
            if durable != *saved {
                self.save(&durable, now);
                *saved = durable;
            }
        }
        outcome
    }

    fn save(&self, durable: &Durable, now: Instant) {
        let busy_until =
            durable.busy_until.map_or(0, |until| (since_epoch() + until.saturating_duration_since(now)).as_secs());
        self.state.update(|state| {
            (state.paused, state.busy_until, state.letters) = (durable.paused, busy_until, durable.letters.clone())
        });
    }

    /// The first answer of `look`, which is asked again after each change.
    async fn until<T>(&self, mut look: impl FnMut(&mut Machine, Instant) -> Option<T>) -> T {
        let mut changed = self.changes();
        loop {
            if let Some(answer) = self.update(&mut look) {
                return answer;
            }
            let _ = changed.changed().await;
        }
    }

    async fn keep_time(self: Arc<Self>) {
        let mut changed = self.changes();
        loop {
            let deadline = self.update(|machine, now| machine.next_deadline(now));
            tokio::select! {
                _ = changed.changed() => {}
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            }
        }
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub async fn acquire(&self, agent: &Agent, wish: Wish, wait: Duration) -> Result<Grant> {
        if let Some(grant) = self.update(|machine, now| machine.ask(now, agent, wish, random_hex(12)))? {
            return Ok(grant);
        }
        let mut call = WaitingCall { control: self, agent, answered: false };
        let obstructed = async {
            tokio::time::sleep(OBSTACLE_PATIENCE).await;
            self.until(|machine, _| machine.is_obstructed().then_some(())).await;
        };
        let decided = tokio::select! {
            decided = timeout(wait, self.until(|machine, now| machine.decision(now, agent))) => decided.ok(),
            () = obstructed => None,
        };
        call.answered = true;
        decided.unwrap_or_else(|| {
            self.update(|machine, now| machine.decision(now, agent).unwrap_or_else(|| Err(machine.obstacle(agent))))
        })
    }

    pub fn renew(&self, principal: &str, id: &str, note: &str) -> Result<v1::Lease> {
        self.update(|machine, now| machine.renew(now, principal, id, note))
    }

    pub fn release(&self, agent: &Agent, id: &str) -> bool {
        self.update(|machine, now| machine.release(now, agent, id))
    }

    pub fn revoke(&self, principal: &str) {
        self.update(|machine, now| machine.revoke(now, principal));
    }

    pub fn enter(self: &Arc<Self>, principal: &str, id: &str) -> Result<LeasedCall> {
        self.update(|machine, _| {
            let holder = machine.held(principal, id)?;
            holder.calls += 1;
            Ok(LeasedCall {
                control: self.clone(),
                id: id.to_owned(),
                agent: holder.agent.clone(),
                apps: holder.apps.clone(),
            })
        })
    }

    /// The id and the app filters of the lease that `agent` holds.
    pub fn held_by(&self, agent: &Agent) -> Option<(String, Vec<v1::AppFilter>)> {
        let (machine, _) = &*self.machine.lock();
        machine
            .holder
            .as_ref()
            .filter(|holder| holder.agent == *agent)
            .map(|holder| (holder.id.clone(), holder.apps.clone()))
    }

    /// The agent whose lease `id` is or was, or else `caller`.
    pub fn agent_of(&self, caller: &Agent, id: &str) -> Agent {
        self.machine.lock().0.agent_of(&caller.principal, id).unwrap_or(caller).clone()
    }

    pub fn sharing(&self) -> v1::Sharing {
        self.update(|machine, now| machine.sharing(now))
    }

    pub fn is_paused(&self) -> bool {
        self.machine.lock().0.paused_since.is_some()
    }

    pub fn owner_did(&self, act: OwnerAct) {
        self.update(|machine, now| machine.owner_did(now, act));
    }

    pub fn pause_for(&self, agent: &Agent) {
        self.update(|machine, now| machine.pause(now, Some(agent)));
    }

    pub fn end_busy(&self) {
        self.update(|machine, _| machine.end_busy());
    }

    pub fn overlay(&self) -> Overlay {
        self.update(|machine, now| machine.overlay(now))
    }

    pub fn card_shown(&self, id: u64, is_locked: bool) {
        self.update(|machine, now| machine.card_shown(now, id, is_locked));
    }

    pub fn overlay_lost(&self) {
        self.update(|machine, _| machine.overlay_lost());
    }

    /// The owner's messages that the agent has not been given yet. They stay.
    pub fn messages_for(&self, agent: &Agent) -> Vec<v1::OwnerMessage> {
        self.machine.lock().0.messages_for(agent)
    }

    pub fn take_messages(&self, agent: &Agent) -> Vec<v1::OwnerMessage> {
        self.update(|machine, _| machine.take_messages(agent))
    }
}

pub fn paused() -> Error {
    Error::new(Reason::Paused, "the owner has paused the phone", "wait until they resume; `phonectl status` shows it")
}

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Tells the queue when a waiter's call ends, even if that is because its process was killed.
struct WaitingCall<'a> {
    control: &'a Control,
    agent: &'a Agent,
    answered: bool,
}

impl Drop for WaitingCall<'_> {
    fn drop(&mut self) {
        self.control.update(|machine, now| machine.stop_waiting(now, self.agent, self.answered));
    }
}
