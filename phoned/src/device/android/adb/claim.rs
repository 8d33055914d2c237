//! One daemon for each phone. The companion serves only one; where it is not enabled, a file on the phone says whose
//! the phone is, and until when by the phone's own clock.

use std::time::Duration;

use phoned_proto::{Error, Reason, Result};

use super::{Link, shell};
use crate::device::Upkeep;

const FILE: &str = "/data/local/tmp/phoned.claim";
const FORMAT: &str = "v1";
const LIFE_SECONDS: u64 = 45;
pub const RENEWAL: Duration = Duration::from_secs(LIFE_SECONDS / 3);

/// Takes or renews the claim, unless another daemon has a live one.
pub async fn keep(link: &Link, _: &Upkeep, daemon_id: &str, daemon_name: &str) -> Result<()> {
    let text = link.run(&format!("date +%s; cat {FILE} 2>/dev/null")).await?.text();
    let (clock, claim) = text.split_once('\n').unwrap_or((&text, ""));
    let no_clock =
        |_| Error::new(Reason::PhoneFailed, "the phone does not tell the time", "if it is starting, wait for it");
    let now: u64 = clock.trim().parse().map_err(no_clock)?;
    if live_claim(claim, now, daemon_id)?.is_some_and(|expires| expires >= now + LIFE_SECONDS - RENEWAL.as_secs() / 2) {
        return Ok(());
    }
    // Of two daemons that write at once, the one that is overwritten sees so here or before its next read.
    let line = shell::quote(&format!("{FORMAT} {daemon_id} {} {daemon_name}", now + LIFE_SECONDS))?;
    live_claim(&link.run(&format!("echo {line} > {FILE}; cat {FILE}")).await?.text(), now, daemon_id).map(drop)
}

pub async fn give_up(link: &Link, _: &Upkeep, daemon_id: &str) -> Result<()> {
    link.run(&format!("grep {daemon_id} {FILE} >/dev/null 2>&1 && rm -f {FILE}")).await.map(drop)
}

/// When this daemon's own claim expires, if it has one.
fn live_claim(claim: &str, now: u64, own_id: &str) -> Result<Option<u64>> {
    let [_, id, expires, name] = claim.trim().splitn(4, ' ').collect::<Vec<_>>()[..] else { return Ok(None) };
    // A claim far in the future was written before the clock was put back.
    match expires.parse().ok().filter(|expires| (now..now + LIFE_SECONDS * 2).contains(expires)) {
        Some(_) if id != own_id => Err(crate::device::android::claimed_by(name)),
        expires => Ok(expires),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_live_claim_of_another_daemon_refuses() {
        assert_eq!(
            live_claim("v1 other 1040 phoned on pi\n", 1000, "me").unwrap_err().message,
            "another daemon has this phone: phoned on pi"
        );
        assert_eq!(live_claim("v1 me 1040 phoned on pi", 1000, "me"), Ok(Some(1040)));
        for dead in ["v1 other 999 phoned", "v1 other 90000 phoned", "", "garbage"] {
            assert_eq!(live_claim(dead, 1000, "me"), Ok(None), "{dead}");
        }
    }
}
