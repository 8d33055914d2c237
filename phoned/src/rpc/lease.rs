use std::time::Duration;

use phoned_proto::Result;
use phoned_proto::v1::lease_service_server::LeaseService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{MAX_NAME_CHARS, app_filter, caller, number, principal, rules, text};
use super::{Answer, Api, Messages};
use crate::control::{Agent, Wish};
use crate::store::{self, random_hex};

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
        text(what, given, max_chars).map(|text| self.observer.secrets.mask(text))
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
        let request = request.into_inner();
        let ttl = number("ttl_seconds", request.ttl_seconds, 0, 3600)?;
        let (granted, wanted) = rules(&request.allow)?
            .into_iter()
            .partition(|rule| self.allow.contains(rule) || principal.allow.contains(rule));
        let (note, ttl) =
            (self.words("note", &request.note, MAX_NOTE_CHARS)?, (ttl > 0).then(|| Duration::from_secs(ttl.into())));
        let wish = Wish { note, ttl, granted, wanted, apps: Some(app_filter(request.apps)?) };
        let wait = wait(request.wait_seconds.unwrap_or(30))?;

        self.gate.presence.check_can_ask().await?;
        let grant =
            self.control.acquire(&agent, wish, wait).await.map_err(|error| self.with_messages(error, &agent))?;
        Ok(Response::new(AcquireLeaseResponse {
            lease: Some(grant.lease),
            already_held: grant.already_held,
            others_drove: grant.others_drove,
            owner_messages: self.control.take_messages(&agent),
        }))
    }

    async fn renew_lease(&self, request: Request<RenewLeaseRequest>) -> Answer<RenewLeaseResponse> {
        let RenewLeaseRequest { lease, note, leave_messages } = request.get_ref();
        let agent = self.control.agent_of(&caller(&request)?, lease);
        let renewed = self.control.renew(&agent.principal, lease, &self.words("note", note, MAX_NOTE_CHARS)?);
        let lease = Some(renewed.map_err(|error| self.with_messages(error, &agent))?);
        let owner_messages = if *leave_messages { Vec::new() } else { self.control.take_messages(&agent) };
        Ok(Response::new(RenewLeaseResponse { lease, owner_messages, paused: self.control.is_paused() }))
    }

    async fn release_lease(&self, request: Request<ReleaseLeaseRequest>) -> Answer<ReleaseLeaseResponse> {
        let ReleaseLeaseRequest { lease, agent } = request.get_ref();
        let agent = self.control.agent_of(&named(&request, agent)?, lease);
        let released = self.control.release(&agent, lease);
        Ok(Response::new(ReleaseLeaseResponse { released, owner_messages: self.control.take_messages(&agent) }))
    }

    type WatchLeaseStream = Messages<WatchLeaseResponse>;

    async fn watch_lease(&self, request: Request<WatchLeaseRequest>) -> Answer<Self::WatchLeaseStream> {
        let (agent, control) = (named(&request, &request.get_ref().agent)?, self.control.clone());
        let start = (control.changes(), None::<Sharing>, 0);
        let updates = futures_util::stream::unfold(start, move |(mut changes, last, last_id)| {
            let (agent, control) = (agent.clone(), control.clone());
            async move {
                loop {
                    let (sharing, mut owner_messages) = (control.sharing(), control.messages_for(&agent));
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
        Ok(Response::new(self.stream(&*principal(&request, store::Access::Read)?, updates)))
    }

    async fn tell_owner(&self, request: Request<TellOwnerRequest>) -> Answer<TellOwnerResponse> {
        let TellOwnerRequest { lease, text, wait_seconds } = request.get_ref();
        let (text, wait) = (self.words("message", text, MAX_MESSAGE_CHARS)?, wait(*wait_seconds)?);
        let call = self.control.enter(&caller(&request)?.principal, lease)?;
        call.notice(|notices| &mut notices.message, text);
        let _ = tokio::time::timeout(wait, call.owner_spoke()).await;
        Ok(Response::new(TellOwnerResponse { owner_messages: self.control.take_messages(&call.agent) }))
    }
}

/// Time passing is no news.
fn without_clocks(mut sharing: Sharing) -> Sharing {
    sharing.holder.iter_mut().chain(&mut sharing.queue).for_each(|driver| driver.seconds = 0);
    sharing.busy_seconds = sharing.busy_seconds.min(1);
    sharing
}
