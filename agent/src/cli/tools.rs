//! `phone-agent tools` and `tool`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use phoned_proto::client::{ApprovalWait, Session, default_agent_name};
use phoned_proto::text::one_line;
use phoned_proto::v1::AcquireLeaseRequest;
use phoned_proto::{Error, Result};
use serde_json::{Value, json};

use super::terminal::{self, Terminal};
use super::{Globals, Grants};
use crate::event::Event;
use crate::outcome::RunOutcome;
use crate::record::RunRecord;
use crate::speaker::{Heard, Words};
use crate::tools::{CORE, Context, Effect, PACKS, Pack, Tool, ToolOutput, Toolbox};
use crate::{files, task};

#[derive(clap::Args)]
pub struct ToolsArgs {
    /// Only this pack [default: all of them; with --json, core]
    #[arg(long, value_name = "NAME")]
    pack: Option<String>,
    /// As the tables of the manual
    #[arg(long)]
    markdown: bool,
}

impl ToolsArgs {
    pub fn run(self, globals: &Globals) -> Result<()> {
        if globals.json {
            let pack = Pack::named(self.pack.as_deref().unwrap_or(CORE))?;
            terminal::json(&pack.tools.iter().map(Tool::definition).collect());
            return Ok(());
        }
        let packs = self.pack.map_or(Ok(PACKS.iter().collect()), |name| Pack::named(&name).map(|pack| vec![pack]))?;
        for (index, pack) in packs.into_iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            let row = |tool: &Tool| [tool.signature(), tool.effect.name().to_owned(), tool.description.to_owned()];
            if self.markdown {
                let heading = format!(
                    "{gap}## {}\n\n{}.\n\n| Tool | Effect | Does |\n|---|---|---|",
                    pack.name, pack.description
                );
                terminal::result(&heading);
                for [signature, effect, description] in pack.tools.iter().map(row) {
                    terminal::result(&format!("| `{signature}` | {effect} | {} |", description.replace('|', "\\|")));
                }
            } else {
                terminal::result(&format!("{gap}{}: {}", pack.name, pack.description));
                terminal::table(&["TOOL", "EFFECT", "DOES"], pack.tools.iter().map(|tool| row(tool).into()).collect());
            }
        }
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct ToolArgs {
    /// As `phone-agent tools` lists it
    name: String,
    /// Its arguments, such as '{"target": "Wi-Fi"}'
    #[arg(long, default_value = "{}", value_name = "JSON")]
    args: String,
    /// Where to write a picture [default: screenshot.png in PHONED_HOME]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Wait this long for the owner's approval, then fail with APPROVAL_PENDING and leave the question up
    #[arg(long, value_name = "SECONDS", conflicts_with_all = ["allow", "apps"])]
    approval_wait: Option<u32>,
    #[command(flatten)]
    grants: Grants,
}

impl ToolArgs {
    pub async fn run(self, globals: &Globals) -> Result<ExitCode> {
        let tool = Tool::named(&self.name)?;
        let arguments: Value = serde_json::from_str(&self.args).map_err(|error| {
            Error::invalid(format!("--args is not JSON: {error}"), r#"write it like --args '{"target": "Wi-Fi"}'"#)
        })?;
        let arguments = tool.conform(&arguments)?;
        let request = task::lease_request(tool.name, &self.grants.allow, &self.grants.apps)?;
        // The same name as phonectl's, so that a lease from `phonectl lock` serves for many calls.
        let client = globals.connect(&default_agent_name()).await?;
        let wait = self.approval_wait.map(|seconds| ApprovalWait::For(Duration::from_secs(seconds.into())));
        let client = wait.map(|wait| client.with_approval_wait(wait)).unwrap_or(client);
        let operator = Arc::new(Terminal { shows_steps: false });
        let mut context = Context::new(client.clone(), globals.home.clone(), operator, Toolbox::new(&[], false)?);
        if tool.name == "recall" {
            let events = RunRecord::find(&globals.home, "latest").map(|record| record.events).unwrap_or_default();
            context.results.lock().extend(events.into_iter().filter_map(|event| match event {
                Event::Step(step) => Some((step.step, step.outcome.text)),
                _ => None,
            }));
        }

        let stop = terminal::stop_signal()?;
        let asks_without_lease = tool.effect == Effect::Act && tool.is_off_screen;
        let has_grants = !self.grants.apps.is_empty() || !self.grants.allow.is_empty() && !asks_without_lease;
        context.allow.clone_from(&request.allow);
        // Grants are for this call alone. Without any, the lease from `phonectl lock` serves as it is, note and rules.
        let mut session = match has_grants {
            true => Session::exclusive(&client, request),
            false => Session::shared(&client, AcquireLeaseRequest::default()),
        };
        let work = async {
            if has_grants || tool.drives() {
                session.acquire(None, |queued| terminal::progress(&one_line(&format!("waiting: {queued}")))).await?;
                context.lease.clone_from(&session.lease().id);
            }
            let on_asked = |asking: &str| terminal::progress(&format!("waiting: {asking}"));
            client.noting_approvals(tool.call(&context, &arguments), on_asked).await
        };
        let called = stop.run_until_cancelled(work).await;
        let mut last_words = session.end_unless_pending(called.as_ref().and_then(|called| called.as_ref().err())).await;
        match called {
            Some(Ok(output)) => self.print(output.with_messages(last_words), globals).map(|()| ExitCode::SUCCESS),
            Some(Err(error)) => {
                if globals.json {
                    terminal::json(&error.to_json());
                }
                last_words.retain(|message| !error.owner_messages().contains(message));
                last_words.iter().for_each(|message| terminal::progress(&message.to_text()));
                Err(error)
            }
            None => Ok(RunOutcome::Interrupted.exit_code().into()),
        }
    }

    fn print(&self, output: ToolOutput, globals: &Globals) -> Result<()> {
        let words = Heard::default().only_new(output.words);
        let default = (!globals.json).then(|| globals.home.folder().join("screenshot.png"));
        let saved = self.output.clone().or(default).zip(output.png.as_ref());
        if let Some((path, png)) = &saved {
            files::write_private(path, png)?;
        }
        if globals.json {
            let words: Vec<_> = words.iter().map(|said| json!({ "from": said.from, "text": said.text })).collect();
            let png = output.png.as_ref().map(|png| BASE64_STANDARD.encode(png));
            terminal::json(&json!({ "text": output.text, "screen": output.screen, "words": words, "png": png }));
            return Ok(());
        }
        terminal::result(&output.text);
        saved.iter().for_each(|(path, _)| terminal::result(&format!("[saved as {}]", path.display())));
        for Words { from, text, .. } in &words {
            terminal::result(&format!("[the {} says: {}]", from.name(), phoned_proto::text::quoted(text)));
        }
        Ok(())
    }
}
