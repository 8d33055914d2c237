//! The wall clock. The phone keeps UTC.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

fn since_epoch() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub fn unix_us() -> u64 {
    since_epoch().as_micros() as u64
}

pub fn hours_and_minutes() -> String {
    let minutes = since_epoch().as_secs() / 60;
    format!("{}:{:02}", minutes / 60 % 24, minutes % 60)
}

pub fn until_next_minute() -> Duration {
    Duration::from_secs(60 - since_epoch().as_secs() % 60)
}
