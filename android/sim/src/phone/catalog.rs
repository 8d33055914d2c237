//! The apps, as `apps/*.toml` describes them.
//!
//! In any text, `{key}` stands for that key of the app's state, and `{item}` for the item of a repeated view.
//! If that item is an object, `{item.name}` stands for one of its fields.

use std::collections::BTreeMap;

use anyhow::Context;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Places in the catalogue of the apps that the phone itself relies on.
pub const LAUNCHER: usize = 0;
pub const SYSTEM_UI: usize = 1;
pub const KEYBOARD: usize = 2;
pub const SETTINGS: usize = 3;

const SOURCES: [&str; 17] = [
    include_str!("../../apps/launcher.toml"),
    include_str!("../../apps/systemui.toml"),
    include_str!("../../apps/keyboard.toml"),
    include_str!("../../apps/settings.toml"),
    include_str!("../../apps/messages.toml"),
    include_str!("../../apps/shop.toml"),
    include_str!("../../apps/feed.toml"),
    include_str!("../../apps/maps.toml"),
    include_str!("../../apps/sketch.toml"),
    include_str!("../../apps/browser.toml"),
    include_str!("../../apps/dialer.toml"),
    include_str!("../../apps/probe.toml"),
    include_str!("../../apps/lab.toml"),
    include_str!("../../apps/termux.toml"),
    include_str!("../../apps/bank.toml"),
    include_str!("../../apps/companion.toml"),
    include_str!("../../apps/controls.toml"),
];

/// The catalogue lasts as long as the process, so that views can point into it.
pub fn load() -> anyhow::Result<&'static [AppSpec]> {
    let parse = |source| toml::from_str(source).context("a built-in app is malformed");
    Ok(SOURCES.into_iter().map(parse).collect::<anyhow::Result<Vec<_>>>()?.leak())
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AppSpec {
    pub label: String,
    pub package: String,
    activity: Option<String>,
    /// Has no launcher entry.
    #[serde(default)]
    pub unlisted: bool,
    /// On a large display, `main` stays beside the page that it opened.
    #[serde(default)]
    pub two_panes: bool,
    /// It can have a second task, on another display. Otherwise its one task is moved there.
    #[serde(default)]
    pub separate_tasks: bool,
    /// The state keys that belong to a task and are not stored, besides those of its fields.
    #[serde(default)]
    task_keys: Vec<String>,
    /// The links it opens. A link is stored under the state key `url`.
    #[serde(default)]
    pub schemes: Vec<String>,
    /// The sites whose links it opens in place of the browser.
    #[serde(default)]
    pub hosts: Vec<String>,
    /// For each parameter of a link's query, the state key that takes it.
    #[serde(default)]
    pub link_fields: BTreeMap<String, String>,
    /// Effects that several views share, by name.
    #[serde(default)]
    pub routines: BTreeMap<String, Vec<Effect>>,
    /// Runs when a link is opened, with what lies between the scheme and the query as `{item}`.
    #[serde(default)]
    pub on_link: Vec<Effect>,
    #[serde(default)]
    pub state: Map<String, Value>,
    /// The app starts on the page named `main`.
    pub pages: BTreeMap<String, Page>,
}

impl AppSpec {
    /// The state keys that each task has for itself, and that are lost with it.
    pub fn unsaved_keys(&self) -> Vec<&str> {
        let mut keys: Vec<_> = self.task_keys.iter().map(String::as_str).collect();
        let mut views: Vec<_> = self.pages.values().flat_map(|page| &page.views).collect();
        while let Some(view) = views.pop() {
            keys.extend((view.kind == Kind::Field).then_some(view.key.as_str()));
            views.extend(&view.children);
        }
        keys
    }

    /// The launcher activity, relative to the package: `.Settings`.
    pub fn activity(&self) -> &str {
        self.activity.as_deref().unwrap_or(".MainActivity")
    }

    pub fn short_component(&self) -> String {
        format!("{}/{}", self.package, self.activity())
    }

    pub fn full_component(&self) -> String {
        format!("{0}/{0}{1}", self.package, self.activity())
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Page {
    /// Stacked from the top.
    pub views: Vec<ViewSpec>,
    /// Shrinks to stay above the keyboard, instead of being covered by it.
    pub resizes: bool,
    /// Counts the state key `tick` up ten times a second, so it never goes idle.
    pub restless: bool,
    /// Restless only while this state key is truthy.
    pub restless_when: String,
    /// Is meant to be opened as a dialog.
    pub dialog: bool,
    /// A dialog that hangs from the view that opened it, and closes at a touch outside.
    pub popup: bool,
    /// The package that draws it, if that is not the app's own.
    pub package: Option<String>,
    /// Its views are drawn and take touches, but accessibility sees none of them.
    pub self_drawn: bool,
    /// The whole window is marked, so a service gets not even its root.
    pub sensitive: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ViewSpec {
    pub kind: Kind,
    pub id: String,
    pub text: String,
    pub summary: String,
    pub description: String,
    pub hint: String,
    /// The state description, and what takes its place on a view that is not checked.
    pub state: String,
    pub state_unchecked: String,
    pub error: String,
    /// The numbers of a slider or a picker. A slider without them only takes `tap` and `slide`.
    pub range: Option<RangeSpec>,
    /// The words of a picker.
    pub options: Vec<String>,
    /// A picker's first option follows its last.
    pub wraps: bool,
    /// What a field makes of its text.
    pub format: Option<Format>,
    pub actions: Vec<ActionSpec>,
    /// From right to left, a carousel calls leftwards forward, as pagers do. Other lists call rightwards forward.
    pub forward_is_next: bool,
    /// The state key that holds a control's value, or that a row toggles.
    pub key: String,
    /// Shown only while this state key is truthy, or with `!` in front, while it is not.
    pub when: String,
    /// Leaves a hole while hidden. Views in a line always do.
    pub keeps_space: bool,
    /// Repeats the view: for each of `items`, from 1 to `repeat`, or for each entry of the state key `each`.
    pub items: Vec<String>,
    pub repeat: u32,
    pub each: String,
    /// A list shows only the children whose text contains the value of this state key.
    pub filter: String,
    pub height: Option<i32>,
    /// How far it is moved to the right, as a reply is.
    pub indent: i32,
    /// Share of a line's width.
    pub weight: Option<i32>,
    pub password: bool,
    /// Enter adds a line.
    pub multi_line: bool,
    pub max_length: Option<usize>,
    /// Claims to obey `ACTION_SET_TEXT` and ignores it, as terminals and some web editors do.
    pub stubborn: bool,
    pub sensitive: bool,
    pub disabled: bool,
    /// A long press picks it up.
    pub draggable: bool,
    pub tap: Vec<Effect>,
    pub hold: Vec<Effect>,
    pub drop: Vec<Effect>,
    /// Follows a drag to the right over half its width; with a `range`, to its end; on a handle, any way, as `{item}`.
    pub slide: Vec<Effect>,
    /// Follows Enter, or the editor action, in a field.
    pub enter: Vec<Effect>,
    /// The keyboard has a Send key while this field has focus.
    pub send_key: bool,
    pub children: Vec<ViewSpec>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RangeSpec {
    pub min: f32,
    pub max: f32,
    /// Zero for a slider that takes any fraction.
    pub step: f32,
    /// It offers no action that sets it.
    pub touch_only: bool,
}

impl Default for RangeSpec {
    fn default() -> Self {
        Self { min: 0.0, max: 100.0, step: 1.0, touch_only: false }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionSpec {
    pub id: i32,
    pub name: String,
    pub run: Vec<Effect>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// Keeps as many digits as this has `#`, and puts its other characters between them.
    Pattern(String),
    /// Keeps the digits, with a comma before each three.
    Thousands,
    Capitals,
    /// Leaves these characters out.
    Drops(String),
    /// Holds one character, and then passes focus on. While the state key `spreads` is truthy, the rest go with it.
    Box,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Gap,
    Title,
    Text,
    Button,
    Icon,
    Key,
    Switch,
    Checkbox,
    Slider,
    Field,
    Spinner,
    /// Moves with the state key `tick`.
    Marker,
    /// A title, perhaps a summary, and a switch if it has a `key`.
    Row,
    /// Children side by side.
    Line,
    /// Scrolls, and takes the height that its siblings leave.
    List,
    Carousel,
    /// A NumberPicker.
    Picker,
    /// What Android calls a Spinner. Its `tap` opens a popup of choices.
    Dropdown,
    /// Sets `key` to its item.
    Choice,
    /// A child of a text or a checkbox, whose text has this one's in it.
    Link,
    /// Zooms, and keeps the state keys `zoom`, `taps` and `double_taps`.
    Picture,
    /// Keeps the state keys `path` and `paths`.
    Pad,
    Handle,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Count(String),
    Toggle(String),
    Set(String, Value),
    Append(String, String),
    Remove(String, String),
    /// Skips the remaining effects unless this state key is truthy.
    Require(String),
    Open(String),
    Dialog(String),
    Back,
    Toast(String),
    /// A delay in milliseconds, and what follows it.
    After(u64, Vec<Effect>),
    /// By the app's label.
    Launch(String),
    Type(String),
    Press(String),
    /// One of the app's routines.
    Run(String),
    /// Sets the first key to the sum of the prices that end the entries of the second.
    Sum(String, String),
    Companion(CompanionChange),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CompanionChange {
    Toggle,
    ForceStop,
    Uninstall,
}
