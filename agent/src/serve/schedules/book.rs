//! One schedule's file, and how it stands.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use parking_lot::Mutex;
use phoned_proto::Result;
use phoned_proto::v1::{Schedule, ScheduleState};
use tokio::sync::watch;

use super::ledger::{Hold, Ledger};
use super::timing::{self, Timing};
use crate::files;
use crate::serve::log::token_name;

pub const EXTENSION: &str = "json";

/// What is not stored, since a restart finds it out again.
#[derive(Clone, Default, PartialEq)]
pub struct Standing {
    pub hold: Option<Hold>,
    /// Why it cannot hear notifications, or cannot be stored.
    pub trouble: String,
    /// Why it will not run again, if that is its token.
    pub cut_off: String,
}

pub struct Book {
    path: PathBuf,
    pub timing: Timing,
    ledger: Mutex<Ledger>,
    standing: Mutex<Standing>,
    changed: watch::Sender<()>,
}

impl Book {
    /// Nothing is written yet. `changed` is signalled whenever [`Self::to_proto`] may give something else.
    pub fn new(folder: &Path, ledger: Ledger, changed: watch::Sender<()>) -> Result<Self> {
        let (path, timing) =
            (folder.join(format!("{}.{EXTENSION}", ledger.id)), Timing::of(ledger.plan.when.as_ref())?);
        Ok(Self { path, timing, ledger: Mutex::new(ledger), standing: Mutex::default(), changed })
    }

    pub fn open(path: &Path, changed: watch::Sender<()>) -> Result<Self> {
        let damaged = |error| files::failed("read", path, error);
        let bytes = std::fs::read(path).map_err(|error| files::failed("read", path, error))?;
        let stored: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        files::check_version(stored["version"].as_u64().unwrap_or_default()).map_err(|new| files::within(path, new))?;
        let book = Self::new(Path::new(""), serde_json::from_value(stored).map_err(damaged)?, changed);
        Ok(Self { path: path.to_owned(), ..book.map_err(|error| files::within(path, error))? })
    }

    /// Also signalled for other books.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn ledger(&self) -> Ledger {
        self.ledger.lock().clone()
    }

    pub fn save(&self, ledger: &Ledger) -> Result<()> {
        let text = serde_json::to_string_pretty(ledger).map_err(phoned_proto::Error::internal)?;
        files::write_private(&self.path, text)
    }

    /// If the change cannot be stored, it is not made.
    pub fn change(&self, change: impl FnOnce(&mut Ledger)) -> Result<()> {
        let mut ledger = self.ledger();
        change(&mut ledger);
        if ledger != *self.ledger.lock() {
            self.save(&ledger)?;
            *self.ledger.lock() = ledger;
            self.changed.send_replace(());
        }
        Ok(())
    }

    /// For what has happened, whether or not it can be stored. The next change stores it too.
    pub fn note(&self, change: impl Fn(&mut Ledger)) {
        if let Err(error) = self.change(&change) {
            eprintln!("warning: {error}");
            change(&mut self.ledger.lock());
            self.changed.send_replace(());
        }
    }

    /// Whether that changed anything.
    pub fn stand(&self, change: impl FnOnce(&mut Standing)) -> bool {
        let mut standing = self.standing.lock();
        let before = standing.clone();
        change(&mut standing);
        self.changed.send_if_modified(|()| *standing != before)
    }

    pub fn remove(&self) -> Result<()> {
        match std::fs::remove_file(&self.path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(files::failed("remove", &self.path, error))
            }
            _ => Ok(()),
        }
    }

    pub fn to_proto(&self, now: Timestamp) -> Schedule {
        let (ledger, Standing { hold, trouble, cut_off }) = (self.ledger(), self.standing.lock().clone());
        let (zone, (tokens_today, cost_today)) = (ledger.zone(), ledger.used_today(now));
        let next = self.timing.next(ledger.handled_until, &zone).filter(|_| cut_off.is_empty());
        let next = next.map(|next| hold.as_ref().map_or(next, |hold| next.max(hold.until)));
        let (state, remark) = match hold {
            _ if !cut_off.is_empty() => (ScheduleState::Ended, cut_off),
            _ if ledger.is_running() => (ScheduleState::Running, String::new()),
            _ if next.is_none() && !matches!(self.timing, Timing::Never) => {
                (ScheduleState::Ended, "its time has passed".to_owned())
            }
            _ if !trouble.is_empty() => (ScheduleState::Held, trouble),
            Some(Hold { until, why }) => {
                (ScheduleState::Held, format!("{why}, until {}", zone.to_datetime(until).strftime("%F %R")))
            }
            None => (ScheduleState::Waiting, String::new()),
        };
        Schedule {
            token: token_name(&ledger.caller).to_owned(),
            id: ledger.id,
            plan: Some(ledger.plan),
            state: state.into(),
            remark,
            next_run: next.map(|next| timing::shown(next, &zone)).unwrap_or_default(),
            last_run: ledger.last_run,
            zone: ledger.zone,
            cost_today,
            tokens_today,
        }
    }
}
