//! How often an app may be read.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::num::NonZeroU32;
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::{Error, Reason, Result};
use tokio::time::Instant;

const WINDOW: Duration = Duration::from_secs(60);

/// Counts the reads of each app that the owner limits, by all callers together.
#[derive(Default)]
pub struct ReadLimits(Mutex<HashMap<String, VecDeque<Instant>>>);

impl ReadLimits {
    pub fn count(&self, per_minute: &BTreeMap<String, NonZeroU32>, package: &str) -> Result<()> {
        let Some(limit) = per_minute.get(package) else { return Ok(()) };
        let mut recent = self.0.lock();
        let reads = recent.entry(package.to_owned()).or_default();
        reads.retain(|read| read.elapsed() < WINDOW);
        if let Some(oldest) = reads.front().filter(|_| reads.len() >= limit.get() as usize) {
            let wait = WINDOW.saturating_sub(oldest.elapsed()).as_secs() + 1;
            let message = format!("the owner allows {limit} reads of {package} a minute");
            return Err(Error::new(Reason::RateLimited, message, format!("try again in {wait} s"))
                .with("retry_after_seconds", wait));
        }
        reads.push_back(Instant::now());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn reads_are_limited_within_a_sliding_minute() {
        let (limits, per_minute) = (ReadLimits::default(), [("a.b".to_owned(), NonZeroU32::new(2).unwrap())].into());
        let count = |package| limits.count(&per_minute, package);
        count("a.b").unwrap();
        tokio::time::advance(Duration::from_secs(40)).await;
        count("a.b").unwrap();
        assert_eq!(count("a.b").unwrap_err().facts["retry_after_seconds"], "21");
        count("c.d").unwrap();
        tokio::time::advance(Duration::from_secs(20)).await;
        count("a.b").unwrap();
    }
}
