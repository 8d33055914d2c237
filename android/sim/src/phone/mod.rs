//! The phone's whole state. Nothing here waits; `Device` supplies the lock and the passing of time.

mod app;
pub mod background;
pub mod catalog;
pub mod clock;
pub mod companion;
mod editor;
mod effects;
pub mod faults;
pub mod files;
pub mod hardware;
pub mod icons;
pub mod keys;
mod layout;
pub mod log;
mod navigation;
pub mod notifications;
pub mod overlay;
pub mod packages;
pub mod processes;
pub mod scene;
mod screen;
pub mod settings_pages;
mod timers;
pub mod touch;
mod validity;
mod values;
mod window_ids;
mod windows;

#[cfg(test)]
mod app_tests;
#[cfg(test)]
mod control_tests;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use phoned_wire::{Rect, Toast, Tree, dump};
use serde::Serialize;

use self::app::App;
use self::background::Background;
use self::companion::Companion;
use self::faults::Faults;
pub use self::faults::Stall;
use self::files::Files;
use self::log::InputLog;
use self::notifications::Notifications;
use self::overlay::Controls;
use self::processes::Processes;
use self::scene::{STATUS_BAR, Scene};
pub use self::screen::MAIN_DISPLAY;
use self::screen::Screen;
use self::timers::Timers;

pub const DENSITY_DPI: u32 = 420;
pub const BATTERY_PERCENT: u8 = 80;
const PANEL: (i32, i32) = (1080, 2400);

#[derive(Clone)]
pub struct Identity {
    pub api: u32,
    pub model: String,
}

impl Identity {
    pub fn release(&self) -> &'static str {
        match self.api {
            ..=30 => "11",
            31 | 32 => "12",
            33 => "13",
            34 => "14",
            35 => "15",
            36 => "16",
            37.. => "17",
        }
    }
}

/// A captured screen that is shown in place of the apps.
pub struct Replay {
    pub bytes: Vec<u8>,
    tree: Tree,
}

impl Replay {
    /// Bytes that are no dump are replayed too, as an empty screen, since phones do produce such things.
    pub fn new(bytes: Vec<u8>) -> (Self, Option<dump::DumpError>) {
        match dump::parse(&bytes) {
            Ok(mut tree) => {
                tree.windows.iter_mut().for_each(|window| window.id = Some(window_ids::next()));
                (Self { bytes, tree }, None)
            }
            Err(error) => (Self { bytes, tree: Tree::default() }, Some(error)),
        }
    }
}

#[derive(Default, Serialize)]
pub struct Counters {
    pub dumps: u64,
    /// The dumps that unbound a service other than the companion.
    pub dumps_over_services: u64,
    pub companion_reads: u64,
    pub reader_reads: u64,
    pub screenshots: u64,
    /// Those that the companion failed as `Expired` or `WindowChanged`.
    pub dropped_inputs: u64,
}

/// How often the screen has changed. Android reports the two kinds with different delays.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Changes {
    pub windows: u64,
    pub content: u64,
}

pub struct Phone {
    pub identity: Identity,
    pub apps: Vec<App>,
    /// The main display, except during [`Phone::on`].
    pub screen: Screen,
    pub background: Option<Background>,
    /// When each background display was removed, by its id.
    pub displays_ended_unix_us: BTreeMap<u32, u64>,
    /// The apps of which the owner has a task, on the screen or in Recents.
    owner_tasks: BTreeSet<usize>,
    pub screen_on: bool,
    pub locked: bool,
    toasts: Vec<Toast>,
    timers: Timers,
    pub volume: u8,
    pub hardware: hardware::Hardware,
    pub clipboard: String,
    /// By namespace, then by name.
    pub settings: BTreeMap<String, BTreeMap<String, String>>,
    pub files: Files,
    pub processes: Processes,
    pub battery: u8,
    /// Whether `logcat -c` has run.
    pub log_cleared: bool,
    /// Whether an APK other than the companion's is installed.
    pub has_other_app: bool,
    /// The packages that are exempt from Doze.
    pub battery_exempt: BTreeSet<String>,
    /// The packages that were launched and have not been stopped, each with its profile.
    pub started: BTreeSet<(String, Option<u32>)>,
    pub companion: Companion,
    pub controls: Controls,
    pub notifications: Notifications,
    pub faults: Faults,
    pub counters: Counters,
    pub log: InputLog,
    pub changes: Changes,
    /// Those of every background display there has been.
    pub background_changes: Changes,
    pub last_stall: Option<Stall>,
    pub last_event_unix_us: u64,
    pub rest_unix_us: u64,
    moved_since_rest: bool,
}

impl Phone {
    pub fn new(identity: Identity, log: InputLog) -> anyhow::Result<Self> {
        let mut phone = Self {
            identity,
            apps: catalog::load()?.iter().map(App::new).collect(),
            screen: Screen::new(MAIN_DISPLAY, None),
            background: None,
            displays_ended_unix_us: BTreeMap::new(),
            owner_tasks: BTreeSet::new(),
            screen_on: true,
            locked: false,
            toasts: Vec::new(),
            timers: Timers::new(),
            volume: 5,
            hardware: hardware::Hardware::default(),
            clipboard: String::new(),
            settings: ["global", "secure", "system"].map(|name| (name.to_owned(), BTreeMap::new())).into(),
            files: Files::new(),
            processes: Processes::default(),
            battery: BATTERY_PERCENT,
            log_cleared: false,
            has_other_app: false,
            battery_exempt: BTreeSet::new(),
            started: BTreeSet::new(),
            companion: Companion::default(),
            controls: Controls::default(),
            notifications: Notifications::default(),
            faults: Faults::default(),
            counters: Counters::default(),
            log,
            background_changes: Changes::default(),
            changes: Changes::default(),
            last_stall: None,
            last_event_unix_us: 0,
            rest_unix_us: 0,
            moved_since_rest: false,
        };
        phone.set_enabled_services(&[companion::TALKBACK]);
        phone.post_first_notification();
        phone.refresh();
        Ok(phone)
    }

    pub fn app(&self) -> &App {
        &self.apps[self.screen.foreground]
    }

    fn app_mut(&mut self) -> &mut App {
        &mut self.apps[self.screen.foreground]
    }

    pub fn foreground_package(&self) -> &str {
        match self.screen.scene.active_window() {
            Some(window) if self.screen.replay.is_some() => &window.package,
            _ => self.app().dialog_page().and_then(|page| page.package.as_ref()).unwrap_or(&self.app().spec.package),
        }
    }

    pub fn rotation(&self) -> u8 {
        self.screen.replay.as_ref().map_or(self.screen.rotation, |replay| replay.tree.rotation)
    }

    pub fn rotate(&mut self) {
        self.screen.rotation = 1 - self.screen.rotation;
        (self.screen.touch, self.screen.fling) = (None, None);
    }

    /// Width and height in the natural orientation, before any override.
    pub fn physical_size(&self) -> (i32, i32) {
        let captured =
            self.screen.replay.as_ref().map(|replay| replay.tree.display()).filter(|display| !display.is_empty());
        captured
            .map_or(self.faults.large_panel().unwrap_or(PANEL), |display| self.turned((display.right, display.bottom)))
    }

    pub fn display(&self) -> Rect {
        let size = self.screen.fixed_size.or(self.faults.override_size());
        let (width, height) = self.turned(size.unwrap_or_else(|| self.physical_size()));
        Rect::new(0, 0, width, height)
    }

    fn turned(&self, (width, height): (i32, i32)) -> (i32, i32) {
        if self.rotation() % 2 == 1 { (height, width) } else { (width, height) }
    }

    /// Brings the scene, and all else that is derived, up to date. Follows every change.
    pub fn refresh(&mut self) {
        self.reconcile_services();
        self.reconcile_overlay();
        self.reconcile_notifications();
        self.reconcile_windows();
        self.reconcile_background();
        let sends = self.app().focus.as_ref().is_some_and(|focus| focus.field.send_key);
        self.apps[catalog::KEYBOARD].set("sends", sends);
        let old = self.redraw();
        let (before, after) = (&old.tree, &self.screen.scene.tree);
        let windows = |tree| Vec::from_iter(without_status_bar(tree));
        self.moved_since_rest |= windows(before) != windows(after);
        if self.moved_since_rest && !self.is_moving() && !self.is_restless() {
            (self.moved_since_rest, self.rest_unix_us) = (false, clock::unix_us());
        }
    }

    /// Counts what changed, and gives the scene that was showing.
    fn redraw(&mut self) -> Arc<Scene> {
        let new = Arc::new(self.compose());
        let old = std::mem::replace(&mut self.screen.scene, new);
        let (before, after) = (&old.tree, &self.screen.scene.tree);
        let changes = if self.screen.is_main() { &mut self.changes } else { &mut self.background_changes };
        if outline(before) != outline(after) {
            changes.windows += 1;
        } else if before.windows != after.windows {
            changes.content += 1;
        }
        old
    }
}

fn without_status_bar(tree: &Tree) -> impl Iterator<Item = &phoned_wire::Window> {
    tree.windows.iter().filter(|window| window.title != STATUS_BAR)
}

/// All of a tree but its nodes, and the overlay's bounds: the companion does not report its own windows.
fn outline(tree: &Tree) -> impl PartialEq {
    let windows: Vec<_> =
        tree.windows.iter().map(|window| (window.id, &window.title, &window.package, window.bounds)).collect();
    (
        windows,
        tree.rotation,
        (tree.width, tree.height),
        tree.locked,
        tree.secure_lock,
        tree.screen_off,
        tree.owner_active,
        &tree.toasts,
    )
}
