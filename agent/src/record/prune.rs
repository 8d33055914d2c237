//! Removes records, with their reports.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use phoned_proto::Result;

use super::{EXTENSION, RunRecord, time_of_id};
use crate::files;

/// A record that is not there counts as removed.
pub fn remove(path: &Path) -> Result<()> {
    for path in [path.with_extension("html"), path.to_owned()] {
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                return Err(files::failed("remove", &path, error));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether it began before `time`. A copy keeps its id and not its file's time, so either may say so.
pub fn began_before(path: &Path, time: SystemTime) -> bool {
    let modified = path.metadata().and_then(|file| file.modified()).ok();
    time_of_id(&files::stem(path)).into_iter().chain(modified).any(|then| then < time)
}

/// Those of `all`, which are oldest first, that are `is_wanted` and can go. A run that is still going stays, and so
/// does one that a run which stays has resumed, since its checks need it.
pub fn removable(all: &[PathBuf], is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut removable, mut needed) = (Vec::new(), HashSet::new());
    for path in all.iter().rev() {
        let (start, is_running) = RunRecord::peek(path);
        if is_wanted(path) && !is_running && !needed.contains(path) {
            removable.push(path.clone());
        } else if let Some(earlier) = start.and_then(|start| start.resumes) {
            needed.insert(path.with_file_name(format!("{earlier}.{EXTENSION}")));
        }
    }
    removable.reverse();
    removable
}
