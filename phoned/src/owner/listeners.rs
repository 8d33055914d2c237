//! Who listens to notifications. The phone names each for as long as it does, and for a moment after.

use std::sync::Arc;

use phoned_proto::{Error, Result, v1};
use phoned_wire::owner;
use tokio::time::Instant;

use super::Control;
use super::readers::{LINGER, NAMES_ON_MARK};
use crate::lease::{seconds, shown_name};
use crate::store::Agent;

/// Callers choose their own names, so those that have ended are not all kept.
const MAX_LINGERING: usize = 64;

struct Listener {
    agent: Agent,
    since: Instant,
    calls: u32,
    last_ended: Instant,
}

#[derive(Default)]
pub struct Listeners {
    /// Oldest first.
    all: Vec<Listener>,
    pub revision: u64,
}

impl Listeners {
    pub fn advance(&mut self, now: Instant) {
        let (count, mut lingering) = (self.all.len(), self.all.iter().filter(|it| it.calls == 0).count());
        self.all.retain(|it| {
            let stays = it.calls > 0 || now < it.last_ended + LINGER && lingering <= MAX_LINGERING;
            lingering -= usize::from(!stays);
            stays
        });
        self.revision += u64::from(self.all.len() < count);
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.all.iter().filter(|it| it.calls == 0).map(|it| it.last_ended + LINGER).min()
    }

    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.all.iter().rev().map(|it| &it.agent)
    }

    pub fn mark(&self) -> Option<owner::Readers> {
        let names = self.agents().take(NAMES_ON_MARK).map(shown_name).collect();
        (!self.all.is_empty()).then_some(owner::Readers { names, count: self.all.len() as u32 })
    }

    pub fn list(&self, now: Instant) -> Vec<v1::Reader> {
        let to_proto = |Listener { agent, since, .. }: &Listener| v1::Reader {
            agent: agent.name.clone(),
            token: agent.principal.clone(),
            seconds: seconds(now - *since),
        };
        self.all.iter().rev().map(to_proto).collect()
    }
}

/// Keeps an agent among the listeners while this lasts.
pub struct Hearing {
    control: Arc<Control>,
    agent: Agent,
}

impl Control {
    pub fn hearing(self: &Arc<Self>, agent: &Agent) -> Hearing {
        self.update(|state, now| {
            let Listeners { all, revision } = &mut state.notification_listeners;
            match all.iter_mut().find(|it| it.agent == *agent) {
                Some(known) => known.calls += 1,
                None => all.push(Listener { agent: agent.clone(), since: now, calls: 1, last_ended: now }),
            }
            *revision += 1;
        });
        Hearing { control: self.clone(), agent: agent.clone() }
    }

    pub fn listeners(&self) -> Vec<v1::Reader> {
        self.update(|state, now| state.notification_listeners.list(now))
    }

    /// Fails after Stop or "I'm busy", and for an agent that the owner has evicted.
    pub fn check_welcome(&self, agent: &Agent) -> Result<()> {
        self.state.lock().check_welcome(Instant::now(), agent)
    }

    pub async fn until_unwelcome(&self, agent: &Agent) -> Error {
        self.until(|state, now| state.check_welcome(now, agent).err()).await
    }
}

impl Drop for Hearing {
    fn drop(&mut self) {
        self.control.update(|state, now| {
            let Listeners { all, revision } = &mut state.notification_listeners;
            for listener in all.iter_mut().filter(|it| it.agent == self.agent) {
                (listener.calls, listener.last_ended, *revision) = (listener.calls - 1, now, *revision + 1);
            }
        });
    }
}
