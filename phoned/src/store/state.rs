//! `state/daemon.json`: the few facts that outlast a restart.

use std::path::PathBuf;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Agent, load_json, random_hex, save_json};

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DaemonState {
    /// By this the phone knows a restarted daemon from a second one.
    pub daemon_id: String,
    /// Every ref given out so far is below this.
    pub next_ref: u32,
    /// Kept so that a daemon on the phone can reach the companion when adb is gone.
    pub companion_token: Option<String>,
    /// The daemon's copy of Pause.
    pub paused: bool,
    /// When "I'm busy" ends, in seconds since 1970.
    pub busy_until: u64,
    #[serde(rename = "letters")]
    pub messages: Vec<StoredMessage>,
    /// The agents that are kept to the background display, each with its session. A restart must not put them on the
    /// main screen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub in_background: Vec<(Agent, String)>,
}

/// A Talk message that its agent has not heeded yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredMessage {
    pub id: u64,
    /// `None` for whoever drives next.
    pub to: Option<Agent>,
    pub text: String,
    /// No later holder is to be given a copy.
    #[serde(default)]
    pub is_passed_on: bool,
    /// It stands for a message that an earlier holder never heeded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_copy: bool,
    /// A call has been refused with it, in an error that had room for only a part of it.
    #[serde(skip)]
    pub was_cut: bool,
}

pub struct StateFile {
    path: PathBuf,
    state: Mutex<DaemonState>,
    /// What the file holds. Locked during a write, which so delays no reader of `state`.
    on_disk: Mutex<DaemonState>,
}

impl StateFile {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        let state = match load_json(&path, VERSION)? {
            Some(state) => state,
            None => {
                let state = DaemonState { daemon_id: random_hex(16), ..DaemonState::default() };
                save_json(&path, VERSION, &state)?;
                state
            }
        };
        Ok(Self { path, state: Mutex::new(state.clone()), on_disk: Mutex::new(state) })
    }

    pub fn get(&self) -> DaemonState {
        self.state.lock().clone()
    }

    pub fn next_ref(&self) -> u32 {
        self.state.lock().next_ref
    }

    /// A full disk must not stop the phone or its Pause, so the change holds in memory even if this fails, and the next
    /// update tries to store it again.
    pub fn update(&self, change: impl FnOnce(&mut DaemonState)) -> anyhow::Result<()> {
        change(&mut self.state.lock());
        let mut on_disk = self.on_disk.lock();
        let state = self.get();
        if state != *on_disk {
            save_json(&self.path, VERSION, &state)?;
            *on_disk = state;
        }
        Ok(())
    }
}
