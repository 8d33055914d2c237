//! `phone-agent macro`.

use std::process::ExitCode;

use phoned_proto::text::{clipped, one_line, quoted};
use phoned_proto::{Error, Result};
use serde_json::json;

use super::{Globals, Grants, terminal};
use crate::checks::Checks;
use crate::config::Settings;
use crate::macros::{self, Macro, MacroStep};
use crate::model::Model;
use crate::record::RunRecord;
use crate::run::Job;
use crate::task::TaskSpec;
use crate::{files, folders};

#[derive(clap::Subcommand)]
pub enum MacroCommand {
    /// Write a macro from a run that passed its checks
    Make {
        /// An id, either end of one, or a record's path
        #[arg(default_value = "latest")]
        run: String,
        /// A name, or a path that ends in .toml
        #[arg(long)]
        name: String,
        /// Replace a macro of that name
        #[arg(long)]
        force: bool,
    },
    /// Replay a macro
    Run(Box<MacroRunArgs>),
    /// List the macros, with their parameters
    List,
}

#[derive(clap::Args)]
pub struct MacroRunArgs {
    /// A name, or a path that ends in .toml
    name: String,
    /// Give a parameter another value
    #[arg(long = "set", value_name = "NAME=VALUE")]
    values: Vec<String>,
    /// At a mismatch, let the model go on from there
    #[arg(long)]
    take_over: bool,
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

impl MacroCommand {
    pub async fn run(self, globals: &Globals) -> Result<ExitCode> {
        match self {
            Self::Run(replay) => return replay.run(globals).await,
            Self::Make { run, name, force } => {
                let path = Macro::path(&globals.home, &name)?;
                if path.exists() && !force {
                    return Err(Error::invalid(
                        format!("{} exists", path.display()),
                        "choose another name, or add --force",
                    ));
                }
                let made = macros::make(&RunRecord::find(&globals.home, &run)?)?;
                made.save(&path)?;
                super::print_path(globals, &path);
                let values: String = made.parameters.keys().map(|name| format!(" --set {name}=...")).collect();
                terminal::progress(&one_line(&format!("replay it with `phone-agent macro run {name}{values}`")));
            }
            Self::List => list(globals)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl MacroRunArgs {
    async fn run(self, globals: &Globals) -> Result<ExitCode> {
        let (mut task, steps) = load(globals, &self.name, &self.values)?;
        task.checks = task.checks.and(self.checks);
        task.background = self.background;
        self.grants.add_to(&mut task);
        let settings = self.settings.over_config(&globals.home)?;
        let model = self.take_over.then(|| Model::new(&settings)).transpose()?;
        super::run::carry_out(Job { steps: Some(steps), model, ..Job::new(task, settings) }, globals).await
    }
}

/// The macro of that name, with each of `values`, as `NAME=VALUE`, filled in.
pub fn load(globals: &Globals, name: &str, values: &[String]) -> Result<(TaskSpec, Vec<MacroStep>)> {
    let pair = |given: &String| match given.split_once('=') {
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => Err(Error::invalid(format!("{} has no value", quoted(given)), "write it like --set message=Hello")),
    };
    let values: Vec<_> = values.iter().map(pair).collect::<Result<_>>()?;
    let Macro { goal, allow, apps, steps, checks, .. } =
        Macro::load(&Macro::path(&globals.home, name)?)?.filled(&values)?;
    Ok((TaskSpec { goal, allow, apps, checks, ..TaskSpec::default() }, steps))
}

fn list(globals: &Globals) -> Result<()> {
    let mut all = Vec::new();
    for path in files::list(&folders::macros(&globals.home), "toml")? {
        match Macro::load(&path) {
            Ok(loaded) => all.push((files::stem(&path), loaded)),
            Err(error) => terminal::progress(&one_line(&format!("skipped {error}"))),
        }
    }
    if globals.json {
        let described = |(name, found): &(String, Macro)| json!({ "name": name, "goal": found.goal, "steps": found.steps.len(), "parameters": found.parameters });
        terminal::json(&all.iter().map(described).collect());
    } else if all.is_empty() {
        terminal::progress("no macros yet; make one with `phone-agent macro make latest --name NAME`");
    } else {
        let row = |(name, found): (String, Macro)| {
            let parameters = found.parameters.into_keys().collect::<Vec<_>>().join(", ");
            vec![name, found.steps.len().to_string(), parameters, clipped(&found.goal, 60).into_owned()]
        };
        terminal::table(&["MACRO", "STEPS", "PARAMETERS", "GOAL"], all.into_iter().map(row).collect());
    }
    Ok(())
}
