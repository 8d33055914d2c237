//! The part of the companion protocol that only the doctor uses.

use serde::{Deserialize, Serialize};

use crate::Rect;

pub const TERMUX: &str = "com.termux";
/// Each works only if it is signed with Termux's own key.
pub const TERMUX_ADD_ONS: [&str; 6] = [
    "com.termux.api",
    "com.termux.boot",
    "com.termux.styling",
    "com.termux.tasker",
    "com.termux.widget",
    "com.termux.window",
];

/// Only the companion itself and the adb shell may start it.
pub const TEST_ACTIVITY: &str = "app.phoned.companion/.TestActivity";
/// The ids of the test screen's views. The label reads `Count: N` after N taps on the button.
pub const TEST_BUTTON: &str = "test_button";
pub const TEST_COUNT: &str = "test_count";
pub const TEST_FIELD: &str = "test_field";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PackageFacts {
    pub package: String,
    pub target_api: u32,
    /// A short hash of its certificate. Empty if that is unknown.
    pub signer: String,
    pub battery_exempt: bool,
    /// It has been granted `ACCESS_LOCAL_NETWORK`.
    pub local_network: bool,
}

/// All zero while the phone is not paused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ResumeButton {
    pub bounds: Rect,
    /// A finger would press it now.
    pub armed: bool,
    /// Rises with each injected touch that lifts on it in vain.
    pub ignored: u32,
}
