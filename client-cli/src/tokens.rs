//! `token`.

use base64::Engine;
use clap::{Args, Subcommand};
use phoned_proto::client::Client;
use phoned_proto::v1::*;
use phoned_proto::{Named, Result};
use serde_json::json;

use crate::cli::{Driving, named};
use crate::output::{Output, clause, lines};
use crate::time::{self, local_time};

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token, and print the line that sets up a client. --allow, --app and --deny-app apply to the token
    Create(CreateArgs),
    /// List the tokens, with their limits and what they have spent
    List,
    /// End a token, with its lease and its streams
    Revoke { name: String },
}

#[derive(Args)]
pub struct CreateArgs {
    name: String,
    #[arg(long, default_value = "drive", value_parser = named::<Access>())]
    access: Access,
    /// The most that it may pay in 24 hours without asking, such as '$20'
    #[arg(long, value_name = "SUM", value_parser = sum)]
    max_amount: Option<String>,
    /// Pay, write to or call only this person or number without asking. Give it once for each
    #[arg(long = "to", value_name = "RECIPIENT")]
    recipients: Vec<String>,
    /// Its rules hold only in this app, and elsewhere it asks
    #[arg(long = "in", value_name = "PACKAGE", value_delimiter = ',')]
    within: Vec<String>,
    /// End it after this long, or at this time: 12h, 7d or 2026-03-01
    #[arg(long, value_name = "TIME", value_parser = time::future)]
    expires: Option<jiff::Timestamp>,
}

/// In double quotes, a shell makes nothing of "$5", and nothing must not pass for no limit.
fn sum(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("it is empty; put a sum that has a $ in single quotes"),
        text => Ok(text.to_owned()),
    }
}

impl CreateArgs {
    pub fn token(&self, driving: &Driving) -> Token {
        let (max_amount, recipients) = (self.max_amount.clone().unwrap_or_default(), self.recipients.clone());
        Token {
            name: self.name.clone(),
            access: self.access.into(),
            allow: driving.rules(),
            apps: Some(driving.app_filter()),
            limits: Some(GrantLimits { max_amount, recipients, apps: self.within.clone() }),
            expires: self.expires.map(|expires| expires.to_string()).unwrap_or_default(),
            ..Token::default()
        }
    }
}

pub async fn run(client: &Client, command: TokenCommand, driving: &Driving, out: Output) -> Result<()> {
    match command {
        TokenCommand::Create(arguments) => create(client, arguments.token(driving), out).await?,
        TokenCommand::List => {
            let listed = client.owner().list_tokens(ListTokensRequest {}).await?.into_inner();
            let line = |token: &Token| {
                let (made, spent) = (local_time(&token.created), clause("spent in 24 h:", &token.spent));
                format!("{}  {}; made {made}{}{spent}", token.name, token.access().name(), terms(token))
            };
            out.show(&listed, || lines(&listed.tokens, line, "there are no tokens"));
        }
        TokenCommand::Revoke { name } => {
            out.show(client.owner().revoke_token(RevokeTokenRequest { name }).await?.get_ref(), || "revoked".to_owned())
        }
    }
    Ok(())
}

async fn create(client: &Client, token: Token, out: Output) -> Result<()> {
    // An owner's is never the default, or every agent on that client would act as the owner.
    let flag = if token.access() == Access::Owner { "" } else { " --default-if-none" };
    let token_name = token.name.clone();
    let made = client.owner().create_token(CreateTokenRequest { token: Some(token) }).await?.into_inner();
    // With the token's name in it, so that a second token for the same phone does not replace the first.
    let (name, url) = (format!("{}-{token_name}", made.phone_name), made.url.replace('\'', ""));
    let name = shlex::try_quote(&name).unwrap_or_default();
    let mut line = format!("phonectl phone add {name} --url '{url}'{flag} --token {}", made.secret);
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

/// Its rules and all that bounds it, each after a semicolon.
pub fn terms(token: &Token) -> String {
    let (apps, rules) = (token.apps.clone().unwrap_or_default(), token.allow().map(Named::name).collect::<Vec<_>>());
    let limits = token.limits.iter().flat_map(GrantLimits::terms).map(|term| format!("; {term}")).collect();
    let expiry = match token.expires.parse::<jiff::Timestamp>() {
        Ok(time) if time <= jiff::Timestamp::now() => format!("; EXPIRED {}", local_time(&token.expires)),
        Ok(_) => format!("; expires {}", local_time(&token.expires)),
        Err(_) => String::new(),
    };
    [clause("allows", &rules), limits, clause("only", &apps.only), clause("never", &apps.deny), expiry].concat()
}
