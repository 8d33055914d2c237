//! The `phoned.v1` API, and a client for it.
//!
//! Invariants: this crate knows nothing of the daemon's internals, and the client never repeats an action.

pub mod atomic;
pub mod client;
pub mod edited;
mod error;
mod findings;
mod home;
pub mod jsonl;
mod limits;
mod names;
mod notification_text;
mod report;
pub mod tailnet;
mod target;
pub mod text;
pub mod time_zone;
pub mod unix;

pub use error::{Error, Result};
pub use findings::build_name;
pub use home::Home;
pub use names::Named;
pub use v1::ErrorReason as Reason;

/// Generated from `phoned/v1/*.proto`, with protobuf JSON through serde.
#[allow(clippy::all, clippy::unwrap_used)]
pub mod v1 {
    tonic::include_proto!("phoned.v1");
    include!(concat!(env!("OUT_DIR"), "/phoned.v1.serde.rs"));
}

/// The encoded `FileDescriptorSet`, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The variable in which the adb guard keeps what `ADB_SERVER_SOCKET` would be without it.
pub const REAL_ADB_SERVER: &str = "PHONED_REAL_ADB_SERVER";

/// The binary header that carries the caller's name, which may be in any script.
pub const AGENT_HEADER_BIN: &str = "phoned-agent-bin";
/// The same, for callers such as `grpcurl` whose name is ASCII.
pub const AGENT_HEADER: &str = "phoned-agent";
/// The header that says how long a call may wait for the owner's approval, before it fails with `APPROVAL_PENDING`.
pub const APPROVAL_WAIT_HEADER: &str = "phoned-approval-wait-ms";
/// The header that, with the value [`BACKGROUND`], keeps a call to the background display.
pub const DISPLAY_HEADER: &str = "phoned-display";
pub const BACKGROUND: &str = "background";
/// The header in which the daemon tells the task service whose call it is forwarding.
pub const CALLER_HEADER: &str = "phoned-caller";
/// The header that is added to it when that caller is the phone's owner.
pub const OWNER_HEADER: &str = "phoned-owner";
/// The header with the id of a schedule that is being added.
pub const SCHEDULE_HEADER: &str = "phoned-schedule";

/// The key in the metadata of a `PHONE_LOCKED` that only the owner can get past.
pub const NEEDS_UNLOCK: &str = "needs_unlock";

/// Whether this program runs on a phone. The static build is one for Linux, so it cannot know when it is compiled.
pub fn is_on_phone() -> bool {
    // A computer with the Android SDK has ANDROID_HOME and others, but not this value.
    std::env::var_os("ANDROID_ROOT").is_some_and(|root| root == "/system")
}
