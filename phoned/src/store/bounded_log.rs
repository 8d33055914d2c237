//! A bounded log with a JSON object on each line. When `NAME.jsonl` is full it becomes `NAME.old.jsonl`, so the two
//! never take more than twice the limit. A line outlasts a crash of the daemon, but is not synced against a power cut.

use std::path::PathBuf;
use std::{fs, io};

use parking_lot::Mutex;
use phoned_proto::jsonl;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Versioned, read_if_present};

/// For the line that passes the limit.
#[cfg(any(target_os = "linux", target_os = "android"))]
const LINE_ROOM: u64 = 8 << 10;

pub struct BoundedLog {
    pub path: PathBuf,
    max_bytes: u64,
    /// Open after a write that worked.
    writer: Mutex<Option<jsonl::Writer>>,
}

impl BoundedLog {
    pub fn new(path: PathBuf, max_bytes: u64) -> Self {
        Self { path, max_bytes, writer: Mutex::default() }
    }

    pub fn append(&self, version: u32, contents: impl Serialize) -> io::Result<()> {
        let mut open = self.writer.lock();
        let mut writer =
            open.take().filter(|writer| writer.length() < self.max_bytes).map_or_else(|| self.open(), Ok)?;
        writer.append(&Versioned { version, contents })?;
        *open = Some(writer);
        Ok(())
    }

    /// Up to `limit` of the newest lines that are wanted, newest first. Damaged ones are skipped.
    pub fn newest<T: DeserializeOwned>(
        &self,
        limit: usize,
        mut is_wanted: impl FnMut(&T) -> bool,
    ) -> io::Result<Vec<T>> {
        let mut found = Vec::new();
        for path in [self.path.clone(), self.old_path()] {
            let bytes = if found.len() < limit { read_if_present(&path)?.unwrap_or_default() } else { Vec::new() };
            let lines = jsonl::lines(&bytes).rev().filter_map(|line| serde_json::from_slice(line).ok());
            found.extend(lines.filter(&mut is_wanted).take(limit - found.len()));
        }
        Ok(found)
    }

    pub fn clear(&self) {
        let mut writer = self.writer.lock();
        *writer = None;
        [&self.path, &self.old_path()].into_iter().for_each(|path| drop(fs::remove_file(path)));
    }

    fn open(&self) -> io::Result<jsonl::Writer> {
        if fs::metadata(&self.path).is_ok_and(|file| file.len() >= self.max_bytes) {
            fs::rename(&self.path, self.old_path())?;
        }
        let writer = jsonl::Writer::open(&self.path)?;
        // Taking the room now lets the log go on when something else fills the disk.
        #[cfg(any(target_os = "linux", target_os = "android"))]
        let _ =
            rustix::fs::fallocate(writer.file(), rustix::fs::FallocateFlags::KEEP_SIZE, 0, self.max_bytes + LINE_ROOM);
        Ok(writer)
    }

    fn old_path(&self) -> PathBuf {
        self.path.with_extension("old.jsonl")
    }
}
