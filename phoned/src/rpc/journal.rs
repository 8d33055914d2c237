//! Reads the journal, and follows it.

use std::collections::HashMap;

use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::mpsc::Sender;

use super::Api;
use super::request::{check_length, number, timestamp};
use crate::store::Filter;

const MAX_SEARCH_CHARS: usize = 200;
/// Well under a message's limit.
const ENTRIES_PER_MESSAGE: usize = 500;

/// With the most entries that are wanted.
pub fn filter(ReadJournalRequest { limit, agent, since, search }: ReadJournalRequest) -> Result<(Filter, usize)> {
    check_length("search", &search, MAX_SEARCH_CHARS)?;
    let words = search.split_whitespace().map(str::to_lowercase).collect();
    let filter = Filter { who: agent, since: timestamp("since", &since)?, words };
    Ok((filter, number("limit", limit, 50, 10_000)? as usize))
}

impl Api {
    /// The newest `limit` entries, or all since the filter's time.
    pub(super) async fn entries(&self, filter: Filter, limit: usize) -> Result<Vec<JournalEntry>> {
        let (journal, limit) = (self.control.journal.clone(), filter.since.map_or(limit, |_| usize::MAX));
        let read = tokio::task::spawn_blocking(move || journal.read(&filter, limit)).await;
        read.map_err(Error::internal)?.map_err(Error::internal)
    }

    /// Ends only with an error, or when nobody listens.
    pub(super) async fn follow_journal(
        self,
        (filter, limit): (Filter, usize),
        sender: Sender<Result<WatchJournalResponse>>,
    ) -> Result<Option<WatchJournalResponse>> {
        // Before the read, so that no entry is missed. One that is written in between comes both ways.
        let mut written = self.control.journal.follow();
        let earlier = self.entries(filter.clone(), limit).await?;
        let overlap = earlier.iter().rev().take(written.len());
        let mut sent: HashMap<_, _> =
            overlap.map(|entry| ((entry.time.clone(), entry.id.clone()), entry.clone())).collect();
        let send =
            async |entries: &[JournalEntry]| sender.send(Ok(WatchJournalResponse { entries: entries.to_vec() })).await;
        for entries in earlier.chunks(ENTRIES_PER_MESSAGE).chain(earlier.is_empty().then_some(&[][..])) {
            let _ = send(entries).await;
        }
        drop(earlier);
        while let Ok(record) = written.recv().await {
            let entry = filter.matches(&record).then(|| record.into_entry());
            let is_new =
                |entry: &JournalEntry| sent.remove(&(entry.time.clone(), entry.id.clone())).as_ref() != Some(entry);
            if let Some(entry) = entry.filter(is_new)
                && send(&[entry]).await.is_err()
            {
                return Ok(None);
            }
        }
        let hint = "watch again, since the time of the last entry";
        Err(Error::new(Reason::Overloaded, "the journal grew faster than this caller read it", hint))
    }
}
