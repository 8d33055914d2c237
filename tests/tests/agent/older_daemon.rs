//! A daemon from before the background display ignores the flag and the header. Nothing then goes to the main screen.

use std::sync::{Arc, Mutex};

use phoned_proto::client::{Address, Client, Session};
use phoned_proto::v1::lease_service_server::{LeaseService, LeaseServiceServer};
use phoned_proto::v1::task_service_server::{TaskService, TaskServiceServer};
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason};
use phoned_tests::*;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::{Request, Response, Status};

use crate::script::*;

type Answer<T> = Result<Response<T>, Status>;

/// It grants the main screen to anyone, and notes each call that it serves. It has no other service.
#[derive(Default)]
struct Older {
    calls: Mutex<Vec<String>>,
}

impl Older {
    fn serve() -> (Daemon, Arc<Self>) {
        let (daemon, older) = (Daemon::new(None), Arc::new(Self::default()));
        daemon.home().create().unwrap();
        block_on(async {
            let listener = tokio::net::UnixListener::bind(daemon.home().socket()).unwrap();
            let server = tonic::transport::Server::builder()
                .add_service(LeaseServiceServer::from_arc(older.clone()))
                .add_service(TaskServiceServer::from_arc(older.clone()));
            tokio::spawn(server.serve_with_incoming(UnixListenerStream::new(listener)));
        });
        (daemon, older)
    }

    fn note<T>(&self, call: &str, reply: T) -> Answer<T> {
        self.calls.lock().unwrap().push(call.to_owned());
        Ok(Response::new(reply))
    }

    fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }
}

#[tonic::async_trait]
impl LeaseService for Older {
    type WatchLeaseStream = tokio_stream::Pending<Result<WatchLeaseResponse, Status>>;

    async fn acquire_lease(&self, request: Request<AcquireLeaseRequest>) -> Answer<AcquireLeaseResponse> {
        let lease = Some(Lease { id: "main".to_owned(), ttl_seconds: 60, ..Default::default() });
        let already_held = request.get_ref().note == "held";
        self.note("acquire", AcquireLeaseResponse { lease, already_held, ..Default::default() })
    }

    async fn renew_lease(&self, _: Request<RenewLeaseRequest>) -> Answer<RenewLeaseResponse> {
        self.note("renew", Default::default())
    }

    async fn release_lease(&self, request: Request<ReleaseLeaseRequest>) -> Answer<ReleaseLeaseResponse> {
        self.note(&format!("release {}", request.get_ref().lease), Default::default())
    }

    async fn watch_lease(&self, _: Request<WatchLeaseRequest>) -> Answer<Self::WatchLeaseStream> {
        Ok(Response::new(tokio_stream::pending()))
    }

    async fn tell_owner(&self, _: Request<TellOwnerRequest>) -> Answer<TellOwnerResponse> {
        self.note("tell", Default::default())
    }
}

macro_rules! task_service {
    ($($method:ident: $request:ty => $response:ty),*) => {
        #[tonic::async_trait]
        impl TaskService for Older {
            type WatchTaskStream = tokio_stream::Empty<Result<WatchTaskResponse, Status>>;
            type WatchTasksStream = tokio_stream::Empty<Result<WatchTasksResponse, Status>>;

            async fn watch_task(&self, _: Request<WatchTaskRequest>) -> Answer<Self::WatchTaskStream> {
                self.note("watch_task", tokio_stream::empty())
            }

            async fn watch_tasks(&self, _: Request<WatchTasksRequest>) -> Answer<Self::WatchTasksStream> {
                self.note("watch_tasks", tokio_stream::empty())
            }

            $(async fn $method(&self, _: Request<$request>) -> Answer<$response> {
                self.note(stringify!($method), Default::default())
            })*
        }
    };
}

task_service!(
    start_task: StartTaskRequest => StartTaskResponse,
    get_task: GetTaskRequest => GetTaskResponse,
    list_tasks: ListTasksRequest => ListTasksResponse,
    reply_to_task: ReplyToTaskRequest => ReplyToTaskResponse,
    stop_task: StopTaskRequest => StopTaskResponse,
    resume_task: ResumeTaskRequest => ResumeTaskResponse,
    inspect_run: InspectRunRequest => InspectRunResponse
);

#[test]
fn its_lease_is_given_back_unless_it_was_held_before() {
    let (daemon, older) = Older::serve();
    has(exits(daemon.ctl("lock --background"), 3), "too old");
    assert_eq!(older.take_calls(), ["acquire", "release main"]);
    has(exits(daemon.ctl("lock --background --note held -- touch ran"), 3), "too old");
    assert_eq!((older.take_calls(), daemon.path("ran").exists()), (vec!["acquire".to_owned()], false));
}

#[test]
fn no_read_is_sent_to_it() {
    let (daemon, _older) = Older::serve();
    block_on(async {
        let plain = Client::connect(&Address::Local(daemon.home()), "test").await.unwrap();
        let client = plain.in_background();
        let refusals = async |client: &Client| {
            let read = client.screen().read_screen(ReadScreenRequest::default()).await.map(drop);
            let front = client.system().get_foreground(GetForegroundRequest {}).await.map(drop);
            let line = client.shell().run_shell(tokio_stream::iter([RunShellRequest::default()])).await.map(drop);
            [read, front, line].map(|called| Error::from(called.unwrap_err()).reason)
        };
        // What a call that did reach this daemon fails with.
        assert_eq!(refusals(&plain).await, [Reason::VersionMismatch; 3]);
        let mut session = Session::exclusive(&client, AcquireLeaseRequest::default());
        assert_eq!(session.acquire(None, |_| {}).await.unwrap_err().reason, Reason::BackgroundUnavailable);
        assert!(!session.is_granted());
        assert_eq!(refusals(&client).await, [Reason::LeaseRequired; 3]);
    });
}

#[test]
fn it_is_given_no_task_and_no_schedule() {
    let (daemon, older) = Older::serve();
    for line in ["run Work --remote --background", "schedule add Work --at 'in 1h' --background"] {
        agent(&daemon, line).refused("BACKGROUND_UNAVAILABLE");
        assert_eq!(older.take_calls(), ["list_tasks"]);
    }
}
