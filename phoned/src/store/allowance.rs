//! How much of the daemon one token may use at a time. Each has its own, so none can crowd out another, or the owner.

use std::sync::{Arc, LazyLock};

use phoned_proto::{Error, Reason, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Half of the commands that can run at once, so that readers never shut out whoever holds the lease.
pub const MAX_READING_COMMANDS: usize = 12;

/// With a screenshot and the daemon itself, this stays under 100 MB however many tokens there are.
static AGENTS_MEMORY: LazyLock<Share> =
    LazyLock::new(|| Share::new(40 << 20, "all agents together may have 40 MiB in the daemon's memory".to_owned()));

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
        Self::new(2048, 32, MAX_READING_COMMANDS, None)
    }

    /// It takes nothing from the agents' memory, nor they from its.
    pub fn for_owner() -> Self {
        let shared = Self::shared();
        Self { bytes: Share { pool: None, ..shared.bytes }, ..shared }
    }

    fn new(calls: usize, mebibytes: usize, commands: usize, waiters: Option<usize>) -> Self {
        let bytes = Share::new(mebibytes << 20, format!("a token may have {mebibytes} MiB in the daemon's memory"));
        Self {
            calls: Share::new(calls, format!("a token may have {calls} calls in flight")),
            bytes: Share { pool: Some(&AGENTS_MEMORY), ..bytes },
            commands: Share::new(commands, format!("a token may have {commands} reads running")),
            waiters,
            screenshot: Arc::new(Semaphore::new(1)),
        }
    }
}

impl Default for Allowance {
    fn default() -> Self {
        Self::new(256, 24, 8, Some(100))
    }
}

#[derive(Clone, Debug)]
pub struct Share {
    left: Arc<Semaphore>,
    /// The limit, in words.
    limit: String,
    /// A larger share, from which this and others take too.
    pool: Option<&'static LazyLock<Share>>,
}

/// A part of a share, and of its pool, which is given back when this is dropped.
#[derive(Debug, Default)]
pub struct Taken(Vec<OwnedSemaphorePermit>);

impl Share {
    fn new(most: usize, limit: String) -> Self {
        Self { left: Arc::new(Semaphore::new(most)), limit, pool: None }
    }

    pub fn take(&self, amount: usize) -> Result<Taken> {
        let permit = |share: &Self| {
            share.left.clone().try_acquire_many_owned(amount.try_into().unwrap_or(u32::MAX)).map_err(|_| {
                let message = format!("{}, and that has been reached", share.limit);
                Error::new(Reason::Overloaded, message, "let some calls end, or ask for less")
            })
        };
        [self].into_iter().chain(self.pool.map(|pool| &**pool)).map(permit).collect::<Result<_>>().map(Taken)
    }

    /// `taken` must be of this share, or empty.
    pub fn add_to(&self, taken: &mut Taken, amount: usize) -> Result<()> {
        let more = self.take(amount)?;
        if taken.0.is_empty() {
            *taken = more;
        } else {
            taken.0.iter_mut().zip(more.0).for_each(|(permit, more)| permit.merge(more));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_of_one_pool_stop_at_the_pool_and_a_refusal_takes_nothing() {
        static POOL: LazyLock<Share> = LazyLock::new(|| Share::new(10, "all".to_owned()));
        let [first, second] = [(); 2].map(|()| Share { pool: Some(&POOL), ..Share::new(6, "one".to_owned()) });
        let mut taken = first.take(4).unwrap();
        first.add_to(&mut taken, 2).unwrap();
        assert!(first.take(1).unwrap_err().message.starts_with("one"));
        assert!(second.take(5).unwrap_err().message.starts_with("all"));
        drop(taken);
        second.take(6).unwrap();
    }
}
