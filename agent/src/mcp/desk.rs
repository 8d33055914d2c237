//! Where an assistant's tasks run: at the phone's task service where there is one, and else in this process.

use std::collections::HashMap;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use phoned_proto::client::Client;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};

use super::Options;
use crate::config::Settings;
use crate::serve::{Caller, LOCAL, Tasks};

pub struct Desk {
    here: Tasks,
    caller: Caller,
    told: Mutex<HashMap<String, Told>>,
}

/// What the assistant has been told of a task.
#[derive(Default)]
pub struct Told {
    /// The last event.
    pub sequence: u32,
    /// The last question's id, or zero.
    pub question: u32,
}

/// Whether the daemon has no service, as opposed to one that may have taken the call before it died.
fn is_absent(error: &Error) -> bool {
    matches!(error.reason, Reason::NoTaskService | Reason::VersionMismatch) && !error.facts.contains_key("call_sent")
}

impl Desk {
    pub fn new(options: &Options, settings: Settings) -> Self {
        let caller =
            Caller { identity: LOCAL.to_owned(), agent: options.agent.clone(), address: options.address.clone() };
        Self { here: Tasks::in_memory(options.home.clone(), settings), caller, told: Mutex::default() }
    }

    pub fn told<T>(&self, id: &str, with: impl FnOnce(&mut Told) -> T) -> T {
        with(self.told.lock().entry(id.to_owned()).or_default())
    }

    /// What the owner said to a task before this server knew of it is no news, and must not be obeyed again.
    pub fn meet(&self, task: &Task) {
        self.told.lock().entry(task.id.clone()).or_insert(Told { sequence: task.last_sequence, question: 0 });
    }

    pub async fn close(&self) {
        self.here.close().await;
    }

    fn is_here(&self, id: &str) -> bool {
        self.here.get(&self.caller, id).is_ok()
    }

    pub async fn start(&self, client: &Client, request: StartTaskRequest) -> Result<Task> {
        let started = match client.tasks().start_task(request.clone()).await.map_err(Error::from) {
            Err(error) if is_absent(&error) => self.here.start(&self.caller, request).map_err(|error| Error {
                message: format!("the phone has no task service, and the task cannot run here: {error}"),
                ..error
            })?,
            started => started?.into_inner(),
        };
        Ok(started.task.unwrap_or_default())
    }

    pub async fn resume(&self, client: &Client, request: ResumeTaskRequest) -> Result<Task> {
        if self.is_here(&request.task_id) {
            return self.here.resume(&self.caller, request);
        }
        Ok(client.tasks().resume_task(request).await?.into_inner().task.unwrap_or_default())
    }

    pub async fn get(&self, client: &Client, id: &str) -> Result<Task> {
        let unknown = match self.here.get(&self.caller, id) {
            Ok(task) => return Ok(task),
            Err(error) => Error { hint: "phone_task_status with no task lists them".to_owned(), ..error },
        };
        match client.tasks().get_task(GetTaskRequest { task_id: id.to_owned() }).await.map_err(Error::from) {
            Err(error) if error.reason == Reason::NotFound => Err(unknown),
            Err(error) if is_absent(&error) && !self.told.lock().contains_key(id) => Err(unknown),
            got => Ok(got?.into_inner().task.unwrap_or_default()),
        }
    }

    /// Newest first.
    pub async fn list(&self, client: &Client) -> Result<Vec<Task>> {
        let mut tasks = match client.tasks().list_tasks(ListTasksRequest::default()).await.map_err(Error::from) {
            Err(error) if is_absent(&error) => Vec::new(),
            listed => listed?.into_inner().tasks,
        };
        tasks.extend(self.here.list(&self.caller, 0));
        tasks.sort_by(|a, b| b.id.cmp(&a.id));
        Ok(tasks)
    }

    pub async fn watch(
        &self,
        client: &Client,
        request: WatchTaskRequest,
    ) -> Result<BoxStream<'static, Result<TaskEvent>>> {
        if self.is_here(&request.task_id) {
            return Ok(self.here.watch(&self.caller, request)?.map(Ok).boxed());
        }
        let messages = client.tasks().watch_task(request).await?.into_inner();
        Ok(messages.map(|message| Ok(message?.event.unwrap_or_default())).boxed())
    }

    pub async fn reply(&self, client: &Client, request: ReplyToTaskRequest) -> Result<Task> {
        if self.is_here(&request.task_id) {
            return self.here.reply(&self.caller, request);
        }
        Ok(client.tasks().reply_to_task(request).await?.into_inner().task.unwrap_or_default())
    }

    pub async fn stop(&self, client: &Client, id: &str) -> Result<Task> {
        if self.is_here(id) {
            return self.here.stop(&self.caller, id).await;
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
        if self.is_here(&request.task_id) {
            return self.here.inspect(&self.caller, request);
        }
        Ok(client.tasks().inspect_run(request).await?.into_inner())
    }
}
