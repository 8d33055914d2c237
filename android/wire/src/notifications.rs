//! The part of the companion protocol that concerns other apps' notifications.

use serde::{Deserialize, Serialize};

/// The listener, as `cmd notification allow_listener` takes it and `enabled_notification_listeners` has it.
pub const LISTENER: &str = "app.phoned.companion/app.phoned.companion.NotificationListener";
/// A list has the newest of those that are showing, up to this many.
pub const MAX_SHOWING: usize = 256;
/// A conversation has its last messages, up to this many.
pub const MAX_MESSAGES: usize = 10;
pub const MAX_ACTIONS: usize = 8;
/// Each text is cut here.
pub const MAX_TEXT_CHARS: usize = 4000;

/// What the companion sends, in the order in which it happened, once it has been asked to follow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    /// All that is showing, oldest first. It comes at the start, whenever Android binds the listener, and in place of
    /// news that the link was too slow for.
    Showing {
        notifications: Vec<Notification>,
    },
    /// It is new, or replaces the one with its key.
    Posted(Notification),
    Removed {
        key: String,
    },
    /// The listener is not bound. With `is_allowed`, the owner has turned it on and Android has yet to bind it.
    Off {
        #[serde(default)]
        is_allowed: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notification {
    /// Android's. It has the app's own tag in it, which may be a phone number.
    pub key: String,
    /// When it was last posted, in milliseconds since 1970 on the phone's clock. Two updates may share it.
    pub posted_ms: u64,
    pub package: String,
    /// The app's name. Empty if the companion cannot see the app.
    pub app_label: String,
    pub title: String,
    /// The longest form of it: the big text, or the lines of an inbox, or else the plain text.
    pub text: String,
    /// The name of a conversation, which a group has.
    pub conversation: String,
    pub is_group_conversation: bool,
    /// Oldest first.
    pub messages: Vec<Message>,
    pub actions: Vec<Action>,
    /// A tap on it does something.
    pub can_open: bool,
    pub can_dismiss: bool,
    /// It is about something under way, such as a download or a call.
    pub is_ongoing: bool,
    /// It sums up others of its app.
    pub is_summary: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    pub sender: String,
    pub text: String,
    /// As the app gives it, in milliseconds since 1970.
    pub time_ms: u64,
    /// The phone's own user wrote it.
    pub is_own: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Action {
    pub title: String,
    /// It has a `RemoteInput` that takes free text.
    pub takes_text: bool,
    /// It starts an activity, or Android does not say whether it does.
    pub takes_screen: bool,
    /// Its app wants the phone unlocked first.
    pub needs_unlock: bool,
    /// Its `getSemanticAction()`, by which an app says what it does in any language.
    pub semantic: u32,
}

/// The values of [`Action::semantic`] that the daemon acts on.
pub mod semantic {
    pub const REPLY: u32 = 1;
    pub const DELETE: u32 = 4;
    pub const THUMBS_UP: u32 = 8;
    pub const THUMBS_DOWN: u32 = 9;
    pub const CALL: u32 = 10;
}

/// One thing done to a notification. It fails as `NotFound` if that has gone, and as `WindowChanged` unless
/// `posted_ms`, `title` and the action are all as they were sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Use {
    pub key: String,
    pub posted_ms: u64,
    pub title: String,
    pub deed: Deed,
}

/// `index` counts from 0 in [`Notification::actions`], and `action` is that action's title.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// Fails as `Rejected` if the action takes no text, or takes the screen and `may_take_screen` is not set.
    Reply {
        index: u32,
        action: String,
        text: String,
        may_take_screen: bool,
    },
    /// Fails as `Rejected` if the action takes text, or takes the screen and `may_take_screen` is not set.
    Press {
        index: u32,
        action: String,
        may_take_screen: bool,
    },
    /// As a tap on it, after which it goes if its app asked for that.
    Open {},
    Dismiss {},
}

/// A notification of the companion's own, for the owner. It replaces the one with its `tag`, and outlasts the daemon.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub tag: String,
    pub title: String,
    pub text: String,
    /// A failure makes a sound, and a result does not.
    pub is_failure: bool,
}
