//! A raw tree as an agent sees it: elements, refs and one compact text. Pure: no I/O and no clocks.

mod canvas;
mod compact;
mod context;
mod diff;
pub mod entry;
mod hosted;
mod identity;
mod label;
mod line;
mod nearest;
mod noise;
mod order;
mod pages;
mod parts;
mod refs;
mod remarks;
mod render;
mod role;
mod sections;
mod select;
mod state;
mod text;
mod windows;

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod reading_tests;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

pub use diff::diff;
pub use hosted::{Hosted, HostedKind, Withholding};
pub use label::SEPARATOR;
pub use line::describe;
use order::Order;
pub use pages::page;
pub use parts::{Alteration, Part, difference};
use phoned_policy::{Checkpoint, NodeId, Outline};
use phoned_proto::v1::{self, Channel, Role, State};
use phoned_wire::{Node, Point, Rect, Tree, Window, WindowKind};
pub use refs::Refs;
pub use remarks::checkpoint_remark;
pub use render::{ambiguous, list};
use sections::Section;
pub use select::Selector;
pub use text::{fold, has_words};
use windows::content_windows;
pub use windows::{SYSTEM_UI, front_window, is_home};

/// An element, with what the daemon needs to find it again.
#[derive(Clone, Debug)]
pub struct Item {
    pub element: v1::Element,
    pub node: NodeId,
    /// The view that has its named actions.
    pub actor: NodeId,
    /// Equal for the same element in two reads, and unique within one.
    pub identity: u64,
    /// Shared by look-alikes that only their surroundings tell apart.
    kin: u64,
    /// The label, without the parts that its line would say twice.
    shown: String,
    /// The text that its context quotes.
    beside: String,
    /// Left out of the text, where it would only be noise.
    quiet: bool,
    /// The label is its row's, as for a bare switch, or a text's that is drawn over it.
    borrowed_label: bool,
    /// It is text by its role, and can be acted on all the same: the current tab, or an hour on a dial.
    is_live: bool,
    is_in_web: bool,
}

impl Item {
    pub fn is(&self, state: State) -> bool {
        self.element.states.contains(&(state as i32))
    }

    pub fn role(&self) -> Role {
        self.element.role()
    }

    pub fn bounds(&self) -> Rect {
        self.element.bounds.map_or_else(Rect::default, |b| Rect::new(b.left, b.top, b.right, b.bottom))
    }

    fn is_control(&self) -> bool {
        (self.is_live || !matches!(self.role(), Role::Text | Role::Progress)) && !self.is(State::OffScreen)
    }
}

/// What is known of a read besides its tree.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub channel: Channel,
    /// Android hides sensitive views from this channel.
    pub views_hidden: bool,
    /// The front app's name, where it is known.
    pub app_label: String,
}

/// What a point's meaning depends on. Content may change within a scene; a dialog or a rotation makes another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scene {
    pub package: String,
    pub rotation: u8,
    pub front_window: Rect,
}

#[derive(Debug)]
pub struct Screen {
    pub outline: Outline,
    pub origin: Origin,
    /// In reading order. Includes what is off the screen.
    items: Vec<Item>,
    sections: Vec<Section>,
    /// Equal for two reads that show the same. System bars and toasts are no part of it.
    pub fingerprint: u64,
    /// Left for the caller to set, who has the rules.
    pub checkpoint: Option<Checkpoint>,
    /// What the system shows of other apps.
    pub hosted: Vec<Hosted>,
    /// Those that have been taken out of this screen. Their nodes are no longer in it.
    pub withheld: Vec<(Hosted, Withholding)>,
}

impl Screen {
    pub fn new(tree: Tree, origin: Origin, refs: &mut Refs) -> Self {
        Self::of(Outline::new(tree), origin, refs)
    }

    pub fn of(outline: Outline, origin: Origin, refs: &mut Refs) -> Self {
        let (mut by_window, mut hosted, mut tree_order) = (HashMap::new(), Vec::new(), 1..);
        for window in content_windows(outline.tree()) {
            hosted.extend(hosted::find(&outline, window));
            by_window.insert(window, read_window(&outline, window, &mut tree_order));
        }
        let sections = sections::of(outline.tree());
        let mut items: Vec<_> = sections.iter().filter_map(|it| by_window.remove(&it.window)).flatten().collect();
        identity::separate_twins(&mut items);
        refs.assign(&mut items, outline.tree().rotation);
        let mut screen =
            Self { outline, origin, items, sections, fingerprint: 0, checkpoint: None, hosted, withheld: Vec::new() };
        screen.fingerprint = screen.hash_content();
        screen
    }

    /// The same screen, with nothing of `withheld` but that something is there.
    pub fn without(&self, withheld: Vec<(Hosted, Withholding)>, refs: &mut Refs) -> Self {
        let mut tree = self.tree().clone();
        for (hosted, _) in withheld.iter().rev() {
            let (nodes, first) = (&mut tree.windows[hosted.node.window].nodes, hosted.node.index);
            let blank = Node { depth: nodes[first].depth, bounds: nodes[first].bounds, ..Node::default() };
            nodes.splice(first..first + self.outline.subtree(hosted.node).len(), [blank]);
        }
        let screen = Self::new(tree, self.origin.clone(), refs);
        Self { checkpoint: self.checkpoint, withheld, ..screen }
    }

    pub fn tree(&self) -> &Tree {
        self.outline.tree()
    }

    /// What is on the screen, front window first.
    pub fn items(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| !item.is(State::OffScreen))
    }

    /// Whether the window's layout runs from the right.
    pub fn is_right_to_left(&self, window: usize) -> bool {
        Order::of(&self.outline, window).right_to_left
    }

    pub fn by_identity(&self, identity: u64) -> Option<&Item> {
        self.items().find(|item| item.identity == identity)
    }

    /// The element that a node belongs to.
    pub fn by_node(&self, node: NodeId) -> Option<&Item> {
        self.items().filter(|item| self.outline.is_within(node, item.node)).max_by_key(|item| item.node)
    }

    pub fn focused_field(&self) -> Option<&Item> {
        let fields = self.items().filter(|item| item.is(State::Focused));
        // Each window remembers a focused view, but only one window has the keyboard.
        let any_has_focus = self.tree().windows.iter().any(|window| window.focused);
        fields.into_iter().find(|item| self.outline.window(item.node).focused || !any_has_focus)
    }

    pub fn package(&self) -> &str {
        front_window(self.tree()).map_or("", |window| &window.package)
    }

    /// Android gives the companion no root, and so no package, for a window that is sensitive as a whole.
    pub fn has_hidden_window(&self) -> bool {
        let is_nameless = |window: &Window| window.kind == WindowKind::Application && window.package.is_empty();
        self.origin.views_hidden && self.tree().windows.iter().any(is_nameless)
    }

    /// Every app that has anything on the screen: a window, or a toast.
    pub fn packages(&self) -> impl Iterator<Item = &str> {
        let tree = self.tree();
        // A heads-up notification or a bubble counts as its own app's, and not as the system's.
        let only_hosts = move |index: &usize| {
            let mut hosted = self.hosted.iter().chain(self.withheld.iter().map(|(hosted, _)| hosted));
            let window = &tree.windows[*index];
            window.package == SYSTEM_UI
                && !window.focused
                && !window.active
                && hosted.any(|it| it.node.window == *index)
        };
        let read = content_windows(tree).filter(move |index| !only_hosts(index)).map(|index| &tree.windows[index]);
        let windows = read.chain(tree.unread_windows.iter().filter(|window| window.package != SYSTEM_UI));
        let toasts = tree.toasts.iter().map(|toast| toast.package.as_str());
        windows.map(|window| window.package.as_str()).chain(toasts).filter(|package| !package.is_empty())
    }

    /// A dump has one window, and leaves out a heads-up notification over it.
    pub fn has_unread_shade(&self) -> bool {
        self.tree().unread_windows.iter().any(|window| window.package == SYSTEM_UI)
    }

    /// The bounds of all that was read, if that leaves much of the display to windows that were not.
    pub fn dialog(&self) -> Option<Rect> {
        let tree = self.tree();
        let windows = content_windows(tree).map(|index| &tree.windows[index]).chain(tree.keyboard());
        let read = windows.map(|window| window.bounds).fold(Rect::default(), Rect::union);
        (!read.is_empty() && read.area() * 5 < tree.display().area() * 4).then_some(read)
    }

    pub fn scene(&self) -> Scene {
        let front_window = front_window(self.tree()).map(|window| window.bounds).unwrap_or_default();
        Scene { package: self.package().to_owned(), rotation: self.tree().rotation, front_window }
    }

    /// False in the instant between two activities.
    pub fn has_window(&self) -> bool {
        front_window(self.tree()).is_some()
    }

    /// The background display has no launcher, so it shows nothing until an app is started there.
    pub fn is_empty_display(&self) -> bool {
        self.tree().display_id != 0 && self.tree().windows.is_empty()
    }

    pub fn is_unreadable(&self) -> bool {
        let says_something = |item: &Item| match item.role() {
            Role::Web | Role::List => false,
            Role::Button => !item.element.label.is_empty() || item.bounds().area() * 2 < self.tree().display().area(),
            _ => true,
        };
        !self.items().any(says_something) && self.withheld.is_empty() && !self.is_empty_display()
    }

    pub fn to_proto(&self, unsettled: bool) -> v1::Screen {
        v1::Screen { elements: self.items().map(|item| item.element.clone()).collect(), ..self.summary(unsettled) }
    }

    /// All but the elements.
    pub fn summary(&self, unsettled: bool) -> v1::Screen {
        let (tree, display) = (self.tree(), self.tree().display());
        v1::Screen {
            text: render::screen(self, unsettled),
            elements: Vec::new(),
            app: Some(self.app()),
            width: display.right,
            height: display.bottom,
            rotation: u32::from(tree.rotation) * 90,
            keyboard: tree.keyboard().map(|window| rect_to_proto(window.bounds)),
            toasts: tree.toasts.iter().map(|toast| toast.text.clone()).collect(),
            channel: self.origin.channel.into(),
            locked: tree.locked,
            screen_off: tree.screen_off,
            unreadable: self.is_unreadable(),
            incomplete: self.origin.views_hidden || tree.truncated,
            unsettled,
            checkpoint: self.checkpoint_to_proto().into(),
        }
    }

    pub fn checkpoint_to_proto(&self) -> v1::Checkpoint {
        match self.checkpoint {
            None => v1::Checkpoint::Unspecified,
            Some(Checkpoint::Login) => v1::Checkpoint::SignIn,
            Some(Checkpoint::Otp) => v1::Checkpoint::Code,
            Some(Checkpoint::Captcha) => v1::Checkpoint::Captcha,
            Some(Checkpoint::Blocked) => v1::Checkpoint::Blocked,
            Some(Checkpoint::UnusualActivity) => v1::Checkpoint::UnusualActivity,
        }
    }

    fn app(&self) -> v1::App {
        v1::App { package: self.package().to_owned(), label: self.origin.app_label.clone(), ..v1::App::default() }
    }

    fn hash_content(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let tree = self.tree();
        let scene = self.scene();
        (scene.package, scene.rotation, scene.front_window, tree.locked, tree.screen_off).hash(&mut hasher);
        tree.keyboard().map(|window| window.bounds).hash(&mut hasher);
        for item in self.items() {
            (item.identity, &item.element.label, &item.element.value, &item.element.states, item.bounds())
                .hash(&mut hasher);
            // A bar that fills would keep the screen from ever resting.
            if item.role() != Role::Progress {
                (&item.element.state_description, &item.element.error, &item.element.actions).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

/// One window's elements, in reading order.
fn read_window(outline: &Outline, window: usize, tree_order: &mut impl Iterator<Item = u32>) -> Vec<Item> {
    let order = Order::of(outline, window);
    let mut items = compact::items(outline, window, &order);
    items.iter_mut().zip(tree_order).for_each(|(item, place)| item.element.tree_order = place);
    context::name_by_text_on(outline, &mut items);
    noise::quieten(outline, &mut items);
    identity::identify(outline, window, &mut items);
    items.sort_by_cached_key(|item| order.ranks[item.node.index]);
    context::tell_apart(outline, &mut items);
    items
}

pub fn rect_to_proto(rect: Rect) -> v1::Rect {
    v1::Rect { left: rect.left, top: rect.top, right: rect.right, bottom: rect.bottom }
}

pub fn point_to_proto(point: Point) -> v1::Point {
    v1::Point { x: point.x, y: point.y }
}

/// An app that shrinks for the keyboard pushes what was at its bottom out of the tree.
fn advice_for_missing(screen: &Screen, otherwise: &str) -> String {
    let first = screen
        .tree()
        .keyboard()
        .map_or("", |_| "if the keyboard has taken its place, press the hide-keyboard key; else ");
    format!("{first}{otherwise}")
}
