//! When a schedule is due by the clock. Pure.

use croner::Cron;
use croner::parser::{CronParser, Seconds, Year};
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::v1::schedule_plan::When;
use phoned_proto::{Error, Result, time_zone};

const MAX_CRON_CHARS: usize = 200;
const CRON_HINT: &str = "give five fields in quotes: minute, hour, day, month and weekday, such as '30 7 * * mon-fri'";

/// Each with its greatest step, and its values in words.
const FIELDS: [(&str, u32, &str); 5] = [
    ("minute", 59, "0 to 59"),
    ("hour", 23, "0 to 23"),
    ("day", 31, "1 to 31"),
    ("month", 12, "1 to 12 or jan to dec"),
    ("weekday", 7, "0 to 7 or mon to sun"),
];

pub enum Timing {
    At(Timestamp),
    /// A line for every hour goes by the time that passes. Any other goes by what the clock on the wall says.
    Cron {
        cron: Box<Cron>,
        is_hourly: bool,
    },
    /// It is up to notifications.
    Never,
}

impl Timing {
    /// A time must have been made absolute, by [`absolute`].
    pub fn of(when: Option<&When>) -> Result<Self> {
        match when {
            Some(When::At(time)) => time.parse().map(Self::At).map_err(|_| no_time(time)),
            Some(When::Cron(line)) => {
                let is_hourly = line
                    .split_whitespace()
                    .nth(1)
                    .map_or(line.trim().eq_ignore_ascii_case("@hourly"), |hour| ["*", "*/1"].contains(&hour));
                cron(line).map(|cron| Self::Cron { cron: Box::new(cron), is_hourly })
            }
            Some(When::Notification(_)) => Ok(Self::Never),
            None => Err(Error::invalid("it does not say when to run", "give a time, a cron line or a notification")),
        }
    }

    /// The first time that is later than `after`.
    ///
    /// When summer time begins, a time that does not exist is taken as the moment that the clocks jump. When it
    /// ends, one that comes twice is taken the first time. A line for every hour keeps its rhythm.
    pub fn next(&self, after: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::At(time) => Some(*time).filter(|time| *time > after),
            Self::Cron { cron, is_hourly } => {
                let whole = Timestamp::from_second(after.as_second()).ok()?.to_zoned_datetime(zone.clone());
                if *is_hourly {
                    return cron.find_next_occurrence(&whole, false).ok().map(|next| next.timestamp());
                }
                cron.iter_after(whole.datetime())
                    .filter_map(|time| first_reached(time, zone))
                    .find(|time| *time > after)
            }
            Self::Never => None,
        }
    }
}

/// When the clock on the wall first says `time`, or jumps past it.
pub fn first_reached(time: DateTime, zone: &TimeZone) -> Option<Timestamp> {
    let earlier = zone.to_ambiguous_timestamp(time).earlier().ok()?;
    if zone.to_datetime(earlier) == time { Some(earlier) } else { Some(zone.following(earlier).next()?.timestamp()) }
}

fn cron(line: &str) -> Result<Cron> {
    let wrong =
        |why: String| Error::invalid(format!("{} is not a cron line: {why}", quoted(&clipped(line, 60))), CRON_HINT);
    let fields = line.split_whitespace().count();
    if line.len() > MAX_CRON_CHARS {
        return Err(wrong("it is too long".to_owned()));
    } else if fields != 5 && !line.trim().starts_with('@') {
        return Err(wrong(format!("it has {fields} field{}", if fields == 1 { "" } else { "s" })));
    }
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    let parser = parser.build();
    for (place, (field, (name, most, form))) in line.split_whitespace().zip(FIELDS).enumerate().filter(|_| fields == 5)
    {
        let mut alone = ["*"; 5];
        alone[place] = field;
        // A step past the field's end would quietly mean its first value.
        let steps_past =
            |part: &str| part.split_once('/').is_some_and(|(_, step)| step.parse().is_ok_and(|step: u32| step > most));
        if parser.parse(&alone.join(" ")).is_err() || field.split(',').any(steps_past) {
            let hint = format!("use {form}, as a list with commas, a rising range, or */N up to {most}");
            return Err(Error { hint, ..wrong(format!("its {name} cannot be {}", one_line(field))) });
        }
    }
    parser.parse(line.trim()).map_err(|error| wrong(one_line(&error.to_string())))
}

/// A name such as `Europe/Berlin`, or an offset such as `+08:00`, which is all that some phones have.
pub fn zone(name: &str) -> Result<TimeZone> {
    let offset =
        || DateTimeParser::new().parse_time_zone(name.trim()).ok().filter(|_| name.trim().starts_with(['+', '-']));
    time_zone::named(name).filter(|zone| !zone.is_unknown()).or_else(offset).ok_or_else(|| {
        Error::invalid(
            format!("there is no time zone {}", quoted(&clipped(name, 60))),
            "name one like Europe/Berlin or UTC",
        )
    })
}

/// A time as people write it, which must lie ahead.
pub fn absolute(given: &str, now: Timestamp, zone: &TimeZone) -> Result<Timestamp> {
    let text = given.trim();
    let by_length = || {
        let length = humantime::parse_duration(text.to_lowercase().trim_start_matches("in ")).ok()?;
        now.checked_add(SignedDuration::try_from(length).ok()?).ok()
    };
    let next_such = || {
        // Alone, "12" could be hours as well as noon.
        let (time, today) = (
            Time::strptime("%H:%M", text).or_else(|_| text.parse()).ok().filter(|_| text.contains(':'))?,
            zone.to_datetime(now).date(),
        );
        let days = [today, today.tomorrow().ok()?].into_iter();
        days.filter_map(|day| zone.to_timestamp(day.to_datetime(time)).ok()).find(|time| *time > now)
    };
    // A day with no time would be its midnight, which few mean.
    let local = || {
        zone.to_timestamp(
            DateTime::strptime("%F %H:%M", text).or_else(|_| text.parse()).ok().filter(|_| text.contains(':'))?,
        )
        .ok()
    };
    match text.parse().ok().or_else(local).or_else(next_such).or_else(by_length).ok_or_else(|| no_time(given))? {
        time if time > now => Ok(time),
        _ => Err(Error::invalid(format!("{text} has passed"), format!("it is now {}", shown(now, zone)))),
    }
}

fn no_time(given: &str) -> Error {
    Error::invalid(
        format!("{} is not a time", quoted(&clipped(given, 60))),
        "write it like 09:30, '2027-03-01 09:30' or 'in 2h'",
    )
}

/// In RFC 3339, with the zone's offset.
pub fn shown(time: Timestamp, zone: &TimeZone) -> String {
    time.to_zoned_datetime(zone.clone()).strftime("%FT%T%:z").to_string()
}
