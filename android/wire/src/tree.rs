//! The raw tree: a screen as the phone reports it, whichever channel served it.

use serde::{Deserialize, Serialize};

use crate::{Point, Rect};

/// Most nodes in one tree. The largest screen captured from a real phone has 2,184.
pub const MAX_NODES: usize = 100_000;
/// Deepest nesting in one window. The deepest screen captured from a real phone has 31 levels.
pub const MAX_DEPTH: u16 = 512;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tree {
    /// Android's id of the display that was read. Zero is the main one. Any other has no overlay and no keyboard, lists
    /// no window while the phone is locked or dark, and calls its focused window active.
    #[serde(skip_serializing_if = "crate::frame::is_main")]
    pub display_id: u32,
    /// The display in its current rotation. Zero in a dump, which does not carry it.
    pub width: i32,
    pub height: i32,
    /// Quarter turns from the natural orientation, 0 to 3.
    pub rotation: u8,
    pub screen_off: bool,
    pub locked: bool,
    /// The lock needs the owner's credential. Only the companion knows.
    pub secure_lock: bool,
    /// Where the companion's own windows are. They are not among `windows`.
    pub overlay: Vec<Rect>,
    /// How far in from each edge a swipe starts one of the system's gestures. Only the companion knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gesture_edges: Option<Edges>,
    /// A finger is on the overlay, or Talk has focus.
    pub owner_active: bool,
    /// The reader stopped at a limit, or an app did not answer, so nodes are missing.
    pub truncated: bool,
    /// Only what a web page has off the screen is incomplete.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off_screen_cut: bool,
    /// When the read ended, in milliseconds since the phone started, sleep included. That is Android's
    /// `elapsedRealtime` and the first number in `/proc/uptime`, and nobody can set it. Zero in a dump.
    pub uptime_ms: u64,
    /// Topmost first.
    pub windows: Vec<Window>,
    /// Toasts that may still be showing, oldest first.
    pub toasts: Vec<Toast>,
    /// Windows that are showing and that a dump leaves out. Only their packages are known.
    #[serde(skip)]
    pub unread_windows: Vec<Window>,
}

impl Tree {
    /// Everything that can be touched. Phones under-report their height, so windows count too.
    pub fn display(&self) -> Rect {
        let edges = self.windows.iter().map(|window| (window.bounds.right, window.bounds.bottom));
        let (right, bottom) = edges.fold((self.width, self.height), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        [0, 0, right, bottom].into()
    }

    pub fn keyboard(&self) -> Option<&Window> {
        self.windows.iter().find(|window| window.kind == WindowKind::Keyboard && !window.bounds.is_empty())
    }

    /// The id of the window that receives keys.
    pub fn focused_window(&self) -> Option<i32> {
        self.windows.iter().find(|window| window.focused)?.id
    }

    /// The id of the topmost window of an app, the keyboard or the system that has `point` within its bounds. This is
    /// no hit test: the daemon and the companion only need to name the same window for the same screen.
    pub fn window_at(&self, point: Point) -> Option<i32> {
        self.windows.iter().find(|window| window.kind != WindowKind::Other && window.bounds.contains(point))?.id
    }

    pub fn node_count(&self) -> usize {
        self.windows.iter().map(|window| window.nodes.len()).sum()
    }
}

/// A width in pixels along each edge of the display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edges {
    pub left: u16,
    pub top: u16,
    pub right: u16,
    pub bottom: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    /// Android's own number, the same for every reader. Each activity and dialog has another. A dump has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<i32>,
    pub kind: WindowKind,
    pub title: String,
    /// The package that owns the window's root.
    pub package: String,
    /// Where the window takes touches.
    pub bounds: Rect,
    /// The window that the user is working in; the one that a plain dump shows.
    pub active: bool,
    /// The window that receives keys.
    pub focused: bool,
    /// It floats over other apps as a small picture. The system, not its app, takes the touches on it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub picture_in_picture: bool,
    /// In document order: each node is followed by its subtree. A flat list needs no recursion to walk or drop.
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WindowKind {
    #[default]
    Application,
    Keyboard,
    /// Status and navigation bars, the shade, the lock screen, system dialogs.
    System,
    /// Another service's accessibility overlay, a split-screen divider, or a kind newer than this code.
    #[serde(other)]
    Other,
}

/// One view. In frames the keys are single letters and empty values are left out, since a screen has thousands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// Zero for a window's root; a child is one deeper than its parent.
    #[serde(rename = "d")]
    pub depth: u16,
    #[serde(rename = "c", skip_serializing_if = "String::is_empty")]
    pub class: String,
    /// The full resource id, such as `com.android.settings:id/title`.
    #[serde(rename = "i", skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(rename = "t", skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(rename = "s", skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(rename = "h", skip_serializing_if = "String::is_empty")]
    pub hint: String,
    #[serde(rename = "f")]
    pub flags: Flags,
    #[serde(rename = "b")]
    pub bounds: Rect,
    /// Position among its siblings when drawn, from 1; higher is on top. Zero when unknown.
    #[serde(rename = "o")]
    pub drawing_order: i32,
    /// The app's own words for the view's state, such as "50%" or "Expanded".
    #[serde(rename = "v", skip_serializing_if = "String::is_empty")]
    pub state: String,
    /// What is wrong with what was entered.
    #[serde(rename = "e", skip_serializing_if = "String::is_empty")]
    pub error: String,
    #[serde(rename = "r", skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    #[serde(rename = "a", skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<NamedAction>,
}

/// The value of a slider, a rating or a progress bar, in the app's own units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Range {
    pub min: f32,
    pub max: f32,
    pub current: f32,
    /// It takes whole numbers only.
    pub whole: bool,
}

/// Something that a view offers to do besides being tapped, such as Archive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct NamedAction {
    /// Android's number for it. Apps reuse these, so it means something only together with the name.
    pub id: i32,
    pub name: String,
}

impl Node {
    /// Whether any of `flags` is set.
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// The class without its package: `Button` for `android.widget.Button`.
    pub fn class_name(&self) -> &str {
        self.class.rsplit(['.', '$']).next().unwrap_or_default()
    }

    /// The id without its package: `title` for `android:id/title`.
    pub fn id_name(&self) -> &str {
        self.id.split_once(":id/").map_or(&self.id, |(_, name)| name)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Flags(u32);

bitflags::bitflags! {
    impl Flags: u32 {
        const CHECKABLE = 1;
        const CHECKED = 1 << 1;
        const CLICKABLE = 1 << 2;
        const ENABLED = 1 << 3;
        const FOCUSABLE = 1 << 4;
        const FOCUSED = 1 << 5;
        const SCROLLABLE = 1 << 6;
        const LONG_CLICKABLE = 1 << 7;
        const PASSWORD = 1 << 8;
        const SELECTED = 1 << 9;
        /// A dump has no such attribute, so there it is inferred from the class.
        const EDITABLE = 1 << 10;
        /// The field is empty and `text` is its hint. In a dump it is inferred from `text` being equal to `hint`.
        const SHOWING_HINT = 1 << 11;
        /// The flags from here on come only from the companion.
        const SCROLLS_FORWARD = 1 << 12;
        const SCROLLS_BACKWARD = 1 << 13;
        const SCROLLS_SIDEWAYS = 1 << 14;
        /// Hidden from accessibility services from Android 14, so only the shell reader reports it.
        const SENSITIVE = 1 << 15;
        /// What was entered is marked as wrong, with or without an `error`.
        const INVALID = 1 << 16;
        /// Its `range` can be set without a finger.
        const SETS_RANGE = 1 << 17;
        /// No view, but a link inside its parent's text. Its bounds are those of its characters on one line.
        const LINK = 1 << 18;
        /// With `LINK`: one more line of the link before it, whose text it repeats.
        const LINK_CONTINUED = 1 << 19;
        /// Set by the daemon alone: it has taken out what a person entered here on a sign-in screen.
        const WITHHELD = 1 << 30;
        /// Set by the daemon alone: it has put a placeholder in place of a secret in one of this view's texts.
        const MASKED = 1 << 31;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Toast {
    /// The phone's uptime when it appeared, which tells two equal toasts apart.
    pub at_ms: u64,
    pub package: String,
    pub text: String,
}
