//! The daemon that owns one Android phone, and lets agents read and drive it over gRPC.
//!
//! Imports point down this list: `rpc`, `ops`, `gate`, `privacy`, `owner`, `lease`, `device`, `screen`, `store`.
//! `docs/architecture.md` says what each holds.

mod daemon;
mod device;
mod gate;
mod inspect;
mod lease;
mod ops;
mod owner;
mod privacy;
mod rpc;
mod screen;
mod store;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use phoned_proto::client::ALREADY_RUNNING;
use phoned_proto::text::printable;
use phoned_proto::{Error, Home, Result};
use store::config::Config;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lets agents read and drive an Android phone over gRPC.
///
/// Flags override the environment, which overrides config.toml in PHONED_HOME.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    config: Config,
    /// Log each call
    #[arg(long, short, env = "PHONED_VERBOSE", value_parser = clap::builder::FalseyValueParser::new())]
    verbose: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show a saved `uiautomator dump` as an agent would see it
    Inspect(inspect::Inspect),
    /// Check config.toml and rules.toml, and start nothing
    Check,
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        report(&error);
        ExitCode::FAILURE
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    if let Some(Command::Inspect(inspect)) = &cli.command {
        // A reader that has gone, such as `head`, is no error.
        let _ = writeln!(std::io::stdout(), "{}", inspect.run()?);
        return Ok(ExitCode::SUCCESS);
    }
    let home = Home::from_env()?;
    let config = store::LiveConfig::open(home.config(), cli.config)?;
    if let Some(Command::Check) = cli.command {
        return store::Rulebook::open(home.rules()).map(|_| ExitCode::SUCCESS);
    }
    let Some(_lock) = daemon::claim_home(&home)? else {
        let message = format!("a daemon is running in {} already", home.folder().display());
        report(&Error::invalid(message, "stop it with `phonectl stop-daemon`, or give this one its own PHONED_HOME"));
        return Ok(ExitCode::from(ALREADY_RUNNING));
    };
    // Only the daemon's own lines: a library's may have a header, and so a token, in them.
    let own_lines = Targets::new().with_target("phoned", if cli.verbose { Level::DEBUG } else { Level::INFO });
    let format = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    tracing_subscriber::registry().with(format).with(own_lines).init();
    daemon::run(&home, config).map(|()| ExitCode::SUCCESS)
}

fn report(error: &Error) {
    eprintln!("error: {}\nhint: {}", printable(&error.message), printable(&error.hint));
}
