//! Other apps' notifications, as they come.

use async_trait::async_trait;
use phoned_proto::{Error, NEEDS_UNLOCK, Reason, Result};
use phoned_wire::notifications::{News, Use};
use tokio::sync::mpsc;

use super::{Permit, Sealed};

#[async_trait]
pub trait Notifications {
    /// Sends `Showing` or `Off`, and then all that happens. `follower` is dropped when the link ends, or this is called
    /// again. The link waits for one that falls behind, so its reader must never wait for anything else.
    async fn follow_notifications(&self, follower: mpsc::Sender<Sealed<News>>) -> Result<()>;

    async fn use_notification(&self, permit: Permit<Use>) -> Result<()>;

    /// Whether the lock screen is up.
    async fn is_locked(&self) -> Result<bool>;
}

/// With `is_allowed`, the owner has turned it on and Android has not bound it.
pub fn listener_off(is_allowed: bool) -> Error {
    let hint = "the phone's owner turns it on with `phonectl setup --notifications`";
    match is_allowed {
        true => {
            Error::new(Reason::ListenerOff, "the notification listener is on, but Android has not started it", hint)
        }
        false => Error::new(Reason::ListenerOff, "the notification listener is off", hint),
    }
}

pub fn needs_unlock() -> Error {
    Error::new(Reason::PhoneLocked, "that needs an unlocked phone", "try again once its owner has unlocked it")
        .with(NEEDS_UNLOCK, true)
}
