use std::time::Duration;

use phoned_proto::Result;
use phoned_proto::v1::lease_service_server::LeaseService;
use phoned_proto::v1::*;
use tonic::{Request, Response};

use super::request::{MAX_NAME_CHARS, caller, number, text};
use super::{Answer, Api};
use crate::control::{Agent, Wish};
use crate::store::random_hex;

const MAX_NOTE_CHARS: usize = 200;

/// The caller, under `name` if that is given.
fn named<T>(request: &Request<T>, name: &str) -> Result<Agent> {
    let (caller, name) = (caller(request)?, text("agent name", name, MAX_NAME_CHARS)?);
    Ok(if name.is_empty() { caller } else { Agent { name, ..caller } })
}

#[tonic::async_trait]
impl LeaseService for Api {
    async fn acquire_lease(&self, request: Request<AcquireLeaseRequest>) -> Answer<AcquireLeaseResponse> {
        let mut agent = named(&request, &request.get_ref().agent)?;
        // Two callers who give no name must not share a lease.
        if agent.name.is_empty() {
            agent.name = format!("agent-{}", random_hex(4));
        }
        let request = request.into_inner();
        let ttl = number("ttl_seconds", request.ttl_seconds, 0, 3600)?;
        let wish = Wish {
            note: text("note", &request.note, MAX_NOTE_CHARS)?,
            ttl: (ttl > 0).then(|| Duration::from_secs(ttl.into())),
        };
        let wait = Duration::from_secs(number("wait_seconds", request.wait_seconds.unwrap_or(30), 0, 600)?.into());
        let grant = self.control.acquire(&agent, wish, wait).await?;
        Ok(Response::new(AcquireLeaseResponse {
            lease: Some(grant.lease),
            already_held: grant.already_held,
            others_drove: grant.others_drove,
        }))
    }

    async fn renew_lease(&self, request: Request<RenewLeaseRequest>) -> Answer<RenewLeaseResponse> {
        let RenewLeaseRequest { lease, note } = request.get_ref();
        let lease = self.control.renew(&caller(&request)?.principal, lease, &text("note", note, MAX_NOTE_CHARS)?)?;
        Ok(Response::new(RenewLeaseResponse { lease: Some(lease) }))
    }

    async fn release_lease(&self, request: Request<ReleaseLeaseRequest>) -> Answer<ReleaseLeaseResponse> {
        let ReleaseLeaseRequest { lease, agent } = request.get_ref();
        Ok(Response::new(ReleaseLeaseResponse { released: self.control.release(&named(&request, agent)?, lease) }))
    }
}
