//! Finds where the system shows another app's content in a window of its own: notifications, the cards of recent apps,
//! and widgets. Android reports all of it under the system's package, so it has to be known by its layout.

use std::collections::BTreeSet;

use phoned_policy::{NodeId, Outline};
use phoned_wire::{Flags, Node, Point, Rect, Window};

use super::role::has_text;
use super::windows::{SYSTEM_UI, is_home};

/// Each child of these is a notification, unless it is one of the shade's own. The lock screen and heads-up
/// notifications use the same list. On Android 11 a row has no id.
const NOTIFICATION_LISTS: [&str; 2] = ["notification_stack_scroller", "notification_list"];
const SHADES_OWN: [&str; 7] = [
    "dismiss_text",
    "manage_text",
    "history_button",
    "settings_button",
    "header_label",
    "no_notifications",
    "clear_all",
];
/// Notifications, and what repeats their words elsewhere: the media player, bubbles and the status bar's chips.
const NOTIFICATIONS: [&str; 10] = [
    "expandableNotificationRow",
    "status_bar_notification_row_layout",
    "status_bar_latest_event_content",
    "expanded",
    "qs_media_controls",
    "heads_up_status_bar_view",
    "ongoing_activity_chip_primary",
    "bubble_view",
    "bubble_flyout_text_container",
    "bubble_overflow_recycler",
];
/// Their descriptions can have a notification's title. They are in every status bar, which is not read as a rule.
const NOTIFICATION_ICONS: &str = "notificationIcons";
/// Parts of ids that tell what else a window of the system is: a dialog, quick settings, the lock and so on.
const OTHER_SYSTEM_VIEWS: [&str; 13] = [
    "parentPanel",
    "button1",
    "dialog",
    "global_actions",
    "volume",
    "qs_",
    "quick_",
    "tile",
    "keyguard",
    "ouncer",
    "biometric",
    "screenshot",
    "navigation",
];
const RECENTS_LISTS: [&str; 3] = ["overview_panel", "overview_panel2", "recents_view"];
const RECENTS_OWN: [&str; 4] = ["clear_all", "clearAnimView", "empty_text_view", "add_desktop_button"];
const CARDS: [&str; 6] =
    ["task", "taskView", "task_view_single", "task_view_grouped", "task_view_desktop", "task_view_wrapper"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HostedKind {
    Notification,
    RecentApp,
    Widget,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hosted {
    pub kind: HostedKind,
    pub node: NodeId,
    pub bounds: Rect,
    /// Keys go to it.
    pub has_focus: bool,
}

/// Why a caller is not shown something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Withholding {
    NeedsPrivate,
    AppDenied,
    AppUnknown,
}

impl HostedKind {
    /// A widget is on the home screen for anyone to see, as its app's own screen would be.
    pub fn is_private(self) -> bool {
        self != Self::Widget
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Notification => "notification",
            Self::RecentApp => "recent app",
            Self::Widget => "widget",
        }
    }
}

impl Withholding {
    pub fn describe(self) -> &'static str {
        match self {
            Self::NeedsPrivate => "that needs the private rule",
            Self::AppDenied => "the app is denied",
            Self::AppUnknown => "the app cannot be told",
        }
    }
}

impl Hosted {
    pub fn is_at(&self, outline: &Outline, point: Point) -> bool {
        self.bounds.contains(point) && outline.hit(point).is_none_or(|hit| hit.window == self.node.window)
    }

    /// Whether a swipe that begins on it only moves the list that it is in. One across the list dismisses it.
    pub fn is_scrolled_by(&self, from: Point, to: Point) -> bool {
        let (across, down) = ((from.x - to.x).abs(), (from.y - to.y).abs());
        match self.kind {
            HostedKind::Notification => down > 2 * across,
            HostedKind::RecentApp => across > 2 * down,
            HostedKind::Widget => true,
        }
    }

    /// Every text and description in it.
    pub fn texts<'a>(&self, outline: &'a Outline) -> Vec<&'a str> {
        let nodes = outline.subtree(self.node).map(|id| outline.node(id));
        nodes.flat_map(|node| [node.text.trim(), node.description.trim()]).filter(|text| !text.is_empty()).collect()
    }

    /// The texts with which the system names its app. From Android 12, a collapsed notification has none.
    pub fn app_names<'a>(&self, outline: &'a Outline) -> Vec<&'a str> {
        if self.kind != HostedKind::Notification {
            return self.texts(outline);
        }
        let name = |node: &'a Node| match node.id_name() {
            "app_name_text" | "app_name" => Some(node.text.trim()),
            // Huawei's is "APP,TITLE".
            "tv_ntf_title" => node.description.strip_suffix(&node.text)?.strip_suffix(','),
            _ => None,
        };
        outline.subtree(self.node).filter_map(|id| name(outline.node(id))).collect()
    }

    /// An app's own layout keeps its ids, which begin with its package.
    pub fn id_packages(&self, outline: &Outline) -> BTreeSet<String> {
        let host = outline.window(self.node).package.as_str();
        let packages = outline.subtree(self.node).filter_map(|id| Some(outline.node(id).id.split_once(":id/")?.0));
        packages.filter(|package| !["android", SYSTEM_UI, host].contains(package)).map(str::to_owned).collect()
    }
}

pub fn has_notification(window: &Window) -> bool {
    window.package == SYSTEM_UI && window.nodes.iter().any(|node| NOTIFICATIONS.contains(&node.id_name()))
}

/// In document order. None lies within another.
pub fn find(outline: &Outline, window: usize) -> Vec<Hosted> {
    let host = &outline.tree().windows[window];
    let is_system = host.package == SYSTEM_UI;
    if !is_system && !is_home(&host.package) {
        return Vec::new();
    }
    let is_unknown = is_system && is_unknown_layout(outline, host);
    let mut found: Vec<Hosted> = Vec::new();
    for id in outline.nodes(window) {
        if found.last().is_some_and(|last| outline.is_within(id, last.node)) {
            continue;
        }
        let node = outline.node(id);
        let kind = if is_card(outline, id) {
            HostedKind::RecentApp
        } else if node.class.ends_with("AppWidgetHostView") {
            HostedKind::Widget
        } else if is_system && is_notification(outline, id) || is_unknown && is_row(outline, id) {
            HostedKind::Notification
        } else {
            continue;
        };
        let nodes = || outline.subtree(id).map(|id| outline.node(id));
        let bounds = nodes().map(|node| node.bounds).fold(Rect::default(), Rect::union);
        found.push(Hosted { kind, node: id, bounds, has_focus: nodes().any(|node| node.is(Flags::FOCUSED)) });
    }
    found
}

fn has_id(outline: &Outline, id: NodeId, names: &[&str]) -> bool {
    outline.subtree(id).any(|id| names.contains(&outline.node(id).id_name()))
}

/// Whether it is an entry of one of `lists`, and neither a spacer nor one of the list's `own` controls.
fn is_entry(outline: &Outline, id: NodeId, lists: &[&str], own: &[&str]) -> bool {
    let is_something = |id| has_text(outline.node(id)) || outline.node(id).is(Flags::CLICKABLE);
    outline.parent(id).is_some_and(|list| lists.contains(&outline.node(list).id_name()))
        && (has_id(outline, id, &NOTIFICATIONS) || !has_id(outline, id, own) && outline.subtree(id).any(is_something))
}

fn is_notification(outline: &Outline, id: NodeId) -> bool {
    let name = outline.node(id).id_name();
    NOTIFICATIONS.contains(&name)
        || name == NOTIFICATION_ICONS
        || is_entry(outline, id, &NOTIFICATION_LISTS, &SHADES_OWN)
}

fn is_card(outline: &Outline, id: NodeId) -> bool {
    CARDS.contains(&outline.node(id).id_name()) || is_entry(outline, id, &RECENTS_LISTS, &RECENTS_OWN)
}

/// A large window of the system's with nothing in it that is known may be a maker's own shade.
fn is_unknown_layout(outline: &Outline, window: &Window) -> bool {
    let is_known = |node: &Node| {
        let name = node.id_name();
        NOTIFICATION_LISTS.contains(&name) || OTHER_SYSTEM_VIEWS.iter().any(|part| name.contains(part))
    };
    window.bounds.area() * 2 > outline.tree().display().area() && !window.nodes.iter().any(is_known)
}

/// A text, or a control that has texts and is too small to be the page.
fn is_row(outline: &Outline, id: NodeId) -> bool {
    let node = outline.node(id);
    let is_control = node.is(Flags::CLICKABLE) && node.bounds.area() * 2 < outline.window(id).bounds.area();
    has_text(node) || is_control && outline.subtree(id).any(|id| has_text(outline.node(id)))
}
