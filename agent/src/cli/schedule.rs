//! `phone-agent schedule`.

use std::path::PathBuf;

use clap::ArgGroup;
use phoned_proto::client::{Client, default_agent_name};
use phoned_proto::text::{clipped, not_blank, one_line};
use phoned_proto::v1::schedule_plan::When;
use phoned_proto::v1::*;
use phoned_proto::{Named, Result};
use serde_json::json;

use super::{Globals, Grants, macros, tasks, terminal};
use crate::checks::Checks;
use crate::config::{Mode, Settings};
use crate::serve::{self, view};
use crate::task::TaskSpec;

#[derive(clap::Subcommand)]
pub enum ScheduleCommand {
    /// Add one. It is kept by the task service beside the phone, and acts with no more than your token
    Add(Box<AddArgs>),
    /// List them, each with its last and its next run
    List {
        /// Every token's, which needs the owner's
        #[arg(long)]
        all: bool,
    },
    /// Remove one, and stop its run
    Remove {
        /// Its name or its id
        schedule: String,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Missed {
    /// One runs as soon as it can, however many were missed
    Once,
    /// None runs, and the owner is told
    Skip,
}

#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true).args(["goal", "task", "macro_name"])))]
#[command(group(ArgGroup::new("when").required(true).multiple(true).args(["at", "cron", "on_notification", "sender", "pattern"])))]
pub struct AddArgs {
    /// What to do, in plain words
    goal: Option<String>,
    /// A file with the goal and its checks. It is copied, so a later edit changes nothing
    #[arg(long, value_name = "FILE")]
    task: Option<PathBuf>,
    /// A macro, which runs with no model. It is copied too
    #[arg(long = "macro", value_name = "NAME")]
    macro_name: Option<String>,
    /// Give a parameter of the macro another value
    #[arg(long = "set", value_name = "NAME=VALUE", conflicts_with_all = ["goal", "task"])]
    values: Vec<String>,
    /// What the list and the phone call it [default: its id]
    #[arg(long)]
    name: Option<String>,
    /// Only check it, and show when it would first run
    #[arg(long)]
    dry_run: bool,

    /// Once, such as at 09:30, '2027-03-01 09:30' or 'in 2h'
    #[arg(long, value_name = "TIME", help_heading = "When", conflicts_with_all = ["cron", "on_notification", "sender", "pattern"])]
    at: Option<String>,
    /// By a cron line, such as '30 7 * * mon-fri'
    #[arg(long, value_name = "LINE", help_heading = "When", conflicts_with_all = ["on_notification", "sender", "pattern"])]
    cron: Option<String>,
    /// The zone of those times, such as Europe/Berlin [default: the phone's, wherever it goes]
    #[arg(long, help_heading = "When")]
    zone: Option<String>,
    /// When this app's notification brings news; "any" for every app. It hears this app even if --app keeps it to others
    #[arg(long, value_name = "PACKAGE", value_delimiter = ',', help_heading = "When")]
    on_notification: Vec<String>,
    /// Only from the sender of this whole name
    #[arg(long, value_name = "NAME", value_parser = not_blank, help_heading = "When")]
    sender: Option<String>,
    /// Only where this regular expression is found, in any case
    #[arg(long, value_name = "REGEX", value_parser = not_blank, help_heading = "When")]
    pattern: Option<String>,
    /// What becomes of a run that could not start in time [default: once]
    #[arg(long, ignore_case = true, help_heading = "When")]
    missed: Option<Missed>,

    /// In any hour [default: 12]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    max_runs_per_hour: Option<u32>,
    /// In any 24 hours [default: 2]
    #[arg(long, value_name = "DOLLARS", help_heading = "Budgets")]
    max_cost_per_day: Option<f64>,
    /// In any 24 hours [default: 2000000]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    max_tokens_per_day: Option<u32>,
    /// Seconds that a run waits for a phone that is locked, paused or in use [default: 900]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    max_wait: Option<u32>,
    /// Model turns in a run [default: the service's]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    max_steps: Option<u32>,
    /// Seconds in a run, not counting waits for people [default: the service's]
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    max_seconds: Option<u32>,
    /// In a run [default: the service's]
    #[arg(long, value_name = "DOLLARS", help_heading = "Budgets")]
    max_cost: Option<f64>,

    /// What it may do unasked [default: the service's]
    #[arg(long, env = "PHONE_AGENT_MODE")]
    mode: Option<Mode>,
    /// Load a pack of tools from the start
    #[arg(long = "pack", value_name = "NAME", value_delimiter = ',')]
    packs: Vec<String>,
    /// Work on a display of its own, and leave the phone's screen to its owner
    #[arg(long)]
    background: bool,
    #[command(flatten)]
    grants: Grants,
    #[command(flatten)]
    checks: Checks,
}

impl AddArgs {
    fn plan(self, globals: &Globals) -> Result<SchedulePlan> {
        let (mut task, steps) = match (&self.task, &self.macro_name) {
            (Some(path), _) => (TaskSpec::load(path)?, Vec::new()),
            (None, Some(name)) => macros::load(globals, name, &self.values)?,
            (None, None) => (TaskSpec { goal: self.goal.unwrap_or_default(), ..TaskSpec::default() }, Vec::new()),
        };
        task.checks = task.checks.and(self.checks);
        task.background = self.background;
        self.grants.add_to(&mut task);
        let Self { mode, packs, max_wait, max_steps, max_seconds, max_cost, .. } = self;
        let settings = Settings { mode, packs, max_wait, max_steps, max_seconds, max_cost, ..Settings::default() };
        let settings = tasks::as_delegated(&settings.over(task.settings()), globals)?;
        let task =
            StartTaskRequest { steps: serve::steps_to_proto(&steps)?, ..serve::start_request(&task, &settings)? };
        let is_any = self.on_notification.iter().any(|app| app.trim().eq_ignore_ascii_case("any"));
        let apps = if is_any { Vec::new() } else { self.on_notification };
        let filter = NotificationFilter {
            apps,
            sender: self.sender.unwrap_or_default(),
            pattern: self.pattern.unwrap_or_default(),
        };
        let missed =
            self.missed.map(|missed| if let Missed::Skip = missed { MissedRuns::Skip } else { MissedRuns::Once });
        Ok(SchedulePlan {
            name: self.name.unwrap_or_default(),
            task: Some(task),
            when: Some(self.at.map(When::At).or(self.cron.map(When::Cron)).unwrap_or(When::Notification(filter))),
            zone: self.zone.unwrap_or_default(),
            missed: missed.unwrap_or_default().into(),
            max_runs_per_hour: self.max_runs_per_hour,
            max_cost_per_day: self.max_cost_per_day,
            max_tokens_per_day: self.max_tokens_per_day,
        })
    }
}

impl ScheduleCommand {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let connect = async || globals.connect(&default_agent_name()).await;
        let (json, text) = match self {
            Self::Add(arguments) => {
                let request = AddScheduleRequest { dry_run: arguments.dry_run, plan: Some(arguments.plan(globals)?) };
                let (client, verb) = (connect().await?, if request.dry_run { "would add" } else { "added" });
                if let Some(task) = request.plan.as_ref().and_then(|plan| plan.task.as_ref()) {
                    serve::check_display(&client, task).await?;
                }
                let on_asked = |asking: &str| terminal::progress(&format!("waiting: {asking}"));
                let added = client.noting_approvals(client.schedules().add_schedule(request), on_asked).await?;
                let schedule = added.into_inner().schedule.unwrap_or_default();
                warn_of_unknown_apps(&client, &schedule).await;
                (json!(schedule), format!("{verb} {}", describe(&schedule)))
            }
            Self::List { all } => {
                let listed = connect().await?.schedules().list_schedules(ListSchedulesRequest { all }).await?;
                let schedules = listed.into_inner().schedules;
                if schedules.is_empty() {
                    terminal::progress("no schedules yet; add one with `phone-agent schedule add`");
                }
                (json!(schedules), Vec::from_iter(schedules.iter().map(describe)).join("\n"))
            }
            Self::Remove { schedule } => {
                let removed = connect().await?.schedules().remove_schedule(RemoveScheduleRequest { schedule }).await?;
                let schedule = removed.into_inner().schedule.unwrap_or_default();
                (
                    json!(schedule),
                    one_line(&format!("removed {} of {}", schedule.plan.unwrap_or_default().name, schedule.token)),
                )
            }
        };
        if globals.json {
            terminal::json(&json);
        } else if !text.is_empty() {
            terminal::result(&text);
        }
        Ok(())
    }
}

/// An app with no icon may post notifications too, so this is no error.
async fn warn_of_unknown_apps(client: &Client, schedule: &Schedule) {
    let Some(When::Notification(filter)) = schedule.plan.as_ref().and_then(|plan| plan.when.as_ref()) else { return };
    let Ok(listed) = client.apps().list_apps(ListAppsRequest::default()).await else { return };
    let is_known = |package: &String| listed.get_ref().apps.iter().any(|app| app.package.eq_ignore_ascii_case(package));
    for package in filter.apps.iter().filter(|package| !is_known(package)) {
        terminal::progress(&one_line(&format!("warning: `phonectl apps` does not list {package}; check its spelling")));
    }
}

fn describe(schedule: &Schedule) -> String {
    let (plan, zone) = (schedule.plan.clone().unwrap_or_default(), &schedule.zone);
    let task = plan.task.clone().unwrap_or_default();
    // As the service wrote it, in the schedule's zone and not this machine's.
    let minute = |time: &str| time.get(..16).unwrap_or(time).replace('T', " ");
    let when = match &plan.when {
        Some(When::At(time)) => format!("once, at {} ({zone})", minute(time)),
        Some(When::Cron(line)) => format!("{line} ({zone})"),
        Some(When::Notification(filter)) => format!("on {}", filter.to_text()),
        None => String::new(),
    };
    let last = schedule.last_run.as_ref().map(|run| {
        let task = if run.task_id.is_empty() { String::new() } else { format!(" (task {})", run.task_id) };
        let result = run.result.as_ref().map(|it| format!("{}: {}", view::upshot(it), clipped(&it.answer, 200)));
        format!("{}, {}{task}", minute(&run.time), result.as_deref().unwrap_or("running"))
    });
    let is_priced = schedule.cost_today > 0.0 || schedule.tokens_today == 0;
    let cost = if is_priced { format!("${:.2}", schedule.cost_today) } else { "no known cost".to_owned() };
    let limits = format!(
        "{} runs an hour; {cost} of ${} and {} of {} tokens in 24 hours; missed runs: {}",
        plan.max_runs_per_hour(),
        plan.max_cost_per_day(),
        schedule.tokens_today,
        plan.max_tokens_per_day(),
        plan.missed().name(),
    );
    let rows = [
        (if task.steps.is_empty() { "goal" } else { "macro" }, clipped(&task.goal, 200).into_owned()),
        ("when", when),
        ("where", if task.background { "on the background display" } else { "" }.to_owned()),
        ("allow", Vec::from_iter(task.allow().map(Named::name)).join(", ")),
        ("apps", task.apps.join(", ")),
        ("last", last.unwrap_or_default()),
        ("next", minute(&schedule.next_run)),
        ("limits", limits),
    ];
    let rows = rows.into_iter().filter(|(_, value)| !value.is_empty());
    let id =
        if schedule.id == plan.name || schedule.id.is_empty() { String::new() } else { format!("{}, ", schedule.id) };
    let remark = if schedule.remark.is_empty() { String::new() } else { format!(": {}", schedule.remark) };
    let head = one_line(&format!("{} ({id}of {}) {}{remark}", plan.name, schedule.token, schedule.state().name()));
    rows.fold(head.trim_start().to_owned(), |text, (name, value)| format!("{text}\n  {name:7}{}", one_line(&value)))
}
