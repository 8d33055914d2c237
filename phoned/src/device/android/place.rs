//! Where a command runs: as the adb shell user, or as the daemon's own user in Termux.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::Semaphore;

use super::adb::{Link, process, shell, upload};
use super::display::check_no_service_is_on;
use super::termux_home::not_in_termux;
use super::{Android, termux};
use crate::device::permit::SendCheck;
use crate::device::{Command, Feed, Output, Permit, Process, Sealed, Shell, User};

/// Half of the threads that adb_client may have, so that reads and inputs always find one.
const MAX_PROCESSES: usize = 24;
const QUICK: Duration = Duration::from_secs(15);

static PROCESSES: Semaphore = Semaphore::const_new(MAX_PROCESSES);

#[derive(Clone)]
pub enum Place {
    Adb(Arc<Link>),
    /// With its home.
    Termux(PathBuf),
}

impl Place {
    pub fn start(&self, check: &SendCheck, line: &str, stdin: Option<Feed>) -> Result<Process> {
        let slot = PROCESSES.try_acquire().map_err(|_| {
            Error::new(Reason::Overloaded, format!("{MAX_PROCESSES} commands are running already"), "try again shortly")
        })?;
        let (place, check, line) = (self.clone(), check.clone(), line.to_owned());
        Ok(Process::spawn(async move |chunks| {
            let _slot = slot;
            match place {
                Self::Adb(link) => process::run(&link, &check, &line, stdin, &chunks).await,
                Self::Termux(home) => termux::run(&home, &check, &line, stdin, &chunks).await,
            }
        }))
    }

    pub fn start_reading(&self, line: &str) -> Result<Process> {
        self.start(&SendCheck::READ, line, None)
    }

    /// For a command that answers at once, and changes nothing of the owner's.
    pub async fn ask(&self, line: &str) -> Result<Output> {
        match self {
            Self::Adb(link) => link.run_for(line, QUICK).await,
            Self::Termux(_) => {
                tokio::time::timeout(QUICK, self.start_reading(line)?.collect()).await.map_err(|_| {
                    Error::new(Reason::PhoneUnresponsive, "a command in Termux did not end", "check its storage")
                })?
            }
        }
    }

    fn streams_stdin(&self) -> bool {
        !matches!(self, Self::Adb(link) if link.is_direct())
    }

    /// Writes `contents` to a new temporary file.
    pub async fn store(&self, check: &SendCheck, path: &str, contents: Feed) -> Result<()> {
        if let (Self::Adb(link), false) = (self, self.streams_stdin()) {
            return check.send(upload::store(link, path, contents)).await;
        }
        let output = self.start(check, &format!("cat > {}", shell::quote(path)?), Some(contents))?.collect().await?;
        upload::check_written(&output)
    }
}

impl Android {
    async fn place_for(&self, user: User) -> Result<Place> {
        match user {
            User::Shell => self.adb_for("a shell command").await.map(Place::Adb),
            User::Daemon => Ok(Place::Termux(self.termux.as_ref().ok_or_else(not_in_termux)?.path.clone())),
        }
    }
}

#[async_trait]
impl Shell for Android {
    fn check_user(&self, user: User) -> Result<()> {
        if user == User::Daemon && self.termux.is_none() { Err(not_in_termux()) } else { Ok(()) }
    }

    async fn check_ui_automation(&self) -> Result<()> {
        let hint = "run a plain `uiautomator dump [FILE]`, which the daemon answers";
        match self.service().await {
            Ok(None) => check_no_service_is_on(&*self.adb.link().await?).await?,
            _ => Err(Error::new(Reason::Forbidden, "uiautomator would take down the owner's banner", hint)),
        }
    }

    async fn streams_stdin(&self, user: User) -> Result<bool> {
        Ok(self.place_for(user).await?.streams_stdin())
    }

    async fn start(&self, Permit { change, check }: Permit<Command>, stdin: Option<Feed>) -> Result<Sealed<Process>> {
        self.check_user(change.user)?;
        self.place_for(change.user).await?.start(&check, &change.line, stdin).map(Sealed)
    }
}
