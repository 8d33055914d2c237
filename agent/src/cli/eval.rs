//! `phone-agent eval`: every task in a folder, with every model.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use phoned_proto::text::{one_line, printable};
use phoned_proto::{Error, Result};
use serde_json::json;

use super::Globals;
use super::terminal::{self, Terminal};
use crate::checks::CheckStatus;
use crate::config::Settings;
use crate::files;
use crate::outcome::{CHECKS_FAILED, RunOutcome};
use crate::record::{self, RunRecord};
use crate::run::Job;
use crate::task::TaskSpec;
use crate::usage::Usage;

#[derive(clap::Args)]
pub struct EvalArgs {
    /// A folder of task files, or one of them
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Compare these models, instead of using --model
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Vec<String>,
    /// Run each task this many times
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeat: u32,
    /// Work on a display of its own, and leave the phone's screen to its owner
    #[arg(long)]
    background: bool,
    #[command(flatten)]
    settings: Settings,
}

impl EvalArgs {
    pub async fn run(self, globals: &Globals) -> Result<ExitCode> {
        let jobs = self.jobs(globals)?;
        let (client, stop) = (super::run::connect(globals).await?, terminal::stop_signal()?);
        let (total, mut runs) = (jobs.len(), Vec::new());
        for (name, job) in jobs {
            let (job, operator) = (Job { id: record::new_id(), ..job }, Arc::new(Terminal { shows_steps: false }));
            let record = job.run(client.clone(), globals.home.clone(), operator, stop.clone()).await?;
            let (model, label, status) = (&record.start.model, record.label().name(), record.status());
            let line =
                format!("[{}/{total}] {name}, {model}: {label} ({status}; run {})", runs.len() + 1, record.start.id);
            terminal::progress(&one_line(&line));
            let end = record.end().cloned();
            runs.push((name, record));
            let Some(end) = end
                .filter(|end| matches!(end.outcome, RunOutcome::Error | RunOutcome::Stopped | RunOutcome::Interrupted))
            else {
                continue;
            };
            terminal::progress(&printable(&format!("error: {}\nhint: {}", end.answer, end.hint)));
            // Whoever stopped one run does not want the next.
            if end.outcome != RunOutcome::Error {
                report(&runs, globals);
                return Ok(end.outcome.exit_code().into());
            }
        }
        report(&runs, globals);
        let all_passed = runs.iter().all(|(_, record)| record.label() == CheckStatus::Pass);
        Ok(if all_passed { ExitCode::SUCCESS } else { CHECKS_FAILED.into() })
    }

    /// All are made and checked before the first costs anything.
    fn jobs(&self, globals: &Globals) -> Result<Vec<(String, Job)>> {
        let paths = if self.folder.is_file() { vec![self.folder.clone()] } else { files::list(&self.folder, "toml")? };
        if paths.is_empty() {
            let message = format!("there are no tasks in {}", self.folder.display());
            return Err(Error::invalid(message, "name a folder of .toml task files, such as agent/tasks"));
        }
        let mut models: Vec<_> = self.models.iter().cloned().map(Some).collect();
        if models.is_empty() {
            models.push(self.settings.model.clone());
        }
        let mut jobs = Vec::new();
        for (model, path) in models.iter().flat_map(|model| paths.iter().map(move |path| (model, path))) {
            let task = TaskSpec { background: self.background, ..TaskSpec::load(path)? };
            if task.checks.is_empty() {
                return Err(files::within(
                    path,
                    Error::invalid("it has no checks, so it can never pass", "add [checks]"),
                ));
            }
            let settings = Settings { model: model.clone(), ..self.settings.clone() };
            let settings = settings.over(task.settings()).over_config(&globals.home)?;
            for _ in 0..self.repeat {
                let job = Job::with_model(task.clone(), settings.clone())?;
                job.validate().map_err(|error| files::within(path, error))?;
                jobs.push((files::stem(path), job));
            }
        }
        Ok(jobs)
    }
}

#[derive(Default, serde::Serialize)]
struct Score {
    model: String,
    runs: usize,
    pass: usize,
    fail: usize,
    inconclusive: usize,
    steps: usize,
    usage: Usage,
}

fn score(runs: &[(String, RunRecord)]) -> Score {
    let mut score = Score { runs: runs.len(), ..Score::default() };
    for (_, record) in runs {
        score.model.clone_from(&record.start.model);
        *match record.label() {
            CheckStatus::Pass => &mut score.pass,
            CheckStatus::Fail => &mut score.fail,
            CheckStatus::Inconclusive => &mut score.inconclusive,
        } += 1;
        score.steps += record.steps().count();
        score.usage.add(record.usage());
    }
    score
}

fn report(runs: &[(String, RunRecord)], globals: &Globals) {
    let scores: Vec<_> = runs.chunk_by(|(_, a), (_, b)| a.start.model == b.start.model).map(score).collect();
    if globals.json {
        let runs: Vec<_> = runs.iter().map(|(task, record)| json!({ "task": task, "run": record.summary() })).collect();
        return terminal::json(&json!({ "models": scores, "runs": runs }));
    }
    let row = |score: &Score| {
        let mean = |total: f64| total / score.runs as f64;
        vec![
            score.model.clone(),
            format!("{}/{} ({:.0}%)", score.pass, score.runs, mean(100.0 * score.pass as f64)),
            score.fail.to_string(),
            score.inconclusive.to_string(),
            format!("{:.1}", mean(score.steps as f64)),
            format!("{:.0}", mean(score.usage.tokens() as f64)),
            score.usage.cost_text(),
        ]
    };
    let headings = ["MODEL", "PASS", "FAIL", "INCONCLUSIVE", "STEPS/RUN", "TOKENS/RUN", "TOTAL COST"];
    terminal::table(&headings, scores.iter().map(row).collect());
}
