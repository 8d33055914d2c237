//! The owner's verbs: Pause, tokens, secrets, allowed controls and the journal.

use std::io::IsTerminal;

use base64::Engine;
use clap::Subcommand;
use phoned_proto::client::Client;
use phoned_proto::text::{one_line, quoted};
use phoned_proto::v1::*;
use phoned_proto::{Error, Named, Result};
use serde_json::json;

use crate::act::read_stdin;
use crate::cli::{Driving, named};
use crate::output::Output;

#[derive(Subcommand)]
pub enum Owner {
    /// Pause all driving and hide the screen, as the banner's button does
    Pause,
    /// End a Pause, or the five minutes after "I'm busy" (owner)
    Resume,
    /// Show what agents read and did, and what the owner did
    Log {
        /// How many entries, from the newest
        #[arg(short = 'n', long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
        limit: u32,
        /// Only this agent's or this token's
        #[arg(long, value_name = "NAME")]
        by: Option<String>,
    },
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
pub enum TokenCommand {
    /// Make a token, and print the line that sets up a client. --allow, --app and --deny-app apply to the token
    Create {
        name: String,
        #[arg(long, default_value = "drive", value_parser = named::<Access>())]
        access: Access,
    },
    /// List the tokens
    List,
    /// End a token, with its lease and its streams
    Revoke { name: String },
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
        Owner::Log { limit, by } => {
            let journal =
                owner.read_journal(ReadJournalRequest { limit, agent: by.unwrap_or_default() }).await?.into_inner();
            out.show(&journal, || lines(&journal.entries, entry, "the journal is empty"));
        }
        Owner::Token(TokenCommand::Create { name, access }) => {
            let token = Token {
                name,
                access: access.into(),
                allow: driving.rules(),
                apps: Some(driving.app_filter()),
                ..Default::default()
            };
            create_token(client, token, out).await?;
        }
        Owner::Token(TokenCommand::List) => {
            let listed = owner.list_tokens(ListTokensRequest {}).await?.into_inner();
            out.show(&listed, || lines(&listed.tokens, token, "there are no tokens"));
        }
        Owner::Token(TokenCommand::Revoke { name }) => {
            out.show(owner.revoke_token(RevokeTokenRequest { name }).await?.get_ref(), || "revoked".to_owned())
        }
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

async fn create_token(client: &Client, token: Token, out: Output) -> Result<()> {
    let made = client.owner().create_token(CreateTokenRequest { token: Some(token) }).await?.into_inner();
    let mut line = format!("phonectl phone add default --url '{}' --token {}", made.url.replace('\'', ""), made.secret);
    if !made.certificate.is_empty() {
        line = format!("{line} --cert {}", base64::prelude::BASE64_STANDARD.encode(&made.certificate));
    }
    out.progress("Run this line on the client. The token is not shown again.");
    if made.loopback_only {
        out.progress("The daemon listens only on loopback, so no other machine can reach it yet: start it with --listen tailscale, or --listen HOST:PORT.");
    }
    let mut report = json!(made);
    report["line"] = line.clone().into();
    out.show(&report, || line);
    Ok(())
}

fn lines<T>(items: &[T], line: impl Fn(&T) -> String, if_none: &str) -> String {
    if items.is_empty() {
        if_none.to_owned()
    } else {
        items.iter().map(|item| one_line(&line(item))).collect::<Vec<_>>().join("\n")
    }
}

fn clause(name: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!("; {name} {}", items.join(", ")) }
}

fn local_time(rfc3339: &str) -> String {
    let time = rfc3339.parse::<jiff::Timestamp>().map(|time| phoned_proto::time_zone::local().to_datetime(time));
    time.map_or_else(|_| rfc3339.to_owned(), |time| time.strftime("%F %T").to_string())
}

pub fn caller_name(token: &str, agent: &str) -> String {
    match (token, agent) {
        (_, "") => token.to_owned(),
        // An agent chooses its own name.
        ("local", _) if agent.eq_ignore_ascii_case("owner") => format!("local: {agent}"),
        ("local", _) => agent.to_owned(),
        _ => format!("{token}: {agent}"),
    }
}

fn entry(entry: &JournalEntry) -> String {
    let who =
        if entry.kind() == EntryKind::Owner { "OWNER".to_owned() } else { caller_name(&entry.token, &entry.agent) };
    let times = if entry.repeats == 0 { String::new() } else { format!(" ({} times)", u64::from(entry.repeats) + 1) };
    let failure = match (entry.kind(), entry.reason.as_str()) {
        (_, "") => String::new(),
        (EntryKind::Refusal, reason) => format!(", refused: {reason}"),
        (_, reason) => format!(", and after some input: {reason}"),
    };
    format!("{}  {who}  {}{failure}{times}", local_time(&entry.time), entry.text)
}

fn token(token: &Token) -> String {
    let (apps, rules) = (token.apps.clone().unwrap_or_default(), token.allow().map(Named::name).collect::<Vec<_>>());
    let limits = [clause("allows", &rules), clause("only", &apps.only), clause("never", &apps.deny)].concat();
    format!("{}  {}; made {}{limits}", token.name, token.access().name(), local_time(&token.created))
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
