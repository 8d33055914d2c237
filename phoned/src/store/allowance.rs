//! How much of the daemon one token may use at a time. Each has its own, so none can crowd out another, or the owner.

use std::sync::Arc;

use phoned_proto::{Error, Reason, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Half of the commands that can run at once, so that readers never shut out whoever holds the lease.
pub const MAX_READING_COMMANDS: usize = 12;

#[derive(Clone, Debug)]
pub struct Allowance {
    /// Calls in flight, open streams among them.
    pub calls: Share,
    /// Requests that are arriving, replies that the caller has not taken yet, and output that is held for a pipe.
    pub bytes: Share,
    /// Commands that only read, for a caller without the lease.
    pub commands: Share,
    /// Places in the queue for the lease. `None` for as many as it has.
    pub waiters: Option<usize>,
    /// Screenshots take turns, since each costs tens of megabytes.
    pub screenshot: Arc<Semaphore>,
}

impl Allowance {
    /// For the token that every program on the daemon's machine shares.
    pub fn shared() -> Self {
        Self::new(2048, 48, MAX_READING_COMMANDS, None)
    }

    fn new(calls: usize, mebibytes: usize, commands: usize, waiters: Option<usize>) -> Self {
        Self {
            calls: Share::new(calls, format!("{calls} calls in flight")),
            bytes: Share::new(mebibytes << 20, format!("{mebibytes} MiB in the daemon's memory")),
            commands: Share::new(commands, format!("{commands} reads running")),
            waiters,
            screenshot: Arc::new(Semaphore::new(1)),
        }
    }
}

impl Default for Allowance {
    fn default() -> Self {
        Self::new(256, 24, 4, Some(100))
    }
}

#[derive(Clone, Debug)]
pub struct Share {
    left: Arc<Semaphore>,
    /// Completes "a token may have ...".
    limit: String,
}

/// A part of a share, which is given back when this is dropped.
#[derive(Debug, Default)]
pub struct Taken(Option<OwnedSemaphorePermit>);

impl Share {
    pub fn new(most: usize, limit: String) -> Self {
        Self { left: Arc::new(Semaphore::new(most)), limit }
    }

    pub fn take(&self, amount: usize) -> Result<Taken> {
        let mut taken = Taken::default();
        self.add_to(&mut taken, amount).map(|()| taken)
    }

    /// `taken` must be of this share, or empty.
    pub fn add_to(&self, taken: &mut Taken, amount: usize) -> Result<()> {
        let more = self.left.clone().try_acquire_many_owned(amount.try_into().unwrap_or(u32::MAX)).map_err(|_| {
            let message = format!("a token may have {}, and this one has reached that", self.limit);
            Error::new(Reason::Overloaded, message, "let some of its calls end, or ask for less")
        })?;
        match &mut taken.0 {
            Some(permit) => permit.merge(more),
            None => taken.0 = Some(more),
        }
        Ok(())
    }
}
