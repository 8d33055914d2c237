//! Who may drive. The state is a pure machine; this wraps it with a lock and a timer, and never waits on the phone.

mod lease;

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use lease::Leases;
pub use lease::{Agent, Grant, Wish};
use parking_lot::Mutex;
use phoned_proto::{Result, v1};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};

use crate::store::random_hex;

pub struct Control {
    leases: Mutex<Leases>,
    /// Signalled after each change.
    changed: watch::Sender<()>,
}

impl Control {
    pub fn start() -> Arc<Self> {
        let control = Arc::new(Self { leases: Mutex::default(), changed: watch::Sender::new(()) });
        tokio::spawn(control.clone().keep_time());
        control
    }

    /// Time is applied before and after, so nothing is ever decided on a lease that should have lapsed.
    fn update<T>(&self, change: impl FnOnce(&mut Leases, Instant) -> T) -> T {
        let mut leases = self.leases.lock();
        let now = Instant::now();
        let revision = leases.revision();
        leases.advance(now);
        let outcome = change(&mut leases, now);
        leases.advance(now);
        if leases.revision() != revision {
            self.changed.send_replace(());
        }
        outcome
    }

    async fn keep_time(self: Arc<Self>) {
        let mut changed = self.changed.subscribe();
        loop {
            let deadline = self.update(|leases, now| leases.next_deadline(now));
            tokio::select! {
                _ = changed.changed() => {}
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            }
        }
    }

    pub async fn acquire(&self, agent: &Agent, wish: Wish, wait: Duration) -> Result<Grant> {
        let mut changed = self.changed.subscribe();
        if let Some(grant) = self.update(|leases, now| leases.ask(now, agent, wish, random_hex(12)))? {
            return Ok(grant);
        }
        let mut call = WaitingCall { control: self, agent, answered: false };
        let decided = timeout(wait, async {
            loop {
                if let Some(decision) = self.update(|leases, _| leases.decision(agent)) {
                    return decision;
                }
                let _ = changed.changed().await;
            }
        });
        let decided = decided.await.ok();
        call.answered = true;
        decided.unwrap_or_else(|| {
            self.update(|leases, _| leases.decision(agent).unwrap_or_else(|| Err(leases.queued(agent))))
        })
    }

    pub fn renew(&self, principal: &str, id: &str, note: &str) -> Result<v1::Lease> {
        self.update(|leases, now| leases.renew(now, principal, id, note))
    }

    pub fn release(&self, agent: &Agent, id: &str) -> bool {
        self.update(|leases, _| leases.release(agent, id))
    }

    /// Starts a call under a lease, which cannot lapse while the call lasts.
    pub fn enter(self: &Arc<Self>, principal: &str, id: &str) -> Result<LeasedCall> {
        let agent = self.update(|leases, _| leases.begin_call(principal, id))?;
        Ok(LeasedCall { control: self.clone(), id: id.to_owned(), agent })
    }

    pub fn sharing(&self) -> v1::Sharing {
        self.update(|leases, now| leases.sharing(now))
    }
}

/// Tells the queue when a waiter's call ends, even if that is because its process was killed.
struct WaitingCall<'a> {
    control: &'a Control,
    agent: &'a Agent,
    answered: bool,
}

impl Drop for WaitingCall<'_> {
    fn drop(&mut self) {
        self.control.update(|leases, now| leases.stop_waiting(now, self.agent, self.answered));
    }
}

pub struct LeasedCall {
    control: Arc<Control>,
    id: String,
    pub agent: Agent,
}

impl LeasedCall {
    /// Whether the holder may still drive.
    pub fn check(&self) -> Result<()> {
        self.control.update(|leases, _| leases.check(&self.agent.principal, &self.id))
    }

    /// The last check before an input.
    pub fn start_input(&self) -> Result<()> {
        self.control.update(|leases, _| leases.start_input(&self.agent.principal, &self.id))
    }
}

impl Drop for LeasedCall {
    fn drop(&mut self) {
        self.control.update(|leases, now| leases.end_call(now, &self.id));
    }
}
