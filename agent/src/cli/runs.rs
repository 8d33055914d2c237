//! `phone-agent runs` and `verify`, which read records and need no phone.

use std::path::PathBuf;
use std::process::ExitCode;

use phoned_proto::text::{clipped, one_line};
use phoned_proto::{Error, Result};

use super::prune::PruneArgs;
use super::{Globals, terminal};
use crate::checks::{CheckStatus, Checks};
use crate::event::Event;
use crate::outcome::{CHECKS_FAILED, INCONCLUSIVE};
use crate::record::{RunRecord, judge, report};
use crate::task::TaskSpec;
use crate::{files, folders};

#[derive(clap::Args)]
pub struct RunsArgs {
    #[command(subcommand)]
    command: Option<RunsCommand>,
    /// How many of the latest to list
    #[arg(long, default_value_t = 20, value_name = "N")]
    limit: usize,
}

#[derive(clap::Subcommand)]
enum RunsCommand {
    /// Replay a run's steps as text
    Show {
        /// An id, either end of one, or a record's path
        #[arg(default_value = "latest")]
        run: String,
        /// With each result in full
        #[arg(long)]
        full: bool,
    },
    /// Write a run as one HTML page
    Report {
        /// An id, either end of one, or a record's path
        #[arg(default_value = "latest")]
        run: String,
        /// Where to write it [default: beside the record]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Remove records, by their age or their caller
    Prune(PruneArgs),
}

impl RunsArgs {
    pub fn run(self, globals: &Globals) -> Result<()> {
        match self.command {
            None => list(globals, self.limit)?,
            Some(RunsCommand::Prune(arguments)) => arguments.run(globals)?,
            Some(RunsCommand::Show { run, .. }) if globals.json => {
                terminal::json(&serde_json::json!(RunRecord::find_with_callers(&globals.home, &run)?.events));
            }
            Some(RunsCommand::Show { run, full }) => show(&RunRecord::find_with_callers(&globals.home, &run)?, full),
            Some(RunsCommand::Report { run, output }) => {
                let record = RunRecord::find_with_callers(&globals.home, &run)?;
                let path = output.unwrap_or_else(|| record.path.with_extension("html"));
                files::write_private(&path, report::page(&record))?;
                super::print_path(globals, &path);
            }
        }
        Ok(())
    }
}

fn list(globals: &Globals, limit: usize) -> Result<()> {
    let paths = RunRecord::list_with_callers(&globals.home)?;
    let open = |path: &PathBuf| {
        RunRecord::open(path).inspect_err(|error| terminal::progress(&one_line(&format!("skipped {error}")))).ok()
    };
    // One at a time, since a record has every screen of its run.
    let records = paths.iter().rev().take(limit).filter_map(open);
    if globals.json {
        terminal::json_list(records.map(|record| record.summary()));
    } else if paths.is_empty() {
        terminal::progress("no runs yet; start one with `phone-agent run GOAL`");
    } else {
        let row = |record: RunRecord| {
            vec![
                record.start.id.clone(),
                record.status().to_owned(),
                record.label().name().to_owned(),
                record.steps().count().to_string(),
                record.usage().tokens().to_string(),
                record.usage().cost_text(),
                folders::caller_of(&record.path),
                clipped(&record.start.goal, 50).into_owned(),
            ]
        };
        terminal::table(
            &["RUN", "OUTCOME", "VERDICT", "STEPS", "TOKENS", "COST", "CALLER", "GOAL"],
            records.map(row).collect(),
        );
    }
    Ok(())
}

fn show(record: &RunRecord, in_full: bool) {
    let start = &record.start;
    terminal::result(&one_line(&format!("run {}, {} {}", start.id, start.time, start.model)));
    terminal::result(&format!("goal: {}", one_line(&start.goal)));
    let indented = |text: &str| text.lines().for_each(|line| terminal::result(&format!("    | {line}")));
    for event in &record.events {
        match event {
            Event::Step(step) if in_full => indented(&step.outcome.text),
            Event::Seen { screen } if in_full => indented(&screen.text),
            Event::End(end) => terminal::result(&format!("answer: {}\n{}", one_line(&end.answer), end.totals())),
            event => event.to_text().iter().for_each(|text| terminal::result(text)),
        }
    }
    if let Some((step, _)) = record.unfinished().filter(|_| !record.is_running) {
        terminal::result(&format!("step {step} was begun, and its outcome is unknown"));
    }
    if record.end().is_none() {
        terminal::result(&format!("{}: the record has no end", record.status()));
    }
    if record.damaged_lines > 0 {
        terminal::progress(&format!("damaged lines skipped: {}", record.damaged_lines));
    }
}

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// An id, either end of one, or a record's path
    #[arg(default_value = "latest")]
    run: String,
    /// Use this task file's checks
    #[arg(long, value_name = "FILE")]
    task: Option<PathBuf>,
    #[command(flatten)]
    checks: Checks,
}

impl VerifyArgs {
    pub fn run(self, globals: &Globals) -> Result<ExitCode> {
        let record = RunRecord::find_with_callers(&globals.home, &self.run)?;
        let task = self.task.as_deref().map(TaskSpec::load).transpose()?.unwrap_or_default();
        let given = Some(task.checks.and(self.checks)).filter(|checks| !checks.is_empty());
        let checks =
            given.unwrap_or_else(|| record.verdict().map_or(&record.start.checks, |last| &last.checks).clone());
        if checks.is_empty() {
            return Err(Error::invalid(
                "there is nothing to check",
                "give a check, such as --expect REGEX or --reached TEXT",
            ));
        }
        checks.validate()?;
        let verdict = judge(&checks, &RunRecord::events_with_earlier_runs(&record.path)?);
        record.add_verdict(verdict.clone())?;
        if globals.json {
            terminal::json(&serde_json::json!(verdict))
        } else {
            terminal::result(&verdict.to_text())
        }
        Ok(ExitCode::from(match verdict.label {
            CheckStatus::Pass => 0,
            CheckStatus::Fail => CHECKS_FAILED,
            CheckStatus::Inconclusive => INCONCLUSIVE,
        }))
    }
}
