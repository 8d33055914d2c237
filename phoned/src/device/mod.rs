//! The phone, as traits that say nothing of how it is reached.
//!
//! Invariants, each held by the compiler: `android/` is private; a change takes a [`Permit`] or [`Upkeep`]; what is
//! read comes back [`Sealed`]; and the [`Keys`] to all three are made here, once, for the daemon to hand out.

mod android;
mod background;
mod display;
#[cfg(test)]
pub mod fake;
mod files;
mod hardware;
mod line_pattern;
mod maintenance;
mod notifications;
mod overlay;
mod permit;
mod sealed;
mod shell;
mod strokes;

use std::sync::Arc;

pub use android::connect;
use async_trait::async_trait;
pub use background::{
    BackgroundHost, OpenDisplay, app_in_use, background_unavailable, no_background, owner_took_app, reaches_owner,
};
pub use display::{
    Abilities, Display, DisplayId, Focus, Gesture, Input, Reading, Screenshot, TextInput, TextRoute, display_key,
    needs_companion,
};
pub use files::{Editor, FileChange, Files, Upload, Visitor, missing_file, shown_path};
pub use hardware::{Hardware, HardwareChange, HardwareOutcome, Provided, Records};
pub use line_pattern::grep_pattern;
pub use maintenance::{Maintenance, RESTART, Setup, TestRig};
pub use notifications::{Notifications, listener_off, needs_unlock};
pub use overlay::{OverlayLink, on_banner, owner_active};
pub use permit::{JudgedScreen, LastCheck, Permit, PermitKey, PhoneTime, Upkeep};
use phoned_proto::v1::App;
use phoned_proto::{Error, Reason, Result};
pub use sealed::{ReadKey, Sealed};
pub use shell::{Chunk, Command, Feed, MAX_COLLECTED_BYTES, Output, Process, Shell, User, feed_of, too_much_output};
pub use strokes::Strokes;

#[async_trait]
pub trait Device: Shell + Files + Hardware + Notifications + Maintenance + BackgroundHost + Send + Sync {
    fn display(self: Arc<Self>, id: DisplayId) -> Arc<dyn Display>;

    /// The link to the owner's controls, if it is up now.
    fn overlay(&self) -> Option<Arc<dyn OverlayLink>>;

    /// Fails if the owner's controls cannot be shown.
    async fn connect_overlay(&self) -> Result<()>;

    /// Every app with a launcher icon, once each.
    async fn apps(&self) -> Result<Sealed<Vec<App>>>;

    /// Whether the package is installed, with an icon or not. It fails where apps cannot be stopped or cleared.
    async fn has_package(&self, package: &str) -> Result<Sealed<bool>>;

    /// Whether the app's icon starts `activity`.
    async fn is_first_activity(&self, package: &str, activity: &str) -> Result<Sealed<bool>>;

    /// The app that opens `url`, if it is a kind of link that only one app can.
    fn app_for_link(&self, url: &str) -> Result<Option<&'static str>>;

    /// Whether the daemon would lose the phone without that app.
    fn is_essential(&self, package: &str) -> bool;
}

/// The only keys that there are. The gate gets `permits`, `privacy/` gets `reads`, and `owner/` gets `upkeep`.
pub struct Keys {
    pub permits: PermitKey,
    pub reads: ReadKey,
    pub upkeep: Upkeep,
}

impl Keys {
    fn new() -> Self {
        Self { permits: PermitKey(()), reads: ReadKey(()), upkeep: Upkeep(()) }
    }
}

pub fn secure_window() -> Error {
    Error::new(
        Reason::ScreenUnreadable,
        "the app in front does not allow screenshots, so Android gives black or nothing in its place",
        "read the screen as text instead",
    )
}
