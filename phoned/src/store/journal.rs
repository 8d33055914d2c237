//! `state/journal.jsonl`: what agents and the owner did, a JSON object on each line. When it is full it becomes
//! `journal.old.jsonl`, so the two never take more than twice the limit.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use parking_lot::Mutex;
use phoned_proto::text::clipped;
use phoned_proto::v1::{EntryKind, JournalEntry};
use phoned_proto::{Error, Named};
use serde::{Deserialize, Serialize};

use super::{Agent, Versioned, now_rfc3339, read_if_present};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 4 << 20;
/// For the line that passes the limit.
#[cfg(any(target_os = "linux", target_os = "android"))]
const LINE_ROOM: u64 = 8 << 10;
const MAX_TEXT_CHARS: usize = 400;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    time: String,
    kind: String,
    agent: String,
    token: String,
    text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    reason: String,
}

impl Record {
    /// `text` must have no typed text, field contents or other secret in it.
    pub fn new(kind: EntryKind, agent: Option<&Agent>, text: impl AsRef<str>) -> Self {
        let (agent, token) = agent.map(|agent| (agent.name.clone(), agent.principal.clone())).unwrap_or_default();
        Self {
            kind: kind.name(),
            agent,
            token,
            text: clipped(text.as_ref(), MAX_TEXT_CHARS).into_owned(),
            ..Self::default()
        }
    }

    /// Only the reason is kept: a message may quote what a field holds.
    pub fn failed(self, error: &Error) -> Self {
        Self { reason: error.reason_name().to_owned(), ..self }
    }
}

pub struct Journal {
    path: PathBuf,
    max_bytes: u64,
    /// Open after a write that worked, with its length.
    file: Mutex<Option<(File, u64)>>,
}

impl Journal {
    pub fn new(path: PathBuf) -> Self {
        Self { path, max_bytes: MAX_FILE_BYTES, file: Mutex::default() }
    }

    /// A write that fails is logged, and does not stop the phone.
    pub fn write(&self, record: Record) {
        let mut file = self.file.lock();
        let record = Record { time: now_rfc3339(), ..record };
        *file = self
            .append(file.take(), record)
            .inspect_err(|error| tracing::warn!("cannot write {}: {error}", self.path.display()))
            .ok();
    }

    fn append(&self, open: Option<(File, u64)>, record: Record) -> io::Result<(File, u64)> {
        let mut line = serde_json::to_vec(&Versioned { version: VERSION, contents: record })?;
        line.push(b'\n');
        let (mut file, length) = match open.filter(|(_, length)| *length < self.max_bytes) {
            Some(open) => open,
            None => {
                if fs::metadata(&self.path).is_ok_and(|file| file.len() >= self.max_bytes) {
                    fs::rename(&self.path, self.old_path())?;
                }
                let file = OpenOptions::new().create(true).append(true).mode(0o600).open(&self.path)?;
                // Taking the room now lets the journal go on when something else fills the disk.
                #[cfg(any(target_os = "linux", target_os = "android"))]
                let _ =
                    rustix::fs::fallocate(&file, rustix::fs::FallocateFlags::KEEP_SIZE, 0, self.max_bytes + LINE_ROOM);
                let length = file.metadata()?.len();
                // The last line may have been torn by a crash or a full disk.
                line.splice(0..0, (length > 0).then_some(b'\n'));
                (file, length)
            }
        };
        file.write_all(&line)?;
        Ok((file, length + line.len() as u64))
    }

    /// The newest `limit` entries of an agent or a token, or of all if `who` is empty; oldest first.
    pub fn read(&self, who: &str, limit: usize) -> io::Result<Vec<JournalEntry>> {
        let mut entries = Vec::new();
        for path in [self.path.clone(), self.old_path()] {
            let bytes = if entries.len() < limit { read_if_present(&path)?.unwrap_or_default() } else { Vec::new() };
            let records =
                bytes.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Record>(line).ok());
            let wanted = records.filter(|record| who.is_empty() || record.agent == who || record.token == who);
            entries.extend(wanted.take(limit - entries.len()).map(
                |Record { time, kind, agent, token, text, reason }| JournalEntry {
                    time,
                    kind: EntryKind::from_name(&kind).unwrap_or_default().into(),
                    agent,
                    token,
                    text,
                    reason,
                },
            ));
        }
        entries.reverse();
        Ok(entries)
    }

    fn old_path(&self) -> PathBuf {
        self.path.with_extension("old.jsonl")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(journal: &Journal, limit: usize) -> Vec<String> {
        journal.read("", limit).unwrap().into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn it_stays_bounded_and_reads_across_its_two_files() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal { max_bytes: 1000, ..Journal::new(folder.path().join("journal.jsonl")) };
        for number in 0..500 {
            journal.write(Record::new(EntryKind::Action, None, number.to_string()));
        }
        let bytes: u64 = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert!(bytes < 2300, "{bytes}");
        assert_eq!(texts(&journal, 10), (490..500).map(|number| number.to_string()).collect::<Vec<_>>());
    }

    #[test]
    fn fuzz_journal() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal.jsonl");
        let sample = include_str!("../../../tests/formats/v1/state/journal.jsonl");
        phoned_fuzz::fuzz("journal", &[sample, &sample.repeat(3)], "", 300, |damaged| {
            fs::write(&path, damaged).unwrap();
            let journal = Journal::new(path.clone());
            let before = journal.read("", usize::MAX).unwrap();
            let text = String::from_utf8_lossy(damaged);
            journal.write(Record::new(EntryKind::Owner, None, &text));
            let mut after = journal.read("", usize::MAX).unwrap();
            assert_eq!(after.pop().unwrap().text, clipped(&text, MAX_TEXT_CHARS));
            assert_eq!(after, before);
            assert!(before.len() >= text.lines().filter(|line| *line == sample.trim_end()).count());
            before.len() == text.lines().count()
        });
    }

    #[test]
    fn a_torn_line_costs_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal.jsonl");
        fs::write(&path, "{\"version\":1,\"kind\":\"owner\",\"text\":\"whole\"}\n{\"version\":1,\"te").unwrap();
        let journal = Journal::new(path);
        journal.write(Record::new(EntryKind::Owner, None, "next"));
        assert_eq!(texts(&journal, 10), ["whole", "next"]);
    }
}
