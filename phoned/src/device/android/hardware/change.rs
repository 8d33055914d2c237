//! Chooses the route for each change to the hardware, and makes the change by that route alone.

use std::sync::Arc;

use phoned_proto::{Error, Reason, Result};

use super::{ADB_DEADLINE, Android, listen, neither, refused, sim_slots, telephony};
use crate::device::android::adb::{Link, expiry, shell};
use crate::device::android::termux_api::{QUICK, TermuxApi};
use crate::device::permit::SendCheck;
use crate::device::{HardwareChange, HardwareOutcome, Output, Permit};

pub enum Route {
    Adb(AdbRoute),
    Termux(TermuxApi),
}

pub struct AdbRoute {
    pub link: Arc<Link>,
    pub check: SendCheck,
}

impl AdbRoute {
    pub async fn command(&self, words: &[&str]) -> Result<()> {
        self.run(&shell::line(words.iter().copied())?).await
    }

    /// Several commands exit 0 after an exception.
    pub async fn run(&self, line: &str) -> Result<()> {
        let verdict = |output: Output| {
            let threw =
                output.text().lines().any(|line| line.starts_with("Exception occurred") || line.starts_with("Error"));
            // `cmd notification post` prints the text back, so only an exit code or stderr can speak against it.
            if output.code != 0 || threw && !output.stderr.is_empty() { Err(refused(&output)) } else { Ok(()) }
        };
        expiry::send(&self.link, &self.check, line, ADB_DEADLINE, verdict).await
    }
}

/// Completes "... needs Termux:API", and says whether adb would do as well.
fn purpose(change: &HardwareChange) -> (&'static str, bool) {
    match change {
        HardwareChange::TakePhoto { .. } => ("taking a photo", false),
        HardwareChange::Record { .. } => ("recording", false),
        HardwareChange::Listen => ("listening", false),
        HardwareChange::Speak { .. } => ("speaking", false),
        HardwareChange::Torch { .. } => ("the torch", false),
        HardwareChange::Toast(_) => ("a toast", false),
        HardwareChange::Download { .. } => ("downloading", false),
        HardwareChange::SendSms { .. } => ("sending a text message", false),
        HardwareChange::Vibrate { .. } => ("vibrating", true),
        HardwareChange::Volume { .. } => ("the volume", true),
        HardwareChange::Brightness(_) => ("the brightness", true),
        HardwareChange::Notify { .. } => ("a notification", true),
        HardwareChange::Call { .. } => ("placing a call", true),
        HardwareChange::GrantPermissions => ("granting permissions", true),
        HardwareChange::Clipboard(_) => ("the clipboard", false),
    }
}

impl Android {
    pub(super) async fn check_route(&self, change: &HardwareChange) -> Result<()> {
        match (change, purpose(change)) {
            (HardwareChange::Clipboard(_), _) => Ok(()),
            (HardwareChange::GrantPermissions, _) => self.link_for_grants().await.map(drop),
            (HardwareChange::Brightness(None), _) => self.link_for_automatic_brightness().await.map(drop),
            (HardwareChange::SendSms { sim, .. }, (purpose, _)) => {
                sim_slots::check(&self.termux_api(purpose)?, *sim).await
            }
            (
                HardwareChange::TakePhoto { .. } | HardwareChange::Record { .. } | HardwareChange::Listen,
                (purpose, _),
            ) => self.termux_api(purpose).and_then(|_| self.check_capture()),
            (_, (purpose, true)) => self.route(purpose, &SendCheck::READ).await.map(drop),
            (_, (purpose, false)) => self.termux_api(purpose).map(drop),
        }
    }

    /// Termux:API writes a level with every change of mode, 0 unless it is given one, and cannot read the present one.
    async fn link_for_automatic_brightness(&self) -> Result<Arc<Link>> {
        self.adb.link().await.map_err(|down| match self.termux {
            Some(_) => Error::new(
                Reason::AdbRequired,
                format!("automatic brightness needs adb, since Termux:API would also darken the screen; {down}"),
                "give a level, or turn on Adaptive brightness in Settings",
            ),
            None => down,
        })
    }

    async fn route(&self, purpose: &str, check: &SendCheck) -> Result<Route> {
        let link = match (self.adb.current(), self.termux_api(purpose)) {
            (Some(link), _) => link,
            (None, Ok(api)) => return Ok(Route::Termux(api.under(check))),
            (None, Err(missing)) => self.adb_for(purpose).await.map_err(|down| neither(down, missing))?,
        };
        Ok(Route::Adb(AdbRoute { link, check: check.clone() }))
    }

    pub(super) async fn make_change(
        &self,
        Permit { change, check }: Permit<HardwareChange>,
    ) -> Result<HardwareOutcome> {
        let (purpose, nothing) = (purpose(&change).0, HardwareOutcome::default());
        let (api, route) = (|| self.termux_api(purpose).map(|api| api.under(&check)), || self.route(purpose, &check));
        match &change {
            HardwareChange::TakePhoto { camera } => return self.photo(&api()?, *camera).await,
            HardwareChange::Record { seconds } => return self.record(&api()?, *seconds).await,
            HardwareChange::Listen => return Ok(HardwareOutcome { text: listen::listen(&api()?).await?, ..nothing }),
            HardwareChange::Volume { stream, level } => {
                let volume = self.set_volume(&route().await?, *stream, *level).await?;
                return Ok(HardwareOutcome { volume: Some(volume), ..nothing });
            }
            HardwareChange::GrantPermissions => {
                return self.grant(&AdbRoute { link: self.link_for_grants().await?, check: check.clone() }).await;
            }
            HardwareChange::Download { url, path } => {
                api()?.act(&["termux-download", "-p", path, url], "", QUICK).await?;
                return Ok(HardwareOutcome { path: path.clone(), ..nothing });
            }
            HardwareChange::Speak { text, language } => self.speak(&api()?, text, language).await,
            HardwareChange::Torch { on } => {
                api()?.act(&["termux-torch", if *on { "on" } else { "off" }], "", QUICK).await
            }
            HardwareChange::Toast(text) => api()?.act(&["termux-toast"], text, QUICK).await,
            HardwareChange::SendSms { number, text, sim } => telephony::send(&api()?, number, text, *sim).await,
            HardwareChange::Vibrate { milliseconds } => self.vibrate(&route().await?, *milliseconds).await,
            HardwareChange::Brightness(Some(level)) => self.set_brightness(&route().await?, *level).await,
            HardwareChange::Brightness(None) => {
                let link = self.link_for_automatic_brightness().await?;
                self.set_automatic_brightness(&AdbRoute { link, check: check.clone() }, true).await
            }
            HardwareChange::Notify { title, text } => self.notify(&route().await?, title, text).await,
            HardwareChange::Call { number } => telephony::dial(&route().await?, number).await,
            HardwareChange::Clipboard(text) => self.set_clipboard(&check, text).await,
        }
        .map(|()| nothing)
    }
}
