//! `phonectl`: parse, call, print. Every rule lives in the daemon.

mod act;
mod approvals;
mod cli;
mod confirm;
mod console;
mod doctor;
mod driver;
mod files;
mod guard;
mod journal;
mod lease;
mod notifications;
mod output;
mod owner;
mod phones;
mod read;
mod setup;
mod shell;
mod status;
mod steering;
mod steps;
mod target;
mod time;
mod tokens;
mod transfer;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use driver::Driver;
use output::Output;
use phoned_proto::client::{Address, Client, default_agent_name};
use phoned_proto::{Error, Result};

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    let out = Output { json: cli.json };
    run(cli, out).await.unwrap_or_else(|error| out.fail(&error))
}

async fn run(cli: Cli, out: Output) -> Result<ExitCode> {
    if let Command::Completions { shell } = cli.command {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Cli::command(), "phonectl", &mut script);
        output::write(&script);
        return Ok(ExitCode::SUCCESS);
    }
    // Ignoring it would let through what the caller meant to be asked about.
    let takes_effect = match &cli.command {
        Command::Act(act) => act.takes_effect(),
        Command::Notifications(arguments) => matches!(arguments.verb, Some(notifications::Verb::Press { .. })),
        _ => false,
    };
    if cli.driving.effect.is_some() && !takes_effect {
        let hint = "give it to a verb that touches, types, sets, presses or opens; with `do`, put it inside its step";
        return Err(Error::invalid("this command takes no --effect", hint));
    }
    if let Command::Console(arguments) = &cli.command {
        return console::run(arguments, console::phones(&cli, out).await?, out).await;
    }
    // Nobody else can undo setup or switch the listener, so these act as the owner without being told to.
    let is_owners =
        cli.owner || matches!(&cli.command, Command::Setup(setup) if setup.undo || setup.listens().is_some());
    let address = match Address::choose(cli.phone.as_deref()) {
        Ok(chosen) if is_owners && chosen.is_local() => Ok(confirm::local_owner(&cli.command, &cli.driving)?),
        chosen => chosen,
    };
    let agent = cli.agent.unwrap_or_else(default_agent_name);
    // To the doctor, an address that cannot be chosen is a finding.
    if let Command::Doctor(arguments) = cli.command {
        return doctor::run(address, &agent, arguments, &cli.driving, out).await;
    }
    let address = address?;
    let options =
        guard::Options { address: &address, agent: &agent, phone: cli.phone.as_deref(), driving: &cli.driving, out };
    let connect = || Client::connect_or_start(&address, &agent);
    let driver = async || connect().await.map(|client| Driver::new(client, &cli.driving, out));
    match cli.command {
        Command::Read(_) if cli.driving.app_filter() != Default::default() => {
            return Err(Error::invalid(
                "--app and --deny-app apply to a lease, and reading takes none",
                "give them to `phonectl lock` first",
            ));
        }
        Command::Read(command) if command.is_of_background() => {
            read::run(&connect().await?.onlooker_of_background().await?, command, out).await?
        }
        Command::Read(command) => read::run(&connect().await?, command, out).await?,
        Command::Act(command) => {
            let driver = driver().await?;
            driver.run(act::run(&driver, command, cli.driving.effect.unwrap_or_default())).await?
        }
        Command::Lock { background, command } => {
            let client = connect().await?;
            let driver = Driver::new(if background { client.in_background() } else { client }, &cli.driving, out);
            return lease::lock(&driver, &cli.driving, &command, cli.phone.as_deref()).await;
        }
        Command::Shell(arguments) => {
            let driver = driver().await?;
            return driver.run(shell::run(&driver, arguments)).await;
        }
        Command::Files(verb) => {
            let driver = driver().await?;
            driver.run(files::run(&driver, verb)).await?
        }
        Command::Notifications(arguments) => notifications::run(&driver().await?, arguments, &cli.driving).await?,
        Command::Guard(_) if cli.driving.request_id.is_some() => {
            let hint = "give each line its own id, with `phonectl shell --request-id`";
            return Err(Error::invalid("the guard cannot tell which command a request id is for", hint));
        }
        Command::Guard(_) if cli.driving.approval_wait.is_some() => {
            let hint = "leave it out, or use `phonectl shell --approval-wait`";
            return Err(Error::invalid("adb cannot come back for an approval, so the guard always waits for it", hint));
        }
        Command::Guard(command) => return guard::run(command, options).await,
        Command::Unlock => lease::unlock(&connect().await?, out).await?,
        Command::Say { text } => {
            let driver = driver().await?;
            driver.conclude(lease::tell_owner(&driver, text, 0).await)?
        }
        Command::Ask { question, timeout } => {
            let driver = driver().await?;
            driver.conclude(lease::tell_owner(&driver, question, timeout).await)?
        }
        Command::Owner(command) => owner::run(&connect().await?, command, &cli.driving, out).await?,
        Command::Phone(command) => phones::run(command, out).await?,
        Command::Status { all: false } => status::status(&connect().await?, out).await?,
        Command::Status { all: true } => {
            let local = if cli.owner { confirm::local_owner(&cli.command, &cli.driving)? } else { Address::local()? };
            return Ok(status::of_all(phones::all(local)?, &agent, out).await);
        }
        Command::Device => status::device(&connect().await?, out).await?,
        Command::Setup(arguments) => setup::run(arguments, &options).await?,
        Command::StopDaemon => status::stop_daemon(&address, &agent, out).await?,
        Command::Completions { .. } | Command::Console(_) | Command::Doctor(_) => {}
    }
    Ok(ExitCode::SUCCESS)
}
