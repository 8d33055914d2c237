//! `state/daemon.json`: the few facts that outlast a restart.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{random_hex, read_if_present, write_private};

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    version: u32,
    /// By this the companion knows a restarted daemon from a second one.
    pub daemon_id: String,
    /// Every ref given out so far is below this.
    pub next_ref: u32,
    /// Kept so that a daemon on the phone can reach the companion when adb is gone.
    pub companion_token: Option<String>,
}

pub struct StateFile {
    path: PathBuf,
    state: Mutex<State>,
}

impl StateFile {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        let state = match read_if_present(&path).with_context(cannot_read)? {
            Some(bytes) => serde_json::from_slice::<State>(&bytes).with_context(cannot_read)?,
            None => State { version: VERSION, daemon_id: random_hex(16), ..State::default() },
        };
        ensure!(state.version <= VERSION, "{} was written by a newer phoned", path.display());
        let file = Self { path, state: Mutex::new(state) };
        file.save(&file.get()).with_context(|| format!("cannot write {}", file.path.display()))?;
        Ok(file)
    }

    pub fn get(&self) -> State {
        self.state.lock().clone()
    }

    /// A full disk must not stop the phone, so a failed write is logged and the change holds in memory.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        let before = state.clone();
        change(&mut state);
        if *state != before
            && let Err(error) = self.save(&state)
        {
            tracing::warn!("cannot write {}: {error}", self.path.display());
        }
    }

    fn save(&self, state: &State) -> std::io::Result<()> {
        write_private(&self.path, &serde_json::to_vec_pretty(state)?)
    }
}
