//! What is withheld from each kind of thing that the device returns. A kind that is not listed cannot be opened.

use phoned_proto::Result;
use phoned_proto::text::clipped;
use phoned_proto::v1::*;
use phoned_wire::background::StartPlan;
use phoned_wire::{Tree, WindowKind};

use super::View;
use crate::device::{HardwareOutcome, Provided, Records};
use crate::screen::front_window;

pub const MAX_TEXT_CHARS: usize = 2000;

pub trait Redact: Sized {
    fn redact(self, view: &View) -> Result<Self>;
}

/// Each type with its fields of free text, which are masked and then cut to a bearable length.
macro_rules! masks {
    ($($type:ty { $($field:ident),* })*) => {$(
        impl Redact for $type {
            #[allow(clippy::needless_update, reason = "some types have no other fields")]
            fn redact(self, _view: &View) -> Result<Self> {
                Ok(Self { $($field: clipped(&_view.secrets().masked(self.$field), MAX_TEXT_CHARS).into_owned(),)* ..self })
            }
        }
    )*};
}

masks! {
    Sms { number, text }
    CallRecord { number, name }
    Contact { number, name }
    WifiNetwork { ssid }
    HardwareOutcome { text }
    GetCellularResponse { operator }
    // These hold nothing that an app or a person wrote.
    Camera {} Sensor {} Volume {} Capability {}
    GetBatteryResponse {} GetStorageResponse {} GetNetworkResponse {} GetLocationResponse {}
    GetStatusResponse {} GetDeviceResponse {} DiagnoseResponse {}
}

impl Redact for bool {
    fn redact(self, _: &View) -> Result<Self> {
        Ok(self)
    }
}

impl Redact for String {
    fn redact(self, view: &View) -> Result<Self> {
        Ok(view.secrets().masked(self))
    }
}

/// A list leaves out what may not be seen.
impl<T: Redact> Redact for Vec<T> {
    fn redact(self, view: &View) -> Result<Self> {
        Ok(self.into_iter().filter_map(|item| item.redact(view).ok()).collect())
    }
}

impl<T: Redact> Redact for Option<T> {
    fn redact(self, view: &View) -> Result<Self> {
        self.map(|item| item.redact(view)).transpose()
    }
}

impl Redact for App {
    fn redact(self, view: &View) -> Result<Self> {
        view.check_app(&self.package).map(|()| self)
    }
}

impl Redact for StartPlan {
    fn redact(self, view: &View) -> Result<Self> {
        view.check_app(&self.package).map(|()| self)
    }
}

impl Redact for GetWifiResponse {
    fn redact(self, view: &View) -> Result<Self> {
        Ok(Self { network: self.network.redact(view)?, in_range: self.in_range.redact(view)?, ..self })
    }
}

impl<T: Redact + Provided> Redact for Records<T> {
    fn redact(self, view: &View) -> Result<Self> {
        view.check_provider(T::URI)?;
        Ok(Self { entries: self.entries.redact(view)?, ..self })
    }
}

impl Redact for Tree {
    fn redact(mut self, view: &View) -> Result<Self> {
        // That a keyboard is up tells nothing of its app, as its keys and suggestions would.
        self.windows.retain(|window| !view.denies(&window.package) || window.kind == WindowKind::Keyboard);
        self.windows.iter_mut().filter(|window| view.denies(&window.package)).for_each(|keys| keys.nodes.clear());
        self.toasts.retain(|toast| !view.denies(&toast.package));
        view.privacy.masking.mask_tree(&mut self);
        Ok(self)
    }
}

impl View {
    pub async fn foreground(&self) -> Result<GetForegroundResponse> {
        self.check_may_look()?;
        let mut front = match self.standing.is_background() {
            // That display can be read only while the phone is on and unlocked.
            true => GetForegroundResponse { screen_on: Some(true), locked: Some(false), ..Default::default() },
            false => self.unseal(self.privacy.device.foreground().await?),
        };
        // Android's dump has an app in front for each display, in no order that can be relied on.
        if self.privacy.control.has_background() {
            front = GetForegroundResponse { screen_on: front.screen_on, locked: front.locked, ..Default::default() };
        }
        if front.app.is_none() && front.screen_on() {
            let screen = &self.reader.fresh_or_blind().await?.screen;
            let package =
                front_window(screen.tree()).map(|window| window.package.clone()).filter(|name| !name.is_empty());
            front.app =
                package.map(|package| App { package, label: screen.origin.app_label.clone(), ..App::default() });
        }
        self.check_visible()?;
        if front.app.as_ref().is_some_and(|app| self.denies(&app.package)) {
            let (screen_on, locked) = (front.screen_on, front.locked);
            return Ok(GetForegroundResponse { app_denied: true, screen_on, locked, ..Default::default() });
        }
        self.announce(front.app.iter().map(|app| app.package.as_str())).await?;
        Ok(front)
    }

    /// The app that `choose` picks. A denied one is refused as such, and is not named in any other error.
    pub async fn choose_app(&self, choose: impl Fn(&[App]) -> Result<App>) -> Result<App> {
        let all = self.unseal(self.privacy.device.apps().await?);
        choose(&all).or_else(|_| choose(&all.redact(self)?))?.redact(self)
    }
}
