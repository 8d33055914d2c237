//! Delegated tasks: goals that are carried out here for a caller who may be elsewhere.
//!
//! Invariants: a task reaches the daemon only with its caller's token, which is never written down; a caller finds
//! only its own tasks, unless it is the owner; and an event is in the task's log before anyone sees it.

mod admission;
mod convert;
mod drive;
mod log;
mod retention;
pub mod rpc;
mod schedule_rpc;
pub mod schedules;
pub mod view;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use admission::mode_within;
pub use convert::{budgets, mode, start_request, steps_to_proto};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use log::{TaskLog, TaskLogHeader};
use parking_lot::Mutex;
use phoned_proto::client::{Address, Client};
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::*;
use phoned_proto::{Error, Home, Reason, Result};
pub use retention::remove_logs_of;
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::config::Settings;
pub use crate::folders::LOCAL;
use crate::record::{self, RunRecord};
use crate::run::Job;
use crate::{files, folders};

const MAX_ACTIVE_PER_CALLER: usize = 16;
const MAX_REQUEST_ID_CHARS: usize = 128;
const MAX_REPLY_CHARS: usize = 10_000;

#[derive(Clone)]
pub struct TaskCaller {
    /// The daemon's name for the token, which is safe as a file's name.
    pub identity: String,
    /// It may see, answer and stop every token's tasks.
    pub is_owner: bool,
    /// The name that the caller gave, which may be empty.
    pub agent: String,
    /// The way to the daemon, with the caller's token.
    pub address: Address,
}

pub struct TaskManager {
    home: Home,
    settings: Settings,
    /// Where the logs are. With no folder, tasks are forgotten when this process ends, though their records stay.
    folder: Option<PathBuf>,
    by_id: Mutex<BTreeMap<String, Arc<TaskLog>>>,
    /// Signalled when any task has an event, or goes.
    changed: watch::Sender<()>,
    closing: CancellationToken,
    runs: TaskTracker,
}

impl TaskManager {
    pub fn in_memory(home: Home, settings: Settings) -> Self {
        let (by_id, changed, closing, runs) = Default::default();
        Self { home, settings, folder: None, by_id, changed, closing, runs }
    }

    /// Only one process may have `folder`. Tasks that were cut short become interrupted.
    pub fn open(home: Home, settings: Settings, folder: PathBuf, on_skipped: impl Fn(Error)) -> Result<Self> {
        let mut tasks = Self::in_memory(home, settings);
        for path in files::list(&folder, log::EXTENSION)? {
            match TaskLog::open(&path) {
                Ok(log) => {
                    if log.is_active() {
                        log.end(convert::after_crash(tasks.records(&log).last()));
                    }
                    tasks.by_id.get_mut().insert(log.header.id.clone(), log);
                }
                Err(error) => on_skipped(error),
            }
        }
        Ok(Self { folder: Some(folder), ..tasks })
    }

    /// Interrupts every task, and returns once each has given the phone back.
    pub async fn close(&self) {
        self.closing.cancel();
        self.runs.close();
        self.runs.wait().await;
    }

    pub fn start(&self, caller: &TaskCaller, request: StartTaskRequest) -> Result<StartTaskResponse> {
        self.start_for(caller, request, None)
    }

    /// `origin` is the id of the schedule that starts it, with the notifications that set that off.
    fn start_for(
        &self,
        caller: &TaskCaller,
        request: StartTaskRequest,
        origin: Option<(String, Vec<Notification>)>,
    ) -> Result<StartTaskResponse> {
        admission::check_length("request id", &request.request_id, MAX_REQUEST_ID_CHARS)?;
        let mut by_id = self.by_id.lock();
        let own = of_caller(&by_id, caller);
        let is_repeat = |log: &&Arc<TaskLog>| log.header.request.request_id == request.request_id;
        if let Some(first) = own.iter().find(is_repeat).filter(|_| !request.request_id.is_empty()) {
            if first.header.request != request {
                return Err(Error::invalid("that request id started a different task", "give each task its own id"));
            }
            return Ok(StartTaskResponse { task: Some(first.task()), already_started: true });
        }
        check_room(&own)?;
        let (schedule, causes) = origin.unzip();
        let (job, schedule) =
            (Job { causes, ..admission::job(&request, &self.settings)? }, schedule.unwrap_or_default());
        let (id, time) = (job.id.clone(), record::timestamp());
        let TaskCaller { identity, agent, .. } = caller.clone();
        let header = TaskLogHeader {
            version: files::VERSION,
            id,
            time,
            caller: identity,
            agent,
            request,
            owns_records: true,
            schedule,
        };
        let log = TaskLog::create(header, self.folder.as_deref())?;
        by_id.insert(job.id.clone(), log.clone());
        // Schedules' runs may be many, and must not push out the caller's own tasks.
        let is_alike = |other: &Arc<TaskLog>| other.header.schedule.is_empty() == log.header.schedule.is_empty();
        self.make_room(&mut by_id, &Vec::from_iter(own.into_iter().filter(is_alike)));
        self.launch(&log, job, caller);
        Ok(StartTaskResponse { task: Some(log.task()), already_started: false })
    }

    pub fn resume(&self, caller: &TaskCaller, request: ResumeTaskRequest) -> Result<Task> {
        let log = self.find(caller, &request.task_id)?;
        if !log.is_of(&caller.identity) {
            let message = "a task acts with its own token, so only that token can resume it";
            return Err(Error::new(Reason::Forbidden, message, "have its caller resume it, or start a new task"));
        }
        if !log.header.schedule.is_empty() {
            let message = "a schedule's run cannot be resumed, since it would go on outside its schedule's limits";
            return Err(Error::new(Reason::Forbidden, message, "wait for its next run, or start a new task"));
        }
        let by_id = self.by_id.lock();
        let task = log.task();
        // A repeat of this call must not set the model to a goal that it has met.
        let is_met =
            |result: &TaskResult| result.outcome() == TaskOutcome::Done && result.verdict() != TaskVerdict::Fail;
        if !view::is_active(&task) && !task.result.as_ref().is_some_and(is_met) {
            check_room(&of_caller(&by_id, caller))?;
            let asked = admission::with_budgets(log.header.request.clone(), request.budgets.unwrap_or_default());
            // A model goes on from where they left the phone. To take them again could send or pay twice.
            let asked = StartTaskRequest { setup: Vec::new(), steps: Vec::new(), ..asked };
            let mut job = admission::job(&asked, &self.settings)?;
            job.resumes = self.records(&log).pop();
            self.launch(&log, job, caller);
        }
        Ok(log.task())
    }

    pub fn get(&self, caller: &TaskCaller, id: &str) -> Result<Task> {
        self.find(caller, id).map(|log| log.task())
    }

    pub fn list(&self, caller: &TaskCaller, ListTasksRequest { limit, all }: ListTasksRequest) -> Result<Vec<Task>> {
        if all && !caller.is_owner {
            let hint = "list this token's own tasks";
            return Err(Error::new(Reason::Forbidden, "only the owner may list every token's tasks", hint));
        }
        let (limit, by_id) = (if limit == 0 { 20 } else { limit as usize }, self.by_id.lock());
        let newest_first = by_id.values().rev().filter(|log| all || log.header.caller == caller.identity);
        let mut listed = Vec::new();
        for log in newest_first {
            listed.extend((listed.len() < limit && !log.was_pruned() || all && log.is_active()).then(|| log.task()));
        }
        Ok(listed)
    }

    pub fn watch_list(
        self: Arc<Self>,
        caller: TaskCaller,
        request: ListTasksRequest,
    ) -> Result<BoxStream<'static, Vec<Task>>> {
        self.list(&caller, request)?;
        let (changes, closing) = (WatchStream::new(self.changed.subscribe()), self.closing.clone());
        let lists = changes.map(move |()| self.list(&caller, request).unwrap_or_default());
        Ok(lists.take_until(closing.cancelled_owned()).boxed())
    }

    pub fn watch(&self, caller: &TaskCaller, request: WatchTaskRequest) -> Result<BoxStream<'static, TaskEvent>> {
        self.find(caller, &request.task_id)?.watch(request.after)
    }

    pub fn reply(&self, caller: &TaskCaller, request: ReplyToTaskRequest) -> Result<Task> {
        let log = self.find(caller, &request.task_id)?;
        admission::check_length("reply", &request.text, MAX_REPLY_CHARS)?;
        if request.text.trim().is_empty() {
            return Err(Error::invalid("the reply is empty", "give the answer as its text"));
        }
        log.answer(request.question_id, request.text.trim()).map(|()| log.task())
    }

    pub async fn stop(&self, caller: &TaskCaller, id: &str) -> Result<Task> {
        let log = self.find(caller, id)?;
        log.stop(if log.is_of(&caller.identity) { "its caller stopped it" } else { "the owner stopped it" }).await;
        Ok(log.task())
    }

    pub fn inspect(&self, caller: &TaskCaller, request: InspectRunRequest) -> Result<InspectRunResponse> {
        let log = self.find(caller, &request.task_id)?;
        Ok(InspectRunResponse { task: Some(log.task()), steps: convert::inspect(&self.records(&log), request.step)? })
    }

    fn find(&self, caller: &TaskCaller, id: &str) -> Result<Arc<TaskLog>> {
        let may_see =
            |log: &&Arc<TaskLog>| log.is_of(if caller.is_owner { &log.header.caller } else { &caller.identity });
        self.by_id.lock().get(id.trim()).filter(may_see).cloned().ok_or_else(|| {
            let message = format!("this token has no task {}", quoted(&clipped(id, 64)));
            Error::new(Reason::NotFound, message, "`phone-agent tasks` lists its tasks")
        })
    }

    fn launch(&self, log: &Arc<TaskLog>, job: Job, caller: &TaskCaller) {
        let (stop, job) = (log.begin_run(&job.id), Job { started_by: Some(caller.agent.clone()), ..job });
        tokio::spawn(log.clone().signal_until_over(self.changed.clone()));
        let home = home_of(&self.home, &caller.identity);
        self.runs.spawn(drive::carry_out(job, caller.clone(), home, log.clone(), stop, self.closing.clone()));
    }

    /// The records of the task's runs. A run that could not reach the daemon has no record.
    fn records(&self, log: &TaskLog) -> Vec<RunRecord> {
        let home = home_of(&self.home, &log.header.caller);
        log.task().runs.iter().filter_map(|run| RunRecord::open(&record::path(&home, run)).ok()).collect()
    }
}

/// Each token has its own records and notes, so that one's model can neither read nor steer another's.
pub fn home_of(home: &Home, identity: &str) -> Home {
    if identity == LOCAL { home.clone() } else { Home::new(folders::callers(home).join(identity)) }
}

/// An older daemon or service would drop the field that it does not know, and give the task the main screen.
pub async fn check_display(client: &Client, task: &StartTaskRequest) -> Result<()> {
    let request = ListTasksRequest { limit: 1, all: false };
    if !task.background || client.tasks().list_tasks(request).await?.into_inner().takes_background {
        return Ok(());
    }
    let message = "the daemon or its task service is too old to have a background display, so nothing was started";
    Err(Error::new(Reason::BackgroundUnavailable, message, "update phoned and phone-agent there, and start them again"))
}

/// A task keeps its display when it is resumed.
pub fn check_resumed_display(task: &Task, wants_background: bool) -> Result<()> {
    if wants_background && !task.background {
        return Err(Error::invalid("that task works on the main screen", "start a new one in the background"));
    }
    Ok(())
}

/// For the error of a `StartTask` whose answer may have been lost on its way back.
pub fn warn_of_lost_start(error: Error, how_to_list: &str) -> Error {
    if error.reason == Reason::DaemonUnreachable || error.facts.contains_key("call_sent") {
        return Error {
            hint: format!("the task may have started; see {how_to_list} before starting it again"),
            ..error
        };
    }
    error
}

/// Oldest first.
fn of_caller(by_id: &BTreeMap<String, Arc<TaskLog>>, caller: &TaskCaller) -> Vec<Arc<TaskLog>> {
    by_id.values().filter(|log| log.is_of(&caller.identity)).cloned().collect()
}

fn check_room(own: &[Arc<TaskLog>]) -> Result<()> {
    if own.iter().filter(|log| log.is_active()).count() >= MAX_ACTIVE_PER_CALLER {
        let message = format!("this token has {MAX_ACTIVE_PER_CALLER} tasks going already");
        return Err(Error::new(Reason::Overloaded, message, "wait for one to end, or stop one"));
    }
    Ok(())
}
