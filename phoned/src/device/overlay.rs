//! The owner's controls on the phone.

use async_trait::async_trait;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Rect;
use phoned_wire::notifications::Report;
use phoned_wire::owner::{Overlay, OwnerEvent};

use super::Upkeep;

/// One connection to the controls. All that was shown over it comes down when it closes.
#[async_trait]
pub trait OverlayLink: Send + Sync {
    fn is_closed(&self) -> bool;
    async fn closed(&self);

    /// The phone's own copy of Pause, and the events that have not been acknowledged, oldest first.
    async fn sync(&self) -> Result<(bool, Vec<OwnerEvent>)>;
    /// The events that have arrived since the last call. An event arrives ahead of every reply that was made after it.
    fn take_events(&self) -> Vec<OwnerEvent>;
    async fn event_arrives(&self);
    async fn ping(&self) -> Result<()>;
    async fn is_securely_locked(&self) -> Result<bool>;

    async fn acknowledge(&self, upkeep: &Upkeep, event: String);
    async fn show(&self, upkeep: &Upkeep, overlay: Overlay) -> Result<()>;
    async fn set_paused(&self, upkeep: &Upkeep, is_paused: bool) -> Result<()>;
    async fn move_banner(&self, upkeep: &Upkeep, avoid: Rect) -> Result<()>;
    async fn report(&self, upkeep: &Upkeep, report: Report) -> Result<()>;
}

pub fn owner_active() -> Error {
    Error::new(
        Reason::OwnerActive,
        "the owner is using the banner",
        "try again in a moment; they may be writing to you",
    )
}

pub fn on_banner() -> Error {
    let hint = "name the control by its ref, and the banner moves aside";
    Error::new(Reason::OnBanner, "that is on the owner's banner, which no agent may touch", hint)
}
