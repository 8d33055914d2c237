//! What a caller may see: which apps, and how often.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::num::NonZeroU32;
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::text::one_line;
use phoned_proto::v1::AppFilter;
use phoned_proto::{Error, Reason, Result};
use tokio::time::Instant;

use crate::control::Agent;
use crate::screen::Screen;

const WINDOW: Duration = Duration::from_secs(60);

/// A caller, with the filters of the config, its token and its lease.
#[derive(Clone, Debug)]
pub struct Viewer {
    pub agent: Agent,
    pub filters: Vec<AppFilter>,
}

impl Viewer {
    pub fn denies(&self, package: &str) -> bool {
        let lists = |packages: &[String]| packages.iter().any(|listed| listed.eq_ignore_ascii_case(package));
        self.filters.iter().any(|filter| lists(&filter.deny) || !(filter.only.is_empty() || lists(&filter.only)))
    }

    pub fn check_app(&self, package: &str) -> Result<()> {
        if !self.denies(package) {
            return Ok(());
        }
        let hint = "leave it with back or home; if it is your own lease that is kept to other apps, release that";
        Err(Error::new(Reason::AppDenied, format!("{} may be neither read nor driven", one_line(package)), hint)
            .with("package", package))
    }

    /// One denied window, even behind a dialog or in a split screen, withholds the whole screen.
    pub fn check_screen(&self, screen: &Screen) -> Result<()> {
        screen.packages().try_for_each(|package| self.check_app(package))
    }
}

/// Counts the reads of each app that the owner limits, by all callers together.
pub struct ReadLimits {
    per_minute: BTreeMap<String, NonZeroU32>,
    recent: Mutex<HashMap<String, VecDeque<Instant>>>,
}

impl ReadLimits {
    pub fn new(per_minute: BTreeMap<String, NonZeroU32>) -> Self {
        Self { per_minute, recent: Mutex::default() }
    }

    pub fn applies_to(&self, package: &str) -> bool {
        self.per_minute.contains_key(package)
    }

    pub fn count(&self, package: &str) -> Result<()> {
        let Some(limit) = self.per_minute.get(package) else { return Ok(()) };
        let mut recent = self.recent.lock();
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

/// With the code that Wireless debugging shows, anyone on the network could get the adb shell. A screenshot hides
/// whatever is marked as a secret.
pub fn mask_pairing_code(tree: &mut phoned_wire::Tree) {
    let nodes = tree.windows.iter_mut().flat_map(|window| &mut window.nodes);
    for node in nodes.filter(|node| node.id == "com.android.settings:id/pairing_code") {
        node.text = format!("{{{{{}adb-pairing-code}}}}", crate::store::MASK_MARK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn reads_are_limited_within_a_sliding_minute() {
        let limits = ReadLimits::new([("a.b".to_owned(), NonZeroU32::new(2).unwrap())].into());
        limits.count("a.b").unwrap();
        tokio::time::advance(Duration::from_secs(40)).await;
        limits.count("a.b").unwrap();
        assert_eq!(limits.count("a.b").unwrap_err().facts["retry_after_seconds"], "21");
        limits.count("c.d").unwrap();
        tokio::time::advance(Duration::from_secs(20)).await;
        limits.count("a.b").unwrap();
    }
}
