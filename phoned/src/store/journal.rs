//! `state/journal.jsonl`: what agents and the owner did.

use std::io;
use std::path::PathBuf;

use phoned_proto::text::clipped;
use phoned_proto::v1::{EntryKind, JournalEntry};
use phoned_proto::{Error, Named};
use serde::{Deserialize, Serialize};

use super::{Agent, BoundedLog, now_rfc3339};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 4 << 20;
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

pub struct Journal(BoundedLog);

impl Journal {
    pub fn new(path: PathBuf) -> Self {
        Self(BoundedLog::new(path, MAX_FILE_BYTES))
    }

    /// A write that fails is logged, and does not stop the phone.
    pub fn write(&self, record: Record) {
        if let Err(error) = self.0.append(VERSION, Record { time: now_rfc3339(), ..record }) {
            tracing::warn!("cannot write {}: {error}", self.0.path.display());
        }
    }

    /// The newest `limit` entries of an agent or a token, or of all if `who` is empty; oldest first.
    pub fn read(&self, who: &str, limit: usize) -> io::Result<Vec<JournalEntry>> {
        let is_wanted = |record: &Record| who.is_empty() || record.agent == who || record.token == who;
        let to_entry = |Record { time, kind, agent, token, text, reason }| {
            let kind = EntryKind::from_name(&kind).unwrap_or_default().into();
            JournalEntry { time, kind, agent, token, text, reason }
        };
        Ok(self.0.newest(limit, is_wanted)?.into_iter().rev().map(to_entry).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn texts(journal: &Journal, limit: usize) -> Vec<String> {
        journal.read("", limit).unwrap().into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn it_stays_bounded_and_reads_across_its_two_files() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal(BoundedLog::new(folder.path().join("journal.jsonl"), 1000));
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
