//! `phonectl setup`: from a phone that has just been plugged in, or not even that, to a first read.

mod archive;
mod link;

use std::io::IsTerminal;
use std::path::PathBuf;

use archive::Archive;
use clap::Args;
use phoned_proto::client::{Address, Client, doctor};
use phoned_proto::v1::{Grade, ReadScreenRequest, RemoveCompanionRequest, SetUpCompanionRequest, StopDaemonRequest};
use phoned_proto::{Error, Named, Reason, Result};
use serde_json::json;

use crate::guard::{Options, shim};
use crate::output::Output;

#[derive(Args)]
pub struct SetupArgs {
    #[command(flatten)]
    wireless: link::Wireless,
    /// Also place the phone's release archive in its Download folder, and print the line to paste in Termux
    #[arg(long, value_name = "FILE")]
    archive: Option<PathBuf>,
    /// Install the adb guard without asking
    #[arg(long)]
    guard: bool,
    /// Do not offer the adb guard
    #[arg(long, conflicts_with = "guard")]
    no_guard: bool,
    /// Turn on the notification listener, which is off at first. Only the phone's owner may
    #[arg(long)]
    notifications: bool,
    /// Turn it off again
    #[arg(long, conflicts_with = "notifications")]
    no_notifications: bool,
    /// Take the companion app and the daemon's files off the phone again. Only its owner may
    #[arg(long, conflicts_with_all = ["archive", "guard", "no_guard", "notifications", "no_notifications"])]
    pub undo: bool,
}

impl SetupArgs {
    pub fn listens(&self) -> Option<bool> {
        (self.notifications || self.no_notifications).then_some(self.notifications)
    }
}

/// What has been done. In words each step is printed at once, since the next may be a long wait.
struct Steps {
    out: Output,
    done: Vec<String>,
}

impl Steps {
    fn note(&mut self, step: impl Into<String>) {
        let step = step.into();
        if !self.out.json {
            self.out.show(&step, || step.clone());
        }
        self.done.push(step);
    }
}

pub async fn run(arguments: SetupArgs, options: &Options<'_>) -> Result<()> {
    let archive = arguments.archive.as_deref().map(Archive::open).transpose()?;
    let mut steps = Steps { out: options.out, done: Vec::new() };
    let was_running = Client::connect(options.address, options.agent).await.is_ok();
    let client = Client::connect_or_start(options.address, options.agent).await?;

    link::establish(&client, &arguments.wireless, options, &mut steps).await?;
    if arguments.undo {
        let removal = client.device().remove_companion(RemoveCompanionRequest {}).await?.into_inner();
        removal.steps.into_iter().for_each(|step| steps.note(step));
        options.out.show(&json!({ "steps": steps.done }), String::new);
        return Ok(());
    }
    let request = SetUpCompanionRequest { notifications: arguments.listens() };
    let companion = client.device().set_up_companion(request).await?.into_inner();
    companion.steps.into_iter().for_each(|step| steps.note(step));
    steps.note(first_read(&client, options.out).await?);
    offer_guard(&arguments, options, &mut steps)?;

    let Some(archive) = archive else {
        options.out.show(&json!({ "steps": steps.done }), String::new);
        return Ok(());
    };
    steps.note(archive.place(&client, options).await?);
    // The companion serves one daemon, and that is to be the phone's own.
    if !was_running && client.device().stop_daemon(StopDaemonRequest {}).await.is_ok() {
        steps.note("stopped the daemon here, so that the phone's own can take over");
    } else {
        steps.note("a phone has one daemon, so first end this one with `phonectl stop-daemon`");
    }
    let paste = archive.line_to_paste();
    options
        .out
        .show(&json!({ "steps": steps.done, "paste": paste }), || format!("then paste this in Termux:\n{paste}"));
    Ok(())
}

/// Says that the screen was read, and nothing of what is on it.
async fn first_read(client: &Client, out: Output) -> Result<String> {
    match client.screen().read_screen(ReadScreenRequest::default()).await.map_err(Error::from) {
        Ok(read) => {
            let read = read.into_inner();
            read.owner_messages.iter().for_each(|message| out.progress(&message.to_text()));
            let screen = read.screen.unwrap_or_default();
            Ok(format!("read the screen through the {}: {} elements", screen.channel().name(), screen.elements.len()))
        }
        // As when this runs in Termux, which is in front and is denied.
        Err(error) if matches!(error.reason, Reason::AppDenied | Reason::RateLimited) => {
            Ok("read the screen, which shows an app that is withheld from agents".to_owned())
        }
        Err(error) if matches!(error.reason, Reason::Paused | Reason::OwnerBusy) => {
            Ok("did not read the screen, which the owner has hidden for now".to_owned())
        }
        Err(error) => Err(error),
    }
}

fn offer_guard(arguments: &SetupArgs, options: &Options, steps: &mut Steps) -> Result<()> {
    const WHAT: &str = "makes `adb` here obey the lease and the rules";
    let is_on_offer = !arguments.no_guard && doctor::guard().grade() == Grade::Warn;
    let is_accepted =
        || ask(&format!("The guard {WHAT}. Install it? [y/N]")).is_some_and(|answer| answer.starts_with(['y', 'Y']));
    if arguments.guard || (is_on_offer && is_at_terminal() && !options.out.json && is_accepted()) {
        steps.note(shim::install(None, options)?.1);
    } else if is_on_offer {
        steps.note(format!("the guard {WHAT}; `phonectl guard install` adds it"));
    }
    Ok(())
}

fn is_at_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// `None` if there is no answer.
fn ask(question: &str) -> Option<String> {
    eprint!("{question} ");
    let answer = std::io::stdin().lines().next()?.ok()?;
    Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty())
}

fn is_local(address: &Address) -> bool {
    !matches!(address, Address::Remote(_))
}
