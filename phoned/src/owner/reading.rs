//! The owner's hold on reading: when the screen is hidden, and the note that is taken of each reader.

use std::sync::Arc;

use phoned_proto::{Result, v1};
use tokio::sync::watch;

use super::{Control, ControlState, Standing};
use crate::store::{Agent, Principal};

/// What decides whether a watcher may see the screen, and whether it is a reader or the driver.
#[derive(Clone, PartialEq)]
pub struct Audience {
    pub is_hidden: bool,
    drivers: Vec<Agent>,
}

impl Audience {
    pub(super) fn of(state: &ControlState) -> Self {
        let drivers = state.holders().map(|(_, holder)| holder.agent.clone()).collect();
        Self { is_hidden: state.is_hidden(), drivers }
    }
}

/// Keeps a reader on the mark while this lasts.
pub struct Watching {
    control: Arc<Control>,
    pub agent: Agent,
}

impl Control {
    pub fn audience(&self) -> watch::Receiver<Audience> {
        self.audience.subscribe()
    }

    pub fn is_hidden(&self) -> bool {
        self.audience.borrow().is_hidden
    }

    /// Fails while the owner has hidden the screen, unless `token` is theirs.
    pub fn check_visible(&self, token: &Principal) -> Result<()> {
        if token.is_owner() || !self.is_hidden() {
            Ok(())
        } else {
            self.update(|state, now| state.check_not_hidden(now))
        }
    }

    /// Notes that an agent is about to be shown these apps. Gives the agent that it is marked as, unless it drives
    /// the display that they are on.
    pub fn note_reader<'a>(
        &self,
        token: &Principal,
        Standing { agent, display, .. }: &Standing,
        apps: impl Iterator<Item = &'a str>,
    ) -> Result<Option<Agent>> {
        self.update(|state, now| {
            if !token.is_owner() {
                state.check_not_hidden(now)?;
            }
            let is_driver = state.holder(*display).is_some_and(|holder| holder.agent == *agent);
            Ok((!is_driver).then(|| state.readers.saw(now, agent, token.is_owner(), apps)))
        })
    }

    pub fn watching(self: &Arc<Self>, agent: Agent) -> Watching {
        self.update(|state, _| state.readers.begin_watch(&agent));
        Watching { control: self.clone(), agent }
    }

    pub fn readers(&self) -> Vec<v1::Reader> {
        self.update(|state, now| state.readers.list(now))
    }

    /// Completes the journal, as the daemon stops.
    pub fn end_reading(&self) {
        self.update(|state, now| state.readers.end_all(now));
        self.journal.flush();
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.control.update(|state, now| state.readers.end_watch(now, &self.agent));
    }
}
