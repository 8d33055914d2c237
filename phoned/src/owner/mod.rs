//! The owner's hold on the phone: leases, readers, listeners, Pause, Talk and approvals, and the overlay that shows them.
//!
//! [`Control`] wraps the pure state with a lock and a timer. Under that lock it waits for neither the phone nor a sync.

mod afar;
mod background;
mod call;
mod listeners;
mod mailbox;
mod overlay;
mod placement;
mod questions;
mod readers;
mod reading;
mod requests;
mod saver;
mod state;
mod telling;
#[cfg(test)]
mod tests;
mod unleased;

use std::sync::Arc;
use std::time::Duration;

pub use call::LeasedCall;
pub use listeners::Hearing;
pub use overlay::OverlayKeeper;
use parking_lot::Mutex;
use phoned_policy::Rule;
use phoned_proto::{Error, Result, v1};
pub use placement::Standing;
pub use reading::{Audience, Watching};
use saver::Saver;
use state::ControlState;
pub use telling::Asking;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
pub use unleased::UnleasedCall;

use crate::device::DisplayId;
use crate::lease::{Grant, LeaseRequest};
use crate::store::{Agent, Journal, Permissions, StateFile, random_hex};

/// A Pause or a lock may last for hours, so a waiter is told of it without waiting its full time.
const OBSTACLE_PATIENCE: Duration = Duration::from_secs(2);

pub struct Control {
    state: Mutex<ControlState>,
    /// Signalled after each change.
    changed: watch::Sender<()>,
    saver: Saver,
    pub journal: Arc<Journal>,
    /// Changes far less often than `changed`, so that hundreds of watchers can follow it.
    audience: watch::Sender<reading::Audience>,
}

impl Control {
    /// With no `countdown`, the phone is unattended.
    pub fn start(countdown: Option<Duration>, file: Arc<StateFile>, journal: Arc<Journal>) -> Arc<Self> {
        let (saver, durable) = Saver::start(file);
        let state =
            Mutex::new(ControlState::new(Instant::now(), countdown, durable, saver::since_epoch().as_secs() * 1000));
        let (changed, audience) = (watch::Sender::new(()), watch::Sender::new(reading::Audience::of(&state.lock())));
        let control = Arc::new(Self { state, changed, saver, journal, audience });
        tokio::spawn(control.clone().keep_time());
        control
    }

    /// Time is applied before and after, so nothing is ever decided on a lease that should have lapsed.
    fn update<T>(&self, change: impl FnOnce(&mut ControlState, Instant) -> T) -> T {
        let mut state = self.state.lock();
        let (now, revision) = (Instant::now(), state.revision());
        state.advance(now);
        let outcome = change(&mut state, now);
        state.advance(now);
        if state.revision() != revision {
            self.changed.send_replace(());
            let audience = reading::Audience::of(&state);
            self.audience.send_if_modified(|known| std::mem::replace(known, audience.clone()) != audience);
            // Under the lock, so that the journal has things in the order in which they happened. It is never synced.
            state.take_records().into_iter().for_each(|record| self.journal.write(record));
            self.saver.save(state.durable());
        }
        outcome
    }

    /// The first answer of `look`, which is asked again after each change.
    async fn until<T>(&self, mut look: impl FnMut(&mut ControlState, Instant) -> Option<T>) -> T {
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
            let deadline = self.update(|state, now| state.next_deadline(now));
            tokio::select! {
                _ = changed.changed() => {}
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            }
        }
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// As [`Self::save`], for something of the owner's that holds already. `done` says what that is.
    pub async fn save_after(&self, done: &str) -> Result<()> {
        let unsaved =
            |error: Error| Error { message: format!("{done}, but a restart would undo that: {error}"), ..error };
        self.save().await.map_err(unsaved)
    }

    /// Waits until Pause, "I'm busy" and Talk are on disk as they stand now, or fails if they cannot be.
    pub async fn save(&self) -> Result<()> {
        self.saver.attempt().await
    }

    /// The display that a request for a lease is for.
    pub fn place(&self, agent: &Agent, session: &str, wants_background: bool) -> Result<DisplayId> {
        self.update(|state, now| state.place(now, agent, session, wants_background))
    }

    /// A lease for the background comes with its display, which may take a moment more than `wait`.
    pub async fn acquire(
        &self,
        display: DisplayId,
        agent: &Agent,
        request: LeaseRequest,
        wait: Duration,
    ) -> Result<Grant> {
        let grant = self.wait_for_turn(display, agent, request, wait).await?;
        if display == DisplayId::BACKGROUND {
            self.background_ready(agent, &grant.lease.id).await?;
        }
        Ok(grant)
    }

    async fn wait_for_turn(
        &self,
        display: DisplayId,
        agent: &Agent,
        request: LeaseRequest,
        wait: Duration,
    ) -> Result<Grant> {
        let session = &request.session.clone();
        let starter =
            Some(Agent { name: request.started_by.clone(), ..agent.clone() }).filter(|it| !it.name.is_empty());
        let check_welcome =
            |state: &ControlState, now| starter.iter().chain([agent]).try_for_each(|it| state.check_welcome(now, it));
        let asked = self.update(|state, now| {
            check_welcome(state, now)?;
            state.check_one_display(agent, display)?;
            state.display(now, display).ask(now, agent, request, random_hex(12))
        });
        if let Some(grant) = asked? {
            return Ok(grant);
        }
        let mut call = WaitingCall { control: self, display, agent, session, answered: false };
        let decision = |state: &mut ControlState, now| {
            let decided = state.display(now, display).decision(agent, session)?;
            Some(decided.or_else(|left| check_welcome(state, now).and(Err(left))))
        };
        let obstructed = async {
            tokio::time::sleep(OBSTACLE_PATIENCE).await;
            self.until(|state, now| state.display(now, display).is_obstructed().then_some(())).await;
        };
        let decided = tokio::select! {
            decided = timeout(wait, self.until(decision)) => decided.ok(),
            () = obstructed => None,
        };
        call.answered = true;
        decided.unwrap_or_else(|| {
            self.update(|state, now| {
                decision(state, now).unwrap_or_else(|| Err(state.display(now, display).obstacle(agent, session)))
            })
        })
    }

    /// Also takes the holder's messages up to the id `heeded` as heeded.
    pub fn renew(&self, of: &Standing, id: &str, note: &str, heeded: u64) -> Result<v1::Lease> {
        self.update(|state, now| {
            let lease = state.display(now, of.display).renew(now, &of.agent.principal, id, note)?;
            state.mailbox.heed(&of.agent, heeded);
            Ok(lease)
        })
    }

    /// A `reason` that is not empty is shown to the owner, if lease `id` was in force.
    pub fn release(&self, agent: &Agent, id: &str, session: &str, reason: &str) -> bool {
        self.update(|state, now| {
            if !reason.is_empty() {
                state.displays.values_mut().for_each(|machine| machine.part(now, &agent.principal, id, reason));
            }
            let machines = state.displays.values_mut();
            let released = machines.fold(false, |any, machine| machine.release(now, agent, id, session) | any);
            let kept = state.kept.revision;
            state.let_go(now, agent, id, session);
            released || state.kept.revision != kept
        })
    }

    pub fn revoke(&self, principal: &str) {
        self.update(|state, now| {
            state.displays.values_mut().for_each(|machine| machine.revoke(now, principal));
            state.requests.void(|agent| agent.principal == principal);
            state.kept.forget(|agent, _| agent.principal == principal);
        });
    }

    /// `id` is the lease that the caller names, if any.
    pub fn standing(&self, caller: &Agent, id: &str, wants_background: bool) -> Standing {
        self.state.lock().standing(Instant::now(), caller, id, wants_background)
    }

    pub fn sharing(&self) -> v1::Sharing {
        self.update(|state, now| state.sharing(now))
    }

    pub fn is_attended(&self) -> bool {
        self.state.lock().countdown.is_some()
    }

    /// Whether there is an owner to put an approval to: at the phone, or listening from afar.
    pub fn can_ask(&self) -> bool {
        let state = self.state.lock();
        state.countdown.is_some() || state.listeners > 0
    }

    /// Applies an edit of the config.
    pub fn reconfigure(&self, Permissions { countdown, granted, .. }: &Permissions) {
        self.update(|state, _| {
            state.countdown = *countdown;
            state.displays.values_mut().for_each(|machine| machine.reconfigure(*countdown, granted));
        });
    }

    /// Whether the lease `id` is in force and has `rule`.
    pub fn lease_allows(&self, id: &str, rule: Rule) -> bool {
        self.state.lock().holders().any(|(_, holder)| holder.id == id && holder.allowed.contains_key(&rule))
    }

    pub fn is_paused(&self) -> bool {
        self.state.lock().is_paused
    }

    /// Lets every agent ask for the phone again.
    pub fn end_busy(&self) {
        self.update(|state, _| {
            state.busy_until = None;
            state.evicted.clear();
        });
    }

    /// What the owner has said that the agent has yet to heed.
    pub fn messages_waiting(&self, agent: &Agent) -> Vec<v1::OwnerMessage> {
        self.state.lock().mailbox.waiting_for(agent)
    }

    /// As [`Self::messages_waiting`], to go into a reply.
    pub fn messages_for_reply(&self, agent: &Agent) -> Vec<v1::OwnerMessage> {
        self.update(|state, _| state.mailbox.for_reply(agent))
    }

    /// `error` as its caller is to get it, with what the owner has said.
    pub fn with_messages(&self, agent: &Agent, error: Error) -> Error {
        self.update(|state, _| state.mailbox.attach(agent, error))
    }
}

/// Tells the queue when a waiter's call ends, even if that is because its process was killed.
struct WaitingCall<'a> {
    control: &'a Control,
    display: DisplayId,
    agent: &'a Agent,
    session: &'a str,
    answered: bool,
}

impl Drop for WaitingCall<'_> {
    fn drop(&mut self) {
        let Self { control, display, agent, session, answered } = *self;
        control.update(|state, now| state.display(now, display).stop_waiting(now, agent, session, answered));
    }
}
