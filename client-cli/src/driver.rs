//! Calls that may or may not need the phone: the lease is taken only when the daemon says that one is needed.

use std::cell::RefCell;

use phoned_proto::client::Client;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Status, Streaming};

use crate::cli::Driving;
use crate::lease;
use crate::output::{self, Output};

/// Large enough to keep a link busy, and well under the daemon's limit on a message.
pub const PIECE_BYTES: usize = 256 << 10;

pub struct Driver {
    pub client: Client,
    pub out: Output,
    driving: Driving,
    lease: RefCell<String>,
    messages: RefCell<Vec<OwnerMessage>>,
}

/// A streaming call that the daemon has allowed. Dropping `responses` cancels it.
pub struct Exchange<Request, Response> {
    pub requests: mpsc::Sender<Request>,
    pub responses: Streaming<Response>,
}

impl Driver {
    pub fn new(client: Client, driving: &Driving, out: Output) -> Self {
        Self { client, out, driving: driving.clone(), lease: RefCell::default(), messages: RefCell::default() }
    }

    pub fn has_leased(&self) -> bool {
        !self.lease.borrow().is_empty()
    }

    pub fn hear(&self, messages: &[OwnerMessage]) {
        self.messages.borrow_mut().extend_from_slice(messages);
    }

    pub fn take_messages(&self) -> Vec<OwnerMessage> {
        self.messages.take()
    }

    pub fn failure(&self, error: Error) -> Error {
        output::with_messages(error, &self.take_messages())
    }

    /// Passes on what the owner has said, if the output had no place for it.
    pub fn conclude<T>(&self, outcome: Result<T>) -> Result<T> {
        let outcome = outcome.map_err(|error| self.failure(error));
        self.take_messages().iter().for_each(|message| self.out.progress(&message.to_text()));
        outcome
    }

    /// Makes the call again only after a refusal that came before anything was done.
    pub async fn call<T>(&self, call: impl AsyncFn(String) -> Result<Response<T>, Status>) -> Result<T> {
        let known = self.lease.borrow().clone();
        match call(known).await.map_err(Error::from) {
            Err(error)
                if matches!(error.reason, Reason::LeaseRequired | Reason::LeaseLost)
                    && !error.facts.contains_key("input_sent") =>
            {
                let mut messages = Vec::new();
                let granted = lease::for_action(&self.client, &self.driving, self.out, &mut messages).await;
                self.hear(&messages);
                let lease = granted?.id;
                self.lease.replace(lease.clone());
                Ok(call(lease).await?.into_inner())
            }
            outcome => outcome.map(Response::into_inner),
        }
    }

    pub async fn shell(&self, first: RunShellRequest) -> Result<Exchange<RunShellRequest, RunShellResponse>> {
        let first = |lease| RunShellRequest { lease, ..first.clone() };
        self.exchange(first, async |requests| self.client.shell().run_shell(requests).await).await
    }

    pub async fn write(&self, first: WriteFileRequest) -> Result<Exchange<WriteFileRequest, WriteFileResponse>> {
        let first = |lease| WriteFileRequest { lease, ..first.clone() };
        self.exchange(first, async |requests| self.client.files().write_file(requests).await).await
    }

    pub async fn install(&self) -> Result<Exchange<InstallAppRequest, InstallAppResponse>> {
        let first = |lease| InstallAppRequest { lease, ..Default::default() };
        self.exchange(first, async |requests| self.client.files().install_app(requests).await).await
    }

    async fn exchange<Q, A>(
        &self,
        first: impl Fn(String) -> Q,
        open: impl AsyncFn(ReceiverStream<Q>) -> Result<Response<Streaming<A>>, Status>,
    ) -> Result<Exchange<Q, A>> {
        self.call(async |lease| {
            let (requests, receiver) = mpsc::channel(2);
            let _ = requests.try_send(first(lease));
            Ok(open(ReceiverStream::new(receiver)).await?.map(|responses| Exchange { requests, responses }))
        })
        .await
    }
}

impl<Q, A> Exchange<Q, A> {
    /// Sends a piece of an upload, unless the daemon has ended it.
    pub async fn send(&mut self, request: Q) -> Result<()> {
        tokio::select! {
            biased;
            early = self.responses.message() => early.map_err(Error::from).and(Err(unfinished())),
            Ok(()) = self.requests.send(request) => Ok(()),
        }
    }

    pub async fn finish(mut self, last: Q) -> Result<A> {
        self.send(last).await?;
        self.responses.message().await?.ok_or_else(unfinished)
    }
}

pub fn unfinished() -> Error {
    Error::new(Reason::DaemonUnreachable, "the daemon ended the call early", "check it with `phonectl status`")
}
