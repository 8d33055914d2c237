//! Searches and pages the lists of messages, calls, contacts and notifications.

use phoned_proto::Result;

use super::request::{check_length, number};

/// The part of a list that a caller asked for.
pub struct Paging {
    query: String,
    limit: usize,
    offset: usize,
}

impl Paging {
    pub fn new(query: &str, limit: u32, offset: u32) -> Result<Self> {
        check_length("query", query, 200)?;
        Ok(Self { query: query.to_owned(), limit: number("limit", limit, 20, 500)? as usize, offset: offset as usize })
    }

    /// Also how many more matched.
    pub fn of<T, const N: usize>(&self, mut all: Vec<T>, texts: fn(&T) -> [&String; N]) -> (Vec<T>, u32) {
        let query = self.query.trim().to_lowercase();
        // A number is found however either side spaces it.
        let digits = |text: &str| text.replace([' ', '-', '(', ')', '+', '.'], "");
        let dialled = Some(digits(&query)).filter(|all| !all.is_empty() && all.bytes().all(|c| c.is_ascii_digit()));
        let matches = |text: &&String| {
            text.to_lowercase().contains(&query) || dialled.as_ref().is_some_and(|wanted| digits(text).contains(wanted))
        };
        all.retain(|item| texts(item).iter().any(matches));
        let omitted = all.len().saturating_sub(self.offset.saturating_add(self.limit));
        (all.into_iter().skip(self.offset).take(self.limit).collect(), omitted as u32)
    }
}
