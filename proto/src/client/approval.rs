//! A call that waits for the owner's approval: how long it may, and hearing that it does.

use std::time::Duration;

use tokio::time::Instant;

use super::Client;
use crate::Result;
use crate::v1::WatchLeaseRequest;

/// Most calls are over by then, and are spared the stream.
const QUICK: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum ApprovalWait {
    Until(Instant),
    /// From the start of each call.
    For(Duration),
}

impl ApprovalWait {
    pub(super) fn left(self) -> Duration {
        match self {
            Self::Until(deadline) => deadline.saturating_duration_since(Instant::now()),
            Self::For(length) => length,
        }
    }
}

impl Client {
    /// A client whose calls fail with `APPROVAL_PENDING` if the owner has not answered within `wait`.
    pub fn with_approval_wait(&self, wait: ApprovalWait) -> Self {
        let mut client = self.clone();
        client.credentials.approval_wait = Some(wait);
        client
    }

    /// Runs `work`, and tells `on_asked` in a few words each time that the owner is asked to approve for this agent.
    pub async fn noting_approvals<T>(&self, work: impl Future<Output = T>, on_asked: impl Fn(&str)) -> T {
        let watching = async {
            tokio::time::sleep(QUICK).await;
            // The call itself reports a daemon that cannot be reached.
            let _ = self.watch_approvals(on_asked).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            done = work => done,
            never = watching => never,
        }
    }

    async fn watch_approvals(&self, on_asked: impl Fn(&str)) -> Result<()> {
        let mut updates = self.lease().watch_lease(WatchLeaseRequest::default()).await?.into_inner();
        let mut last = String::new();
        while let Some(update) = updates.message().await? {
            let sharing = update.sharing.unwrap_or_default();
            let is_own = sharing.holders().any(|holder| holder.agent == self.agent.trim());
            let asking = match sharing.awaiting_approval.iter().any(|asker| asker.agent == self.agent.trim()) {
                true => "to approve this".to_owned(),
                false if is_own => sharing.asking,
                false => String::new(),
            };
            if !asking.is_empty() && asking != last {
                on_asked(&format!("the phone asks its owner {asking}"));
            }
            last = asking;
        }
        Ok(())
    }
}
