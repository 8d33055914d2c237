//! One task's numbered events, in memory and as JSON lines on disk. The task's state is what they add up to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use phoned_proto::v1::task_event::Detail;
use phoned_proto::v1::{StartTaskRequest, Task, TaskEvent, TaskOutcome, TaskQuestion, TaskResult, TaskState};
use phoned_proto::{Error, Reason, Result, jsonl};
use serde::{Deserialize, Serialize};
use tokio::sync::{oneshot, watch};

use super::view;
use crate::{files, record};

pub const EXTENSION: &str = "jsonl";

/// A log's first line.
#[derive(Serialize, Deserialize)]
pub struct TaskLogHeader {
    pub version: u32,
    pub id: String,
    pub time: String,
    /// The identity of the token, and the name that came with it.
    pub caller: String,
    pub agent: String,
    pub request: StartTaskRequest,
    /// The task and its records go by themselves. Release 0.1 promised to keep records, so its tasks lack this.
    #[serde(default)]
    pub owns_records: bool,
    /// The id of the schedule that started it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub schedule: String,
}

/// A made token's identity is its name, a hyphen and a part of its hash.
pub fn token_name(identity: &str) -> &str {
    identity.rsplit_once('-').map_or(identity, |(name, _)| name)
}

/// The events so far, and the state of the task that they add up to.
struct LogContents {
    task: Task,
    events: Vec<TaskEvent>,
}

impl LogContents {
    fn add(&mut self, event: TaskEvent) {
        let task = &mut self.task;
        (task.state, task.last_sequence, task.question) = (event.state, event.sequence, None);
        match &event.detail {
            Some(Detail::RunStarted(run)) => {
                task.runs.push(run.clone());
                (task.result, task.activity) = (None, String::new());
            }
            Some(Detail::StepBegun(step)) => (task.steps, task.activity) = (step.number, event.text.trim().to_owned()),
            Some(Detail::Notice(_)) => task.activity = event.text.trim().to_owned(),
            Some(Detail::Question(question)) => task.question = Some(question.clone()),
            Some(Detail::Result(result)) => task.result = Some(result.clone()),
            _ => {}
        }
        self.events.push(event);
    }
}

pub struct TaskLog {
    pub header: TaskLogHeader,
    path: Option<PathBuf>,
    contents: watch::Sender<LogContents>,
    reply: Mutex<Option<oneshot::Sender<String>>>,
    /// Stops the latest run, and says why.
    stop: Mutex<Option<oneshot::Sender<&'static str>>>,
}

impl TaskLog {
    fn new(header: TaskLogHeader, path: Option<PathBuf>, events: Vec<TaskEvent>) -> Arc<Self> {
        let (id, time) = (header.id.clone(), header.time.clone());
        let StartTaskRequest { goal, mode, allow, apps, background, .. } = header.request.clone();
        let task = Task {
            id,
            goal,
            time,
            mode,
            allow,
            apps,
            background,
            token: token_name(&header.caller).to_owned(),
            schedule: header.schedule.clone(),
            agent: header.agent.clone(),
            state: TaskState::Queued.into(),
            ..Task::default()
        };
        let mut contents = LogContents { task, events: Vec::new() };
        events.into_iter().for_each(|event| contents.add(event));
        Arc::new(Self {
            header,
            path,
            contents: watch::Sender::new(contents),
            reply: Mutex::default(),
            stop: Mutex::default(),
        })
    }

    pub fn create(header: TaskLogHeader, folder: Option<&Path>) -> Result<Arc<Self>> {
        let path = folder.map(|folder| folder.join(format!("{}.{EXTENSION}", header.id)));
        if let Some(path) = &path {
            // At one stroke, so that no crash leaves a log with half a header.
            files::write_private(path, serde_json::to_string(&header).map_err(Error::internal)?)?;
        }
        Ok(Self::new(header, path, Vec::new()))
    }

    /// Takes what it can from a log that was cut short.
    pub fn open(path: &Path) -> Result<Arc<Self>> {
        let bytes = std::fs::read(path).map_err(|error| files::failed("read", path, error))?;
        let mut lines = jsonl::lines(&bytes);
        let damaged = |error| files::failed("read", path, error);
        let first: serde_json::Value = serde_json::from_slice(lines.next().unwrap_or_default()).map_err(damaged)?;
        files::check_version(first["version"].as_u64().unwrap_or_default()).map_err(|new| files::within(path, new))?;
        let mut events: Vec<TaskEvent> = Vec::new();
        for event in lines.filter_map(|line| serde_json::from_slice::<TaskEvent>(line).ok()) {
            // Watchers resume by number, so numbers must rise. Of two lines that disagree, the later is believed.
            if (1..u32::MAX).contains(&event.sequence) {
                events.truncate(events.partition_point(|earlier| earlier.sequence < event.sequence));
                events.push(event);
            }
        }
        Ok(Self::new(serde_json::from_value(first).map_err(damaged)?, Some(path.to_owned()), events))
    }

    /// `runs prune` removes a log's file while the service has it.
    pub fn was_pruned(&self) -> bool {
        self.path.as_ref().is_some_and(|path| !path.exists()) && !self.is_active()
    }

    pub fn is_active(&self) -> bool {
        view::is_active(&self.contents.borrow().task)
    }

    pub fn is_of(&self, identity: &str) -> bool {
        self.header.caller == identity && !self.was_pruned()
    }

    pub fn remove(&self) {
        self.path.iter().for_each(|path| drop(std::fs::remove_file(path)));
    }

    pub fn task(&self) -> Task {
        self.contents.borrow().task.clone()
    }

    /// With no `state`, the task stays in the one that it has.
    pub fn push(&self, state: Option<TaskState>, text: String, mut detail: Option<Detail>) {
        self.contents.send_modify(|contents| {
            let sequence = contents.task.last_sequence.saturating_add(1);
            if let Some(Detail::Question(question)) = &mut detail {
                question.id = sequence;
            }
            let state = state.map_or(contents.task.state, i32::from);
            let event = TaskEvent { sequence, time: record::timestamp(), state, text, detail };
            // On a full disk the run stops by itself, at its record's next line. Watchers must still hear of that.
            if let Err(error) = self.append(&event) {
                eprintln!("warning: cannot write the log of task {}: {error}", self.header.id);
            }
            contents.add(event);
        });
    }

    /// Opens the file anew each time, since a service keeps more logs than it may have files open.
    fn append(&self, event: &TaskEvent) -> std::io::Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        // A log that was deleted must not come back without its header.
        path.metadata()?;
        let mut log = jsonl::Writer::open(path)?;
        log.append(event)?;
        // After a flat battery, a number that a watcher has seen must not be given to another event.
        log.sync()
    }

    /// Returns what [`Self::stop`] will send to.
    pub fn begin_run(&self, run: &str) -> oneshot::Receiver<&'static str> {
        let (sender, stop) = oneshot::channel();
        *self.stop.lock() = Some(sender);
        self.push(Some(TaskState::Queued), String::new(), Some(Detail::RunStarted(run.to_owned())));
        stop
    }

    pub fn end(&self, mut result: TaskResult) {
        if !self.header.schedule.is_empty() && result.hint.contains("resume the task") {
            result.hint.clear();
        }
        let state =
            if result.outcome() == TaskOutcome::Interrupted { TaskState::Interrupted } else { TaskState::Ended };
        self.push(Some(state), view::totals(&result), Some(Detail::Result(result)));
    }

    pub async fn signal_until_over(self: Arc<Self>, changed: watch::Sender<()>) {
        let is_over = |contents: &LogContents| {
            changed.send_replace(());
            !view::is_active(&contents.task)
        };
        let _ = self.contents.subscribe().wait_for(is_over).await;
    }

    pub async fn until_over(&self) -> TaskResult {
        let _ = self.contents.subscribe().wait_for(|contents| !view::is_active(&contents.task)).await;
        self.task().result.unwrap_or_default()
    }

    pub async fn stop(&self, why: &'static str) {
        let runs = self.task().runs.len();
        let _ = self.stop.lock().take().map(|stop| stop.send(why));
        let is_over = |contents: &LogContents| !view::is_active(&contents.task) || contents.task.runs.len() > runs;
        let _ = self.contents.subscribe().wait_for(is_over).await;
    }

    /// Each watcher reads at its own pace from the one list, so a slow one holds up nothing and misses nothing.
    pub fn watch(&self, after: u32) -> Result<BoxStream<'static, TaskEvent>> {
        let last = self.task().last_sequence;
        if after > last {
            return Err(Error::invalid(format!("there is no event {after}"), format!("the latest is {last}")));
        }
        let events =
            futures_util::stream::unfold((self.contents.subscribe(), after), |(mut changes, after)| async move {
                let has_news =
                    |contents: &LogContents| contents.task.last_sequence > after || !view::is_active(&contents.task);
                let next = {
                    let contents = changes.wait_for(has_news).await.ok()?;
                    contents.events.get(contents.events.partition_point(|event| event.sequence <= after))?.clone()
                };
                let after = next.sequence;
                Some((next, (changes, after)))
            });
        Ok(events.boxed())
    }

    pub async fn put_question(&self, text: &str, is_confirmation: bool) -> Option<String> {
        /// The loop drops the question when its patience runs out, or when the owner has answered it.
        struct WithdrawOnDrop<'a>(&'a TaskLog);
        impl Drop for WithdrawOnDrop<'_> {
            fn drop(&mut self) {
                if self.0.reply.lock().take().is_some() {
                    self.0.push(Some(TaskState::Running), "    the question is no longer open".to_owned(), None);
                }
            }
        }
        let (sender, reply) = oneshot::channel();
        *self.reply.lock() = Some(sender);
        let _withdrawal = WithdrawOnDrop(self);
        let question = TaskQuestion { id: 0, text: text.to_owned(), is_confirmation };
        self.push(
            Some(TaskState::Asking),
            format!("    {}", view::question(&question)),
            Some(Detail::Question(question)),
        );
        reply.await.ok()
    }

    pub fn answer(&self, question_id: u32, text: &str) -> Result<()> {
        let mut waiting = self.reply.lock();
        let is_open = self.task().question.is_some_and(|open| question_id == 0 || question_id == open.id);
        let sender = waiting.take_if(|_| is_open).ok_or_else(|| {
            Error::new(Reason::NotFound, "the task is not waiting on that question", "see how the task stands now")
        })?;
        self.push(Some(TaskState::Running), String::new(), None);
        let _ = sender.send(text.to_owned());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs::OpenOptions;
    use std::io::Write;

    use super::*;

    const VERSION_1: &str = include_str!("../../../tests/formats/v1/delegated/20261226-072633029-7bea.jsonl");

    #[test]
    fn a_log_with_no_last_line_break_keeps_its_lines_and_gains_one() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, VERSION_1).unwrap();
        TaskLog::open(file.path()).unwrap().end(TaskResult::default());
        let text = std::fs::read_to_string(&file).unwrap();
        let added = text.strip_prefix(VERSION_1).unwrap().strip_prefix('\n').unwrap();
        assert_eq!(serde_json::from_str::<TaskEvent>(added).unwrap().sequence, 12);
    }

    #[test]
    fn fuzz_task_logs() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        phoned_fuzz::fuzz("task logs", &[VERSION_1], "", 200, |damaged| {
            std::fs::write(&path, damaged).unwrap();
            let Ok(log) = TaskLog::open(&path) else { return false };
            let (task, events) = (log.task(), log.contents.borrow().events.clone());
            // A watcher resumes by number.
            assert!(events.is_sorted_by(|a, b| a.sequence < b.sequence));
            let lines: Vec<_> = damaged.split(|byte| *byte == b'\n').collect();
            if lines.last().copied() == VERSION_1.lines().last().map(str::as_bytes) {
                assert_eq!((task.last_sequence, task.state()), (11, TaskState::Interrupted));
            }
            log.end(TaskResult::default());
            let reopened = TaskLog::open(&path).unwrap().task();
            assert_eq!((reopened.last_sequence, reopened.state()), (task.last_sequence + 1, TaskState::Ended));
            true
        });
    }

    #[test]
    fn numbers_go_on_after_a_torn_line_and_a_newer_log_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let header = |version| {
            let (time, caller, agent, request, schedule) = Default::default();
            TaskLogHeader { version, id: "a".to_owned(), time, caller, agent, request, owns_records: true, schedule }
        };
        TaskLog::create(header(1), Some(folder.path())).unwrap().begin_run("a");
        let path = folder.path().join("a.jsonl");
        OpenOptions::new().append(true).open(&path).unwrap().write_all(b"{\"sequence\":2,\"ti").unwrap();
        TaskLog::open(&path).unwrap().end(TaskResult::default());
        let task = TaskLog::open(&path).unwrap().task();
        assert_eq!((task.last_sequence, task.state()), (2, TaskState::Ended));

        TaskLog::create(header(2), Some(folder.path())).unwrap();
        assert_eq!(TaskLog::open(&path).err().unwrap().hint, "update phone-agent");
    }
}
