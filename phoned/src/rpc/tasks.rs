//! Forwards task calls to the service that has registered, with the caller's own token and a name for it.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::StreamExt;
use parking_lot::Mutex;
use phoned_proto::v1::schedule_host_service_client::ScheduleHostServiceClient;
use phoned_proto::v1::task_host_service_server::TaskHostService;
use phoned_proto::v1::task_service_client::TaskServiceClient;
use phoned_proto::v1::task_service_server::TaskService;
use phoned_proto::v1::*;
use phoned_proto::{AGENT_HEADER_BIN, CALLER_HEADER, Error, Home, OWNER_HEADER, Reason, Result};
use tokio_stream::wrappers::WatchStream;
use tonic::metadata::BinaryMetadataValue;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};

use super::request::{afar, app_filter, caller, known, principal, rules};
use super::{Answer, Api, Messages};
use crate::lease::Place;
use crate::privacy::View;
use crate::store::Access;

/// A list of tasks with long goals is larger than tonic's default of 4 MB.
pub const MAX_REPLY_BYTES: usize = 64 << 20;
/// Android freezes background processes, and a call to a frozen service must not hang.
const PING_INTERVAL: Duration = Duration::from_secs(15);

pub struct TaskHost {
    socket: PathBuf,
    /// The registration's stream owns the channel, so a service that dies is forgotten with it.
    channel: Mutex<Weak<Channel>>,
}

impl TaskHost {
    pub fn new(home: &Home) -> Arc<Self> {
        Arc::new(Self { socket: home.task_socket(), channel: Mutex::default() })
    }

    /// There is one socket, so registrations share one channel, and the end of one leaves the others standing.
    fn share(&self, fresh: Channel) -> Arc<Channel> {
        let mut known = self.channel.lock();
        let channel = known.upgrade().unwrap_or_else(|| Arc::new(fresh));
        *known = Arc::downgrade(&channel);
        channel
    }

    pub(super) fn channel(&self) -> Result<Channel> {
        let channel = self.channel.lock().upgrade().ok_or_else(|| no_service("no task service is running"))?;
        Ok(Channel::clone(&channel))
    }

    fn client(&self) -> Result<TaskServiceClient<Channel>> {
        Ok(TaskServiceClient::new(self.channel()?).max_decoding_message_size(MAX_REPLY_BYTES))
    }
}

fn no_service(message: &str) -> Error {
    Error::new(Reason::NoTaskService, message, "start `phone-agent serve` where the daemon runs")
}

/// The service's own errors pass as they are. A broken link to it must not look like one to the daemon.
pub fn relayed(status: Status) -> Status {
    match Error::from(status) {
        error if error.reason == Reason::DaemonUnreachable => {
            no_service("the task service stopped answering").with("call_sent", true).into()
        }
        error => error.into(),
    }
}

/// A new request, so that no header of the caller's can pass for one of the daemon's.
pub fn vouched<T>(request: Request<T>) -> Result<Request<T>> {
    let token = principal(&request, Access::Read)?;
    // It has its creator's identity, and could otherwise steer their tasks or start some outside its limits.
    if token.schedule.is_some() {
        return Err(Error::new(Reason::Forbidden, "a schedule's token is only for its own runs", "tell its owner"));
    }
    let identity = token.identity().parse().map_err(Error::internal)?;
    let (agent, bearer) = (caller(&request)?.name, request.metadata().get("authorization").cloned());
    let mut forwarded = Request::new(request.into_inner());
    let headers = forwarded.metadata_mut();
    headers.insert(CALLER_HEADER, identity);
    if token.is_owner() {
        headers.insert(OWNER_HEADER, 1.into());
    }
    headers.insert_bin(AGENT_HEADER_BIN, BinaryMetadataValue::from_bytes(agent.as_bytes()));
    if let Some(mut bearer) = bearer {
        bearer.set_sensitive(true);
        headers.insert("authorization", bearer);
    }
    Ok(forwarded)
}

fn texts_of(request: &mut StartTaskRequest) -> impl Iterator<Item = &mut String> {
    let checks = request.checks.iter_mut().flat_map(|checks| {
        let TaskChecks { answer, reached, never, on_screen, in_field, switch_on, switch_off, milestones, .. } = checks;
        [answer, reached, never, on_screen, in_field, switch_on, switch_off, milestones]
    });
    [&mut request.goal].into_iter().chain(checks.flatten()).chain(&mut request.setup).chain(&mut request.steps)
}

fn check_may_use_main_screen(view: &View) -> Result<()> {
    let hint = "start a task with --background, or release the background display first";
    view.check_not_background("a task on the main screen").map_err(|error| Error { hint: hint.to_owned(), ..error })
}

macro_rules! forward {
    ($api:ident.$method:ident($request:ident)) => {
        Response::new($api.tasks.client()?.$method(vouched($request)?).await.map_err(relayed)?.into_inner())
    };
}

impl Api {
    /// Checks a task that the caller is to run, and masks its texts, since the service writes them down.
    pub(super) fn admit_task(&self, view: &View, asked: &mut StartTaskRequest) -> Result<()> {
        let token = &view.token;
        if !asked.background {
            check_may_use_main_screen(view)?;
        }
        if known::<TaskMode>("mode", asked.mode)? != TaskMode::Readonly {
            let hint = "start the task in readonly mode, or ask the owner for a token that may drive";
            token.check(Access::Drive).map_err(|error| Error { hint: hint.to_owned(), ..error })?;
        }
        // Its lease would be refused for these, but only once the task had begun.
        rules(&asked.allow)?;
        app_filter(Some(AppFilter { only: asked.apps.clone(), deny: Vec::new() }))?;
        texts_of(asked).for_each(|text| _ = self.masking.secrets.mask(text));
        Ok(())
    }

    /// An agent in the background may not set a task going on the main screen.
    async fn check_may_steer<T>(&self, request: &Request<T>, id: &str) -> Result<(), Status> {
        let view = self.view(request)?;
        if !view.standing.is_background() {
            return Ok(());
        }
        let asked = GetTaskRequest { task_id: id.to_owned() };
        let asked = Request::from_parts(request.metadata().clone(), request.extensions().clone(), asked);
        match forward!(self.get_task(asked)).into_inner().task {
            Some(Task { background: true, .. }) => Ok(()),
            _ => Ok(check_may_use_main_screen(&view)?),
        }
    }

    /// Journals what was done to `task`, if it was the owner who did it.
    fn note_steering(&self, place: Option<Place>, verb: &str, task: Option<&Task>) {
        if let Some((place, Task { id, token, .. })) = place.zip(task) {
            self.control.journal.write(place.record(format!("{verb} task {id} of {token} {place}")));
        }
    }
}

#[tonic::async_trait]
impl TaskService for Api {
    async fn start_task(&self, mut request: Request<StartTaskRequest>) -> Answer<StartTaskResponse> {
        self.admit_task(&self.view(&request)?, request.get_mut())?;
        Ok(forward!(self.start_task(request)))
    }

    type WatchTaskStream = Messages<WatchTaskResponse>;

    async fn watch_task(&self, request: Request<WatchTaskRequest>) -> Answer<Self::WatchTaskStream> {
        let principal = principal(&request, Access::Read)?;
        let events = self.stream(&principal, forward!(self.watch_task(request)).into_inner());
        Ok(Response::new(events.map(|event| event?.map_err(relayed)).boxed()))
    }

    async fn get_task(&self, request: Request<GetTaskRequest>) -> Answer<GetTaskResponse> {
        Ok(forward!(self.get_task(request)))
    }

    async fn list_tasks(&self, request: Request<ListTasksRequest>) -> Answer<ListTasksResponse> {
        Ok(forward!(self.list_tasks(request)))
    }

    type WatchTasksStream = Messages<WatchTasksResponse>;

    async fn watch_tasks(&self, request: Request<WatchTasksRequest>) -> Answer<Self::WatchTasksStream> {
        let principal = principal(&request, Access::Read)?;
        let lists = self.stream(&principal, forward!(self.watch_tasks(request)).into_inner());
        Ok(Response::new(lists.map(|list| list?.map_err(relayed)).boxed()))
    }

    async fn reply_to_task(&self, mut request: Request<ReplyToTaskRequest>) -> Answer<ReplyToTaskResponse> {
        self.check_may_steer(&request, &request.get_ref().task_id).await?;
        self.masking.secrets.mask(&mut request.get_mut().text);
        let (place, reply) = (afar(&request).ok(), forward!(self.reply_to_task(request)));
        self.note_steering(place, "answered", reply.get_ref().task.as_ref());
        Ok(reply)
    }

    async fn stop_task(&self, request: Request<StopTaskRequest>) -> Answer<StopTaskResponse> {
        let (place, reply) = (afar(&request).ok(), forward!(self.stop_task(request)));
        let was_stopped = |task: &&Task| task.result.as_ref().is_some_and(|it| it.outcome() == TaskOutcome::Stopped);
        self.note_steering(place, "stopped", reply.get_ref().task.as_ref().filter(was_stopped));
        Ok(reply)
    }

    async fn resume_task(&self, request: Request<ResumeTaskRequest>) -> Answer<ResumeTaskResponse> {
        self.check_may_steer(&request, &request.get_ref().task_id).await?;
        Ok(forward!(self.resume_task(request)))
    }

    async fn inspect_run(&self, request: Request<InspectRunRequest>) -> Answer<InspectRunResponse> {
        Ok(forward!(self.inspect_run(request)))
    }
}

#[tonic::async_trait]
impl TaskHostService for Api {
    type RegisterTaskServiceStream = Messages<RegisterTaskServiceResponse>;

    async fn register_task_service(
        &self,
        request: Request<RegisterTaskServiceRequest>,
    ) -> Answer<Self::RegisterTaskServiceStream> {
        let principal = principal(&request, Access::Read)?;
        // The service is handed other callers' tokens.
        if !principal.is_local() {
            let hint = "run `phone-agent serve` where the daemon runs";
            return Err(Error::new(Reason::Forbidden, "only a local caller may offer a task service", hint).into());
        }
        let endpoint = Endpoint::from_shared(format!("unix://{}", self.tasks.socket.display()));
        let endpoint = endpoint.map_err(Error::internal)?;
        let connected =
            endpoint.http2_keep_alive_interval(PING_INTERVAL).keep_alive_timeout(PING_INTERVAL).connect().await;
        let connected = connected.map_err(|_| no_service("nothing listens on the task service's socket"))?;
        // Over the socket and not in the answer, so that only who can write the daemon's folder gets them.
        let lent = LendTokensRequest { tokens: self.stand_ins.tokens() };
        match ScheduleHostServiceClient::new(connected.clone()).lend_tokens(lent).await {
            Err(status) if status.code() != Code::Unimplemented => return Err(relayed(status)),
            // Somebody's own task service need not keep schedules.
            _ => {}
        }
        let channel = self.tasks.share(connected);
        let tokens = self.tokens.clone();
        let callers = WatchStream::new(tokens.changes()).map(move |()| {
            let _kept = &channel;
            RegisterTaskServiceResponse { callers: tokens.identities() }
        });
        Ok(Response::new(self.stream(&principal, callers)))
    }
}
