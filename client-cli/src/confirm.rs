//! Keeps an agent from acting as the owner by accident. It may have inherited a terminal, but it does not type there.

use std::io::{BufRead, BufReader, IsTerminal, Write};

use phoned_proto::{Error, Named, Reason, Result};

use crate::cli::{Command, Driving};
use crate::guard::GuardCommand;
use crate::owner::{AllowedCommand, Owner, SecretCommand, TokenCommand};

/// Lets `command` have the owner's token. One that could loosen the owner's control needs a typed "yes".
pub fn as_owner(command: &Command, driving: &Driving) -> Result<()> {
    let refused = |message| Error::new(Reason::Forbidden, message, "ask the phone's owner to run this");
    if !std::io::stdin().is_terminal() && !std::io::stderr().is_terminal() {
        return Err(refused("acting as the owner needs a terminal"));
    }
    match loosening(command, driving) {
        Some(what) if !is_confirmed(&what).unwrap_or(false) => {
            Err(refused("that was not confirmed: only the word yes, typed at the terminal, does that"))
        }
        _ => Ok(()),
    }
}

/// Completes "As the phone's owner, ...?". `None` for a command that only looks, or takes something away from agents.
fn loosening(command: &Command, driving: &Driving) -> Option<String> {
    Some(match command {
        Command::Status | Command::Device | Command::Unlock | Command::Phone(_) | Command::Completions { .. } => {
            return None;
        }
        Command::Owner(verb) => match verb {
            Owner::Pause
            | Owner::Log { .. }
            | Owner::Token(TokenCommand::List | TokenCommand::Revoke { .. })
            | Owner::Secret(SecretCommand::List)
            | Owner::Allowed(AllowedCommand::List | AllowedCommand::Withdraw { .. }) => return None,
            Owner::Resume => "let agents read and drive it again".to_owned(),
            Owner::Token(TokenCommand::Create { name, access }) => {
                let rules: Vec<_> = driving.allow.iter().map(|rule| rule.name()).collect();
                let unasked = if rules.is_empty() { "no rule".to_owned() } else { rules.join(", ") };
                format!("make the token {name}, with {} access and {unasked} granted", access.name())
            }
            Owner::Secret(SecretCommand::Set { name }) => match driving.apps.join(", ") {
                apps if apps.is_empty() => format!("store the secret {name}, for agents to type where you approve"),
                apps => format!("let agents type the secret {name} into {apps} unasked"),
            },
            Owner::Secret(SecretCommand::Delete { name }) => format!("forget the secret {name}, and stop masking it"),
        },
        Command::Guard(GuardCommand::Adb { .. }) => "run the real adb, around every rule".to_owned(),
        Command::Setup(arguments) if arguments.undo => {
            "remove the companion app, and with it your countdown, Pause and the mark of who is reading".to_owned()
        }
        Command::Setup(_) | Command::Doctor(_) => {
            "let this repair the companion app, and switch it on if it is off".to_owned()
        }
        Command::StopDaemon => "stop the daemon, whoever is driving".to_owned(),
        _ => "run this with your own access, which neither Pause nor the private rule keeps out".to_owned(),
    })
}

/// The answer comes from the terminal itself, never from a pipe.
fn is_confirmed(what: &str) -> std::io::Result<bool> {
    let question = format!("As the phone's owner, {}? Type yes: ", phoned_proto::text::one_line(what));
    let mut answer = String::new();
    if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        write!(std::io::stderr(), "{question}")?;
        std::io::stdin().read_line(&mut answer)?;
    } else {
        let mut terminal = std::fs::OpenOptions::new().read(true).write(true).open("/dev/tty")?;
        write!(terminal, "{question}")?;
        BufReader::new(terminal).read_line(&mut answer)?;
    }
    Ok(answer.trim().eq_ignore_ascii_case("yes"))
}
