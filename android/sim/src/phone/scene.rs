//! What is on the screen at one moment: the views that are drawn and touched, and the tree that readers get.

use std::sync::OnceLock;

use phoned_wire::frame::Outcome;
use phoned_wire::{Flags, Node, Point, Rect, Tree, Window};

use super::Phone;
use super::catalog::{SYSTEM_UI, ViewSpec};
use super::overlay::mark::Mark;
use super::overlay::panels::{Button, Panel};

pub const STATUS_BAR: &str = "StatusBar";
pub const STATUS_BAR_HEIGHT: i32 = 96;
/// From this API level, services are not shown sensitive views.
const API_WITH_SENSITIVE_VIEWS: u32 = 34;

#[derive(Clone)]
pub struct View {
    pub node: Node,
    /// What it does when touched. Parts of a row and replayed views have none.
    pub spec: Option<&'static ViewSpec>,
    pub item: String,
    /// Its bounds before they were clipped.
    pub frame: Rect,
    pub scroll_offset: i32,
    pub scroll_limit: i32,
}

impl View {
    pub fn inert(node: Node) -> Self {
        Self { frame: node.bounds, node, spec: None, item: String::new(), scroll_offset: 0, scroll_limit: 0 }
    }
}

pub struct Layer {
    /// Its `nodes` stay empty; `views` has them.
    pub window: Window,
    pub views: Vec<View>,
    /// The owner's place in the catalogue.
    pub app: usize,
    /// A modal window takes all touches here, and hides the windows here behind it from accessibility.
    pub reach: Rect,
    pub self_drawn: bool,
}

impl Layer {
    /// The topmost view at `point` that `accepts`. Later views are drawn over earlier ones.
    pub fn view_at(&self, point: Point, accepts: impl Fn(&View) -> bool) -> Option<&View> {
        self.views.iter().rev().find(|view| view.node.bounds.contains(point) && accepts(view))
    }
}

#[derive(Default)]
pub struct Scene {
    /// Topmost first.
    pub layers: Vec<Layer>,
    /// The companion's windows, which lie over every layer. Topmost first.
    pub panels: Vec<Panel>,
    /// Only drawn: it takes no touches, and no reader learns of it.
    pub mark: Option<Mark>,
    /// All that either reader can learn, but for `uptime_ms`, which each read fills in.
    pub tree: Tree,
    pub hides_sensitive: bool,
    service_json: OnceLock<String>,
    automation_json: OnceLock<String>,
}

impl Scene {
    pub fn layer_at(&self, point: Point) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.reach.contains(point) || layer.window.bounds.contains(point))
    }

    pub fn buttons(&self) -> impl Iterator<Item = (Button, Rect)> {
        self.panels.iter().flat_map(|panel| &panel.buttons).copied()
    }

    pub fn active_window(&self) -> Option<&Window> {
        self.tree.windows.iter().find(|window| window.active)
    }

    pub fn focused_field(&self) -> Option<&Node> {
        self.active_window()?.nodes.iter().find(|node| node.flags.contains(Flags::EDITABLE | Flags::FOCUSED))
    }

    /// The outcome of a read, as JSON.
    pub fn read_json(&self, as_service: bool, uptime_ms: u64) -> String {
        // No text on the screen can pass for this key, since its quotes would be escaped.
        self.timeless_json(as_service).replacen(r#""uptime_ms":0"#, &format!(r#""uptime_ms":{uptime_ms}"#), 1)
    }

    /// Made once per scene, so that benchmarks time the daemon and not this.
    fn timeless_json(&self, as_service: bool) -> &str {
        let json = |tree| serde_json::to_string(&Outcome::Screen(tree)).unwrap_or_default();
        if as_service {
            let visible = if self.hides_sensitive { without_sensitive_views } else { std::convert::identity };
            self.service_json.get_or_init(|| json(visible(self.tree.clone())))
        } else {
            self.automation_json.get_or_init(|| json(without_service_facts(self.tree.clone())))
        }
    }

    /// The outcome of a read that skips the windows.
    pub fn read_without_windows(&self, as_service: bool, uptime_ms: u64) -> Outcome {
        let (overlay, toasts) = (self.tree.overlay.clone(), self.tree.toasts.clone());
        let tree = Tree { windows: Vec::new(), unread_windows: Vec::new(), overlay, toasts, uptime_ms, ..self.tree };
        Outcome::Screen(if as_service { tree } else { without_service_facts(tree) })
    }
}

fn without_service_facts(tree: Tree) -> Tree {
    Tree { secure_lock: false, gesture_edges: None, overlay: Vec::new(), owner_active: false, ..tree }
}

/// The layout marks every descendant of a sensitive view too, so whole subtrees go.
fn without_sensitive_views(mut tree: Tree) -> Tree {
    for window in &mut tree.windows {
        // An app's package is learned from its root.
        if window.nodes.first().is_some_and(|root| root.is(Flags::SENSITIVE)) {
            (window.package, tree.truncated) = (String::new(), true);
        }
        window.nodes.retain(|node| !node.is(Flags::SENSITIVE));
    }
    tree
}

impl Phone {
    pub(super) fn compose(&self) -> Scene {
        let hides_sensitive = self.identity.api >= API_WITH_SENSITIVE_VIEWS;
        let layers: Vec<Layer> = match &self.screen.replay {
            Some(replay) if !self.locked => replay.tree.windows.iter().map(replayed_layer).collect(),
            _ => self.layers(),
        };
        let is_hidden = |place: usize, layer: &Layer| {
            layers[..place]
                .iter()
                .any(|above: &Layer| !above.reach.is_empty() && above.reach.encloses(layer.window.bounds))
        };
        let visible = layers.iter().enumerate().filter(|(place, layer)| !is_hidden(*place, layer));
        let display = self.display();
        let (panels, mark) = if self.screen.is_main() { (self.panels(), self.mark()) } else { (Vec::new(), None) };
        let tree = Tree {
            display_id: self.screen.id,
            gesture_edges: self.gesture_edges(),
            width: display.right,
            height: display.bottom,
            rotation: self.rotation(),
            screen_off: !self.screen_on,
            locked: self.locked,
            secure_lock: self.locked && self.faults.secure_lock,
            overlay: panels.iter().map(|panel| panel.bounds).collect(),
            owner_active: self.owner_active(),
            unread_windows: Vec::new(),
            truncated: false,
            off_screen_cut: false,
            uptime_ms: 0,
            windows: visible.map(|(_, layer)| window_of(layer, hides_sensitive)).collect(),
            toasts: self.toasts.clone(),
        };
        Scene { layers, panels, mark, tree, hides_sensitive, ..Scene::default() }
    }
}

fn replayed_layer(window: &Window) -> Layer {
    let mut window = window.clone();
    let views = std::mem::take(&mut window.nodes).into_iter().map(View::inert).collect();
    Layer { window, views, app: SYSTEM_UI, reach: Rect::default(), self_drawn: false }
}

fn window_of(layer: &Layer, marks_sensitive: bool) -> Window {
    let shown = if layer.self_drawn { 1 } else { layer.views.len() };
    let mut nodes: Vec<Node> = layer.views.iter().take(shown).map(|view| view.node.clone()).collect();
    if !marks_sensitive {
        nodes.iter_mut().for_each(|node| node.flags.remove(Flags::SENSITIVE));
    }
    Window { nodes, ..layer.window.clone() }
}
