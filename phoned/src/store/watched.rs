//! Tells when a file that the owner edits has changed.

use std::path::PathBuf;
use std::time::SystemTime;

/// When the file was changed, and its length. `None` if there is none.
type Stamp = Option<(SystemTime, u64)>;

pub struct WatchedFile {
    pub path: PathBuf,
    /// `None` until it has been looked at.
    seen: Option<Stamp>,
}

impl WatchedFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, seen: None }
    }

    /// Since the last call. To be called before the file is read, so that an edit in between is not missed.
    pub fn has_changed(&mut self) -> bool {
        let stamp = std::fs::metadata(&self.path).ok().and_then(|file| Some((file.modified().ok()?, file.len())));
        self.seen.replace(stamp) != Some(stamp)
    }

    pub fn is_empty(&self) -> bool {
        self.seen.flatten().is_none_or(|(_, length)| length == 0)
    }
}
