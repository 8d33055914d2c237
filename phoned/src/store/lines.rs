//! A bounded log with a JSON object on each line. When `NAME.jsonl` is full it becomes `NAME.old.jsonl`, so the two
//! never take more than twice the limit. A line outlasts a crash of the daemon, but is not synced against a power cut.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Versioned, read_if_present};

/// For the line that passes the limit.
#[cfg(any(target_os = "linux", target_os = "android"))]
const LINE_ROOM: u64 = 8 << 10;

pub struct Lines {
    pub path: PathBuf,
    max_bytes: u64,
    /// Open after a write that worked, with its length.
    file: Mutex<Option<(File, u64)>>,
}

impl Lines {
    pub fn new(path: PathBuf, max_bytes: u64) -> Self {
        Self { path, max_bytes, file: Mutex::default() }
    }

    pub fn append(&self, version: u32, contents: impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(&Versioned { version, contents })?;
        line.push(b'\n');
        let mut open = self.file.lock();
        let (mut file, length) = match open.take().filter(|(_, length)| *length < self.max_bytes) {
            Some(open) => open,
            None => {
                let file = self.open()?;
                let length = file.metadata()?.len();
                // The last line may have been torn by a crash or a full disk.
                line.splice(0..0, (length > 0).then_some(b'\n'));
                (file, length)
            }
        };
        file.write_all(&line)?;
        *open = Some((file, length + line.len() as u64));
        Ok(())
    }

    /// Up to `limit` of the newest lines that are wanted, newest first. Damaged ones are skipped.
    pub fn newest<T: DeserializeOwned>(&self, limit: usize, is_wanted: impl Fn(&T) -> bool) -> io::Result<Vec<T>> {
        let mut found = Vec::new();
        for path in [self.path.clone(), self.old_path()] {
            let bytes = if found.len() < limit { read_if_present(&path)?.unwrap_or_default() } else { Vec::new() };
            let lines = bytes.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
            found.extend(lines.filter(&is_wanted).take(limit - found.len()));
        }
        Ok(found)
    }

    fn open(&self) -> io::Result<File> {
        if fs::metadata(&self.path).is_ok_and(|file| file.len() >= self.max_bytes) {
            fs::rename(&self.path, self.old_path())?;
        }
        let file = OpenOptions::new().create(true).append(true).mode(0o600).open(&self.path)?;
        // Taking the room now lets the log go on when something else fills the disk.
        #[cfg(any(target_os = "linux", target_os = "android"))]
        let _ = rustix::fs::fallocate(&file, rustix::fs::FallocateFlags::KEEP_SIZE, 0, self.max_bytes + LINE_ROOM);
        Ok(file)
    }

    fn old_path(&self) -> PathBuf {
        self.path.with_extension("old.jsonl")
    }
}
