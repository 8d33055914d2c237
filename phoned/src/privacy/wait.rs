//! Waiting on the screen: for it to come to rest after an action, or for something to show. Events drive both.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{REST, Snapshot, View};
use crate::screen::{Screen, Selector};

/// How long an app gets to begin reacting. A window's animation can be silent for 500 ms.
pub const GRACE: Duration = Duration::from_millis(600);
/// How long a screen that keeps changing is waited for, after the grace.
const SETTLE_LIMIT: Duration = Duration::from_millis(2400);
/// Some changes send no event, as in Compose.
const SILENT_POLL: Duration = Duration::from_millis(150);
const SILENT_POLL_WHILE_WAITING: Duration = Duration::from_millis(500);
/// Reads run on the app's own UI thread, and must leave it time to draw.
pub const READ_SPACING: Duration = Duration::from_millis(30);

const PASSING: [Reason; 4] = [Reason::ScreenNotIdle, Reason::ScreenUnreadable, Reason::AppDenied, Reason::Paused];

pub struct Settled {
    pub snapshot: Arc<Snapshot>,
    /// Something was still changing when the wait ended, if only a clock or a marker.
    pub unsettled: bool,
}

impl View {
    /// The screen at rest but for what goes on by itself, after `has_reacted` holds or `patience` for that has run out.
    pub async fn settle(&self, patience: Option<Duration>, has_reacted: impl Fn(&Screen) -> bool) -> Result<Settled> {
        let mut changes = self.reader.display.changes();
        let began = Instant::now();
        let grace_ends = began + patience.unwrap_or(GRACE);
        let mut limit = grace_ends + SETTLE_LIMIT;
        let mut reacted = false;
        loop {
            changes.mark_unchanged();
            let snapshot = self.narrow(self.reader.fresh().await?).await;
            let now = Instant::now();
            if !reacted && has_reacted(&snapshot.screen) {
                (reacted, limit) = (true, limit.min(now + SETTLE_LIMIT));
            }
            let rests_at = snapshot.motion.still_since.max(began) + REST;
            // Between two windows there is none either, so an empty display gets the whole grace.
            let is_empty = snapshot.screen.is_empty_display() && now >= grace_ends;
            let is_shown = snapshot.screen.has_window() || snapshot.screen.tree().screen_off || is_empty;
            let at_rest = is_shown && (snapshot.is_dump() || snapshot.started >= rests_at);
            // A dump's own wait for quiet is all the grace that an ordinary action needs.
            let grace_is_over = reacted || now >= grace_ends || (snapshot.is_dump() && patience.is_none());
            if (at_rest && grace_is_over) || now >= limit {
                let is_all_still = snapshot.is_dump() || snapshot.started >= snapshot.unchanged_since + REST;
                return Ok(Settled { snapshot, unsettled: !(at_rest && is_all_still) });
            }
            let wake = match (grace_is_over, is_shown) {
                (true, true) => rests_at,
                (true, false) => now + SILENT_POLL,
                (false, _) => grace_ends.min(now + SILENT_POLL),
            };
            next_event(&mut changes, snapshot.started, wake).await;
        }
    }

    /// The first read on which something matches or, with `gone`, nothing does.
    pub async fn wait_for(&self, selector: &Selector, gone: bool, timeout: Duration) -> Result<Arc<Snapshot>> {
        let mut changes = self.reader.display.changes();
        let deadline = Instant::now() + timeout;
        loop {
            changes.mark_unchanged();
            let started = Instant::now();
            let mut remark = String::new();
            let unreadable = match self.look_while_waiting().await {
                // Between two windows everything is gone, for an instant.
                Ok(seen) if seen.screen.has_window() && selector.is_shown(&seen.screen) != gone => {
                    return self.admit(&seen).map(|()| seen);
                }
                Ok(seen) => {
                    remark = crate::screen::checkpoint_remark(&seen.screen);
                    None
                }
                // A spinner is often just what is being waited out. A denied app may yet be left, and a Pause end.
                Err(error) if PASSING.contains(&error.reason) => Some(error),
                Err(error) => return Err(error),
            };
            if Instant::now() >= deadline {
                let message = format!(
                    "{selector} did not {} within {} s{remark}",
                    if gone { "go" } else { "appear" },
                    timeout.as_secs()
                );
                return Err(unreadable
                    .unwrap_or_else(|| Error::new(Reason::WaitTimeout, message, "read the screen, or wait longer")));
            }
            next_event(&mut changes, started, deadline.min(Instant::now() + SILENT_POLL_WHILE_WAITING)).await;
        }
    }

    /// Whether a wait ends tells what the screen shows, so each look counts as a read.
    async fn look_while_waiting(&self) -> Result<Arc<Snapshot>> {
        self.check_may_look()?;
        let snapshot = self.narrow(self.reader.fresh().await?).await;
        self.check_screen(&snapshot.screen)?;
        self.announce(snapshot.screen.packages()).await.map(|_| snapshot)
    }
}

async fn next_event(changes: &mut watch::Receiver<()>, last_read: Instant, at_the_latest: Instant) {
    let _ = timeout_at(at_the_latest, changes.changed()).await;
    sleep_until(at_the_latest.min(last_read + READ_SPACING)).await;
}
