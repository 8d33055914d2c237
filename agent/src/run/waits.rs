//! Waiting for a phone that is away, locked or its owner's, for a stated time.

use std::time::Duration;

use phoned_proto::v1::{GetForegroundRequest, GetStatusRequest, GetStatusResponse, ReadScreenRequest};
use phoned_proto::{Error, Reason, Result};
use tokio::time::{Instant, sleep};

use super::ending::waited_in_vain;
use super::runner::Runner;
use crate::config::DEFAULT_MAX_WAIT;

pub const POLL: Duration = Duration::from_secs(2);

pub fn paused() -> Error {
    Error::new(Reason::Paused, "the owner has paused the phone", "")
}

fn obstacle(status: GetStatusResponse) -> Option<Error> {
    let (adb, companion, sharing) = (status.adb?, status.companion?, status.sharing?);
    let goes_without = adb.connected && companion.reason == Error::new(Reason::CompanionRequired, "", "").reason_name();
    match () {
        () if !companion.connected && !goes_without => Some(Error::new(Reason::NoPhone, companion.detail, "")),
        () if sharing.paused => Some(paused()),
        () => (sharing.busy_seconds > 0).then(|| Error::new(Reason::OwnerBusy, "its owner is using it", "")),
    }
}

impl Runner {
    pub fn patience(&self) -> Duration {
        Duration::from_secs(self.settings.max_wait.unwrap_or(DEFAULT_MAX_WAIT).into())
    }

    /// For a run that nobody is there to start again. It may be due just after a reboot, before the phone can be reached,
    /// and a Stop or an "I'm busy" from before its time was not meant for it.
    pub async fn wait_until_welcome(&mut self) -> Result<()> {
        let (since, mut last) = (Instant::now(), None);
        while let Some(found) =
            obstacle(self.context.client.device().get_status(GetStatusRequest {}).await?.into_inner())
        {
            if last.replace(found.reason) != Some(found.reason) {
                self.notice(format!("waiting: {found}"));
            }
            self.wait_a_moment(found, since).await?;
        }
        Ok(())
    }

    /// A run with no lease only waits a moment and tries again, since to ask would mark it as reading the screen.
    pub async fn wait_for_unlock(&mut self, refusal: Error, since: Instant) -> Result<()> {
        loop {
            self.wait_a_moment(refusal.clone(), since).await?;
            if self.session.is_none() {
                return Ok(());
            }
            // Whatever else is wrong, the call itself finds.
            if !self.is_locked().await {
                return Ok(());
            }
        }
    }

    async fn is_locked(&self) -> bool {
        let client = &self.context.client;
        if self.is_in_background() {
            let read = client.screen().read_screen(ReadScreenRequest { text_only: true, ..Default::default() }).await;
            return read.is_err_and(|status| self.is_locked_out(&status.into()));
        }
        client.system().get_foreground(GetForegroundRequest {}).await.is_ok_and(|front| front.get_ref().locked())
    }

    async fn wait_a_moment(&mut self, obstacle: Error, since: Instant) -> Result<()> {
        let (now, left) = (Instant::now(), self.patience().saturating_sub(since.elapsed()));
        if left.is_zero() {
            return Err(waited_in_vain(obstacle, self.patience()));
        }
        sleep(POLL.min(left)).await;
        self.budget.exclude_wait(now);
        Ok(())
    }
}
