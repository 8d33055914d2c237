//! The one way that a client holds the phone: a lease that is queued for, renewed while its holder lives, and given back.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::{Client, background};
use crate::text::clipped;
use crate::v1::*;
use crate::{Error, Reason, Result};

/// Short, so that a waiter hears of its place often.
const WAIT_SECONDS: u32 = 5;
const MAX_REASON_CHARS: usize = 500;
/// After a failed renewal little of the lease may be left.
const RENEWAL_RETRY: Duration = Duration::from_secs(1);

/// Dropping a session stops its renewals. A lease that is shared by name then stays until it lapses.
pub struct Session {
    client: Client,
    /// What [`Self::acquire`] asks for.
    pub request: AcquireLeaseRequest,
    /// Its id is empty until the phone has been granted.
    lease: Lease,
    already_held: bool,
    others_drove: bool,
    /// A request has gone out, so there may be a lease or a place in the queue to give up.
    has_asked: bool,
    /// The owner's messages that have not been taken yet.
    messages: Vec<OwnerMessage>,
    /// The daemon repeats a message until it is heeded, and a session gives it out once.
    last_message: u64,
    renewal: Option<AbortOnDropHandle<()>>,
    lifeline: Option<AbortOnDropHandle<()>>,
}

impl Session {
    /// Asks for nothing yet. The lease is shared with every caller of the client's name, as `phonectl`'s is.
    /// It is for the background display if either the client or the request is.
    pub fn shared(client: &Client, request: AcquireLeaseRequest) -> Self {
        let background = request.background || client.is_in_background();
        Self {
            client: if background { client.in_background() } else { client.clone() },
            request: AcquireLeaseRequest { background, ..request },
            lease: Lease::default(),
            already_held: false,
            others_drove: false,
            has_asked: false,
            messages: Vec::new(),
            last_message: 0,
            renewal: None,
            lifeline: None,
        }
    }

    /// As [`Self::shared`], for a lease that nobody else can use, whatever their name. On the daemon's own machine it
    /// ends the moment that this process does.
    pub fn exclusive(client: &Client, request: AcquireLeaseRequest) -> Self {
        Self::shared(client, AcquireLeaseRequest { session: format!("{:032x}", rand::random::<u128>()), ..request })
    }

    /// Waits for a shared lease for as long as it takes. `on_queued` hears each new reason for the wait.
    pub async fn start(client: &Client, request: AcquireLeaseRequest, on_queued: impl FnMut(&Error)) -> Result<Self> {
        let mut session = Self::shared(client, request);
        session.acquire(None, on_queued).await.map(|()| session)
    }

    /// Waits for the phone. With a `patience`, it fails once that has passed, or once only the owner can end the wait.
    /// After that, and after being dropped, it has kept its place, which [`Self::end`] gives up.
    pub async fn acquire(&mut self, patience: Option<Duration>, mut on_queued: impl FnMut(&Error)) -> Result<()> {
        self.tie_to_process().await?;
        let deadline = patience.map(|patience| Instant::now() + patience);
        let seconds_left = || {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            left.map_or(WAIT_SECONDS, |left| left.as_secs_f64().round() as u32)
        };
        // A short wait first, so that a long one can be explained.
        let (mut most_seconds, mut last_said) = (1, String::new());
        let granted = loop {
            let had_asked = std::mem::replace(&mut self.has_asked, true);
            let wait_seconds = Some(seconds_left().min(most_seconds));
            let request = AcquireLeaseRequest { wait_seconds, ..self.request.clone() };
            let queued = match self.client.lease().acquire_lease(request).await.map_err(Error::from) {
                Ok(granted) => break granted.into_inner(),
                Err(error) => error,
            };
            let may_wait = patience.is_none() || (queued.reason == Reason::Queued && seconds_left() > 0);
            let has_place = queued.facts.contains_key("position");
            // A plain refusal leaves nothing to give up. A release would end what the name had before instead: a lease
            // of the other display, or the lost background lease that keeps its calls off the main screen.
            self.has_asked = had_asked || has_place || queued.reason == Reason::DaemonUnreachable;
            if !may_wait || !has_place {
                return Err(queued);
            }
            if queued.message != last_said {
                on_queued(&queued);
            }
            (most_seconds, last_said) = (WAIT_SECONDS, queued.message);
        };
        let lease = granted.lease.unwrap_or_default();
        if self.request.background && !lease.background {
            return Err(self.refuse_main_screen(lease, granted.already_held).await);
        }
        // It may not have been asked for, under a name that is on that display. The session stays there all the same.
        if lease.background {
            (self.client, self.request.background) = (self.client.in_known_background(), true);
        }
        if lease.id != self.lease.id {
            (self.already_held, self.others_drove) = (granted.already_held, granted.others_drove);
        }
        self.renewal = Some(AbortOnDropHandle::new(tokio::spawn(keep_alive(self.client.clone(), lease.clone()))));
        self.lease = lease;
        self.hear(granted.owner_messages);
        Ok(())
    }

    /// Gives back what an older daemon granted in the background's place. Should that fail, it lapses unused.
    async fn refuse_main_screen(&mut self, lease: Lease, already_held: bool) -> Error {
        self.has_asked = false;
        if !already_held || !self.request.session.is_empty() {
            let request = ReleaseLeaseRequest { lease: lease.id, ..Default::default() };
            let _ = self.client.lease().release_lease(request).await;
        }
        background::daemon_too_old()
    }

    /// Over a network, a connection can break while its process lives, so there the lease is left to lapse.
    async fn tie_to_process(&mut self) -> Result<()> {
        if self.lifeline.is_none() && self.client.is_on_this_machine && !self.request.session.is_empty() {
            let request =
                WatchLeaseRequest { agent: self.request.agent.clone(), ends_session: self.request.session.clone() };
            let mut updates = self.client.lease().watch_lease(request).await?.into_inner();
            let holding = async move { while let Ok(Some(_)) = updates.message().await {} };
            self.lifeline = Some(AbortOnDropHandle::new(tokio::spawn(holding)));
        }
        Ok(())
    }

    /// Lets the lease lapse once no call uses it.
    pub fn stop_renewing(&mut self) {
        self.renewal = None;
    }

    /// It is kept to the background display if the lease is.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn lease(&self) -> &Lease {
        &self.lease
    }

    pub fn is_granted(&self) -> bool {
        !self.lease.id.is_empty()
    }

    /// The agent held this lease before the session asked for it.
    pub fn already_held(&self) -> bool {
        self.already_held && self.request.session.is_empty()
    }

    /// The agent's last lease lapsed and someone else has driven since, so what it remembers of the screen is stale.
    pub fn others_drove(&self) -> bool {
        self.others_drove
    }

    /// Keeps those of a reply's messages that this session has not had yet.
    pub fn hear(&mut self, messages: Vec<OwnerMessage>) {
        for message in messages {
            if message.id > self.last_message {
                self.last_message = message.id;
                self.messages.push(message);
            }
        }
    }

    /// What the owner has said that [`Self::check_in`] has not returned yet.
    pub fn take_messages(&mut self) -> Vec<OwnerMessage> {
        std::mem::take(&mut self.messages)
    }

    /// Sets the banner's note, unless that is empty, and returns what the owner has said and whether they have paused.
    /// The next driving call is still refused for those messages, unless [`Self::heed`] comes first.
    pub async fn check_in(&mut self, note: &str) -> Result<RenewLeaseResponse> {
        let request = RenewLeaseRequest { lease: self.lease.id.clone(), note: note.to_owned(), ..Default::default() };
        let mut renewed = self.client.lease().renew_lease(request).await?.into_inner();
        self.hear(std::mem::take(&mut renewed.owner_messages));
        Ok(RenewLeaseResponse { owner_messages: self.take_messages(), ..renewed })
    }

    /// Says that every action from now on is chosen in the knowledge of the messages up to `id`.
    pub async fn heed(&self, id: u64) -> Result<()> {
        let lease = self.lease.id.clone();
        let request = RenewLeaseRequest { lease, heeded_message: id, leave_messages: true, ..Default::default() };
        Ok(self.client.lease().renew_lease(request).await.map(drop)?)
    }

    pub async fn is_held(&self) -> Result<bool> {
        match self.heed(0).await {
            Err(error) if error.reason == Reason::LeaseLost => Ok(false),
            renewed => renewed.map(|()| true),
        }
    }

    /// Gives the phone back, unless the agent held it before this session began, or else gives up the place in the
    /// queue. Returns the owner's last words.
    pub async fn end(self) -> Result<Vec<OwnerMessage>> {
        self.hand_back("").await
    }

    /// As [`Self::end`] after a call that failed with `error`, if it did. The lease's end would take a pending approval
    /// down, so it is then left to lapse, and the same agent can come back for the answer.
    pub async fn end_unless_pending(mut self, error: Option<&Error>) -> Vec<OwnerMessage> {
        match error.is_some_and(|error| error.reason == Reason::ApprovalPending) {
            true => self.take_messages(),
            false => self.end().await.unwrap_or_default(),
        }
    }

    /// As [`Self::end`], and tells the owner why they must take over, unless `reason` is empty.
    pub async fn hand_back(mut self, reason: &str) -> Result<Vec<OwnerMessage>> {
        if self.has_asked && !self.already_held() {
            let AcquireLeaseRequest { agent, session, .. } = self.request.clone();
            let reason = clipped(reason, MAX_REASON_CHARS).into_owned();
            let request = ReleaseLeaseRequest { lease: self.lease.id.clone(), agent, session, reason };
            let released = self.client.lease().release_lease(request).await?.into_inner();
            self.hear(released.owner_messages);
        }
        Ok(self.take_messages())
    }
}

impl Sharing {
    /// Whoever drives the main screen, and whoever works on the background display.
    pub fn holders(&self) -> impl Iterator<Item = &Driver> {
        self.holder.iter().chain(&self.background_holder)
    }
}

async fn keep_alive(client: Client, lease: Lease) {
    let usual = Duration::from_secs(lease.ttl_seconds.max(1).into()) / 3;
    let mut pause = usual;
    loop {
        tokio::time::sleep(pause).await;
        let request = RenewLeaseRequest { lease: lease.id.clone(), leave_messages: true, ..Default::default() };
        pause = match client.lease().renew_lease(request).await.map_err(Error::from) {
            Err(error) if matches!(error.reason, Reason::LeaseLost | Reason::OwnerTookApp) => return,
            Err(error) if client.may_be_stall(&error) => usual.min(RENEWAL_RETRY),
            _ => usual,
        };
    }
}
