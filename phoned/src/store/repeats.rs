//! Folds a token's repeated refusals and reads into one line of the journal each.

use std::collections::HashMap;
use std::time::Duration;

use phoned_proto::Named;
use phoned_proto::v1::EntryKind;
use tokio::time::Instant;

use super::journal::Record;
use super::random_hex;

/// After this long without a repeat, the same thing gets a new line.
const QUIET: Duration = Duration::from_secs(60);
/// Past this many different refusals in a row, a token's others share one line for each reason.
const MAX_DIFFERENT: usize = 20;
const OTHERS: &str = "tried other things";

struct OpenLine {
    record: Record,
    last: Instant,
    /// The count that is on disk.
    written: u32,
}

impl OpenLine {
    fn unwritten(&mut self) -> Option<Record> {
        (std::mem::replace(&mut self.written, self.record.repeats) != self.record.repeats).then(|| self.record.clone())
    }
}

/// Each method gives the records that are to be written. One replaces any earlier one of its id.
#[derive(Default)]
pub struct Repeats(HashMap<String, Vec<OpenLine>>);

impl Repeats {
    pub fn add(&mut self, mut record: Record) -> Vec<Record> {
        let (lines, now) = (self.0.entry(record.token.clone()).or_default(), Instant::now());
        let ended = lines.extract_if(.., |line| now - line.last > QUIET);
        let mut due: Vec<_> = ended.filter_map(|mut line| line.unwritten()).collect();
        let place_of = |lines: &[OpenLine], record: &Record| lines.iter().position(|line| line.record.is_like(record));
        let is_alike = |line: &OpenLine| line.record.kind == record.kind;
        if place_of(lines, &record).is_none() && lines.iter().filter(|line| is_alike(line)).count() >= MAX_DIFFERENT {
            if record.kind == EntryKind::Refusal.name() {
                (record.agent, record.text) = (String::new(), OTHERS.to_owned());
            } else if let Some(oldest) = lines.iter().position(is_alike) {
                // What was read is always named.
                due.extend(lines.remove(oldest).unwritten());
            }
        }
        match place_of(lines, &record).map(|place| &mut lines[place]) {
            Some(line) => {
                (line.record.repeats, line.last) = (line.record.repeats.saturating_add(1), now);
                // So a kill loses at most half of the count, and a million repeats cost twenty writes.
                due.extend(line.record.repeats.is_power_of_two().then(|| line.unwritten()).flatten());
            }
            None => {
                record.id = random_hex(8);
                due.push(record.clone());
                lines.push(OpenLine { record, last: now, written: 0 });
            }
        }
        due
    }

    /// Ends a token's lines, so that what it does next is not counted before what it has just done.
    pub fn close(&mut self, token: &str) -> Vec<Record> {
        self.0.remove(token).iter_mut().flatten().filter_map(OpenLine::unwritten).collect()
    }

    pub fn unwritten(&mut self) -> Vec<Record> {
        self.0.values_mut().flatten().filter_map(OpenLine::unwritten).collect()
    }
}
