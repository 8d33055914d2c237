//! How many reads each channel has served, and how fast.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::Result;
use phoned_proto::v1::{Channel, GetReadStatsResponse, ReadStats};

use crate::device::Reading;

const TIMES_KEPT: usize = 256;

#[derive(Default)]
struct Tally {
    reads: u32,
    last_views: u32,
    times: VecDeque<Duration>,
}

/// By channel, and the failures.
#[derive(Default)]
pub struct Stats(Mutex<(BTreeMap<Channel, Tally>, u32)>);

impl Stats {
    pub fn count(&self, outcome: &Result<Reading>, took: Duration) {
        let (channels, failed) = &mut *self.0.lock();
        let Ok(reading) = outcome else { return *failed = failed.saturating_add(1) };
        let tally = channels.entry(reading.channel).or_default();
        (tally.reads, tally.last_views) = (tally.reads.saturating_add(1), reading.tree.node_count() as u32);
        tally.times.truncate(TIMES_KEPT - 1);
        tally.times.push_front(took);
    }

    pub fn report(&self) -> GetReadStatsResponse {
        let (channels, failed) = &*self.0.lock();
        let milliseconds = |time: Option<&Duration>| time.map_or(0.0, |time| (time.as_micros() / 100) as f64 / 10.0);
        let channels = channels.iter().map(|(channel, tally)| {
            let mut times = Vec::from(tally.times.clone());
            times.sort();
            ReadStats {
                channel: (*channel).into(),
                reads: tally.reads,
                median_ms: milliseconds(times.get(times.len() / 2)),
                slowest_ms: milliseconds(times.last()),
                last_views: tally.last_views,
            }
        });
        GetReadStatsResponse { channels: channels.collect(), failed: Some(*failed), owner_messages: Vec::new() }
    }
}
