//! The owner's verbs, and among them Pause, secrets and allowed controls.

use std::io::IsTerminal;

use clap::Subcommand;
use phoned_proto::client::Client;
use phoned_proto::text::quoted;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};

use crate::act::read_stdin;
use crate::approvals::{self, ApprovalVerb};
use crate::cli::Driving;
use crate::journal::{self, LogArgs};
use crate::output::{Output, clause, lines};
use crate::steering::{self, SteeringVerb};
use crate::time::local_time;
use crate::tokens::{self, TokenCommand};

#[derive(Subcommand)]
pub enum Owner {
    /// Pause all driving and hide the screen, as the banner's button does
    Pause,
    /// End a Pause, the five minutes after "I'm busy", and the minute after an eviction (owner)
    Resume,
    #[command(flatten)]
    Approval(ApprovalVerb),
    #[command(flatten)]
    Steering(SteeringVerb),
    /// Show what agents read and did, and what the owner did
    Log(LogArgs),
    /// Make, list and revoke tokens for remote agents (owner)
    #[command(subcommand)]
    Token(TokenCommand),
    /// Keep values that agents can type as {{secret:NAME}} but not read
    #[command(subcommand)]
    Secret(SecretCommand),
    /// List and withdraw the answers "Always allow this control in this app" (owner)
    #[command(subcommand)]
    Allowed(AllowedCommand),
}

#[derive(Subcommand)]
pub enum AllowedCommand {
    /// List the controls, each with its id
    List,
    /// Have a control ask again
    Withdraw { id: u32 },
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Store a secret, read from the terminal or standard input. --app binds it to those apps; elsewhere, typing it asks (owner)
    Set { name: String },
    /// List the secrets' names
    List,
    /// Forget a secret (owner)
    Delete { name: String },
}

pub async fn run(client: &Client, command: Owner, driving: &Driving, out: Output) -> Result<()> {
    let mut owner = client.owner();
    match command {
        Owner::Pause => out.show(owner.pause(PauseRequest {}).await?.get_ref(), || "paused".to_owned()),
        Owner::Resume => out.show(owner.resume(ResumeRequest {}).await?.get_ref(), || "resumed".to_owned()),
        Owner::Approval(verb) => approvals::run(client, verb, out).await?,
        Owner::Steering(verb) => steering::run(client, verb, out).await?,
        Owner::Log(arguments) => journal::run(client, arguments, out).await?,
        Owner::Token(command) => tokens::run(client, command, driving, out).await?,
        Owner::Secret(SecretCommand::Set { name }) => {
            let value = match std::io::stdin().is_terminal() {
                true => rpassword::prompt_password("Value: ")
                    .map_err(|error| Error::invalid(error.to_string(), "pipe the value in"))?,
                false => read_stdin()?,
            };
            if value.trim().chars().count() < 8 {
                out.progress(
                    "a short secret is also masked where it occurs by chance, as in a date, which can give it away",
                );
            }
            let request =
                SetSecretRequest { secret: Some(Secret { name: name.clone(), apps: driving.apps.clone() }), value };
            out.show(owner.set_secret(request).await?.get_ref(), || {
                format!("agents can now type {{{{secret:{name}}}}}")
            });
        }
        Owner::Secret(SecretCommand::List) => {
            let listed = owner.list_secrets(ListSecretsRequest {}).await?.into_inner();
            out.show(&listed, || {
                lines(
                    &listed.secrets,
                    |secret| format!("{}{}", secret.name, clause("bound to", &secret.apps)),
                    "there are no secrets",
                )
            });
        }
        Owner::Secret(SecretCommand::Delete { name }) => {
            out.show(owner.delete_secret(DeleteSecretRequest { name }).await?.get_ref(), || "deleted".to_owned())
        }
        Owner::Allowed(AllowedCommand::List) => {
            let listed = owner.list_allowed_controls(ListAllowedControlsRequest {}).await?.into_inner();
            out.show(&listed, || lines(&listed.controls, allowed_control, "no control is always allowed"));
        }
        Owner::Allowed(AllowedCommand::Withdraw { id }) => {
            let withdrawn = owner.withdraw_allowed_control(WithdrawAllowedControlRequest { id }).await?;
            out.show(withdrawn.get_ref(), || "withdrawn".to_owned())
        }
    }
    Ok(())
}

fn allowed_control(control: &AllowedControl) -> String {
    let under = if control.context.is_empty() { String::new() } else { format!(" under {}", quoted(&control.context)) };
    let AllowedControl { id, package, label, created, .. } = control;
    format!(
        "{id}  {package}  {}{under}{}; since {}",
        quoted(label),
        clause("up to", &control.up_to),
        local_time(created)
    )
}
