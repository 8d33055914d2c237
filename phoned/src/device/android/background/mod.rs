//! The background display, which the companion's display process holds.
//!
//! Invariant: nothing here runs `input` or `am`, asks for a global action, or uses the input connection. Each of those
//! follows Android's top focus, which stays on the owner's screen.

mod input;
mod process;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::v1::Channel;
use phoned_proto::{Error, NEEDS_UNLOCK, Reason, Result};
use phoned_wire::background::{FROM_API, FROM_COMPANION, StartPlan};
use phoned_wire::{Tree, Window};
use process::DisplayProcess;
use tokio::sync::watch;
use tokio::time::timeout;

use super::companion::{self, Connection};
use super::display::{reading, screenshot_by};
use super::{Android, again_if_cut};
use crate::device::{
    Abilities, BackgroundHost, Display, Input, OpenDisplay, Permit, Reading, Screenshot, Sealed, TextInput, Upkeep,
    background_unavailable, no_background,
};

pub type Current = Arc<parking_lot::Mutex<Option<Arc<DisplayProcess>>>>;

const USE_MAIN_SCREEN: &str = "work on the main screen, without --background; if `phonectl lock` asked, unlock first";
/// How long an input on the main screen waits for the display process. The input would expire after a second.
const PLAN_TIMEOUT: Duration = Duration::from_millis(700);

#[async_trait]
impl BackgroundHost for Android {
    async fn check_background(&self) -> Result<()> {
        let service = self.service().await?;
        let no_companion = || background_unavailable("it needs the companion", "install it with `phonectl setup`");
        check_versions(&*service.ok_or_else(no_companion)?)?;
        let no_adb = |error: Error| background_unavailable(&format!("only adb may make one, and {error}"), &error.hint);
        self.adb.link().await.map(drop).map_err(no_adb)
    }

    async fn check_spares_background(&self, input: &Input) -> Result<()> {
        let Some(process) = self.background.lock().clone() else { return Ok(()) };
        let start = match input.clone() {
            Input::Stop(app) => Input::Launch { app, fresh: false },
            other => other,
        };
        let in_use = |why: &str| Error::new(Reason::AppInUse, why, "use another app, or try again later");
        let is_open = match timeout(PLAN_TIMEOUT, input::plan_start(&process, &start)).await {
            Ok(Ok(plan)) => plan.is_some_and(|plan| plan.is_open),
            // An app with no icon has no plan, and is known only if it is on show.
            Ok(Err(_)) => matches!(&start, Input::Launch { app, .. } if process.apps.lock().contains(&app.package)),
            Err(_) => return Err(in_use("the background display is too busy to say whether that app is open there")),
        };
        if is_open { Err(in_use("another agent is working in that app, on the background display")) } else { Ok(()) }
    }

    async fn open_background(&self, upkeep: &Upkeep) -> Result<Arc<dyn OpenDisplay>> {
        self.check_background().await?;
        Ok(DisplayProcess::start(self, upkeep).await?)
    }
}

impl Android {
    /// Takes out of a read of the main screen the toasts of apps that are only in the background.
    pub(super) fn drop_background_toasts(&self, tree: &mut Tree) {
        let Some(process) = self.background.lock().clone() else { return };
        let apps = process.apps.lock();
        tree.toasts.retain(|toast| !apps.contains(&toast.package) || has_window_of(&tree.windows, &toast.package));
    }
}

fn has_window_of(windows: &[Window], package: &str) -> bool {
    windows.iter().any(|window| window.package == package)
}

fn check_versions(service: &Connection) -> Result<()> {
    let welcome = &service.welcome;
    if welcome.api_level < FROM_API {
        let why = "before Android 14 a second display takes the owner's focus and keyboard";
        Err(background_unavailable(why, USE_MAIN_SCREEN))
    } else if welcome.app_version < FROM_COMPANION {
        Err(background_unavailable("the companion is too old", "update it with `phonectl setup`"))
    } else {
        Ok(())
    }
}

/// Whichever background display is open.
pub struct BackgroundScreen(pub(super) Arc<Android>);

impl BackgroundScreen {
    fn process(&self) -> Result<Arc<DisplayProcess>> {
        self.0.background.lock().clone().ok_or_else(no_background)
    }

    /// It may have been replaced by an older one since the display was made.
    async fn service(&self) -> Result<Arc<Connection>> {
        let service = self.0.service().await?.ok_or_else(companion::unavailable)?;
        check_versions(&service).map(|()| service)
    }

    async fn read_with(&self, skip_windows: bool) -> Result<Reading> {
        let process = self.process()?;
        let read = again_if_cut(|| async {
            let service = self.service().await?;
            match skip_windows {
                true => Ok(reading(service.tree(process.id(), true).await?, Channel::Companion, false)),
                false => self.0.read_from(&service, process.id()).await,
            }
        });
        let mut reading = process.unless_gone(read.await).await?;
        let tree = &mut reading.tree;
        if tree.locked || tree.screen_off {
            let message = "the phone is locked or dark, and the background display stops with it";
            let hint = "wait for the owner to unlock it; the lease holds meanwhile";
            return Err(Error::new(Reason::PhoneLocked, message, hint).with(NEEDS_UNLOCK, true));
        }
        // Android does not say which display a toast is on, and those of the owner's apps are not for this one.
        tree.toasts.retain(|toast| has_window_of(&tree.windows, &toast.package));
        if !skip_windows {
            *process.apps.lock() = tree.windows.iter().map(|window| window.package.clone()).collect();
        }
        Ok(reading)
    }
}

#[async_trait]
impl Display for BackgroundScreen {
    async fn read(&self) -> Result<Sealed<Reading>> {
        Ok(self.0.with_label(self.read_with(false).await?).await)
    }

    async fn read_surroundings(&self) -> Result<Sealed<Reading>> {
        self.read_with(true).await.map(Sealed)
    }

    async fn reads_quickly(&self) -> Result<bool> {
        Ok(true)
    }

    async fn screenshot(&self, _: bool) -> Result<Sealed<Screenshot>> {
        let process = self.process()?;
        let taken = again_if_cut(|| async { screenshot_by(&*self.service().await?, process.id(), false).await });
        process.unless_gone(taken.await).await
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.0.companion.introduction.background_changes.subscribe()
    }

    fn abilities(&self) -> Abilities {
        self.0.abilities()
    }

    fn check_typable(&self, _: &str) -> Result<()> {
        Ok(())
    }

    async fn plan_start(&self, input: &Input) -> Result<Option<Sealed<StartPlan>>> {
        let process = self.process()?;
        process.unless_ended(input::plan_start(&process, input).await).await.map(|plan| plan.map(Sealed))
    }

    async fn send(&self, Permit { change, check }: Permit<Input>) -> Result<Channel> {
        let sender = self.sender(check).await?;
        sender.process.unless_ended(sender.send(change).await).await
    }

    async fn find_surer_launch(&self, _: Channel) -> Result<bool> {
        Ok(false)
    }

    async fn type_text(&self, Permit { change, check }: Permit<TextInput>) -> Result<Option<Channel>> {
        let sender = self.sender(check).await?;
        sender.process.unless_ended(sender.type_text(change).await).await
    }
}
