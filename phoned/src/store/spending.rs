//! `state/spent.json`: what each token has paid in the last 24 hours.

use std::path::PathBuf;
use std::sync::LazyLock;

use parking_lot::Mutex;
use phoned_policy::Money;
use phoned_proto::{Error, Reason, Result};
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use super::{GrantLimits, load_json, save_json, unstored};

const VERSION: u32 = 1;
const DAY_SECONDS: i64 = 86_400;
/// The one that goes on while the machine sleeps.
#[cfg(any(target_os = "linux", target_os = "android"))]
const SINCE_BOOT: ClockId = ClockId::Boottime;
#[cfg(not(any(target_os = "linux", target_os = "android")))]
const SINCE_BOOT: ClockId = ClockId::Monotonic;

/// A time by two clocks, since a wall clock that is set forward must not give a token a new day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Moment {
    unix_seconds: i64,
    /// Empty where the system has no name for each boot.
    boot: String,
    uptime_seconds: i64,
}

impl Moment {
    fn now() -> Self {
        static BOOT: LazyLock<String> =
            LazyLock::new(|| std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default());
        let (unix_seconds, uptime_seconds) = (jiff::Timestamp::now().as_second(), clock_gettime(SINCE_BOOT).tv_sec);
        Self { unix_seconds, boot: BOOT.trim().to_owned(), uptime_seconds }
    }

    fn is_within_a_day_of(&self, now: &Self) -> bool {
        let by_wall = now.unix_seconds.saturating_sub(self.unix_seconds);
        let age = match () {
            () if self.boot.is_empty() || now.boot.is_empty() => by_wall,
            () if self.boot == now.boot => now.uptime_seconds.saturating_sub(self.uptime_seconds),
            () => by_wall.max(now.uptime_seconds),
        };
        age < DAY_SECONDS
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Payment {
    /// The token's identity.
    token: String,
    sum: String,
    at: Moment,
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    payments: Vec<Payment>,
}

impl Contents {
    fn spent_by(&self, token: &str, now: &Moment) -> Vec<Money> {
        let own = self.payments.iter().filter(|payment| payment.token == token && payment.at.is_within_a_day_of(now));
        Money::totals(own.filter_map(|payment| Money::at_most(&payment.sum)))
    }
}

pub struct Spending {
    path: PathBuf,
    contents: Mutex<Contents>,
}

impl Spending {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { contents: Mutex::new(load_json(&path, VERSION)?.unwrap_or_default()), path })
    }

    /// A sum for each currency.
    pub fn spent_by(&self, token: &str) -> Vec<Money> {
        self.contents.lock().spent_by(token, &Moment::now())
    }

    /// Counts a payment that is about to be made. One that relies on the cap of `limits` must still fit under it, and
    /// must be on disk first, or a restart would let the token spend that sum again.
    pub fn charge(&self, token: String, sum: &str, limits: Option<&GrantLimits>) -> Result<Payment> {
        let (mut contents, now) = (self.contents.lock(), Moment::now());
        let objection = |limits: &GrantLimits| {
            limits.objection_to_sum(Money::at_most(sum).as_ref(), &contents.spent_by(&token, &now))
        };
        if let Some(why) = limits.and_then(objection) {
            return Err(
                Error::new(Reason::PolicyDenied, why, "do it again, and the owner is asked").with("rule", "pay")
            );
        }
        contents.payments.retain(|payment| payment.at.is_within_a_day_of(&now));
        let payment = Payment { token, sum: sum.to_owned(), at: now };
        contents.payments.push(payment.clone());
        match save_json(&self.path, VERSION, &*contents) {
            Err(error) if limits.is_some_and(GrantLimits::has_cap) => {
                contents.payments.pop();
                return Err(unstored(format!("the payment cannot be counted, so it was not made: {error:#}")));
            }
            Err(error) => tracing::warn!("{error:#}"),
            Ok(()) => {}
        }
        Ok(payment)
    }

    /// For a payment that surely never reached the phone. If this cannot be stored, a restart counts it again.
    pub fn refund(&self, payment: &Payment) {
        let mut contents = self.contents.lock();
        if let Some(position) = contents.payments.iter().rposition(|known| known == payment) {
            contents.payments.remove(position);
            let _ = save_json(&self.path, VERSION, &*contents);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payment_counts_for_a_day_whatever_the_wall_clock_does() {
        const HOUR: i64 = 3600;
        let at = |wall: i64, boot: &str, up: i64| Moment {
            unix_seconds: wall * HOUR,
            boot: boot.into(),
            uptime_seconds: up * HOUR,
        };
        let paid = at(1000, "a", 50);
        for (now, counts) in [
            (at(1023, "a", 73), true),
            (at(1024, "a", 74), false),
            (at(9000, "a", 51), true),
            (at(0, "a", 74), false),
            (at(1023, "b", 1), true),
            (at(1024, "b", 1), false),
            (at(0, "b", 23), true),
            (at(0, "b", 24), false),
            (at(1024, "", 51), false),
        ] {
            assert_eq!(paid.is_within_a_day_of(&now), counts, "{now:?}");
        }
    }

    #[test]
    fn the_sample_of_version_1_opens_whole() {
        let sample = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../tests/formats/v1/state/spent.json");
        let spending = Spending::open(sample).unwrap();
        let contents = spending.contents.lock();
        assert_eq!(contents.spent_by("laptop-4ff08ca38eb3", &contents.payments[0].at)[0].to_string(), "$12.99");
    }
}
