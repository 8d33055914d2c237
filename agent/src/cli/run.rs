//! `phone-agent run`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use phoned_proto::client::Client;
use phoned_proto::text::printable;
use phoned_proto::{Error, Result};

use super::terminal::{self, Terminal};
use super::{Globals, Grants};
use crate::checks::{CheckStatus, Checks};
use crate::config::Settings;
use crate::outcome::{CHECKS_FAILED, INCONCLUSIVE, RunOutcome};
use crate::record::RunRecord;
use crate::run::Job;
use crate::task::TaskSpec;

#[derive(clap::Args)]
pub struct RunArgs {
    /// What to do, in plain words
    #[arg(required_unless_present_any = ["task", "resume"])]
    goal: Option<String>,
    /// A file with the goal and its checks
    #[arg(long, value_name = "FILE")]
    task: Option<PathBuf>,
    /// Go on from where an earlier run stopped: its id, or "latest"
    #[arg(long, value_name = "RUN", conflicts_with = "task")]
    resume: Option<String>,
    /// Hand the goal to the task service beside the phone, which has the model
    #[arg(long)]
    remote: bool,
    /// Work on a display of its own, and leave the phone's screen to its owner
    #[arg(long)]
    background: bool,
    #[command(flatten)]
    grants: Grants,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    checks: Checks,
}

impl RunArgs {
    pub async fn run(self, globals: &Globals) -> Result<ExitCode> {
        let resumes = self
            .resume
            .as_ref()
            .filter(|_| !self.remote)
            .map(|name| RunRecord::find(&globals.home, name))
            .transpose()?;
        let mut task = match (&self.task, &resumes) {
            (Some(path), _) => TaskSpec::load(path)?,
            (None, Some(earlier)) => TaskSpec::resuming(earlier)?,
            (None, None) => TaskSpec::default(),
        };
        task.goal = self.goal.unwrap_or(task.goal);
        task.checks = task.checks.and(self.checks);
        task.background |= self.background;
        self.grants.add_to(&mut task);
        let settings = self.settings.over(task.settings());
        if self.remote {
            return super::tasks::delegate(&task, self.resume.as_deref(), &settings, globals).await;
        }
        let settings = settings.over_config(&globals.home)?;
        carry_out(Job { resumes, ..Job::with_model(task, settings)? }, globals).await
    }
}

impl Grants {
    pub fn add_to(&self, task: &mut TaskSpec) {
        task.allow.extend(self.allow.iter().cloned());
        if !self.apps.is_empty() {
            task.apps.clone_from(&self.apps);
        }
    }
}

/// Each run has a name of its own, so that two from one shell queue and do not share a lease.
pub fn agent_name() -> String {
    let given = std::env::var("PHONED_AGENT").ok().filter(|name| !name.trim().is_empty());
    given.unwrap_or_else(|| format!("phone-agent-{}", std::process::id()))
}

pub async fn connect(globals: &Globals) -> Result<Client> {
    globals.connect(&agent_name()).await
}

pub async fn carry_out(job: Job, globals: &Globals) -> Result<ExitCode> {
    job.validate()?;
    let client = connect(globals).await?;
    let run = job.run(client, globals.home.clone(), Arc::new(Terminal { shows_steps: true }), terminal::stop_signal()?);
    let record = tokio::spawn(run).await.map_err(Error::internal)??;
    let end = record.end().ok_or_else(|| Error::internal("the record has no end"))?;
    let has_answer = matches!(end.outcome, RunOutcome::Done | RunOutcome::GaveUp | RunOutcome::HumanRequired);
    if globals.json {
        terminal::json(&record.summary());
    } else if has_answer {
        terminal::result(&end.answer);
    }
    if !has_answer {
        terminal::progress(&printable(&format!("error: {}", end.answer)));
    }
    if !end.hint.is_empty() {
        terminal::progress(&printable(&format!("hint: {}", end.hint)));
    }
    terminal::progress(&format!("{}; run {}", end.totals(), record.start.id));
    let verdict = record.verdict().filter(|verdict| !verdict.checks.is_empty());
    verdict.iter().for_each(|verdict| terminal::progress(&verdict.to_text()));
    Ok(ExitCode::from(match (end.outcome, verdict.map(|verdict| verdict.label)) {
        (RunOutcome::Done, Some(CheckStatus::Fail)) => CHECKS_FAILED,
        (RunOutcome::Done, Some(CheckStatus::Inconclusive)) => INCONCLUSIVE,
        (outcome, _) => outcome.exit_code(),
    }))
}
