//! A lease that is queued for, and renewed for as long as its holder lives.

use std::time::Duration;

use tokio::task::JoinHandle;

use super::Client;
use crate::v1::{AcquireLeaseRequest, Lease, OwnerMessage, ReleaseLeaseRequest, RenewLeaseRequest, RenewLeaseResponse};
use crate::{Error, Reason, Result};

/// Short, so that a waiter hears of its place often.
const WAIT_SECONDS: u32 = 5;

pub struct Session {
    client: Client,
    lease: Lease,
    already_held: bool,
    /// What came with the grant, until it is taken.
    messages: Vec<OwnerMessage>,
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
        Ok(Self {
            client: client.clone(),
            lease,
            already_held: granted.already_held,
            messages: granted.owner_messages,
            renewal,
        })
    }

    pub fn lease(&self) -> &Lease {
        &self.lease
    }

    /// What the owner said with the grant, if [`Self::check_in`] has not returned it yet.
    pub fn take_messages(&mut self) -> Vec<OwnerMessage> {
        std::mem::take(&mut self.messages)
    }

    /// Sets the banner's note, unless that is empty, and returns what the owner has said and whether they have paused.
    pub async fn check_in(&mut self, note: &str) -> Result<RenewLeaseResponse> {
        let request = RenewLeaseRequest { lease: self.lease.id.clone(), note: note.to_owned(), leave_messages: false };
        let mut renewed = self.client.lease().renew_lease(request).await?.into_inner();
        renewed.owner_messages.splice(0..0, self.messages.drain(..));
        Ok(renewed)
    }

    /// Gives the phone back, unless the agent held it before this session began. Returns the owner's last words.
    pub async fn end(mut self) -> Result<Vec<OwnerMessage>> {
        if !self.already_held {
            let request = ReleaseLeaseRequest { lease: self.lease.id.clone(), ..Default::default() };
            self.messages.extend(self.client.lease().release_lease(request).await?.into_inner().owner_messages);
        }
        Ok(std::mem::take(&mut self.messages))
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
        let request = RenewLeaseRequest { lease: lease.id.clone(), leave_messages: true, ..Default::default() };
        let renewed = client.lease().renew_lease(request).await.map_err(Error::from);
        if renewed.is_err_and(|error| error.reason == Reason::LeaseLost) {
            return;
        }
    }
}
