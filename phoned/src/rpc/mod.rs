//! The gRPC surface: thin handlers that check a request, call an operation and shape its answer.

mod apps;
mod device;
mod doctor;
mod errands;
mod files;
mod hardware;
mod input;
mod layers;
mod lease;
pub mod listen;
mod owner;
mod request;
mod screen;
pub mod server;
mod shell;
mod streams;
mod system;
pub mod tasks;
mod telephony;
mod views;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt};
use listen::Addresses;
use phoned_policy::Rule;
use phoned_proto::v1::AppFilter;
use phoned_proto::{Error, Result};
use request::{caller, principal};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Status};

use crate::control::{Agent, Control};
use crate::gate::{Gate, Order, Reply};
use crate::observe::{Observer, Viewer, Watchers};
use crate::ops::Action;
use crate::ops::doctor::Doctor;
use crate::ops::files::Files;
use crate::ops::hardware::Hardware;
use crate::store::{Access, Principal, Tokens};

type Answer<T> = Result<tonic::Response<T>, Status>;
type Messages<T> = BoxStream<'static, Result<T, Status>>;

/// Everything that the handlers work with.
#[derive(Clone)]
pub struct Api {
    pub control: Arc<Control>,
    pub doctor: Arc<Doctor>,
    pub gate: Arc<Gate>,
    pub files: Arc<Files>,
    pub hardware: Arc<Hardware>,
    pub observer: Arc<Observer>,
    pub watchers: Arc<Watchers>,
    pub tokens: Arc<Tokens>,
    pub tasks: Arc<tasks::TaskHost>,
    pub addresses: Arc<Addresses>,
    /// The config's standing grants and app filter.
    pub allow: BTreeSet<Rule>,
    pub apps: AppFilter,
    pub stopping: CancellationToken,
}

impl Api {
    fn viewer<T>(&self, request: &Request<T>) -> Result<Viewer> {
        Ok(self.viewer_as(&*principal(request, Access::Read)?, caller(request)?))
    }

    fn viewer_as(&self, principal: &Principal, agent: Agent) -> Viewer {
        let token = AppFilter { only: principal.only_apps.clone(), deny: principal.deny_apps.clone() };
        let lease = self.control.held_by(&agent).map(|(_, filters)| filters).unwrap_or_default();
        Viewer { agent, filters: [self.apps.clone(), token].into_iter().chain(lease).collect() }
    }

    /// Takes the lease and the request id out of an action's request, so that the rest says only what is asked.
    fn order<T: prost::Message>(
        &self,
        request: Request<T>,
        common: impl FnOnce(&mut T) -> [&mut String; 2],
    ) -> Result<(Order, T)> {
        let caller = self.viewer_as(&*principal(&request, Access::Drive)?, caller(&request)?);
        let mut message = request.into_inner();
        let [lease, request_id] = common(&mut message).map(std::mem::take);
        let mut digest = DefaultHasher::new();
        digest.write(std::any::type_name::<T>().as_bytes());
        digest.write(&message.encode_to_vec());
        Ok((Order { caller, lease, request_id, digest: digest.finish() }, message))
    }

    async fn drive(&self, order: Order, action: Action) -> Result<Reply> {
        let agent = self.control.agent_of(&order.caller.agent, &order.lease);
        let mut reply = self.gate.drive(order, action).await.map_err(|error| self.with_messages(error, &agent))?;
        reply.result.owner_messages = self.control.take_messages(&agent);
        Ok(reply)
    }

    /// An error has room only for the start of a message, so it also comes whole with the next reply.
    fn with_messages(&self, error: Error, agent: &Agent) -> Error {
        let messages: Vec<_> = self.control.messages_for(agent).iter().map(|message| message.to_text()).collect();
        if messages.is_empty() {
            error
        } else {
            Error { message: format!("{error}\n{}", messages.join("\n")), ..error }
        }
    }

    /// Ends a stream when the daemon stops and, with an error, when its token is revoked.
    fn stream<T: Send + 'static>(
        &self,
        principal: &Principal,
        messages: impl Stream<Item = T> + Send + 'static,
    ) -> Messages<T> {
        let revoked = principal.revoked.clone();
        let until_revoked = messages.map(Ok).take_until(revoked.clone().cancelled_owned());
        let last =
            futures_util::stream::once(async move { revoked.is_cancelled().then(|| Err(layers::revoked().into())) });
        until_revoked
            .chain(last.filter_map(std::future::ready))
            .take_until(self.stopping.clone().cancelled_owned())
            .boxed()
    }
}
