//! What the shell's and the files' calls share: a caller who may only read, and streams in both directions.

use std::sync::Arc;

use futures_util::StreamExt;
use phoned_policy::Rule;
use phoned_proto::v1::OwnerMessage;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Streaming};

use super::request::principal;
use super::{Api, Messages};
use crate::gate::Order;
use crate::ops::shell::Caller;
use crate::store::{Access, Principal};

/// Their bodies have no limit. Each message in them still has one.
pub const UPLOADS: [&str; 3] =
    ["/phoned.v1.ShellService/RunShell", "/phoned.v1.FileService/WriteFile", "/phoned.v1.FileService/InstallApp"];

pub fn cut() -> Error {
    Error::new(
        Reason::InvalidArgument,
        "the upload was cut, so nothing was changed",
        "set \"last\" in its last message",
    )
}

pub async fn first<T>(request: &mut Request<Streaming<T>>) -> Result<T, tonic::Status> {
    Ok(request.get_mut().message().await?.ok_or_else(|| Error::invalid("the request has no message", "send one"))?)
}

impl Api {
    pub(super) fn caller<T>(&self, request: &Request<T>, lease: &str) -> Result<Caller> {
        let (token, mut viewer) = (principal(request, Access::Read)?, self.viewer(request)?);
        // The lease may have been taken under another name.
        viewer.filters.extend(self.control.enter(&token.name, lease).iter().flat_map(|call| call.apps.clone()));
        Ok(Caller {
            order: Order { caller: viewer, lease: lease.to_owned(), request_id: String::new(), digest: 0 },
            may_drive: principal(request, Access::Drive).map(drop),
            may_read_private: self.allow.contains(&Rule::Private) || token.allow.contains(&Rule::Private),
        })
    }

    pub(super) fn reader<T>(&self, request: &Request<T>) -> Result<Order> {
        Ok(self.caller(request, "")?.order)
    }

    pub(super) fn driver<T>(&self, request: &Request<T>, lease: &str) -> Result<Order> {
        let Caller { order, may_drive, .. } = self.caller(request, lease)?;
        may_drive.map(|()| order)
    }

    pub(super) fn messages(&self, order: &Order) -> Vec<OwnerMessage> {
        self.control.take_messages(&self.control.agent_of(&order.caller.agent, &order.lease))
    }

    /// Adds the owner's messages to a failure.
    pub(super) fn told<T>(&self, order: &Order, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| self.with_messages(error, &self.control.agent_of(&order.caller.agent, &order.lease)))
    }

    /// Streams what `work` sends, then its error if it has one. It is dropped when the caller goes away, the token is
    /// revoked or the daemon stops, even if the caller has stopped reading.
    pub(super) fn produce<T: Send + 'static, F: Future<Output = Result<()>> + Send + 'static>(
        &self,
        token: Arc<Principal>,
        work: impl FnOnce(mpsc::Sender<Result<T>>) -> F,
    ) -> Messages<T> {
        let ((sender, receiver), stopping) = (mpsc::channel(2), self.stopping.clone());
        let work = work(sender.clone());
        tokio::spawn(async move {
            let outcome = tokio::select! {
                biased;
                () = sender.closed() => return,
                () = token.revoked.cancelled() => Err(super::layers::revoked()),
                () = stopping.cancelled() => Err(Error::new(Reason::DaemonUnreachable, "the daemon is stopping", "start it again")),
                outcome = work => outcome,
            };
            if let Err(error) = outcome {
                let _ = sender.send(Err(error)).await;
            }
        });
        ReceiverStream::new(receiver).map(|message| Ok(message?)).boxed()
    }
}
