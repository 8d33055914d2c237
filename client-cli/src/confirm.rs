//! Keeps an agent from acting as the owner by accident. It may have inherited a terminal, but it does not type there.

use std::io::{BufRead, BufReader, IsTerminal, Write};

use phoned_proto::client::Address;
use phoned_proto::text::{one_line, quoted};
use phoned_proto::{Error, Home, Named, Reason, Result};

use crate::approvals::ApprovalVerb;
use crate::cli::{Command, Driving};
use crate::guard::GuardCommand;
use crate::owner::{AllowedCommand, Owner, SecretCommand};
use crate::steering::{SteeringVerb, TaskCommand};
use crate::tokens::{self, TokenCommand};

/// This machine's daemon, with the owner's token for `command`. One that could loosen the owner's control needs a typed "yes".
pub fn local_owner(command: &Command, driving: &Driving) -> Result<Address> {
    let refused = |message| Error::new(Reason::Forbidden, message, "ask the phone's owner to run this");
    if !std::io::stdin().is_terminal() && !std::io::stderr().is_terminal() {
        return Err(refused("acting as the owner needs a terminal"));
    }
    match loosening(command, driving) {
        Some(what) if !is_confirmed(&what).unwrap_or(false) => {
            Err(refused("that was not confirmed: only the word yes, typed at the terminal, does that"))
        }
        _ => Home::from_env().map(Address::LocalOwner),
    }
}

/// Completes "As the phone's owner, ...?". `None` for a command that only looks, or takes something away from agents.
fn loosening(command: &Command, driving: &Driving) -> Option<String> {
    Some(match command {
        Command::Status { .. }
        | Command::Device
        | Command::Unlock
        | Command::Phone(_)
        | Command::Completions { .. } => {
            return None;
        }
        Command::Owner(verb) => match verb {
            Owner::Pause
            | Owner::Log(_)
            | Owner::Approval(ApprovalVerb::Deny { .. })
            | Owner::Steering(SteeringVerb::Evict { all: true, .. })
            | Owner::Steering(SteeringVerb::Tasks { command: Some(TaskCommand::Stop { .. }), .. })
            | Owner::Token(TokenCommand::List | TokenCommand::Revoke { .. })
            | Owner::Secret(SecretCommand::List)
            | Owner::Allowed(AllowedCommand::List | AllowedCommand::Withdraw { .. }) => return None,
            Owner::Resume => "let agents read and drive it again".to_owned(),
            Owner::Approval(ApprovalVerb::Approve { id, for_task, always, dont_ask }) => match () {
                () if *for_task => format!("approve the request {id}, and its like for the rest of that task"),
                () if *always => format!("approve the request {id}, and always allow its control"),
                () if *dont_ask => "let agents take the phone with no countdown for an hour".to_owned(),
                () => format!("approve the request {id}"),
            },
            Owner::Approval(ApprovalVerb::Answer { text, .. }) | Owner::Steering(SteeringVerb::Talk { text, .. }) => {
                format!("tell an agent {}", quoted(text))
            }
            Owner::Steering(SteeringVerb::MoveUp { who }) => format!("let {who} go next"),
            // An agent could clear its own way to the phone.
            Owner::Steering(SteeringVerb::Evict { who, .. }) => {
                format!("evict {}", who.as_deref().unwrap_or("the driver"))
            }
            Owner::Approval(ApprovalVerb::Approvals { .. }) => "read what every agent asks of you".to_owned(),
            Owner::Steering(SteeringVerb::Tasks { .. }) => "read every agent's tasks".to_owned(),
            Owner::Token(TokenCommand::Create(arguments)) => {
                let token = arguments.token(driving);
                let unasked = if token.allow.is_empty() { " and no rule granted" } else { "" };
                format!(
                    "make the token {}, with {} access{unasked}{}",
                    token.name,
                    token.access().name(),
                    tokens::terms(&token)
                )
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
        Command::Setup(arguments) if arguments.listens() == Some(true) => {
            "let agents that have your leave hear and answer your notifications, even while the phone is locked"
                .to_owned()
        }
        Command::Setup(arguments) if arguments.listens() == Some(false) => {
            "turn the notification listener off, and repair the companion app".to_owned()
        }
        Command::Setup(_) | Command::Doctor(_) => {
            "let this repair the companion app, and switch it on if it is off".to_owned()
        }
        Command::Console(_) => "open the console, from which agents' payments and messages can be approved".to_owned(),
        Command::StopDaemon => "stop the daemon, whoever is driving".to_owned(),
        _ => "run this with your own access, which neither Pause nor the private rule keeps out".to_owned(),
    })
}

/// The answer comes from the terminal itself, never from a pipe.
fn is_confirmed(what: &str) -> std::io::Result<bool> {
    let question = format!("As the phone's owner, {}? Type yes: ", one_line(what));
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
