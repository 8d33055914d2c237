//! How every verb holds the phone. The daemon knows the lease by the agent's name, so it lasts from one command to the
//! next with nothing kept on this side.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use phoned_proto::client::{ApprovalWait, Client, Session};
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Response, Status, Streaming};

use crate::cli::Driving;
use crate::output::{self, Output};

/// Large enough to keep a link busy, and well under the daemon's limit on a message.
pub const PIECE_BYTES: usize = 256 << 10;
/// A model may think for 90 s between two commands.
const IDLE_SECONDS: u32 = 180;
/// A lapse there closes all that the agent has open, and the owner loses nothing by a longer wait.
const BACKGROUND_IDLE_SECONDS: u32 = 600;
const WAIT_SECONDS: u32 = 30;

pub struct Driver {
    pub client: Client,
    pub out: Output,
    driving: Driving,
    session: RefCell<Option<Session>>,
    messages: RefCell<Vec<OwnerMessage>>,
    /// The daemon repeats a message until it is heeded, and a command prints it once.
    last_message: Cell<u64>,
}

/// A streaming call that the daemon has allowed. Dropping `responses` cancels it.
pub struct Exchange<Request, Response> {
    pub requests: mpsc::Sender<Request>,
    pub responses: Streaming<Response>,
}

impl Driver {
    pub fn new(client: Client, driving: &Driving, out: Output) -> Self {
        let (session, messages, last_message) = Default::default();
        let wait = driving.approval_wait.map(|seconds| ApprovalWait::For(Duration::from_secs(seconds.into())));
        let client = wait.map(|wait| client.with_approval_wait(wait)).unwrap_or(client);
        Self { client, out, driving: driving.clone(), session, messages, last_message }
    }

    pub fn request_id(&self) -> String {
        self.driving.request_id.clone().unwrap_or_default()
    }

    /// Takes the lease, or finds that this agent has it.
    pub async fn acquire(&self) -> Result<AcquireLeaseResponse> {
        let mut session = Session::shared(&self.client, self.driving.lease_request());
        let patience = Duration::from_secs(self.driving.wait.unwrap_or(WAIT_SECONDS).into());
        session.acquire(Some(patience), |queued| self.out.waiting(queued)).await?;
        self.hear(&session.take_messages());
        // Only a new lease gets the default, so that an earlier --ttl holds.
        if !session.already_held() && self.driving.ttl.is_none() {
            session.request.ttl_seconds =
                if session.lease().background { BACKGROUND_IDLE_SECONDS } else { IDLE_SECONDS };
            session.acquire(Some(Duration::ZERO), |_| {}).await?;
        }
        session.stop_renewing();
        let (lease, already_held, others_drove) =
            (session.lease().clone(), session.already_held(), session.others_drove());
        // The guard's calls can ask at once, and the session that took the lease is the one to give it back.
        if self.lease_id() != lease.id {
            self.session.replace(Some(session));
        }
        Ok(AcquireLeaseResponse { lease: Some(lease), already_held, others_drove, owner_messages: Vec::new() })
    }

    /// As [`Self::acquire`], for a command that relies on the screen as its agent left it.
    pub async fn lease_for_action(&self) -> Result<String> {
        if self.acquire().await?.others_drove {
            return Err(Error::new(
                Reason::LeaseLost,
                "your lease lapsed and someone else has driven the phone since, so nothing was done",
                "the phone is yours again; read the screen, then go on",
            ));
        }
        Ok(self.lease_id())
    }

    fn lease_id(&self) -> String {
        self.session.borrow().as_ref().map(|session| session.lease().id.clone()).unwrap_or_default()
    }

    /// Releases a lease that this command took. Should that fail, the lease lapses by itself.
    pub async fn give_back(&self) {
        if let Some(session) = self.session.take() {
            self.hear(&session.end().await.unwrap_or_default());
        }
    }

    pub fn has_heard(&self, message: &OwnerMessage) -> bool {
        message.id <= self.last_message.get()
    }

    pub fn hear(&self, messages: &[OwnerMessage]) {
        for message in messages.iter().filter(|message| !self.has_heard(message)) {
            self.last_message.set(message.id);
            self.messages.borrow_mut().push(message.clone());
        }
    }

    pub fn take_messages(&self) -> Vec<OwnerMessage> {
        self.messages.take()
    }

    pub fn failure(&self, error: Error) -> Error {
        output::with_messages(error, &self.take_messages())
    }

    /// Says so whenever `work` waits for the owner's approval.
    pub async fn noting_approvals<T>(&self, work: impl Future<Output = T>) -> T {
        self.client.noting_approvals(work, |asking| self.out.progress(&format!("waiting: {asking}"))).await
    }

    pub async fn run<T>(&self, command: impl Future<Output = Result<T>>) -> Result<T> {
        self.conclude(self.noting_approvals(command).await)
    }

    /// Passes on what the owner has said, if the output had no place for it.
    pub fn conclude<T>(&self, outcome: Result<T>) -> Result<T> {
        let outcome = outcome.map_err(|error| self.failure(error));
        self.take_messages().iter().for_each(|message| self.out.progress(&message.to_text()));
        outcome
    }

    /// Takes the lease only if the daemon says that one is needed, which it does before anything is done.
    pub async fn call<T>(&self, call: impl AsyncFn(String) -> Result<Response<T>, Status>) -> Result<T> {
        match call(self.lease_id()).await.map_err(Error::from) {
            Err(error) if matches!(error.reason, Reason::LeaseRequired | Reason::LeaseLost) && !error.sent_input() => {
                Ok(call(self.lease_for_action().await?).await?.into_inner())
            }
            outcome => outcome.map(Response::into_inner),
        }
    }

    pub async fn shell(&self, first: RunShellRequest) -> Result<Exchange<RunShellRequest, RunShellResponse>> {
        let first = |lease| RunShellRequest { lease, request_id: self.request_id(), ..first.clone() };
        self.exchange(first, async |requests| self.client.shell().run_shell(requests).await).await
    }

    pub async fn write(&self, first: WriteFileRequest) -> Result<Exchange<WriteFileRequest, WriteFileResponse>> {
        let first = |lease| WriteFileRequest { lease, ..first.clone() };
        self.exchange(first, async |requests| self.client.files().write_file(requests).await).await
    }

    pub async fn install(&self) -> Result<Exchange<InstallAppRequest, InstallAppResponse>> {
        let first = |lease| InstallAppRequest { lease, request_id: self.request_id(), ..Default::default() };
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
