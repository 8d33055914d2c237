//! `phone-agent run --remote` and `tasks`: the task service's client.

use std::process::ExitCode;
use std::time::Duration;

use phoned_proto::client::{Client, default_agent_name};
use phoned_proto::text::{clipped, one_line, printable};
use phoned_proto::v1::task_event::Detail;
use phoned_proto::v1::*;
use phoned_proto::{Error, Reason, Result};
use serde_json::json;
use tokio::time::Instant;

use super::{Globals, terminal};
use crate::config::{Mode, Settings};
use crate::outcome::{CHECKS_FAILED, INCONCLUSIVE, RunOutcome};
use crate::serve::{self, view};

const RECONNECT_PATIENCE: Duration = Duration::from_secs(60);
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// Starts `task` at the phone's task service, or resumes one there, and shows it to its end.
pub async fn delegate(
    task: &crate::task::TaskSpec,
    resume: Option<&str>,
    settings: &Settings,
    globals: &Globals,
) -> Result<ExitCode> {
    settings.check()?;
    let has_terms = !(task.goal.is_empty() && task.allow.is_empty() && task.apps.is_empty() && task.checks.is_empty());
    if resume.is_some() && (has_terms || settings.mode.is_some()) {
        let message = "a delegated task keeps its goal, mode, rules, apps and checks when it is resumed";
        return Err(Error::invalid(message, "give only budgets, or start a new task"));
    }
    let settings = &as_delegated(settings, globals)?;
    let request = resume.map_or_else(|| serve::start_request(task, settings), |_| Ok(StartTaskRequest::default()))?;
    let client = globals.connect(&default_agent_name()).await?;
    if settings.model.is_some() || settings.base_url.is_some() {
        terminal::progress("note: with --remote, the model is the task service's own");
    }
    let interrupt = terminal::interrupt_signal()?;
    let (task, after) = match resume {
        Some(name) => {
            let earlier = named(&client, name).await?;
            serve::check_resumed_display(&earlier, task.background)?;
            let request = ResumeTaskRequest { task_id: earlier.id.clone(), budgets: Some(serve::budgets(settings)) };
            let after = if view::is_active(&earlier) { 0 } else { earlier.last_sequence };
            (client.tasks().resume_task(request).await?.into_inner().task, after)
        }
        None => {
            serve::check_display(&client, &request).await?;
            let started = client.tasks().start_task(request).await;
            (
                started
                    .map_err(|status| serve::warn_of_lost_start(status.into(), "`phone-agent tasks`"))?
                    .into_inner()
                    .task,
                0,
            )
        }
    };
    let task_id = task.unwrap_or_default().id;
    terminal::progress(&format!("task {}", one_line(&task_id)));
    let task = match interrupt.run_until_cancelled(follow(&client, &task_id, after, false)).await {
        Some(followed) => followed?,
        None => client.tasks().stop_task(StopTaskRequest { task_id }).await?.into_inner().task.unwrap_or_default(),
    };
    if globals.json {
        terminal::json(&json!(task));
    }
    Ok(conclude(&task, globals))
}

/// Of agent.toml only a stricter mode goes along: its budgets and packs are for this machine's model.
pub fn as_delegated(settings: &Settings, globals: &Globals) -> Result<Settings> {
    let configured = Settings::default().over_config(&globals.home)?.mode.filter(|mode| *mode != Mode::Auto);
    Ok(Settings { mode: settings.mode.or(configured), ..settings.clone() })
}

#[derive(clap::Args)]
pub struct TasksArgs {
    #[command(subcommand)]
    command: Option<TasksCommand>,
    /// How many of the latest to list
    #[arg(long, default_value_t = 20, value_name = "N")]
    limit: u32,
}

#[derive(clap::Args)]
struct TaskName {
    /// A task's id, or "latest"
    #[arg(default_value = "latest")]
    task: String,
}

#[derive(clap::Subcommand)]
enum TasksCommand {
    /// Show a task's events until it ends; with --json, one on each line
    Watch {
        #[command(flatten)]
        which: TaskName,
        /// Start after the event with this sequence number
        #[arg(long, default_value_t = 0, value_name = "N")]
        after: u32,
    },
    /// Show a task's steps from its records
    Show {
        #[command(flatten)]
        which: TaskName,
        /// Only this step, with its result in full
        #[arg(long, value_name = "N")]
        step: Option<u32>,
    },
    /// Answer the question that a task is waiting on
    Reply {
        /// A task's id, or "latest"
        task: String,
        /// The answer
        text: String,
    },
    /// Stop a task
    Stop(TaskName),
}

impl TasksArgs {
    pub async fn run(self, globals: &Globals) -> Result<ExitCode> {
        let client = globals.connect(&default_agent_name()).await?;
        let mut service = client.tasks();
        let tasks = match self.command {
            None => service.list_tasks(ListTasksRequest { limit: self.limit, all: false }).await?.into_inner().tasks,
            Some(TasksCommand::Watch { which, after }) => {
                let task = follow(&client, &named(&client, &which.task).await?.id, after, globals.json).await?;
                return Ok(conclude(&task, globals));
            }
            Some(TasksCommand::Show { which, step }) => {
                let task_id = named(&client, &which.task).await?.id;
                let run = service.inspect_run(InspectRunRequest { task_id, step: step.unwrap_or_default() }).await?;
                let run = run.into_inner();
                if globals.json {
                    terminal::json(&json!(run))
                } else {
                    terminal::result(&view::steps(&run.steps))
                }
                return Ok(ExitCode::SUCCESS);
            }
            Some(TasksCommand::Reply { task, text }) => {
                let request = ReplyToTaskRequest { task_id: named(&client, &task).await?.id, text, question_id: 0 };
                Vec::from_iter(service.reply_to_task(request).await?.into_inner().task)
            }
            Some(TasksCommand::Stop(which)) => {
                let request = StopTaskRequest { task_id: named(&client, &which.task).await?.id };
                Vec::from_iter(service.stop_task(request).await?.into_inner().task)
            }
        };
        if globals.json {
            terminal::json(&json!(tasks));
        } else if tasks.is_empty() {
            terminal::progress("no tasks yet; start one with `phone-agent run --remote GOAL`");
        } else {
            let row = |task: &Task| {
                vec![task.id.clone(), view::status(task), task.steps.to_string(), clipped(&task.goal, 60).into_owned()]
            };
            terminal::table(&["TASK", "STATUS", "STEPS", "GOAL"], tasks.iter().map(row).collect());
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn named(client: &Client, name: &str) -> Result<Task> {
    let found = match name {
        "latest" => {
            client.tasks().list_tasks(ListTasksRequest { limit: 1, all: false }).await?.into_inner().tasks.pop()
        }
        id => client.tasks().get_task(GetTaskRequest { task_id: id.to_owned() }).await?.into_inner().task,
    };
    found.ok_or_else(|| Error::invalid("there are no tasks yet", "start one with `phone-agent run --remote GOAL`"))
}

/// Shows each event once, across broken connections, and returns the task when it is over.
async fn follow(client: &Client, id: &str, mut after: u32, as_json: bool) -> Result<Task> {
    let mut lost_since = None;
    loop {
        let error = match show_events(client, id, &mut after, as_json, &mut lost_since).await {
            Ok(task) if !view::is_active(&task) && task.last_sequence == after => return Ok(task),
            Ok(_) => None,
            Err(error) if matches!(error.reason, Reason::DaemonUnreachable | Reason::NoTaskService) => Some(error),
            Err(error) => return Err(error),
        };
        if let Some(error) = error {
            let since = lost_since.get_or_insert_with(|| {
                terminal::progress(&one_line(&format!("reconnecting: {error}")));
                Instant::now()
            });
            if since.elapsed() > RECONNECT_PATIENCE {
                return Err(Error { hint: format!("follow it again with `phone-agent tasks watch {id}`"), ..error });
            }
        }
        tokio::time::sleep(RECONNECT_PAUSE).await;
    }
}

async fn show_events(
    client: &Client,
    id: &str,
    after: &mut u32,
    as_json: bool,
    lost_since: &mut Option<Instant>,
) -> Result<Task> {
    let mut open = named(client, id).await?.question.map(|question| question.id).filter(|asked| asked <= after);
    let request = WatchTaskRequest { task_id: id.to_owned(), after: *after };
    let mut events = client.tasks().watch_task(request).await?.into_inner();
    *lost_since = None;
    loop {
        tokio::select! {
            // Events first, so that a line is not spent on a question that has been answered since.
            biased;
            message = events.message() => {
                let Some(event) = message?.and_then(|message| message.event) else { return named(client, id).await };
                *after = event.sequence;
                open = (event.state() == TaskState::Asking).then_some(event.sequence);
                if open.is_some() {
                    terminal::forget_typed_lines().await;
                }
                if as_json {
                    terminal::json(&json!(event));
                } else if !event.text.is_empty() && !matches!(event.detail, Some(Detail::Result(_))) {
                    terminal::progress(&one_line(&event.text));
                }
            }
            line = terminal::next_line(), if open.is_some() => match (line, open.take()) {
                (Some(text), Some(question_id)) => {
                    // Enter alone declines, as it does in a run at the terminal.
                    let text = if text.is_empty() { "no".to_owned() } else { text };
                    let request = ReplyToTaskRequest { task_id: id.to_owned(), text, question_id };
                    if let Err(status) = client.tasks().reply_to_task(request).await {
                        terminal::progress(&one_line(&format!("the reply was not taken: {}", Error::from(status))));
                    }
                }
                _ => terminal::progress(&one_line(&format!("    answer with `phone-agent tasks reply {id} TEXT`"))),
            },
        }
    }
}

/// Says how a task ended, and gives the exit code that a run here would have.
fn conclude(task: &Task, globals: &Globals) -> ExitCode {
    let result = task.result.clone().unwrap_or_default();
    match result.outcome() {
        TaskOutcome::Done | TaskOutcome::GaveUp | TaskOutcome::HumanRequired if globals.json => {}
        TaskOutcome::Done | TaskOutcome::GaveUp | TaskOutcome::HumanRequired => terminal::result(&result.answer),
        _ => terminal::progress(&printable(&format!("error: {}", result.answer))),
    }
    if !result.hint.is_empty() {
        let resume = format!(": `phone-agent run --remote --resume {}`", task.id);
        let how = if result.hint.contains("resume the task") { resume.as_str() } else { "" };
        terminal::progress(&printable(&format!("hint: {}{how}", result.hint)));
    }
    terminal::progress(&one_line(&format!("{}; task {}", view::totals(&result), task.id)));
    view::verdict(&result).iter().for_each(|verdict| terminal::progress(verdict));
    let name = view::outcome_name(result.outcome());
    ExitCode::from(match (result.outcome(), result.verdict()) {
        (TaskOutcome::Done, TaskVerdict::Fail) => CHECKS_FAILED,
        (TaskOutcome::Done, TaskVerdict::Inconclusive) => INCONCLUSIVE,
        _ => RunOutcome::ALL.iter().find(|(_, known, _)| *known == name).map_or(1, |(.., code)| *code),
    })
}
