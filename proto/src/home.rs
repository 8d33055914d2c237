//! The one folder that holds a daemon's config and state, through which local clients find it.

use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::{Error, Result, atomic, unix};

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// `PHONED_HOME`, or else `phoned` in the platform's config folder.
    pub fn from_env() -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("there is no folder for phoned: {cause}"), "set PHONED_HOME to one")
        };
        match std::env::var_os("PHONED_HOME").filter(|folder| !folder.is_empty()) {
            Some(folder) => std::path::absolute(folder).map(Self).map_err(|error| unusable(&error)),
            None => etcetera::choose_base_strategy()
                .map(|base| Self(base.config_dir().join("phoned")))
                .map_err(|error| unusable(&error)),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// A file in the subfolder that only its user can enter.
    pub fn state(&self, name: &str) -> PathBuf {
        self.0.join("state").join(name)
    }

    /// The owner's own rules.
    pub fn rules(&self) -> PathBuf {
        self.0.join("rules.toml")
    }

    /// The token with which this machine's user drives over TCP.
    pub fn token(&self) -> PathBuf {
        self.state("token")
    }

    /// The token that `phonectl --owner` sends.
    pub fn owner_token(&self) -> PathBuf {
        self.state("owner-token")
    }

    pub fn socket(&self) -> PathBuf {
        self.state("socket")
    }

    /// Where the task service listens for the calls that the daemon forwards.
    pub fn task_socket(&self) -> PathBuf {
        self.state("tasks.socket")
    }

    pub fn log(&self) -> PathBuf {
        self.state("log")
    }

    /// Removes what a kill left half written here. It may hold secrets or tokens.
    pub fn remove_drafts(&self) {
        let is_older_draft = |name: &str| {
            name.strip_prefix(".tmp")
                .is_some_and(|rest| rest.len() == 6 && rest.bytes().all(|c| c.is_ascii_alphanumeric()))
        };
        atomic::remove_drafts(self.folder(), is_older_draft);
        atomic::remove_drafts(&self.state(""), is_older_draft);
    }

    pub fn create(&self) -> io::Result<()> {
        let state = self.state("");
        unix::make_private_folder(&state)?;
        // A folder restored from a backup may have lost its mode, and the socket's privacy rests on it.
        std::fs::set_permissions(state, unix::permissions(0o700))
    }
}
