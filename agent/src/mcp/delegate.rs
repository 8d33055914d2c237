//! The tools that hand a goal to another model. The steps go by as progress, and only the result costs tokens.

use futures_util::StreamExt;
use phoned_proto::client::Client;
use phoned_proto::text::{clipped, one_line};
use phoned_proto::v1::task_event::Detail;
use phoned_proto::v1::{InspectRunRequest, ReplyToTaskRequest, ResumeTaskRequest, Task, TaskState, WatchTaskRequest};
use phoned_proto::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

use super::call::McpCall;
use super::catalog::TaskTool;
use super::{PhoneTools, limits};
use crate::checks::Checks;
use crate::config::{Mode, Settings};
use crate::serve::{self, view};
use crate::speaker::{Speaker, Words};
use crate::tools::{ToolOutput, arguments};

/// The arguments of all five task tools. Each tool's schema lets only that tool's arguments through.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskToolArgs {
    goal: String,
    mode: Option<Mode>,
    expect: Option<String>,
    on_screen: Option<String>,
    max_steps: Option<u32>,
    background: bool,
    resume: String,
    task: String,
    text: String,
    step: u32,
}

impl PhoneTools {
    pub(super) async fn delegate(&self, tool: TaskTool, given: &Value, call: &McpCall) -> Result<ToolOutput> {
        let given: TaskToolArgs = serde_json::from_value(arguments::conform(given, &tool.schema())?)
            .map_err(|error| Error::invalid(error.to_string(), "correct the arguments"))?;
        let (client, router) = (&self.context().await?.client, &self.router);
        if matches!(tool, TaskTool::Start | TaskTool::Reply | TaskTool::Stop) {
            call.begin_change("see phone_task_status before you repeat it");
        }
        let task = match tool {
            TaskTool::Start if given.resume.is_empty() => self.start(client, given, call).await?,
            TaskTool::Start => self.resume(client, given, call).await?,
            TaskTool::Status if given.task.is_empty() => {
                return Ok(listing(router.list(client).await?.iter().filter(|task| self.may_see(task))));
            }
            TaskTool::Status => self.find(client, &given.task).await?,
            TaskTool::Stop => router.stop(client, &self.find(client, &given.task).await?.id).await?,
            TaskTool::Reply => {
                let task = self.find(client, &given.task).await?;
                self.check_may_steer(&task)?;
                // The question that the assistant was shown, which may have run out and made way for another.
                let question_id = router.reported(&task.id, |reported| reported.question);
                router.reply(client, ReplyToTaskRequest { task_id: task.id, text: given.text, question_id }).await?
            }
            TaskTool::Inspect => {
                let request = InspectRunRequest { task_id: self.find(client, &given.task).await?.id, step: given.step };
                let run = router.inspect(client, request).await?;
                let status = self.report(&run.task.unwrap_or_default());
                return Ok(ToolOutput::text(format!("{}\n{status}", view::steps(&run.steps))));
            }
        };

        let following = tokio::time::timeout_at(call.deadline, self.follow(client, &task, call));
        // An error without the id would leave the assistant to start the goal a second time.
        let lost = |error: Error| Error { message: format!("lost sight of task {}: {error}", task.id), ..error };
        match call.cancelled.run_until_cancelled(following).await {
            Some(followed) => followed.unwrap_or(Ok(())).map_err(lost)?,
            // An assistant that leaves has not changed its mind, and a task at the phone outlives it.
            None if matches!(tool, TaskTool::Start | TaskTool::Reply) && !self.leaving.is_cancelled() => {
                return router.stop(client, &task.id).await.map(|_| ToolOutput::text("[cancelled]"));
            }
            None => return Ok(ToolOutput::text("[cancelled]")),
        }
        Ok(ToolOutput::text(self.report(&router.get(client, &task.id).await.map_err(lost)?)))
    }

    async fn find(&self, client: &Client, id: &str) -> Result<Task> {
        let task = Some(self.router.get(client, id).await?).filter(|task| self.may_see(task));
        task.ok_or_else(limits::too_free).inspect(|task| self.router.skip_past_events(task))
    }

    fn report(&self, task: &Task) -> String {
        if let Some(question) = &task.question {
            self.router.reported(&task.id, |reported| reported.question = question.id);
        }
        status_text(task)
    }

    fn settings(&self, given: &TaskToolArgs) -> Result<Settings> {
        let own = &self.options.settings;
        if let Some(most) = own.max_steps.filter(|most| given.max_steps.is_some_and(|asked| asked > *most)) {
            return Err(Error::invalid("max_steps is too much", format!("the most here is {most}")));
        }
        // Where nobody asked for a mode, the service's own holds, which may be stricter.
        let mode = Some(serve::mode_within(given.mode, self.mode)?).filter(|mode| *mode != Mode::Auto).or(given.mode);
        Ok(Settings { mode, max_steps: given.max_steps.or(own.max_steps), ..own.clone() })
    }

    /// The task would otherwise queue behind the assistant that is waiting for it.
    async fn release_for_task(&self, call: &McpCall) -> Result<()> {
        let mut guard = self.lease.guard().await;
        guard.check_not_taken().await?;
        guard.release_unasked("to make way for the task").await;
        if call.is_abandoned() {
            return Err(Error::invalid("the call was cancelled", "call again to start the task"));
        }
        Ok(())
    }

    async fn start(&self, client: &Client, given: TaskToolArgs, call: &McpCall) -> Result<Task> {
        let settings = self.settings(&given)?;
        let checks = Checks {
            answer: Vec::from_iter(given.expect),
            on_screen: Vec::from_iter(given.on_screen),
            ..Checks::default()
        };
        let mut task = crate::task::TaskSpec { goal: given.goal, checks, ..self.options.grants.clone() };
        task.background |= given.background;
        if settings.mode() == Mode::Readonly {
            task.allow.clear();
        }
        let request = serve::start_request(&task, &settings)?;
        self.release_for_task(call).await?;
        self.router.start(client, request).await.map_err(|error| serve::warn_of_lost_start(error, "phone_task_status"))
    }

    async fn resume(&self, client: &Client, given: TaskToolArgs, call: &McpCall) -> Result<Task> {
        if !given.goal.is_empty() || given.mode.is_some() || given.expect.is_some() || given.on_screen.is_some() {
            return Err(Error::invalid(
                "a resumed task keeps its goal, mode and checks",
                "give only resume and max_steps",
            ));
        }
        let (budgets, task) = (serve::budgets(&self.settings(&given)?), self.find(client, &given.resume).await?);
        self.check_may_steer(&task)?;
        serve::check_resumed_display(&task, given.background)?;
        self.release_for_task(call).await?;
        self.router.resume(client, ResumeTaskRequest { task_id: task.id, budgets: Some(budgets) }).await
    }

    /// Reports events as progress until the task asks or ends.
    async fn follow(&self, client: &Client, task: &Task, call: &McpCall) -> Result<()> {
        let after = self.router.reported(&task.id, |reported| reported.sequence);
        if task.state() == TaskState::Asking && after == task.last_sequence {
            return Ok(());
        }
        let mut events = self.router.watch(client, WatchTaskRequest { task_id: task.id.clone(), after }).await?;
        while let Some(event) = events.next().await.transpose()? {
            // Two calls may be following one task.
            let last = self.router.reported(&task.id, |reported| {
                let latest = reported.sequence.max(event.sequence);
                std::mem::replace(&mut reported.sequence, latest)
            });
            if !event.text.is_empty() {
                call.progress.say(&event.text);
            }
            match event.detail {
                Some(Detail::OwnerSaid(text)) if event.sequence > last => {
                    self.lease.keep(vec![Words::new(Speaker::Owner, text)])
                }
                Some(Detail::Question(_)) if event.sequence >= task.last_sequence => break,
                _ => {}
            }
        }
        Ok(())
    }
}

fn listing<'a>(tasks: impl Iterator<Item = &'a Task>) -> ToolOutput {
    let line = |task: &Task| format!("task {} {}: {}", task.id, view::status(task), one_line(&clipped(&task.goal, 80)));
    let lines: Vec<_> = tasks.map(line).collect();
    ToolOutput::text(if lines.is_empty() { "[there are no tasks]".to_owned() } else { lines.join("\n") })
}

fn status_text(task: &Task) -> String {
    let Task { id, activity, .. } = task;
    match (&task.result, &task.question) {
        (Some(result), _) => {
            let mut lines =
                vec![format!("task {id} {}", view::totals(result)), format!("answer: {}", one_line(&result.answer))];
            lines.extend(view::verdict(result));
            lines.extend((!result.hint.is_empty()).then(|| format!("[{}]", one_line(&result.hint))));
            lines.join("\n")
        }
        (None, Some(question)) => format!("task {id} asking\n{}\n[answer with phone_reply]", view::question(question)),
        (None, None) => format!("task {id} still {}\n{activity}\n[phone_task_status waits for it]", view::status(task)),
    }
}
