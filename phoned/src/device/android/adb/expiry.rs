//! Makes a command expire on the phone. adb cannot call a command back, and a stalled link delivers it whenever it
//! recovers, so each line that changes something first looks at the phone's own clock.

use std::time::Duration;

use phoned_proto::{Error, Reason, Result};

use super::{Link, Output};
use crate::device::PhoneTime;
use crate::device::permit::{SendCheck, expired};

/// The companion's clock too. The shell user may read it, and nobody can set it.
pub const CLOCK: &str = "cat /proc/uptime";
const LATE: &str = "phoned-late";

/// Milliseconds, from a line such as `12345.67 23456.78`.
pub fn parse_clock(line: &str) -> Option<u64> {
    let number = |word: &str| {
        let (seconds, hundredths) = word.split_once('.').filter(|(_, hundredths)| hundredths.len() == 2)?;
        seconds.parse::<u64>().ok()?.checked_mul(1000)?.checked_add(hundredths.parse::<u64>().ok()? * 10)
    };
    let (up, idle) = line.trim().split_once(' ')?;
    number(idle).and(number(up))
}

/// The time of the read that the change was judged on or, if it follows none, the time now.
pub async fn time_for(link: &Link, check: &SendCheck) -> Result<PhoneTime> {
    let time = match &check.screen {
        Some(screen) => screen.time,
        None => PhoneTime::received_now(parse_clock(&link.run(CLOCK).await?.text()).unwrap_or_default()),
    };
    let message = "the phone does not give the shell its clock, so no input could be kept from landing late";
    let no_clock =
        || Error::new(Reason::PhoneFailed, message, "check `phonectl shell cat /proc/uptime`, and report it");
    (time.uptime_ms > 0).then_some(time).ok_or_else(no_clock)
}

/// Goes in front of a line, and ends its shell unless the clock is between `time` and the deadline. It lists the tenths
/// of a second that will do, since mksh has no decimals and its 32-bit integers overflow on a phone that stays up.
pub fn guard(time: PhoneTime) -> String {
    let tenths =
        (time.uptime_ms / 100..time.deadline_ms() / 100).map(|tenth| format!(r"{}\.{}", tenth / 10, tenth % 10));
    format!("grep -qE '^({})' /proc/uptime || {{ echo {LATE}; exit 1; }}; ", tenths.collect::<Vec<_>>().join("|"))
}

pub fn was_late(stdout: &[u8]) -> bool {
    stdout.starts_with(LATE.as_bytes())
}

/// Runs a short command that changes something. `verdict` fails only if the output shows that nothing was done.
pub async fn send<T>(
    link: &Link,
    check: &SendCheck,
    line: &str,
    deadline: Duration,
    verdict: impl FnOnce(Output) -> Result<T>,
) -> Result<T> {
    let time = time_for(link, check).await?;
    let sending = async {
        let output = link.run_for(&format!("({}{line})", guard(time)), deadline).await?;
        if was_late(&output.stdout) { Err(expired()) } else { verdict(output) }
    };
    check.send(sending).await
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Linux has the same clock in the same file.
    #[test]
    fn a_real_shell_runs_a_line_only_within_its_second() {
        let now = || parse_clock(&std::fs::read_to_string("/proc/uptime").unwrap()).unwrap();
        let run = |uptime_ms| {
            let line = format!("{}echo ran", guard(PhoneTime::received_now(uptime_ms)));
            std::process::Command::new("sh").args(["-c", &line]).output().unwrap().stdout
        };
        // A busy machine can make any one try late.
        assert!((0..20).any(|_| run(now()) == b"ran\n"));
        assert!(was_late(&run(now() - 1000)));
        assert!(was_late(&run(now() + 3_600_000)), "the phone has restarted since");
    }

    #[test]
    fn only_a_whole_reading_is_a_clock() {
        assert_eq!(parse_clock("30000000.08 1.50\r\n"), Some(30_000_000_080));
        assert_eq!(["", "12.3 4.56", "12.34", "Physical size: 1x2"].map(parse_clock), [None; 4]);
    }
}
