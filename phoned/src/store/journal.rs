//! The journal: what agents and the owner did.
//!
//! Reads and refusals need no lease, so a caller can make any number of them. They go to `state/reads.jsonl`, where
//! they cannot push an action out of `state/journal.jsonl`. A reader gets the two as one.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use parking_lot::Mutex;
use phoned_proto::text::clipped;
use phoned_proto::v1::{EntryKind, JournalEntry};
use phoned_proto::{Error, Named, Reason};
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;

use super::repeats::Repeats;
use super::{Agent, BoundedLog, Receipt};

const VERSION: u32 = 2;
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_TEXT_CHARS: usize = 400;
/// How far a follower may fall behind.
const FOLLOWED_LINES: usize = 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    time: String,
    pub(super) kind: String,
    pub(super) agent: String,
    pub(super) token: String,
    pub(super) text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    reason: String,
    /// A line that grows is written again under its id, and only the last counts.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) id: String,
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) repeats: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    receipt: Option<Box<Receipt>>,
    /// It takes back the earlier line of its id.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_void: bool,
}

/// Which entries a reader wants. What is empty lets all through.
#[derive(Clone, Default)]
pub struct Filter {
    /// An agent, a token, or "TOKEN: AGENT".
    pub who: String,
    pub since: Option<jiff::Timestamp>,
    /// In lower case.
    pub words: Vec<String>,
}

impl Filter {
    pub fn matches(&self, record: &Record) -> bool {
        let Record { time, kind, agent, token, text, reason, .. } = record;
        let has_words = || {
            let all = format!("{kind} {agent} {token} {text} {reason}").to_lowercase();
            self.words.iter().all(|word| all.contains(word))
        };
        (self.who.is_empty() || [agent, token, &format!("{token}: {agent}")].contains(&&self.who))
            && self.since.is_none_or(|since| time.parse::<jiff::Timestamp>().is_ok_and(|time| time >= since))
            && (self.words.is_empty() || has_words())
    }
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// In microseconds, since the two files are merged by it.
fn now() -> String {
    format!("{:.6}", jiff::Timestamp::now())
}

impl Record {
    /// `text` must have no typed text, field contents or other secret in it.
    pub fn new(kind: EntryKind, agent: Option<&Agent>, text: impl AsRef<str>) -> Self {
        let (agent, token) = agent.map(|agent| (agent.name.clone(), agent.principal.clone())).unwrap_or_default();
        Self { time: now(), kind: kind.name(), agent, token, ..Self::default() }.saying(text)
    }

    /// A line that can be written again with other words, and stays one line.
    pub fn growing(kind: EntryKind, agent: &Agent) -> Self {
        Self { id: super::random_hex(8), ..Self::new(kind, Some(agent), "") }
    }

    /// Something that the owner did with `token`, or on the phone if that is empty.
    pub fn of_owner(token: &str, text: impl AsRef<str>) -> Self {
        Self { token: token.to_owned(), ..Self::new(EntryKind::Owner, None, text) }
    }

    pub fn paused_by(agent: &Agent) -> Self {
        Self::new(EntryKind::Lease, Some(agent), "paused")
    }

    pub fn saying(self, text: impl AsRef<str>) -> Self {
        Self { text: clipped(text.as_ref(), MAX_TEXT_CHARS).into_owned(), ..self }
    }

    /// Only the reason is kept: a message may quote what a field holds.
    pub fn failed(self, error: &Error) -> Self {
        Self { reason: error.reason_name().to_owned(), ..self }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.kind, &self.agent, &self.text, &self.reason) == (&other.kind, &other.agent, &other.text, &other.reason)
    }

    pub fn into_entry(self) -> JournalEntry {
        let Self { time, kind, agent, token, text, reason, repeats, receipt, id, .. } = self;
        let kind = EntryKind::from_name(&kind).unwrap_or_default().into();
        JournalEntry { time, kind, agent, token, text, reason, repeats, receipt: receipt.map(|it| it.into_proto()), id }
    }
}

pub struct Journal {
    actions: BoundedLog,
    reads: BoundedLog,
    repeats: Mutex<Repeats>,
    written: broadcast::Sender<Record>,
}

impl Journal {
    /// `path` is that of the actions.
    pub fn new(path: PathBuf) -> Self {
        Self::of_size(path, MAX_FILE_BYTES)
    }

    fn of_size(path: PathBuf, max_bytes: u64) -> Self {
        let reads = BoundedLog::new(path.with_file_name("reads.jsonl"), max_bytes);
        let written = broadcast::Sender::new(FOLLOWED_LINES);
        Self { actions: BoundedLog::new(path, max_bytes), reads, repeats: Mutex::default(), written }
    }

    /// A write that fails is logged, and does not stop the phone.
    pub fn write(&self, record: Record) {
        let mut repeats = self.repeats.lock();
        if record.receipt.is_none() && !record.id.is_empty() {
            self.append(&self.reads, [record]);
        } else if [EntryKind::Read, EntryKind::Refusal].iter().any(|kind| kind.name() == record.kind) {
            self.append(&self.reads, repeats.add(record));
        } else {
            self.append(&self.reads, repeats.close(&record.token));
            self.append(&self.actions, [record]);
        }
    }

    /// Writes a receipt ahead of its input, as one whose outcome is not known, so that no crash leaves a payment without
    /// one. Followers get it from [`Self::settle_receipt`].
    pub fn begin_receipt(&self, agent: &Agent, receipt: Receipt) -> Record {
        let line = Record::growing(EntryKind::Receipt, agent).saying(receipt.to_text());
        let unknown = Error::new(Reason::OutcomeUnknown, "", "");
        let record = Record { receipt: Some(Box::new(receipt)), ..line }.failed(&unknown);
        store(&self.actions, &record);
        record
    }

    /// `was_sent` is `None` if the phone did not say.
    pub fn settle_receipt(&self, begun: Record, was_sent: Option<bool>) {
        match was_sent {
            None => self.write(begun),
            Some(true) => self.write(Record { reason: String::new(), ..begun }),
            Some(false) => store(&self.actions, &Record { id: begun.id, is_void: true, ..Record::default() }),
        }
    }

    /// Brings the counts of repeats on disk up to date.
    pub fn flush(&self) {
        self.append(&self.reads, self.repeats.lock().unwritten());
    }

    /// Each line that is written from now on.
    pub fn follow(&self) -> broadcast::Receiver<Record> {
        self.written.subscribe()
    }

    /// The newest `limit` entries that `filter` lets through, oldest first.
    pub fn read(&self, filter: &Filter, limit: usize) -> io::Result<Vec<JournalEntry>> {
        self.flush();
        let mut seen = HashSet::new();
        let mut is_wanted = |record: &Record| {
            (record.id.is_empty() || seen.insert(record.id.clone())) && !record.is_void && filter.matches(record)
        };
        let mut reads = self.reads.newest(limit, &mut is_wanted)?;
        reads.sort_by(|a, b| a.time.cmp(&b.time));
        // Actions keep the order in which they happened, even if the clock was set back between them.
        let mut newest_first = Vec::new();
        for action in self.actions.newest(limit, is_wanted)? {
            newest_first.extend(std::iter::from_fn(|| reads.pop_if(|read| read.time > action.time)));
            newest_first.push(action);
        }
        newest_first.extend(reads.into_iter().rev());
        newest_first.truncate(limit);
        Ok(newest_first.into_iter().rev().map(Record::into_entry).collect())
    }

    fn append(&self, log: &BoundedLog, records: impl IntoIterator<Item = Record>) {
        for record in records {
            store(log, &record);
            let _ = self.written.send(record);
        }
    }
}

fn store(log: &BoundedLog, record: &Record) {
    if let Err(error) = log.append(VERSION, record) {
        tracing::warn!("cannot write {}: {error}", log.path.display());
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn texts(journal: &Journal, limit: usize) -> Vec<String> {
        journal.read(&Filter::default(), limit).unwrap().into_iter().map(|entry| entry.text).collect()
    }

    #[test]
    fn it_stays_bounded_and_reads_across_its_two_files() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::of_size(folder.path().join("journal.jsonl"), 1000);
        for number in 0..500 {
            journal.write(Record::new(EntryKind::Action, None, number.to_string()));
        }
        let bytes: u64 = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
        assert!(bytes < 2300, "{bytes}");
        assert_eq!(texts(&journal, 10), (490..500).map(|number| number.to_string()).collect::<Vec<_>>());
    }

    #[tokio::test(start_paused = true)]
    async fn no_flood_of_refusals_or_reads_pushes_an_action_out() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Journal::of_size(folder.path().join("journal.jsonl"), 20_000);
        let (journal, agent) = (open(), |name: usize| Agent { principal: "t".into(), name: name.to_string() });
        let write = |kind, name, text: &str| journal.write(Record::new(kind, Some(&agent(name)), text));
        write(EntryKind::Action, 0, "paid");
        (0..5000).for_each(|_| write(EntryKind::Refusal, 0, "tried"));
        write(EntryKind::Action, 0, "paid again");
        (0..5000).for_each(|name| write(EntryKind::Refusal, name, "tried"));
        journal.flush();
        let entries = open().read(&Filter::default(), 100).unwrap();
        let lines: Vec<_> = entries.iter().map(|entry| (entry.text.as_str(), entry.repeats)).collect();
        assert_eq!(lines[..4], [("paid", 0), ("tried", 4999), ("paid again", 0), ("tried", 0)]);
        assert_eq!((lines.len(), lines[23]), (24, ("tried other things", 4979)));

        (0..5000).for_each(|number| write(EntryKind::Read, 0, &format!("read {number}")));
        let all = texts(&journal, 10_000);
        assert_eq!((all[0].as_str(), all.last().unwrap().as_str()), ("paid", "read 4999"));

        tokio::time::advance(std::time::Duration::from_secs(61)).await;
        write(EntryKind::Read, 0, "read 4999");
        assert_eq!(texts(&journal, 2), ["read 4999", "read 4999"]);
    }

    #[test]
    fn a_receipt_is_one_line_however_its_input_ended_and_a_crash_leaves_it_in_doubt() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Journal::new(folder.path().join("journal.jsonl"));
        let (journal, agent) = (open(), Agent { principal: "t".into(), name: "a".into() });
        let mut followed = journal.follow();
        let begin =
            |amount: &str| journal.begin_receipt(&agent, Receipt { amount: amount.into(), ..Receipt::default() });
        for (amount, was_sent) in [("$1", Some(true)), ("$2", Some(false)), ("$3", None)] {
            journal.settle_receipt(begin(amount), was_sent);
        }
        begin("$4");
        let line = |entry: JournalEntry| format!("{} {}", entry.receipt.unwrap().amount, entry.reason);
        let stored = Vec::from_iter(open().read(&Filter::default(), 10).unwrap().into_iter().map(line));
        assert_eq!(stored, ["$1 ", "$3 OUTCOME_UNKNOWN", "$4 OUTCOME_UNKNOWN"]);
        let followed = std::iter::from_fn(|| followed.try_recv().ok()).map(Record::into_entry);
        assert_eq!(Vec::from_iter(followed.map(line)), stored[..2]);
    }

    #[test]
    fn fuzz_journal() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal.jsonl");
        let sample = include_str!("../../../tests/formats/v1/state/journal.jsonl");
        phoned_fuzz::fuzz("journal", &[sample, &sample.repeat(3)], "", 300, |damaged| {
            fs::write(&path, damaged).unwrap();
            let journal = Journal::new(path.clone());
            let before = journal.read(&Filter::default(), usize::MAX).unwrap();
            let text = String::from_utf8_lossy(damaged);
            journal.write(Record::new(EntryKind::Owner, None, &text));
            let mut after = journal.read(&Filter::default(), usize::MAX).unwrap();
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
