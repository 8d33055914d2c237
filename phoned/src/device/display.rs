//! One screen of the phone: reading it, and the inputs that it takes.

use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::v1::{App, Channel, Key};
use phoned_proto::{Error, Named, Reason, Result};
use phoned_wire::background::{DisplayKey, StartPlan};
use phoned_wire::frame::{HiddenField, ViewAction, ViewAddress};
use phoned_wire::{Point, Rect, Tree};
use tokio::sync::watch;

use super::{Permit, PhoneTime, Sealed, Strokes, reaches_owner};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DisplayId(pub u8);

impl DisplayId {
    pub const MAIN: Self = Self(0);
    /// Whichever background display is open.
    pub const BACKGROUND: Self = Self(1);
}

#[async_trait]
pub trait Display: Send + Sync {
    /// One at a time.
    async fn read(&self) -> Result<Sealed<Reading>>;

    /// The size, the lock, the overlay and the app in front, for when the views cannot or need not be read. The size
    /// may be unrotated.
    async fn read_surroundings(&self) -> Result<Sealed<Reading>>;

    /// Whether a read takes milliseconds and not seconds.
    async fn reads_quickly(&self) -> Result<bool>;

    /// With `under_overlay`, it shows what the owner's controls cover in place of them.
    async fn screenshot(&self, under_overlay: bool) -> Result<Sealed<Screenshot>>;

    /// Signalled when the screen changes, where that is known, and when [`Self::abilities`] do.
    fn changes(&self) -> watch::Receiver<()>;

    fn abilities(&self) -> Abilities;

    /// Fails if no route can type `text`.
    fn check_typable(&self, text: &str) -> Result<()>;

    /// What a launch or a link would do to the owner's tasks. `None` for other inputs, and on the owner's own screen.
    async fn plan_start(&self, _input: &Input) -> Result<Option<Sealed<StartPlan>>> {
        Ok(None)
    }
    /// Gives the channel that carried it. No input is ever sent twice.
    async fn send(&self, permit: Permit<Input>) -> Result<Channel>;

    /// For when a launch or a link that went by `channel` has brought nothing up. Says whether the next would go a
    /// surer way, and fails if the phone is known to drop them.
    async fn find_surer_launch(&self, channel: Channel) -> Result<bool>;

    /// `None` if this field or this phone takes no text by that route, in which case nothing was done.
    async fn type_text(&self, permit: Permit<TextInput>) -> Result<Option<Channel>>;
}

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub api_level: u32,
    /// [`Display::changes`] tells of changes to the screen, so nobody needs to poll.
    pub sends_events: bool,
    /// A touch on a view that the system guards may be dropped, and still be reported as made.
    pub may_drop_touches: bool,
    /// It takes any [`Input::Strokes`] and [`Input::View`].
    pub has_companion: bool,
}

pub struct Reading {
    pub tree: Tree,
    pub time: PhoneTime,
    pub channel: Channel,
    /// The system hides sensitive views from this channel.
    pub views_hidden: bool,
    /// The name of the app in front, where it is known.
    pub app_label: String,
}

#[derive(Clone)]
pub struct Screenshot {
    pub png: Vec<u8>,
    pub channel: Channel,
}

#[derive(Clone, Debug)]
pub enum Input {
    /// `may_be_sensitive` says that the view under the finger is, or could be, one that the system guards. The self-test
    /// names a `channel`; otherwise it is unspecified.
    Touch {
        gesture: Gesture,
        may_be_sensitive: bool,
        channel: Channel,
    },
    Strokes {
        strokes: Strokes,
        may_be_sensitive: bool,
    },
    /// Asks a view to do something, with no finger.
    View {
        view: ViewAddress,
        action: ViewAction,
    },
    Key {
        key: Key,
        focus: Focus,
    },
    /// With `fresh`, its open pages are closed first.
    Launch {
        app: App,
        fresh: bool,
    },
    Stop(App),
    /// A launch or a link that may move a task of the owner's to the background display. Only the gate makes one.
    Borrowing(Box<Input>),
    /// In `package`, if that is not empty.
    OpenLink {
        url: String,
        package: String,
    },
    /// The self-test names a channel to see that one refuse it.
    OpenTestScreen(Channel),
}

/// What has input focus.
#[derive(Clone, Debug, Default)]
pub enum Focus {
    #[default]
    NoField,
    Field,
    /// A field that the system hides, or may hide, from some channels.
    Hidden(HiddenField),
}

/// Text for the field that has focus.
#[derive(Clone)]
pub struct TextInput {
    /// Where that field must be.
    pub field: Rect,
    pub focus: Focus,
    /// What it holds now.
    pub old: String,
    pub text: String,
    pub append: bool,
    pub route: TextRoute,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextRoute {
    /// Asks the view to set its text.
    Action,
    /// As a keyboard does, for editors that ignore the action.
    InputConnection,
    /// Key events, which need no field in the tree and type only ASCII.
    Keys,
}

/// A finger lands, holds, moves in a straight line and lifts.
#[derive(Clone, Copy, Debug)]
pub struct Gesture {
    pub from: Point,
    pub to: Point,
    pub hold: Duration,
    pub travel: Duration,
}

impl Gesture {
    /// Android's gesture injector needs some duration, and anything under 100 ms is a tap to every app.
    pub const TAP_HOLD: Duration = Duration::from_millis(20);

    pub fn press(at: Point, hold: Duration) -> Self {
        Self { from: at, to: at, hold, travel: Duration::ZERO }
    }

    pub fn swipe(from: Point, to: Point, travel: Duration) -> Self {
        Self { from, to, hold: Duration::ZERO, travel }
    }
}

impl Input {
    /// Where a finger first lands.
    pub fn touch_point(&self) -> Option<Point> {
        match self {
            Self::Touch { gesture, .. } => Some(gesture.from),
            Self::Strokes { strokes, .. } => strokes.start(),
            _ => None,
        }
    }

    /// Whether it would do something else in another window. Home, a launch and the like do the same anywhere.
    pub fn depends_on_window(&self) -> bool {
        use Key::{Home, Lock, Notifications, QuickSettings, Recents, Wake};
        match self {
            Self::Touch { .. } | Self::Strokes { .. } | Self::View { .. } => true,
            Self::Key { key, .. } => !matches!(key, Home | Lock | Notifications | QuickSettings | Recents | Wake),
            Self::Borrowing(start) => start.depends_on_window(),
            Self::Launch { .. } | Self::Stop(_) | Self::OpenLink { .. } | Self::OpenTestScreen(_) => false,
        }
    }
}

/// `what` completes "... needs the companion".
pub fn needs_companion(what: &str) -> Error {
    Error::new(Reason::CompanionRequired, format!("{what} needs the companion"), "install it with `phonectl setup`")
}

/// Fails for a key that Android hands to the whole phone or to its main screen, whichever display it was sent to.
pub fn display_key(key: Key) -> Result<DisplayKey> {
    Ok(match key {
        Key::Back | Key::HideKeyboard => DisplayKey::Back,
        Key::Enter => DisplayKey::Enter,
        Key::Tab => DisplayKey::Tab,
        Key::Backspace => DisplayKey::Backspace,
        Key::Up => DisplayKey::Up,
        Key::Down => DisplayKey::Down,
        Key::Left => DisplayKey::Left,
        Key::Right => DisplayKey::Right,
        Key::Menu => DisplayKey::Menu,
        _ => return Err(reaches_owner(&format!("the {} key", key.name()))),
    })
}
