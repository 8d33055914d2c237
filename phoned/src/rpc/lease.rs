use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use phoned_proto::Result;
use phoned_proto::v1::lease_service_server::LeaseService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{MAX_NAME_CHARS, app_filter, caller, number, principal, rules, text, wants_background};
use super::{Answer, Api, Messages};
use crate::device::DisplayId;
use crate::lease::{Grantor, LeaseRequest};
use crate::owner::{Asking, Control};
use crate::store::{self, Agent, random_hex};

const MAX_NOTE_CHARS: usize = 200;
const MAX_MESSAGE_CHARS: usize = 500;

/// The caller, under `name` if that is given.
fn named<T>(request: &Request<T>, name: &str) -> Result<Agent> {
    let (caller, name) = (caller(request)?, text("agent name", name, MAX_NAME_CHARS)?);
    Ok(if name.is_empty() { caller } else { Agent { name, ..caller } })
}

fn wait(seconds: u32) -> Result<Duration> {
    number("wait_seconds", seconds, 0, 600).map(|seconds| Duration::from_secs(seconds.into()))
}

impl Api {
    /// An agent's words go on the banner and into the journal.
    fn words(&self, what: &str, given: &str, max_chars: usize) -> Result<String> {
        text(what, given, max_chars).map(|text| self.masking.secrets.masked(text))
    }
}

#[tonic::async_trait]
impl LeaseService for Api {
    async fn acquire_lease(&self, request: Request<AcquireLeaseRequest>) -> Answer<AcquireLeaseResponse> {
        let (principal, mut agent) =
            (principal(&request, store::Access::Drive)?, named(&request, &request.get_ref().agent)?);
        // Two callers who give no name must not share a lease.
        if agent.name.is_empty() {
            agent.name = format!("agent-{}", random_hex(4));
        }
        let is_background = wants_background(&request)? || request.get_ref().background;
        let (view, request) = (self.view(&request)?, request.into_inner());
        let ttl = number("ttl_seconds", request.ttl_seconds, 0, 3600)?;
        let (granted, wanted): (BTreeSet<_>, _) =
            rules(&request.allow)?.into_iter().partition(|rule| view.is_granted(*rule));
        let grantor = |rule| if principal.grants(rule) { Grantor::Token } else { Grantor::Config };
        let granted = granted.into_iter().map(|rule| (rule, grantor(rule))).collect();
        let standing = phoned_policy::Rule::ALL.into_iter().filter(|rule| view.is_granted(*rule)).collect();
        let (max_places, token_limits) = (principal.allowance.waiters, principal.limits.clone());
        let started_by = text("agent name", &request.started_by, MAX_NAME_CHARS)?;
        let (note, ttl) =
            (self.words("note", &request.note, MAX_NOTE_CHARS)?, (ttl > 0).then(|| Duration::from_secs(ttl.into())));
        let (session, apps) = (text("session", &request.session, MAX_NAME_CHARS)?, Some(app_filter(request.apps)?));
        let (asked, wait) = (
            LeaseRequest { session, started_by, note, ttl, granted, standing, token_limits, max_places, wanted, apps },
            wait(request.wait_seconds.unwrap_or(30))?,
        );
        let display = self.control.place(&agent, &asked.session, is_background)?;
        // Before the owner is asked. Once it is there, a display that is lost ends its lease.
        if display == DisplayId::BACKGROUND && self.control.standing(&agent, "", true).lease.is_none() {
            self.device.check_background().await?;
        }
        self.overlay.check_can_ask().await?;
        let granted = self.control.acquire(display, &agent, asked, wait).await.map(|grant| AcquireLeaseResponse {
            lease: Some(grant.lease),
            already_held: grant.already_held,
            others_drove: grant.others_drove,
            ..Default::default()
        });
        Ok(self.with_messages(&agent, granted)?.into())
    }

    async fn renew_lease(&self, request: Request<RenewLeaseRequest>) -> Answer<RenewLeaseResponse> {
        let RenewLeaseRequest { lease, note, leave_messages, heeded_message } = request.get_ref();
        let (standing, note) =
            (self.standing(&request, &caller(&request)?, lease)?, self.words("note", note, MAX_NOTE_CHARS)?);
        let renewed = self.control.renew(&standing, lease, &note, *heeded_message).map(|lease| RenewLeaseResponse {
            lease: Some(lease),
            paused: self.control.is_paused(),
            ..Default::default()
        });
        Ok(if *leave_messages { renewed } else { self.with_messages(&standing.agent, renewed) }?.into())
    }

    async fn release_lease(&self, request: Request<ReleaseLeaseRequest>) -> Answer<ReleaseLeaseResponse> {
        let ReleaseLeaseRequest { lease, agent, session, reason } = request.get_ref();
        let reason = self.words("reason", reason, MAX_MESSAGE_CHARS)?;
        let agent = self.standing(&request, &named(&request, agent)?, lease)?.agent;
        let released = self.control.release(&agent, lease, session.trim(), &reason);
        Ok(self.with_messages(&agent, Ok(ReleaseLeaseResponse { released, ..Default::default() }))?.into())
    }

    type WatchLeaseStream = Messages<WatchLeaseResponse>;

    async fn watch_lease(&self, request: Request<WatchLeaseRequest>) -> Answer<Self::WatchLeaseStream> {
        let (agent, control) = (named(&request, &request.get_ref().agent)?, self.control.clone());
        let session = request.get_ref().ends_session.trim().to_owned();
        let lifeline =
            (!session.is_empty()).then(|| Lifeline { control: control.clone(), agent: agent.clone(), session });
        let start = (control.changes(), None::<Sharing>, 0);
        let updates = futures_util::stream::unfold(start, move |(mut changes, last, last_id)| {
            let (agent, control, _kept) = (agent.clone(), control.clone(), &lifeline);
            async move {
                loop {
                    let (sharing, mut owner_messages) = (control.sharing(), control.messages_waiting(&agent));
                    owner_messages.retain(|message| message.id > last_id);
                    let news = Some(without_clocks(sharing.clone()));
                    if news != last || !owner_messages.is_empty() {
                        let last_id = owner_messages.last().map_or(last_id, |message| message.id);
                        return Some((
                            WatchLeaseResponse { sharing: Some(sharing), owner_messages },
                            (changes, news, last_id),
                        ));
                    }
                    changes.changed().await.ok()?;
                }
            }
        });
        Ok(Response::new(self.stream(&principal(&request, store::Access::Read)?, updates)))
    }

    async fn tell_owner(&self, request: Request<TellOwnerRequest>) -> Answer<TellOwnerResponse> {
        let TellOwnerRequest { lease, text, wait_seconds, yields } = request.get_ref();
        let (text, wait) = (self.words("message", text, MAX_MESSAGE_CHARS)?, wait(*wait_seconds)?);
        let standing = self.standing(&request, &caller(&request)?, lease)?;
        let owner_messages = if wait.is_zero() {
            self.control.say(&standing, lease, text)?
        } else {
            let is_scheduled = principal(&request, store::Access::Read)?.schedule.is_some();
            let reply = self
                .control
                .ask(&standing, lease, text, Asking { patience: wait, yields: *yields, is_scheduled })
                .await;
            reply.map_err(|error| self.control.with_messages(&standing.agent, error))?
        };
        Ok(Response::new(TellOwnerResponse { owner_messages }))
    }
}

/// Gives up what a session holds or waits for, when the stream that keeps this is dropped.
struct Lifeline {
    control: Arc<Control>,
    agent: Agent,
    session: String,
}

impl Drop for Lifeline {
    fn drop(&mut self) {
        self.control.release(&self.agent, "", &self.session, "");
    }
}

/// Time passing is no news.
pub fn without_clocks(mut sharing: Sharing) -> Sharing {
    sharing
        .holder
        .iter_mut()
        .chain(&mut sharing.queue)
        .chain(&mut sharing.background_holder)
        .chain(&mut sharing.background_queue)
        .chain(&mut sharing.awaiting_approval)
        .for_each(|driver| driver.seconds = 0);
    sharing.busy_seconds = sharing.busy_seconds.min(1);
    sharing.no_countdown_seconds = sharing.no_countdown_seconds.min(1);
    sharing
}
