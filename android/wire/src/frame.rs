//! The companion protocol: JSON messages, each behind a big-endian `u32` length.
//!
//! `docs/companion.md` describes the conversation. Unknown keys are ignored, so either side may add some
//! without a new [`PROTOCOL`].

use serde::{Deserialize, Serialize};

use crate::background::{Destination, Keystroke, StartPlan};
use crate::doctor::{PackageFacts, ResumeButton};
pub use crate::handshake::{Handshake, Prover};
use crate::notifications::{News, Report, Use};
use crate::owner::{Overlay, OwnerEvent};
use crate::{MAX_DEPTH, MAX_NODES, NamedAction, Point, Rect, Tree};

/// Raised only by a change that the other side cannot ignore.
pub const PROTOCOL: u32 = 2;
/// The companion's port on the phone's loopback.
pub const PORT: u16 = 8766;
pub const PACKAGE: &str = "app.phoned.companion";
/// The accessibility service, as it stands in `enabled_accessibility_services`.
pub const SERVICE: &str = "app.phoned.companion/app.phoned.companion.CompanionService";
/// Answers `content query` from the adb shell alone, with `Row: 0 token=HEX`.
pub const TOKEN_URI: &str = "content://app.phoned.companion/token";
/// The entry point that `app_process` runs as the shell user.
pub const READER_CLASS: &str = "app.phoned.companion.shell.ShellReader";
/// Largest frame from a peer that has not proved itself yet.
pub const MAX_HANDSHAKE_BYTES: usize = 1024;
/// Largest frame from the daemon.
pub const MAX_REQUEST_BYTES: usize = 1 << 20;
/// Largest frame from the companion.
pub const MAX_REPLY_BYTES: usize = 32 << 20;
/// The nodes, and room for the windows, toasts and wrapping around them.
const MAX_REPLY_OBJECTS: usize = MAX_NODES + 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "as for Call")]
pub enum ToCompanion {
    /// The first frame. `nonce` is 32 random bytes in lower-case hex.
    Hello { nonce: String },
    /// The answer to a challenge. A daemon that returns with the same `daemon_id` replaces its old connection.
    Proof { mac: String, protocol: u32, daemon_id: String, daemon_name: String },
    Request {
        id: u64,
        call: Call,
        /// Every call that changes the phone has this, and is refused without it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        valid: Option<Validity>,
        /// Android's id of the display that a read, a screenshot or an input is for. Zero is the main one.
        ///
        /// For any other, nothing falls back to the active window, the input connection is never used, and only these
        /// inputs are taken: `Gesture`, `Strokes`, `ViewAction`, `SetText` by action, `EditorAction` and `Check`. Each
        /// must name in `valid` a window that is on that display, and fails as `Locked` while the phone is locked or dark.
        #[serde(default, skip_serializing_if = "is_main")]
        display: u32,
    },
}

pub(crate) fn is_main(display: &u32) -> bool {
    *display == 0
}

/// When, and on which screen, an input may still be made. The companion checks it at the last moment, so an input that
/// was held up in a link or a queue is dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validity {
    /// On the clock of [`Tree::uptime_ms`]. From then on the input fails as `Expired`.
    pub until_ms: u64,
    /// If one of the following is given and is no longer so, the input fails as `WindowChanged`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<u8>,
    /// The lesser of [`Tree::width`] and [`Tree::height`], which a fold changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub short_side: Option<i32>,
    /// As [`Tree::focused_window`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focused_window: Option<i32>,
    /// As [`Tree::window_at`], for the point where a gesture begins.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub touched_window: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromCompanion {
    Challenge {
        nonce: String,
    },
    Welcome(Welcome),
    /// Replies may come in any order.
    Reply {
        id: u64,
        outcome: Outcome,
    },
    /// Something on the main screen changed or, with `background`, on another display. Bursts are coalesced. A change
    /// of the lock, the power, the toasts or `owner_active` is told both ways.
    Changed {
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        background: bool,
    },
    /// The owner did something. Answer with `Ack`.
    Owner(OwnerEvent),
    Notification(News),
}

/// The last frame of the handshake. The companion hangs up after it if the protocols differ or it is busy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Welcome {
    pub mac: String,
    pub protocol: u32,
    /// The name of the daemon that is being served, if it is another one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub busy_with: Option<String>,
    /// The APK's `versionCode`.
    pub app_version: u32,
    pub api_level: u32,
    pub android_release: String,
    pub manufacturer: String,
    pub model: String,
    pub density_dpi: u32,
}

/// The shell reader serves `Ping` and `Read`. The [display process](crate::background) serves `Ping`, `Gesture`,
/// `OpenTestScreen` and the calls from `PlanStart` on, which nothing else does. Each fails the rest as `Unsupported`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "calls are few, and live only until they are encoded")]
pub enum Call {
    Ping {},
    /// Answered with `Screen`. With `skip_windows` nothing is walked, for when the shell reader does that.
    Read {
        #[serde(default)]
        skip_windows: bool,
    },
    /// A finger lands on `from`, stays for `hold_ms`, moves straight to `to` in `move_ms`, and lifts.
    /// `Done` means that the events were sent, not that an app took them.
    Gesture {
        from: Point,
        to: Point,
        hold_ms: u32,
        move_ms: u32,
    },
    /// One gesture of several strokes or with bends: a double tap, a pinch, a path. `Done` means as for `Gesture`.
    Strokes {
        strokes: Vec<Stroke>,
    },
    /// Asks a view to do something. `NotFound` unless exactly one view fits `view` and offers `action`.
    ViewAction {
        view: ViewAddress,
        action: ViewAction,
    },
    Global {
        action: GlobalAction,
    },
    /// Replaces, or adds to, the text of the field that has input focus, provided that it lies at `field`.
    SetText {
        field: Rect,
        text: String,
        append: bool,
        via: TextRoute,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hidden: Option<HiddenField>,
    },
    /// The keyboard's Enter key on the field that has input focus: its action (Search, Send, Done), or a line break.
    EditorAction {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hidden: Option<HiddenField>,
    },
    /// Answered with `Png`.
    /// With `under_overlay`, it shows what lies under the banner and the readers' mark in place of them.
    Screenshot {
        #[serde(default)]
        under_overlay: bool,
    },
    /// Answered with `Text`.
    GetClipboard {},
    SetClipboard {
        text: String,
    },
    /// `activity` and `profile` are those of an [`App`]. Without them it is the package's first icon. `fresh` clears its
    /// task, which works only in the companion's own profile.
    Launch {
        package: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        fresh: bool,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        activity: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        profile: Option<u32>,
    },
    /// Views `url`, in `package` if that is not empty.
    OpenLink {
        url: String,
        package: String,
    },
    /// Answered with `Apps`: each launcher icon, in every profile that the companion may see.
    ListApps {},
    Show(Overlay),
    /// Answered with `Owner`.
    Sync {},
    Ack {
        id: String,
    },
    /// Sets the companion's own copy of Pause, and makes no event.
    SetPaused {
        paused: bool,
    },
    /// Done once the banner overlaps none of `avoid`; `Rejected` if there is no such place.
    MoveBanner {
        avoid: Vec<Rect>,
    },
    /// Turns the screen on, and dismisses a lock that needs no credential.
    Wake {},
    /// Answered with `Packages`: the companion, Termux and its add-ons, if they are in the companion's profile.
    DescribePackages {},
    /// Answered with `Resume`.
    DescribeResume {},
    /// Shows the screen on which the doctor taps and types, afresh.
    OpenTestScreen {},
    CloseTestScreen {},
    /// From now on this connection gets [`News`]. `Showing` or `Off` is written ahead of the reply, each time.
    FollowNotifications {},
    UseNotification(Use),
    /// `Rejected` if Android does not let the companion post notifications.
    Report(Report),
    /// An input that does nothing. It goes just ahead of one for the display process, which cannot see the windows or
    /// the owner's controls. `at` is where a finger is to land.
    Check {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        at: Option<Point>,
    },
    /// A read, answered with `Plan`. `NotFound` if nothing opens it, and `Rejected` if Android would ask which app should.
    PlanStart(Destination),
    /// Plans again, and fails as `InUse` if the app is in front, or would be borrowed without `may_borrow`.
    Start {
        destination: Destination,
        may_borrow: bool,
    },
    /// Takes the app off the display: the agent's own tasks are closed, and a borrowed one is given back.
    CloseApp {
        package: String,
    },
    /// Up to 256, for the window that has focus on the display.
    Keys {
        keys: Vec<Keystroke>,
    },
    /// The owner's control: moves the display's top task to the front of the main screen, where it is theirs to keep.
    HandOver {},
}

/// A finger lands on the first point at `start_ms`, passes the others at an even speed, and lifts after `duration_ms`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stroke {
    pub points: Vec<Point>,
    pub start_ms: u32,
    pub duration_ms: u32,
}

/// A view, as a read showed it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewAddress {
    pub window: i32,
    pub bounds: Rect,
    pub class: String,
    pub id: String,
    /// Each must begin a text or a description of the view, or of one inside it. A list reuses a row's view and its
    /// place for another row, and only these tell them apart.
    pub texts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViewAction {
    /// Both the number and the name must be as they were read.
    Named(NamedAction),
    /// Follows a link in the view's text without touching the view. `nth` counts, from 0, its links with this text.
    Link {
        text: String,
        nth: u32,
    },
    SetRange {
        value: f32,
    },
}

/// A focused field that Android may hide from the service. If it does, only the input connection reaches the field, and
/// the companion checks these in place of its bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HiddenField {
    /// Empty if the whole window is hidden from the daemon too.
    pub package: String,
    /// The text is for a password field, and may go into no other.
    #[serde(default)]
    pub password: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GlobalAction {
    Back,
    Home,
    Recents,
    Notifications,
    QuickSettings,
    LockScreen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextRoute {
    /// `ACTION_SET_TEXT`. It cannot append to a password, whose text reads as dots.
    Action,
    /// The input connection, from Android 13, for editors that ignore the action.
    InputConnection,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done {},
    Screen(Tree),
    Png {
        base64: String,
    },
    Text {
        text: String,
    },
    Apps {
        apps: Vec<App>,
    },
    /// The companion's copy of Pause, and the events not yet acknowledged, oldest first.
    Owner {
        paused: bool,
        events: Vec<OwnerEvent>,
    },
    Packages {
        packages: Vec<PackageFacts>,
    },
    Resume(ResumeButton),
    Plan(StartPlan),
    Failed {
        code: Failure,
        message: String,
    },
}

/// One launcher icon.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
    pub package: String,
    pub label: String,
    /// The full class name of what the icon starts.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub activity: String,
    /// Android's user id, for an icon of another profile than the companion's: a work profile, or one for clones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<u32>,
}

/// Every failure but `Cancelled` and `Internal` means that nothing was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// The request is malformed or out of range.
    BadRequest,
    /// This Android version, this reader or this field cannot do it.
    Unsupported,
    /// No such app, no app for the link, or no such view.
    NotFound,
    /// No field has input focus, or not the expected one.
    NotFocused,
    /// Android or the app declined.
    Rejected,
    /// A secure window is showing.
    Secure,
    /// The gesture began and was cut short.
    Cancelled,
    /// The companion's copy of Pause is set.
    Paused,
    /// A finger is on the overlay, or Talk has focus.
    OwnerActive,
    /// The gesture's path touches the overlay.
    OnOverlay,
    /// The input came after its [`Validity`] had run out.
    Expired,
    /// The input was meant for another window than the one that would get it now.
    WindowChanged,
    /// It needs the phone unlocked.
    Locked,
    /// It would take an app from the owner.
    InUse,
    #[serde(other)]
    Internal,
}

/// The one line that the shell reader prints once it listens: `phoned-reader port=N token=HEX`.
#[derive(Clone, PartialEq, Eq)]
pub struct ReaderGreeting {
    pub port: u16,
    pub token: String,
}

impl ReaderGreeting {
    pub fn parse(line: &str) -> Option<Self> {
        let (port, token) = line.trim().strip_prefix("phoned-reader port=")?.split_once(" token=")?;
        Some(Self { port: port.parse().ok()?, token: token.to_owned() })
    }

    pub fn line(&self) -> String {
        format!("phoned-reader port={} token={}\n", self.port, self.token)
    }
}

/// A message with its length in front, ready for a single write.
pub fn encode(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut frame = vec![0; 4];
    serde_json::to_writer(&mut frame, message)?;
    let length = u32::try_from(frame.len() - 4).map_err(serde::ser::Error::custom)?;
    frame[..4].copy_from_slice(&length.to_be_bytes());
    Ok(frame)
}

#[derive(Debug, PartialEq)]
pub enum Undecoded {
    /// The reply to this call is past the limits of a tree.
    TooLarge { id: u64 },
    /// Damaged, or from a newer companion.
    Unknown,
}

/// A frame's body. Objects are counted before any is built, since `{},` stands for over a hundred bytes in memory.
pub fn decode(body: &[u8]) -> Result<FromCompanion, Undecoded> {
    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Envelope {
        Reply { id: u64 },
    }
    if body.len() > 3 * MAX_REPLY_OBJECTS && count_objects(body) > MAX_REPLY_OBJECTS {
        let Envelope::Reply { id } = serde_json::from_slice(body).map_err(|_| Undecoded::Unknown)?;
        return Err(Undecoded::TooLarge { id });
    }
    let is_too_large = |tree: &Tree| {
        let mut nodes = tree.windows.iter().flat_map(|window| &window.nodes);
        tree.node_count() > MAX_NODES || nodes.any(|node| node.depth > MAX_DEPTH)
    };
    match serde_json::from_slice(body).map_err(|_| Undecoded::Unknown)? {
        FromCompanion::Reply { id, outcome: Outcome::Screen(tree) } if is_too_large(&tree) => {
            Err(Undecoded::TooLarge { id })
        }
        message => Ok(message),
    }
}

/// Or of arrays, if there are more of those: serde takes an array for a struct too.
fn count_objects(json: &[u8]) -> usize {
    let (mut objects, mut arrays, mut is_in_string, mut bytes) = (0, 0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'"', _) => is_in_string = !is_in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'{', false) => objects += 1,
            (b'[', false) => arrays += 1,
            _ => {}
        }
    }
    usize::max(objects, arrays)
}
