//! `state/daemon.json`: the few facts that outlast a restart.

use std::path::PathBuf;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Agent, load_json, random_hex, save_json};

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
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
    pub letters: Vec<Letter>,
}

/// A Talk message that its agent has not been given yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub id: u64,
    /// `None` for whoever drives next.
    pub to: Option<Agent>,
    pub text: String,
    /// A later holder has been given a copy, or this is that copy.
    #[serde(default)]
    pub is_passed_on: bool,
}

pub struct StateFile {
    path: PathBuf,
    state: Mutex<State>,
}

impl StateFile {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        let state = match load_json(&path, VERSION)? {
            Some(state) => state,
            None => {
                let state = State { daemon_id: random_hex(16), ..State::default() };
                save_json(&path, VERSION, &state)?;
                state
            }
        };
        Ok(Self { path, state: Mutex::new(state) })
    }

    pub fn get(&self) -> State {
        self.state.lock().clone()
    }

    /// A full disk must not stop the phone or its Pause, so a failed write is logged and the change holds in memory.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        let before = state.clone();
        change(&mut state);
        if *state != before
            && let Err(error) = save_json(&self.path, VERSION, &*state)
        {
            tracing::warn!("{error:#}");
        }
    }
}
