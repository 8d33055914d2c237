//! The assistant's lease: taken when it first drives, and given back when it is idle, done or gone.

use std::time::Duration;

use futures_util::future::join;
use parking_lot::Mutex;
use phoned_proto::client::{Client, Session};
use phoned_proto::v1::{AcquireLeaseRequest, GetStatusRequest, OwnerMessage, ReleaseLeaseRequest, RenewLeaseRequest};
use phoned_proto::{Error, Reason, Result};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::call::McpCall;
use crate::speaker::Speaker;

/// A result is not kept waiting for messages by a daemon that has frozen.
const MESSAGES_DEADLINE: Duration = Duration::from_secs(5);

#[derive(Default)]
struct LeaseState {
    session: Option<Session>,
    /// Set from the first request for the phone until it is given back.
    client: Option<Client>,
    /// A request was dropped, so there may be a place in the queue, or a lease whose grant was never heard.
    was_cut_short: bool,
}

pub struct AssistantLease {
    request: AcquireLeaseRequest,
    state: Mutex<LeaseState>,
    /// Calls that drive go one at a time.
    calls: tokio::sync::Mutex<()>,
    last_used: Mutex<Instant>,
    /// What the owner has said that no result has carried yet.
    unheard: Mutex<Vec<(Speaker, String)>>,
    leaving: CancellationToken,
}

/// The right to make one call with the lease.
pub struct LeaseGuard<'a> {
    /// The lease was taken for this call.
    pub is_first: bool,
    lease: &'a AssistantLease,
    _lock: tokio::sync::MutexGuard<'a, ()>,
}

impl Drop for LeaseGuard<'_> {
    fn drop(&mut self) {
        self.lease.touch();
    }
}

impl AssistantLease {
    pub fn new(request: AcquireLeaseRequest, leaving: CancellationToken) -> Self {
        let (state, calls, unheard) = Default::default();
        Self { request, state, calls, last_used: Mutex::new(Instant::now()), unheard, leaving }
    }

    pub fn touch(&self) {
        *self.last_used.lock() = Instant::now();
    }

    /// The lease's id, which is empty while none is held.
    pub fn id(&self) -> String {
        self.state.lock().session.as_ref().map(|session| session.lease().id.clone()).unwrap_or_default()
    }

    /// Waits for the phone until the call's deadline, and puts `note` on the banner.
    pub async fn acquire(&self, client: &Client, note: String, call: &McpCall) -> Result<LeaseGuard<'_>> {
        let lock = timeout_at(call.deadline, self.calls.lock()).await;
        let lock = lock.map_err(|_| still_queued("an earlier call has not ended"))?;
        let guard = LeaseGuard { is_first: self.id().is_empty(), lease: self, _lock: lock };
        if !guard.is_first {
            return self.renew(&note).await.map(|()| guard);
        }
        let was_cut_short = {
            let mut state = self.state.lock();
            state.client = Some(client.clone());
            std::mem::replace(&mut state.was_cut_short, true)
        };
        let mut why = "the phone is not free yet".to_owned();
        let is_waiting = CancellationToken::new();
        let on_queued = |queued: &Error| {
            is_waiting.cancel();
            why = queued.message.lines().next().unwrap_or_default().to_owned();
            call.progress.say(&format!("waiting: {why}"));
        };
        let request = AcquireLeaseRequest { note, ..self.request.clone() };
        let started = tokio::select! {
            biased;
            // Calls in flight get some seconds to end, in which a queued one must not get its turn and act.
            _ = join(is_waiting.cancelled(), self.leaving.cancelled()) => None,
            started = timeout_at(call.deadline, Session::start(client, request, on_queued)) => started.ok(),
        };
        let mut session = started.ok_or_else(|| still_queued(&why))??;
        self.hear(session.take_messages());
        let mut state = self.state.lock();
        (state.session, state.was_cut_short) = (Some(session), was_cut_short);
        Ok(guard)
    }

    async fn renew(&self, note: &str) -> Result<()> {
        let (lease, client) = (self.id(), self.state.lock().client.clone());
        let Some(client) = client.filter(|_| !lease.is_empty()) else { return Ok(()) };
        let request = RenewLeaseRequest { lease: lease.clone(), note: note.to_owned(), leave_messages: false };
        match client.lease().renew_lease(request).await.map_err(Error::from) {
            Ok(renewed) => self.hear(renewed.into_inner().owner_messages),
            Err(error) if error.reason == Reason::LeaseLost && !note.is_empty() => {
                self.release().await;
                return Err(Error { hint: "read the screen, then act again to ask for the phone".to_owned(), ..error });
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub fn keep(&self, words: impl IntoIterator<Item = (Speaker, String)>) {
        self.unheard.lock().extend(words);
    }

    fn hear(&self, messages: Vec<OwnerMessage>) {
        self.keep(messages.into_iter().map(|message| (Speaker::Owner, message.text)));
    }

    /// Fetches what the owner has said to the lease's holder or, given a `client`, to an agent that has no lease.
    pub async fn listen(&self, client: Option<&Client>) {
        let fetch = async {
            if self.renew("").await.is_ok() && !self.id().is_empty() {
                return;
            }
            if let Some(client) = client
                && let Ok(status) = client.device().get_status(GetStatusRequest {}).await
            {
                self.hear(status.into_inner().owner_messages);
            }
        };
        let _ = timeout(MESSAGES_DEADLINE, fetch).await;
    }

    pub fn take_words(&self) -> Vec<(Speaker, String)> {
        std::mem::take(&mut self.unheard.lock())
    }

    /// Gives up the lease, or the place in the queue. A lease that `phonectl lock` took for this agent stays.
    pub async fn release(&self) {
        let (session, client, was_cut_short) = {
            let mut state = self.state.lock();
            (state.session.take(), state.client.take(), std::mem::take(&mut state.was_cut_short))
        };
        if let Some(session) = session {
            self.hear(session.end().await.unwrap_or_default());
        }
        if let Some(client) = client.filter(|_| was_cut_short)
            && let Ok(released) = client.lease().release_lease(ReleaseLeaseRequest::default()).await
        {
            self.hear(released.into_inner().owner_messages);
        }
    }

    /// As [`Self::release`], once the calls that came before have ended.
    pub async fn release_after_calls(&self) {
        let _lock = self.calls.lock().await;
        self.release().await;
    }

    /// A call that was cancelled while it queued must not leave the owner a countdown for nothing.
    pub async fn leave_queue(&self) {
        if let Ok(_lock) = self.calls.try_lock()
            && self.id().is_empty()
        {
            self.release().await;
        }
    }

    /// Never returns.
    pub async fn release_when_idle(&self, idle: Duration) {
        loop {
            let seen = *self.last_used.lock();
            sleep_until(seen + idle).await;
            let _lock = self.calls.lock().await;
            if *self.last_used.lock() == seen {
                self.release().await;
                self.touch();
            }
        }
    }
}

fn still_queued(why: &str) -> Error {
    Error::new(Reason::Queued, format!("still queued, and nothing was done: {why}"), "call again to keep your place")
}
