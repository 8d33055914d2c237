//! The command line: parse, call, print. Results go to stdout, and progress to stderr.

mod doctor;
mod eval;
mod macros;
mod mcp;
mod notes;
mod prune;
mod run;
mod runs;
mod schedule;
mod serve;
mod tasks;
mod terminal;
mod tools;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use phoned_proto::client::{Address, Client};
use phoned_proto::text::printable;
use phoned_proto::{Home, Reason, Result};

use crate::folders;

/// Lets a model carry out a task on an Android phone, through phoned.
#[derive(Parser)]
#[command(version, after_help = "Start with: phone-agent run \"Turn on Bluetooth\"")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// A phone by its name in `phonectl phone`
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global")]
    phone: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global")]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Work towards a goal, showing each step
    Run(Box<run::RunArgs>),
    /// Serve the phone to an assistant, as an MCP server on stdio or over HTTP
    Mcp(Box<mcp::McpArgs>),
    /// Take delegated tasks, and keep schedules, through the daemon on this machine
    Serve(Box<serve::ServeArgs>),
    /// Run a goal, a task file or a macro by the clock, or when a notification comes
    #[command(subcommand)]
    Schedule(Box<schedule::ScheduleCommand>),
    /// List delegated tasks, or watch, answer or stop one
    Tasks(tasks::TasksArgs),
    /// List the tools that a model gets
    Tools(tools::ToolsArgs),
    /// Call one tool, with no model
    Tool(tools::ToolArgs),
    /// List past runs, replay one, or write its report
    Runs(runs::RunsArgs),
    /// Label a past run by checks
    Verify(Box<runs::VerifyArgs>),
    /// Run a folder of tasks, and compare models
    Eval(Box<eval::EvalArgs>),
    /// Turn a verified run into a macro, and replay it with no model
    #[command(subcommand)]
    Macro(Box<macros::MacroCommand>),
    /// List the notes that models have kept across runs
    Notes(notes::NotesArgs),
    /// Check each link to the phone, and the model, which costs one small request
    Doctor(Box<doctor::DoctorArgs>),
}

/// What every command is given.
struct Globals {
    home: Home,
    phone: Option<String>,
    json: bool,
}

impl Globals {
    async fn connect(&self, agent: &str) -> Result<Client> {
        Client::connect_or_start(&Address::choose(self.phone.as_deref())?, agent).await
    }
}

/// What a lease is asked for.
#[derive(clap::Args)]
struct Grants {
    /// Ask the owner for a rule, such as send or pay
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Keep to this app; give it again for more
    #[arg(long = "app", value_name = "PACKAGE", value_delimiter = ',')]
    apps: Vec<String>,
}

pub async fn main() -> ExitCode {
    dispatch(Cli::parse()).await.unwrap_or_else(|error| {
        let reason =
            if error.reason == Reason::InvalidArgument { String::new() } else { format!(" ({})", error.reason_name()) };
        terminal::progress(&printable(&format!("error: {error}{reason}\nhint: {}", error.hint)));
        ExitCode::FAILURE
    })
}

async fn dispatch(cli: Cli) -> Result<ExitCode> {
    let globals = &Globals { home: Home::from_env()?, phone: cli.phone, json: cli.json };
    if matches!(cli.command, Command::Run(_) | Command::Mcp(_) | Command::Serve(_)) {
        folders::remove_drafts(&globals.home);
    }
    match cli.command {
        Command::Run(command) => return command.run(globals).await,
        Command::Verify(command) => return command.run(globals),
        Command::Eval(command) => return command.run(globals).await,
        Command::Macro(command) => return command.run(globals).await,
        Command::Tool(command) => return command.run(globals).await,
        Command::Tasks(command) => return command.run(globals).await,
        Command::Mcp(command) => command.run(globals).await?,
        Command::Serve(arguments) => serve::run(*arguments, globals).await?,
        Command::Schedule(command) => command.run(globals).await?,
        Command::Doctor(command) => return command.run(globals).await,
        Command::Tools(command) => command.run(globals)?,
        Command::Runs(command) => command.run(globals)?,
        Command::Notes(command) => command.run(globals)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Names a file that a command has written.
fn print_path(globals: &Globals, path: &std::path::Path) {
    let path = path.to_string_lossy();
    if globals.json { terminal::json(&serde_json::json!({ "path": path })) } else { terminal::result(&path) }
}
