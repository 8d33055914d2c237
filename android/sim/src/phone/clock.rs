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

pub fn unix_seconds() -> u32 {
    since_epoch().as_secs() as u32
}

/// Such as `2025-01-31 09:05`.
pub fn date_and_minute(unix_seconds: u32) -> String {
    let is_leap = |year: u32| year.is_multiple_of(4) && year != 2100;
    let (mut year, mut month, mut day) = (1970, 1, unix_seconds / 86_400);
    loop {
        let length = match month {
            2 => 28 + u32::from(is_leap(year)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if day < length {
            break;
        }
        (year, month, day) = (year + month / 12, month % 12 + 1, day - length);
    }
    format!("{year}-{month:02}-{:02} {:02}:{:02}", day + 1, unix_seconds / 3600 % 24, unix_seconds / 60 % 60)
}
