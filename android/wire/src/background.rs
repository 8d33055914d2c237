//! The part of the companion protocol that concerns the background display: a virtual display for an agent, which a
//! process of the shell user makes and holds. That process is called the display process.
//!
//! It holds the same conversation as the service does. It starts and closes apps on its display, and injects the inputs
//! that the service cannot aim there. The service and the shell reader do the rest, for requests that name the display.

use serde::{Deserialize, Serialize};

use crate::frame::ReaderGreeting;

/// The entry point that `app_process` runs as the shell user.
pub const CLASS: &str = "app.phoned.companion.shell.DisplayProcess";
/// Android 14 is the first that can keep a display from taking the owner's focus and keyboard.
pub const FROM_API: u32 = 34;
/// An older companion ignores a request's display, and would read and touch the main one.
pub const FROM_COMPANION: u32 = 12;

const PREFIX: &str = "phoned-display ";

/// A line that the display process prints: `phoned-display ` and this, as JSON.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Said {
    /// The display is there with all of its flags, as they were read back, and the process listens.
    Ready { port: u16, token: String, display: u32 },
    /// This phone cannot do it safely. No display is left, and the process exits with 1.
    Refused { why: String },
    /// The owner has opened this app, which was on the display. The process gives back what it has borrowed and exits.
    OwnerOpened { package: String },
    /// An app on the display made Android move a task of the owner's there, which nobody had allowed. The task has been
    /// given back, and the process exits.
    TookTask { package: String },
}

impl Said {
    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line.trim().strip_prefix(PREFIX)?).ok()
    }

    pub fn line(&self) -> String {
        format!("{PREFIX}{}\n", serde_json::to_string(self).unwrap_or_default())
    }

    /// Where to connect, and Android's id of the display.
    pub fn greeting(self) -> Option<(ReaderGreeting, u32)> {
        let Self::Ready { port, token, display } = self else { return None };
        Some((ReaderGreeting { port, token }, display))
    }
}

/// What is to be started on the display.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    /// A launcher icon, as in [`App`](crate::frame::App). With `fresh`, the agent's own task of the app is closed first.
    /// A borrowed one never is.
    Icon {
        package: String,
        activity: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        profile: Option<u32>,
        #[serde(default)]
        fresh: bool,
    },
    /// Views `url`, in `package` if that is not empty.
    Link { url: String, package: String },
    /// An intent with this action and no data, for a page of Settings.
    Action { action: String, package: String },
}

/// What starting something would do to the owner's tasks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartPlan {
    /// The app that would open.
    pub package: String,
    pub way: Way,
    /// The app has a task on the display already.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    /// No task of the owner's moves: the start goes to a task on the display, or to a new one.
    Apart,
    /// The owner has a task of it in Recents, and a second one is not sure to leave that alone. It would move to the
    /// display, until the process gives it back.
    Borrow,
    /// The owner has the app on their screen. It is never started.
    InFront,
}

/// What the display process can press. Other keys can act on the whole phone, whichever display they are sent to. Escape
/// is one: if the app ignores it, Android closes the owner's shade and dialogs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keystroke {
    Key(DisplayKey),
    /// Printable ASCII, line breaks and tabs, as the keys that type them.
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DisplayKey {
    Back,
    Enter,
    Tab,
    Backspace,
    Up,
    Down,
    Left,
    Right,
    Menu,
    /// Ctrl+A.
    SelectAll,
    /// Ctrl+End: to the end of the whole text.
    MoveToEnd,
}
