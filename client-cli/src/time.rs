//! Times as people type and read them.

use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Timestamp};
use phoned_proto::time_zone;

const FORMS: &str = "write a length such as 90m, 12h or 7d, or a time such as 09:30, 2026-03-01 or '2026-03-01 09:30'";

/// A length counts back from now.
pub fn past(text: &str) -> Result<Timestamp, String> {
    read(text, Timestamp::now(), -1)
}

/// A length counts on from now.
pub fn future(text: &str) -> Result<Timestamp, String> {
    read(text, Timestamp::now(), 1)
}

fn read(text: &str, now: Timestamp, direction: i32) -> Result<Timestamp, String> {
    let (text, zone) = (text.trim(), time_zone::local());
    let by_length = || {
        let length = SignedDuration::try_from(humantime::parse_duration(&text.to_lowercase()).ok()?).ok()?;
        now.checked_add(length.checked_mul(direction)?).ok()
    };
    // Alone, "12" could be hours as well as noon.
    let today =
        || Some(zone.to_datetime(now).date().to_datetime(text.parse::<Time>().ok().filter(|_| text.contains(':'))?));
    let local = || zone.to_timestamp(text.parse::<DateTime>().ok().or_else(today)?).ok();
    text.parse().ok().or_else(local).or_else(by_length).ok_or_else(|| FORMS.to_owned())
}

pub fn local_time(rfc3339: &str) -> String {
    let time = rfc3339.parse::<Timestamp>().map(|time| time_zone::local().to_datetime(time));
    time.map_or_else(|_| rfc3339.to_owned(), |time| time.strftime("%F %T").to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_a_length_a_local_time_or_a_timestamp() {
        let now: Timestamp = "2026-03-01T12:00:00Z".parse().unwrap();
        let at = |text, direction| read(text, now, direction).map(|time| time.to_string());
        assert_eq!(at(" 12H ", 1).unwrap(), "2026-03-02T00:00:00Z");
        assert_eq!(at("1d 30m", -1).unwrap(), "2026-02-28T11:30:00Z");
        assert_eq!(at("2026-01-01T09:00:00+01:00", 1).unwrap(), "2026-01-01T08:00:00Z");
        assert_eq!(local_time(&at("2026-03-01 09:30", 1).unwrap()), "2026-03-01 09:30:00");
        assert!(local_time(&at("09:30", 1).unwrap()).ends_with(" 09:30:00"));
        assert!(["12", "soon", "", "-1h"].into_iter().all(|text| at(text, 1).is_err()));
    }
}
