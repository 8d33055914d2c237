//! The part of the companion protocol that concerns the phone's owner: what they are shown, and what they do.

use serde::{Deserialize, Serialize};

use crate::Rect;

/// All that the daemon wants on the screen. Each replaces the last, and all of it comes down when the daemon goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overlay {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<Card>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub banner: Option<Banner>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readers: Option<Readers>,
    /// Those who listen to notifications. That may go on for months, so they are named in a silent notification, and
    /// on the readers' mark only where the companion may not post one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listeners: Option<Readers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background: Option<Background>,
}

/// A small mark for the agent on the background display. A touch on it opens a live view of that display, with the
/// agent's words, Pause, Talk, Stop and "Bring it to my screen". Neither takes the owner's focus. It keeps an unlocked
/// screen awake.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Background {
    /// Android's id of the display. Zero until it is there.
    pub display: u32,
    /// A new `message` or `needs_owner` vibrates, and shows on the mark that the owner is wanted.
    pub banner: Banner,
}

/// A small mark for those who read the screen without driving. A touch on it is Pause. It lets the screen sleep.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Readers {
    /// The first few, beginning with the latest to start.
    pub names: Vec<String>,
    pub count: u32,
}

/// Says that an agent is about to take the phone. A new `id` wakes the screen and vibrates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    pub id: u64,
    pub agent: String,
    pub note: String,
    /// The companion counts down for show; the daemon decides when the time is up.
    pub remaining_ms: u64,
    /// Asks the owner to unlock, in place of the countdown.
    pub needs_unlock: bool,
    /// What "Go ahead" also allows, each in words such as "send messages".
    pub grants: Vec<String>,
    /// What the lease may do whatever the owner presses, since they granted it in advance.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standing: Vec<String>,
    /// The agent is to work on the background display, and the owner keeps the screen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_background: bool,
}

/// Up for as long as an agent has the phone, or has a question. It keeps the screen awake.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Banner {
    pub agent: String,
    pub note: String,
    /// The action under way, or the last one.
    pub doing: String,
    pub waiting: u32,
    /// The agent's answer or question. A new one vibrates.
    pub message: String,
    /// Set while `message` is a question that has no answer yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<u64>,
    /// What only the owner can do now, such as signing in. A new one vibrates.
    pub needs_owner: String,
    /// The agent no longer has the phone, and `message` is its reason. There is nobody to stop or to talk to.
    pub handed_back: bool,
    /// The agent only asks, and is not in control of the screen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_off_screen: bool,
}

/// Asks whether one risky action may go ahead, with a banner or without. A new `id` wakes the screen and vibrates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approval {
    pub id: u64,
    /// "NAME wants to tap Pay now in Shop".
    pub question: String,
    /// Such as "Amount: $12.99".
    pub facts: Vec<String>,
    pub remaining_ms: u64,
    /// What would be touched, which the phone outlines while it asks. For a touch on nothing known, one pixel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Rect>,
    /// Whether to offer "Always allow this control in this app".
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub offers_always: bool,
    /// There is no "Allow for this task".
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_for_once: bool,
    /// Android's id of the display that `target` is on. For any but the main one, nothing is outlined on the screen:
    /// the approval has a picture of that display, with the target outlined in it.
    #[serde(skip_serializing_if = "crate::frame::is_main")]
    pub display: u32,
}

/// The companion stores each until the daemon acknowledges it, so one may arrive twice but none is lost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnerEvent {
    /// Random, so that it stays unique across reinstalls.
    pub id: String,
    pub act: OwnerAct,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OwnerAct {
    /// "Go ahead" on that card.
    Go {
        card: u64,
    },
    /// "Don't ask for an hour" on that card.
    DontAsk {
        card: u64,
    },
    /// "I'm busy, don't control".
    Busy {},
    Pause {},
    Resume {},
    Stop {},
    Talk {
        text: String,
        /// The banner's question when the owner opened Talk. The phone may have changed hands while they typed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        question: Option<u64>,
        /// Talk was opened from the live view, so it is for the agent on the background display.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        background: bool,
    },
    /// "Bring it to my screen", in the live view of the display with that id.
    BringToScreen {
        display: u32,
    },
    Answer {
        approval: u64,
        answer: Answer,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    AllowOnce,
    AllowForTask,
    AllowAlways,
    Deny,
}
