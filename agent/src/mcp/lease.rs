//! The assistant's lease: taken when it first drives, and given back when it is idle, done or gone.

use std::convert::Infallible;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join;
use parking_lot::Mutex;
use phoned_proto::client::{Client, Session};
use phoned_proto::text::clipped;
use phoned_proto::v1::{AcquireLeaseRequest, GetStatusRequest, RenewLeaseRequest};
use phoned_proto::{Error, Reason, Result};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::call::McpCall;
use crate::speaker::{Heard, Words};

/// A result is not kept waiting for messages by a daemon that has frozen.
const MESSAGES_DEADLINE: Duration = Duration::from_secs(5);

pub const LOST: &str = "when the lease was lost; the next one starts empty";

pub struct AssistantLease {
    request: AcquireLeaseRequest,
    /// Set from the first request for the phone until it is given back. Calls that drive hold this, one at a time.
    session: tokio::sync::Mutex<Option<Session>>,
    /// The lease's id, for calls that do not wait their turn.
    id: Mutex<String>,
    /// The first that was stated since the phone was last given back. The owner grants rules for the purpose that the
    /// card shows, so no other takes its place.
    purpose: Mutex<String>,
    /// The private read that the lease was taken for, while its approval is pending.
    pub kept_for: Mutex<Option<&'static str>>,
    last_used: Mutex<Instant>,
    /// Why its background display has gone, until a result has told it so.
    closing: Mutex<Option<&'static str>>,
    /// What the owner has said that no result has carried yet.
    unheard: Mutex<Vec<Words>>,
    heard: Mutex<Heard>,
    /// When a call last took the owner's words off the daemon, which from then on refuses nothing for them.
    last_heeded: Mutex<Option<Instant>>,
    leaving: CancellationToken,
}

/// The right to make one call with the lease.
pub struct LeaseGuard<'a> {
    /// The lease was taken for this call.
    pub is_first: bool,
    lease: &'a AssistantLease,
    session: tokio::sync::MutexGuard<'a, Option<Session>>,
}

impl LeaseGuard<'_> {
    /// Gives up the lease, or the place in the queue. A lease that `phonectl lock` took for this agent stays.
    pub async fn release(&mut self) {
        self.hand_back("").await;
    }

    /// As [`Self::release`], when the assistant has not asked for it. `why` completes "your display was closed".
    pub async fn release_unasked(&mut self, why: &'static str) {
        if self.session.as_ref().is_some_and(|session| session.lease().background) {
            *self.lease.closing.lock() = Some(why);
        }
        self.release().await;
    }

    /// Fails if the owner has taken the app that the assistant worked in, until it has finished that errand.
    pub async fn check_not_taken(&self) -> Result<()> {
        let Some(session) = self.session.as_ref().filter(|session| session.is_granted()) else { return Ok(()) };
        session.heed(0).await.err().filter(|error| error.reason == Reason::OwnerTookApp).map_or(Ok(()), Err)
    }

    /// As [`Self::release`], with a reason for the owner unless that is empty.
    pub async fn hand_back(&mut self, reason: &str) {
        self.lease.id.lock().clear();
        self.lease.purpose.lock().clear();
        self.lease.kept_for.lock().take();
        if let Some(session) = self.session.take() {
            self.lease.keep(Words::of_owner(session.hand_back(reason).await.unwrap_or_default()));
        }
    }
}

impl Drop for LeaseGuard<'_> {
    fn drop(&mut self) {
        self.lease.touch();
    }
}

impl AssistantLease {
    /// The rules that it asks for.
    pub fn wanted(&self) -> Vec<i32> {
        self.request.allow.clone()
    }

    pub fn new(request: AcquireLeaseRequest, leaving: CancellationToken) -> Self {
        let (session, id, purpose, kept_for, unheard, heard, last_heeded) = Default::default();
        Self {
            request,
            session,
            id,
            purpose,
            kept_for,
            last_used: Mutex::new(Instant::now()),
            closing: Mutex::default(),
            unheard,
            heard,
            last_heeded,
            leaving,
        }
    }

    pub fn touch(&self) {
        *self.last_used.lock() = Instant::now();
    }

    /// The lease's id, which is empty while none is held.
    pub fn id(&self) -> String {
        self.id.lock().clone()
    }

    /// Waits for the phone until the call's deadline, and tells the owner who wants it, and for what.
    pub async fn acquire(&self, client: &Client, tool: &str, purpose: &str, call: &McpCall) -> Result<LeaseGuard<'_>> {
        let guard = timeout_at(call.deadline, self.guard()).await;
        let mut guard = guard.map_err(|_| still_queued("an earlier call has not ended"))?;
        // Assistants send several calls at once, and those that waited here were chosen without the owner's words.
        if self.last_heeded.lock().is_some_and(|heeded| call.arrived < heeded) {
            let message = "the owner spoke while this call waited for an earlier one, so this was not done";
            return Err(Error::new(Reason::OwnerSpoke, message, "do as the owner says in that call's result"));
        }
        let note = self.note(&call.assistant, tool, purpose);
        let session = guard.session.get_or_insert_with(|| Session::exclusive(client, self.request.clone()));
        if session.is_granted() {
            // After OWNER_TOOK_APP the session stays, so that each call fails in the same way until the assistant finishes.
            return match session.check_in(&note).await {
                Err(error) if error.reason == Reason::LeaseLost => {
                    guard.release_unasked(LOST).await;
                    Err(Error { hint: "read the screen, then act again to ask for the phone".to_owned(), ..error })
                }
                renewed => renewed.map(|renewed| self.keep(Words::of_owner(renewed.owner_messages))).map(|()| guard),
            };
        }
        let mut why = "the phone is not free yet".to_owned();
        let is_waiting = CancellationToken::new();
        let on_queued = |queued: &Error| {
            is_waiting.cancel();
            why = queued.message.lines().next().unwrap_or_default().to_owned();
            call.progress.say(&format!("waiting: {why}"));
        };
        session.request.note = note;
        let started = tokio::select! {
            biased;
            // Calls in flight get some seconds to end, in which a queued one must not get its turn and act.
            _ = join(is_waiting.cancelled(), self.leaving.cancelled()) => None,
            started = timeout_at(call.deadline, session.acquire(None, on_queued)) => started.ok(),
        };
        started.ok_or_else(|| still_queued(&why))??;
        self.keep(Words::of_owner(session.take_messages()));
        self.id.lock().clone_from(&session.lease().id);
        Ok(guard)
    }

    fn note(&self, assistant: &str, tool: &str, stated: &str) -> String {
        let flat = |text: &str, most| clipped(&text.replace(char::is_control, " "), most).into_owned();
        let mut purpose = self.purpose.lock();
        if purpose.is_empty() {
            *purpose = flat(stated, 130);
        }
        format!("{} · {}", flat(assistant, 60), if purpose.is_empty() { tool } else { &purpose })
    }

    /// Waits until the calls that came before have ended.
    pub async fn guard(&self) -> LeaseGuard<'_> {
        let session = self.session.lock().await;
        LeaseGuard { is_first: self.id().is_empty(), lease: self, session }
    }

    pub fn keep(&self, words: Vec<Words>) {
        self.unheard.lock().extend(self.heard.lock().only_new(words));
    }

    /// Must come before the guard of the call that heeded is dropped.
    pub fn note_heeded(&self) {
        *self.last_heeded.lock() = Some(Instant::now());
    }

    /// For the words that a call was refused for, which its result gives even if an earlier one did.
    pub fn repeat(&self, words: Vec<Words>) {
        self.keep(words.clone());
        let mut unheard = self.unheard.lock();
        let again: Vec<_> = words.into_iter().filter(|said| !unheard.contains(said)).collect();
        unheard.splice(0..0, again);
    }

    /// Fetches what the owner has said, whole, since not every result has a place for it.
    pub async fn listen(&self, client: &Client) {
        let fetch = async {
            let request = RenewLeaseRequest { lease: self.id(), ..Default::default() };
            match request.lease.is_empty() {
                false => client.lease().renew_lease(request).await.map(|reply| reply.into_inner().owner_messages),
                true => {
                    client.device().get_status(GetStatusRequest {}).await.map(|reply| reply.into_inner().owner_messages)
                }
            }
        };
        if let Ok(Ok(messages)) = timeout(MESSAGES_DEADLINE, fetch).await {
            self.keep(Words::of_owner(messages));
        }
    }

    pub fn take_words(&self) -> Vec<Words> {
        std::mem::take(&mut self.unheard.lock())
    }

    pub fn take_closing(&self) -> Option<&'static str> {
        self.closing.lock().take()
    }

    /// A call that was cancelled while it queued must not leave the owner a countdown for nothing.
    pub async fn leave_queue(&self) {
        if let Some(mut guard) = self.guard().now_or_never().filter(|guard| guard.is_first) {
            guard.release().await;
        }
    }

    pub async fn release_when_idle(&self, idle: Duration) -> Infallible {
        loop {
            let seen = *self.last_used.lock();
            sleep_until(seen + idle).await;
            let mut guard = self.guard().await;
            if *self.last_used.lock() == seen {
                guard.release_unasked("while you were idle; the next one starts empty").await;
            }
        }
    }
}

fn still_queued(why: &str) -> Error {
    Error::new(Reason::Queued, format!("still queued, and nothing was done: {why}"), "call again to keep your place")
}
