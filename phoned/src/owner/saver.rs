//! Stores Pause, "I'm busy" and Talk in the background, so that nobody who needs the lease's lock waits for the disk.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use phoned_proto::{Error, Result};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::state::{BUSY, Durable};
use crate::store::{self, StateFile};

const RETRY: Duration = Duration::from_secs(1);

pub struct Saver {
    /// What is to be stored, with a number that rises at each change.
    wanted: watch::Sender<(u64, Durable)>,
    /// The number that was last tried, and how that went.
    tried: watch::Receiver<(u64, Result<()>)>,
}

impl Saver {
    /// Also gives what was stored before.
    pub fn start(file: Arc<StateFile>) -> (Self, Durable) {
        let stored = file.get();
        let busy_for = Duration::from_secs(stored.busy_until.saturating_sub(since_epoch().as_secs())).min(BUSY);
        let busy_until = (!busy_for.is_zero()).then(|| Instant::now() + busy_for);
        let durable = Durable {
            paused: stored.paused,
            busy_until,
            messages: stored.messages,
            in_background: stored.in_background,
        };
        let ((wanted, changes), (results, tried)) = (watch::channel((0, durable.clone())), watch::channel((0, Ok(()))));
        tokio::spawn(keep_saving(file, changes, results));
        (Self { wanted, tried }, durable)
    }

    pub fn save(&self, durable: Durable) {
        self.wanted.send_if_modified(|(number, wanted)| {
            let is_new = *wanted != durable;
            (*number, *wanted) = (*number + u64::from(is_new), durable);
            is_new
        });
    }

    /// Whether all changes so far could be stored.
    pub async fn attempt(&self) -> Result<()> {
        let wanted = {
            self.wanted.send_modify(|(number, _)| *number += 1);
            self.wanted.borrow().0
        };
        self.tried.clone().wait_for(|(number, _)| *number >= wanted).await.map_err(Error::internal)?.1.clone()
    }

    /// Ends once all changes so far are stored, however long the disk stays full.
    pub async fn stored(&self) {
        let wanted = self.wanted.borrow().0;
        if self.tried.clone().wait_for(|(number, saved)| *number >= wanted && saved.is_ok()).await.is_err() {
            std::future::pending().await
        }
    }
}

async fn keep_saving(
    file: Arc<StateFile>,
    mut changes: watch::Receiver<(u64, Durable)>,
    results: watch::Sender<(u64, Result<()>)>,
) {
    loop {
        let had_failed = results.borrow().1.is_err();
        let changed = if had_failed {
            timeout(RETRY, changes.changed()).await.unwrap_or(Ok(()))
        } else {
            changes.changed().await
        };
        if changed.is_err() {
            return;
        }
        let (file, (number, Durable { paused, busy_until, messages, in_background })) =
            (file.clone(), changes.borrow_and_update().clone());
        let left =
            busy_until.map(|until| until.saturating_duration_since(Instant::now())).filter(|left| !left.is_zero());
        let busy_until = left.map_or(0, |left| (since_epoch() + left).as_secs());
        let save = move || {
            file.update(|state| {
                (state.paused, state.busy_until) = (paused, busy_until);
                (state.messages, state.in_background) = (messages, in_background);
            })
        };
        let saved = tokio::task::spawn_blocking(save)
            .await
            .map_err(Error::internal)
            .and_then(|saved| saved.map_err(store::unstored));
        if let (Err(error), false) = (&saved, had_failed) {
            tracing::warn!("{error}; trying again until it works");
        }
        results.send_modify(|result| *result = (number, saved));
    }
}

pub fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
