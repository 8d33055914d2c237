//! Where an assistant's tasks run: at the phone's task service where there is one, and else in this process.

use std::collections::HashMap;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use phoned_proto::client::Client;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};

use super::McpOptions;
use crate::config::Settings;
use crate::serve::{self, LOCAL, TaskCaller, TaskManager};

pub struct TaskRouter {
    local: TaskManager,
    caller: TaskCaller,
    reported: Mutex<HashMap<String, Reported>>,
}

/// What the assistant has been told of a task.
#[derive(Default)]
pub struct Reported {
    /// The last event's number.
    pub sequence: u32,
    /// The last question's id, or zero.
    pub question: u32,
}

/// Whether the daemon has no service, as opposed to one that may have taken the call before it died.
fn is_absent(error: &Error) -> bool {
    matches!(error.reason, Reason::NoTaskService | Reason::VersionMismatch) && !error.facts.contains_key("call_sent")
}

impl TaskRouter {
    pub fn new(options: &McpOptions, settings: Settings) -> Self {
        let caller = TaskCaller {
            identity: LOCAL.to_owned(),
            is_owner: false,
            agent: options.agent.clone(),
            address: options.address.clone(),
        };
        Self { local: TaskManager::in_memory(options.home.clone(), settings), caller, reported: Mutex::default() }
    }

    pub fn reported<T>(&self, id: &str, with: impl FnOnce(&mut Reported) -> T) -> T {
        with(self.reported.lock().entry(id.to_owned()).or_default())
    }

    /// An owner's message from before this server knew of the task is not news, and must not be obeyed again.
    pub fn skip_past_events(&self, task: &Task) {
        self.reported.lock().entry(task.id.clone()).or_insert(Reported { sequence: task.last_sequence, question: 0 });
    }

    pub async fn close(&self) {
        self.local.close().await;
    }

    fn is_local(&self, id: &str) -> bool {
        self.local.get(&self.caller, id).is_ok()
    }

    pub async fn start(&self, client: &Client, request: StartTaskRequest) -> Result<Task> {
        let at_phone = async {
            serve::check_display(client, &request).await?;
            Ok(client.tasks().start_task(request.clone()).await?)
        };
        let started = match at_phone.await {
            Err(error) if is_absent(&error) => self.local.start(&self.caller, request).map_err(|error| Error {
                message: format!("the phone has no task service, and the task cannot run here: {error}"),
                ..error
            })?,
            started => started?.into_inner(),
        };
        Ok(started.task.unwrap_or_default())
    }

    pub async fn resume(&self, client: &Client, request: ResumeTaskRequest) -> Result<Task> {
        if self.is_local(&request.task_id) {
            return self.local.resume(&self.caller, request);
        }
        Ok(client.tasks().resume_task(request).await?.into_inner().task.unwrap_or_default())
    }

    pub async fn get(&self, client: &Client, id: &str) -> Result<Task> {
        let unknown = match self.local.get(&self.caller, id) {
            Ok(task) => return Ok(task),
            Err(error) => Error { hint: "phone_task_status with no task lists them".to_owned(), ..error },
        };
        match client.tasks().get_task(GetTaskRequest { task_id: id.to_owned() }).await.map_err(Error::from) {
            Err(error) if error.reason == Reason::NotFound => Err(unknown),
            Err(error) if is_absent(&error) && !self.reported.lock().contains_key(id) => Err(unknown),
            got => Ok(got?.into_inner().task.unwrap_or_default()),
        }
    }

    /// Newest first.
    pub async fn list(&self, client: &Client) -> Result<Vec<Task>> {
        let mut tasks = match client.tasks().list_tasks(ListTasksRequest::default()).await.map_err(Error::from) {
            Err(error) if is_absent(&error) => Vec::new(),
            listed => listed?.into_inner().tasks,
        };
        tasks.extend(self.local.list(&self.caller, ListTasksRequest::default())?);
        tasks.sort_by(|a, b| b.id.cmp(&a.id));
        Ok(tasks)
    }

    pub async fn watch(
        &self,
        client: &Client,
        request: WatchTaskRequest,
    ) -> Result<BoxStream<'static, Result<TaskEvent>>> {
        if self.is_local(&request.task_id) {
            return Ok(self.local.watch(&self.caller, request)?.map(Ok).boxed());
        }
        let messages = client.tasks().watch_task(request).await?.into_inner();
        Ok(messages.map(|message| Ok(message?.event.unwrap_or_default())).boxed())
    }

    pub async fn reply(&self, client: &Client, request: ReplyToTaskRequest) -> Result<Task> {
        if self.is_local(&request.task_id) {
            return self.local.reply(&self.caller, request);
        }
        Ok(client.tasks().reply_to_task(request).await?.into_inner().task.unwrap_or_default())
    }

    pub async fn stop(&self, client: &Client, id: &str) -> Result<Task> {
        if self.is_local(id) {
            return self.local.stop(&self.caller, id).await;
        }
        Ok(client
            .tasks()
            .stop_task(StopTaskRequest { task_id: id.to_owned() })
            .await?
            .into_inner()
            .task
            .unwrap_or_default())
    }

    pub async fn inspect(&self, client: &Client, request: InspectRunRequest) -> Result<InspectRunResponse> {
        if self.is_local(&request.task_id) {
            return self.local.inspect(&self.caller, request);
        }
        Ok(client.tasks().inspect_run(request).await?.into_inner())
    }
}
