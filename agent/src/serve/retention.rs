//! When a task goes, and its records with it. They hold every screen that its runs saw.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use phoned_proto::{Home, Result};

use super::log::{self, TaskLog};
use super::{TaskManager, home_of};
use crate::record::{self, prune};
use crate::{files, folders};

const MAX_KEPT_PER_CALLER: usize = 200;

impl TaskManager {
    /// Removes the oldest of a caller's `earlier` tasks that one more leaves no room for.
    pub(super) fn make_room(&self, by_id: &mut BTreeMap<String, Arc<TaskLog>>, earlier: &[Arc<TaskLog>]) {
        by_id.retain(|_, log| !log.was_pruned());
        let removable: Vec<_> = earlier.iter().filter(|log| log.header.owns_records).collect();
        let excess = (removable.len() + 1).saturating_sub(MAX_KEPT_PER_CALLER);
        for old in removable.into_iter().filter(|old| !old.is_active()).take(excess) {
            by_id.remove(&old.header.id);
            self.remove_files(old);
        }
    }

    /// The tokens that have tasks here.
    pub fn callers(&self) -> BTreeSet<String> {
        self.by_id.lock().values().map(|log| log.header.caller.clone()).collect()
    }

    /// Stops and removes the tasks of a token that has been revoked, which nobody could ask for again.
    pub async fn forget(&self, identity: &str) {
        let is_gone = |log: &&Arc<TaskLog>| log.header.caller == identity && log.header.owns_records;
        let gone: Vec<_> = self.by_id.lock().values().filter(is_gone).cloned().collect();
        for log in gone {
            log.stop("its token was revoked").await;
            self.by_id.lock().remove(&log.header.id);
            self.remove_files(&log);
        }
        self.changed.send_replace(());
        folders::remove_empty_callers(&self.home);
    }

    /// The log goes last, so that what a kill or a failure leaves is still known to be this task's.
    fn remove_files(&self, log: &TaskLog) {
        let home = home_of(&self.home, &log.header.caller);
        match log.task().runs.iter().try_for_each(|run| prune::remove(&record::path(&home, run))) {
            Ok(()) => log.remove(),
            Err(error) => eprintln!("warning: {error}"),
        }
    }
}

/// Removes the log of each task that has no runs but `pruned` ones. It has their answers.
pub fn remove_logs_of(home: &Home, pruned: &HashSet<&str>) -> Result<()> {
    for log in
        files::list(&folders::delegated(home), log::EXTENSION)?.iter().filter_map(|path| TaskLog::open(path).ok())
    {
        let task = log.task();
        if !task.runs.is_empty() && task.runs.iter().all(|run| pruned.contains(run.as_str())) {
            log.remove();
        }
    }
    Ok(())
}
