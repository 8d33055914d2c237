//! A lease that is queued for, and renewed for as long as its holder lives.

use std::time::Duration;

use tokio::task::JoinHandle;

use super::Client;
use crate::v1::{AcquireLeaseRequest, Lease, ReleaseLeaseRequest, RenewLeaseRequest};
use crate::{Error, Reason, Result};

/// Short, so that a waiter hears of its place often.
const WAIT_SECONDS: u32 = 5;

pub struct Session {
    client: Client,
    lease: Lease,
    already_held: bool,
    renewal: JoinHandle<()>,
}

impl Session {
    /// Waits for the phone for as long as it takes. `on_queued` hears each new reason for the wait.
    pub async fn start(
        client: &Client,
        request: AcquireLeaseRequest,
        mut on_queued: impl FnMut(&Error),
    ) -> Result<Self> {
        let mut request = AcquireLeaseRequest { wait_seconds: Some(1), ..request };
        let mut last_said = String::new();
        let granted = loop {
            match client.lease().acquire_lease(request.clone()).await.map_err(Error::from) {
                Ok(granted) => break granted.into_inner(),
                Err(error) if error.facts.contains_key("position") => {
                    if error.message != last_said {
                        on_queued(&error);
                        last_said = error.message;
                    }
                    request.wait_seconds = Some(WAIT_SECONDS);
                }
                Err(error) => return Err(error),
            }
        };
        let lease = granted.lease.unwrap_or_default();
        let renewal = tokio::spawn(keep_alive(client.clone(), lease.clone()));
        Ok(Self { client: client.clone(), lease, already_held: granted.already_held, renewal })
    }

    pub fn lease(&self) -> &Lease {
        &self.lease
    }

    /// Gives the phone back, unless the agent held it before this session began.
    pub async fn end(self) -> Result<()> {
        if !self.already_held {
            let request = ReleaseLeaseRequest { lease: self.lease.id.clone(), ..Default::default() };
            self.client.lease().release_lease(request).await?;
        }
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.renewal.abort();
    }
}

async fn keep_alive(client: Client, lease: Lease) {
    loop {
        tokio::time::sleep(Duration::from_secs(lease.ttl_seconds.max(1).into()) / 3).await;
        let request = RenewLeaseRequest { lease: lease.id.clone(), ..Default::default() };
        let renewed = client.lease().renew_lease(request).await.map_err(Error::from);
        if renewed.is_err_and(|error| error.reason == Reason::LeaseLost) {
            return;
        }
    }
}
