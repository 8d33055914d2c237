//! The background display's life: a second screen that only an agent uses. [`Display`](super::Display) works it.

use std::sync::Arc;

use async_trait::async_trait;
use phoned_proto::{Error, Reason, Result};

use super::{Input, Upkeep};

#[async_trait]
pub trait BackgroundHost {
    /// Fails for what is known without trying: the phone's version, the companion's, and adb.
    async fn check_background(&self) -> Result<()>;
    /// Fails if `input`, on the main screen, starts or stops an app that is open on the background display. Only the owner
    /// may end the work there in that way.
    async fn check_spares_background(&self, input: &Input) -> Result<()>;
    /// Makes an empty display, or fails if the phone does not grant all that keeps it apart from the owner's screen.
    async fn open_background(&self, upkeep: &Upkeep) -> Result<Arc<dyn OpenDisplay>>;
}

/// One background display. The next has another id.
#[async_trait]
pub trait OpenDisplay: Send + Sync {
    fn id(&self) -> u32;
    /// Ends when the display does, with what its agent is to be told.
    async fn ended(&self) -> Error;
    /// Moves the app in front to the owner's screen.
    async fn hand_over(&self, upkeep: &Upkeep) -> Result<()>;
    /// Ends once what was borrowed has been given back and the display is gone, or after a few seconds.
    async fn close(&self, upkeep: &Upkeep);
}

pub fn background_unavailable(why: &str, hint: &str) -> Error {
    Error::new(Reason::BackgroundUnavailable, format!("there can be no background display: {why}"), hint)
}

pub fn no_background() -> Error {
    Error::new(Reason::LeaseRequired, "there is no background display now", "a lease with \"background\" makes one")
}

pub fn owner_took_app(how: &str) -> Error {
    let message = format!("{how}, so the work in the background has ended");
    Error::new(Reason::OwnerTookApp, message, "stop, say how far you got, and release the lease (`phonectl unlock`)")
}

pub fn app_in_use() -> Error {
    let message = "the owner has that app on their screen, and it is never taken from them";
    Error::new(Reason::AppInUse, message, "use another app, or try again when they have left it")
}

/// `what` completes "... would reach the owner's screen".
pub fn reaches_owner(what: &str) -> Error {
    let message = format!("{what} would reach the owner's screen, so it is refused in the background");
    Error::new(Reason::Forbidden, message, "launch apps by name, and use their own controls and back")
}
