//! The task service on its private socket, and its registration with the daemon.

use std::collections::BTreeSet;
use std::fs::OpenOptions;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use phoned_proto::client::{Address, Client};
use phoned_proto::unix;
use phoned_proto::v1::schedule_host_service_server::ScheduleHostServiceServer;
use phoned_proto::v1::schedule_service_server::ScheduleServiceServer;
use phoned_proto::v1::task_service_server::{TaskService, TaskServiceServer};
use phoned_proto::v1::*;
use phoned_proto::{AGENT_HEADER_BIN, CALLER_HEADER, Error, Home, OWNER_HEADER, Reason, Result};
use tokio::net::UnixListener;
use tokio_stream::wrappers::UnixListenerStream;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};

use super::schedules::Schedules;
use super::{LOCAL, TaskCaller, TaskManager};
use crate::config::Settings;
use crate::{files, folders};

const AGENT: &str = "phone-agent serve";
const RETRY: Duration = Duration::from_millis(500);
/// For watchers to get their last events.
const DRAIN: Duration = Duration::from_secs(2);

pub(super) type RpcResult<T> = Result<Response<T>, Status>;

/// Serves until `stop`, and registers again whenever the daemon comes back.
pub async fn serve(home: Home, settings: Settings, stop: CancellationToken, say: fn(&str)) -> Result<()> {
    let folder = folders::delegated(&home);
    let path = folder.join(".lock");
    let lock = files::open_private(&path, OpenOptions::new().append(true).create(true))
        .map_err(|error| files::failed("open", &path, error))?;
    if !unix::try_lock(&lock) {
        return Err(Error::invalid("a task service is running already", "use that one, or end it first"));
    }
    let tasks = Arc::new(TaskManager::open(home.clone(), settings, folder, |error| say(&format!("skipped: {error}")))?);

    let schedules = Arc::new(Schedules::open(tasks.clone(), |error| say(&format!("skipped: {error}")))?);

    let daemon = Address::Local(home.clone());
    Client::connect_or_start(&daemon, AGENT).await?;
    let socket = home.task_socket();
    let _ = std::fs::remove_file(&socket);
    let listener = UnixListener::bind(&socket).map_err(|error| files::failed("listen at", &socket, error))?;
    let (closed, rpcs) =
        (CancellationToken::new(), Arc::new(TaskRpcs { tasks: tasks.clone(), schedules: schedules.clone(), home }));
    let server = tonic::transport::Server::builder()
        .add_service(TaskServiceServer::from_arc(rpcs.clone()))
        .add_service(ScheduleServiceServer::from_arc(rpcs.clone()))
        .add_service(ScheduleHostServiceServer::from_arc(rpcs))
        .serve_with_incoming_shutdown(UnixListenerStream::new(listener), closed.clone().cancelled_owned());
    let server = tokio::spawn(server);

    let refused = stop.run_until_cancelled(stay_registered(&daemon, &tasks, &schedules, say)).await;
    schedules.close();
    tasks.close().await;
    closed.cancel();
    let _ = tokio::time::timeout(DRAIN, server).await;
    let _ = std::fs::remove_file(&socket);
    refused.map_or(Ok(()), Err)
}

/// Returns only if the daemon refuses.
async fn stay_registered(daemon: &Address, tasks: &TaskManager, schedules: &Schedules, say: fn(&str)) -> Error {
    loop {
        let registered: Result<()> = async {
            let client = Client::connect(daemon, AGENT).await?;
            // Only a token that is known to have existed can be missed from a list. A newer one may not be in it yet.
            let mut known = &tasks.callers() | &schedules.callers();
            let mut stream =
                client.task_host().register_task_service(RegisterTaskServiceRequest {}).await?.into_inner();
            let mut next = stream.message().await?;
            say("taking tasks through phoned");
            while let Some(RegisterTaskServiceResponse { callers }) = next {
                let callers = BTreeSet::from_iter(callers);
                // An older daemon sends no list. A true one always has the local token.
                for revoked in known.difference(&callers).filter(|_| callers.contains(LOCAL)) {
                    schedules.forget(revoked);
                    tasks.forget(revoked).await;
                }
                (known, next) = (callers, stream.message().await.unwrap_or_default());
            }
            say("phoned has stopped; waiting for it");
            Ok(())
        }
        .await;
        match registered {
            Err(error) if error.reason != Reason::DaemonUnreachable => return error,
            _ => tokio::time::sleep(RETRY).await,
        }
    }
}

pub(super) struct TaskRpcs {
    tasks: Arc<TaskManager>,
    pub schedules: Arc<Schedules>,
    home: Home,
}

impl TaskRpcs {
    pub fn open<T>(&self, request: Request<T>) -> Result<(TaskCaller, T)> {
        let headers = request.metadata();
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let identity = header(CALLER_HEADER).to_owned();
        let is_plain = identity.starts_with(|first: char| first.is_ascii_alphanumeric()) && !identity.contains('/');
        let token = header("authorization").split_once(' ').map(|(_, token)| token.trim().to_owned());
        let address = match token.filter(|token| !token.is_empty()) {
            Some(token) if is_plain => Address::Local(self.home.clone()).with_token(token),
            // With no token a task would be a local driver, which only a local driver's may be.
            None if identity == LOCAL => Address::Local(self.home.clone()),
            _ => {
                return Err(Error::new(Reason::Unauthenticated, "the call did not come through phoned", "call phoned"));
            }
        };
        let agent = headers.get_bin(AGENT_HEADER_BIN).and_then(|name| name.to_bytes().ok()).unwrap_or_default();
        Ok((
            TaskCaller {
                identity,
                is_owner: headers.contains_key(OWNER_HEADER),
                agent: String::from_utf8_lossy(&agent).into_owned(),
                address,
            },
            request.into_inner(),
        ))
    }
}

#[tonic::async_trait]
impl TaskService for TaskRpcs {
    async fn start_task(&self, request: Request<StartTaskRequest>) -> RpcResult<StartTaskResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(self.tasks.start(&caller, request)?))
    }

    type WatchTaskStream = BoxStream<'static, Result<WatchTaskResponse, Status>>;

    async fn watch_task(&self, request: Request<WatchTaskRequest>) -> RpcResult<Self::WatchTaskStream> {
        let (caller, request) = self.open(request)?;
        let events = self.tasks.watch(&caller, request)?;
        Ok(Response::new(events.map(|event| WatchTaskResponse { event: Some(event) }).map(Ok).boxed()))
    }

    async fn get_task(&self, request: Request<GetTaskRequest>) -> RpcResult<GetTaskResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(GetTaskResponse { task: Some(self.tasks.get(&caller, &request.task_id)?) }))
    }

    async fn list_tasks(&self, request: Request<ListTasksRequest>) -> RpcResult<ListTasksResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(ListTasksResponse { tasks: self.tasks.list(&caller, request)?, takes_background: true }))
    }

    type WatchTasksStream = BoxStream<'static, Result<WatchTasksResponse, Status>>;

    async fn watch_tasks(&self, request: Request<WatchTasksRequest>) -> RpcResult<Self::WatchTasksStream> {
        let (caller, request) = self.open(request)?;
        let lists = self.tasks.clone().watch_list(caller, request.filter.unwrap_or_default())?;
        Ok(Response::new(lists.map(|tasks| WatchTasksResponse { tasks }).map(Ok).boxed()))
    }

    async fn reply_to_task(&self, request: Request<ReplyToTaskRequest>) -> RpcResult<ReplyToTaskResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(ReplyToTaskResponse { task: Some(self.tasks.reply(&caller, request)?) }))
    }

    async fn stop_task(&self, request: Request<StopTaskRequest>) -> RpcResult<StopTaskResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(StopTaskResponse { task: Some(self.tasks.stop(&caller, &request.task_id).await?) }))
    }

    async fn resume_task(&self, request: Request<ResumeTaskRequest>) -> RpcResult<ResumeTaskResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(ResumeTaskResponse { task: Some(self.tasks.resume(&caller, request)?) }))
    }

    async fn inspect_run(&self, request: Request<InspectRunRequest>) -> RpcResult<InspectRunResponse> {
        let (caller, request) = self.open(request)?;
        Ok(Response::new(self.tasks.inspect(&caller, request)?))
    }
}
