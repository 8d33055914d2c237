//! Every input to the phone. Each takes a permit, and none is ever sent twice.

use std::time::Duration;

use phoned_proto::v1::{Channel, Key};
use phoned_proto::{Error, Named, Reason, Result};
use phoned_wire::frame::{Call, Failure, GlobalAction, Outcome, TextRoute};
use phoned_wire::{Point, Rect};

use super::Phone;
use super::adb::{apps, input};
use super::companion::{self, Connection};
// The one import that points up: a type that only the gate can build has to live there.
use crate::gate::Permit;

/// A finger lands, holds, moves in a straight line and lifts.
#[derive(Clone, Copy, Debug)]
pub struct Gesture {
    pub from: Point,
    pub to: Point,
    pub hold: Duration,
    pub travel: Duration,
}

impl Gesture {
    /// Android's gesture injector needs some duration, and anything under 100 ms is a tap to every app.
    pub const TAP_HOLD: Duration = Duration::from_millis(20);

    pub fn press(at: Point, hold: Duration) -> Self {
        Self { from: at, to: at, hold, travel: Duration::ZERO }
    }

    pub fn swipe(from: Point, to: Point, travel: Duration) -> Self {
        Self { from, to, hold: Duration::ZERO, travel }
    }
}

/// From this API level Android may drop the companion's gestures on a sensitive view, while reporting success.
const DROPS_GESTURES_FROM: u32 = 36;
const LONGEST_UNSTOPPABLE: Duration = Duration::from_millis(1500);

impl Phone {
    /// `may_be_sensitive` says that the view under the finger is, or could be, one that Android guards.
    pub async fn touch(&self, permit: &Permit<'_>, gesture: Gesture, may_be_sensitive: bool) -> Result<Channel> {
        let would_be_dropped = |service: &Connection| {
            may_be_sensitive && service.welcome.api_level >= DROPS_GESTURES_FROM && self.adb.current().is_some()
        };
        match self.companion.current().filter(|service| !would_be_dropped(service)) {
            Some(service) => {
                let milliseconds = |duration: Duration| u32::try_from(duration.as_millis()).unwrap_or(u32::MAX);
                let Gesture { from, to, hold, travel } = gesture;
                let call = Call::Gesture { from, to, hold_ms: milliseconds(hold), move_ms: milliseconds(travel) };
                by_companion(permit, &service, call).await
            }
            None if gesture.hold + gesture.travel > LONGEST_UNSTOPPABLE && self.companion.current().is_some() => {
                let hint = format!("keep it to {} ms", LONGEST_UNSTOPPABLE.as_millis());
                Err(Error::invalid(
                    "a gesture here must go through adb, where Pause cannot end it, and this one is too long",
                    hint,
                ))
            }
            None => self.touch_by_adb(permit, gesture).await,
        }
    }

    pub async fn touch_by_adb(&self, permit: &Permit<'_>, gesture: Gesture) -> Result<Channel> {
        self.by_adb(permit, "a touch", &[input::gesture(gesture)]).await
    }

    /// Whether a gesture that went through the companion to a guarded view may have been dropped.
    pub fn may_drop_gestures(&self) -> bool {
        self.companion.current().is_some_and(|service| service.welcome.api_level >= DROPS_GESTURES_FROM)
    }

    pub async fn press(&self, permit: &Permit<'_>, key: Key, field_has_focus: bool) -> Result<Channel> {
        let global = |action| Some(Call::Global { action });
        let call = match key {
            Key::Back | Key::HideKeyboard => global(GlobalAction::Back),
            Key::Home => global(GlobalAction::Home),
            Key::Recents => global(GlobalAction::Recents),
            Key::Notifications => global(GlobalAction::Notifications),
            Key::QuickSettings => global(GlobalAction::QuickSettings),
            Key::Lock => global(GlobalAction::LockScreen),
            Key::Wake => Some(Call::Wake {}),
            Key::Enter if field_has_focus => Some(Call::EditorAction {}),
            _ => None,
        };
        match (call, self.companion.current()) {
            (Some(call), Some(service)) => by_companion(permit, &service, call).await,
            _ => self.by_adb(permit, &format!("the {} key", key.name()), &[input::key(key)]).await,
        }
    }

    /// Turns the screen on, and dismisses a lock that needs no credential.
    pub async fn wake(&self, permit: &Permit<'_>) -> Result<Channel> {
        self.press(permit, Key::Wake, false).await
    }

    /// Sets the focused field's text through the companion. `false` if this field or this Android cannot take it
    /// by that route, in which case nothing was done.
    pub async fn set_text(
        &self,
        permit: &Permit<'_>,
        field: Rect,
        text: &str,
        append: bool,
        via: TextRoute,
    ) -> Result<bool> {
        let Some(service) = self.companion.current() else { return Ok(false) };
        let call = Call::SetText { field, text: text.to_owned(), append, via };
        let sent = permit.send(async {
            match service.call(call).await? {
                Outcome::Failed { code: Failure::Unsupported | Failure::Rejected, .. } => Ok(false),
                Outcome::Failed { code, message } => Err(companion::failure(code, &message)),
                _ => Ok(true),
            }
        });
        sent.await
    }

    /// Types with adb's key events into a field that holds `old`, after it or in place of it.
    pub async fn type_keys(
        &self,
        permit: &Permit<'_>,
        package: &str,
        old: &str,
        text: &str,
        append: bool,
    ) -> Result<Channel> {
        let typing = input::text(text)?;
        let api_level = self.adb_for("typing into this field").await?.facts.api_level;
        let preparing = match append {
            true if old.is_empty() => Vec::new(),
            true => vec![input::move_to_end(api_level, old.lines().count())],
            false => input::clear(api_level, old.encode_utf16().count()),
        };
        for (index, line) in [preparing, typing].concat().into_iter().enumerate() {
            if index > 0 {
                self.check_still_in_front(package).await?;
            }
            self.by_adb(permit, "typing", &[line]).await?;
        }
        Ok(Channel::Adb)
    }

    /// Keys go to whatever has focus, and a long text takes long enough for that to change.
    async fn check_still_in_front(&self, package: &str) -> Result<()> {
        let tree = match self.companion.current() {
            Some(service) => service.read().await?,
            None => self.surroundings().await?,
        };
        let is_elsewhere =
            tree.windows.iter().find(|window| window.focused).is_some_and(|window| window.package != package);
        if is_elsewhere || tree.locked || tree.screen_off || tree.owner_active {
            return Err(Error::new(
                Reason::ScreenChanged,
                "typing stopped partway, because the app lost focus",
                "read the screen",
            ));
        }
        Ok(())
    }

    pub async fn launch(&self, permit: &Permit<'_>, package: &str) -> Result<Channel> {
        if let Some(service) = self.companion.current() {
            return by_companion(permit, &service, Call::Launch { package: package.to_owned() }).await;
        }
        let line = apps::launch_line(&*self.adb.link().await?, package).await?;
        self.by_am(permit, "launching", &line).await
    }

    pub async fn open_link(&self, permit: &Permit<'_>, url: &str, package: &str) -> Result<Channel> {
        if let Some(line) = super::settings_links::line(url)? {
            return self.by_am(permit, "opening a page of Settings", &line).await;
        }
        match self.companion.current() {
            Some(service) => {
                by_companion(permit, &service, Call::OpenLink { url: url.to_owned(), package: package.to_owned() })
                    .await
            }
            None => self.by_am(permit, "opening a link", &apps::link_line(url, package)?).await,
        }
    }

    pub async fn stop(&self, permit: &Permit<'_>, package: &str) -> Result<Channel> {
        self.by_am(permit, "stopping an app", &apps::stop_line(package)?).await
    }

    async fn by_adb(&self, permit: &Permit<'_>, purpose: &str, lines: &[String]) -> Result<Channel> {
        let link = self.adb_for(purpose).await?;
        for line in lines {
            permit.send(input::send(&link, line)).await?;
        }
        Ok(Channel::Adb)
    }

    async fn by_am(&self, permit: &Permit<'_>, purpose: &str, line: &str) -> Result<Channel> {
        let link = self.adb_for(purpose).await?;
        permit.send(apps::run_am(&link, line)).await.map(|()| Channel::Adb)
    }
}

async fn by_companion(permit: &Permit<'_>, service: &Connection, call: Call) -> Result<Channel> {
    permit.send(service.ask(call)).await.map(|_| Channel::Companion)
}
