//! What is on the screen at one moment: the views that are drawn and touched, and the tree that readers get.

use std::sync::OnceLock;

use phoned_wire::frame::Outcome;
use phoned_wire::{Flags, Node, Point, Rect, Tree, Window, WindowKind};

use super::app::OpenPage;
use super::catalog::{KEYBOARD, SYSTEM_UI, ViewSpec};
use super::layout::{DESIGN_WIDTH, Layout};
use super::overlay::mark::Mark;
use super::overlay::panels::{Button, Panel};
use super::{Phone, clock, window_ids};

pub const STATUS_BAR: &str = "StatusBar";
pub const STATUS_BAR_HEIGHT: i32 = 96;
const HEADS_UP_HEIGHT: i32 = 180;
/// From this API level, services are not shown sensitive views.
const API_WITH_SENSITIVE_VIEWS: u32 = 34;

#[derive(Clone)]
pub struct View {
    pub node: Node,
    /// What it does when touched. Parts of a row and replayed views have none.
    pub spec: Option<&'static ViewSpec>,
    pub item: String,
    pub scroll_limit: i32,
}

impl View {
    pub fn inert(node: Node) -> Self {
        Self { node, spec: None, item: String::new(), scroll_limit: 0 }
    }
}

pub struct Layer {
    /// Its `nodes` stay empty; `views` has them.
    pub window: Window,
    pub views: Vec<View>,
    /// The owner's place in the catalogue.
    pub app: usize,
    /// Takes the touches outside its bounds too, and hides the windows behind it from accessibility.
    modal: bool,
    self_drawn: bool,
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
    hides_sensitive: bool,
    service_json: OnceLock<String>,
    automation_json: OnceLock<String>,
}

impl Scene {
    pub fn layer_at(&self, point: Point) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.modal || layer.window.bounds.contains(point))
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
    Tree { secure_lock: false, overlay: Vec::new(), owner_active: false, ..tree }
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
        let layers = match &self.replay {
            Some(replay) if !self.locked => replay.tree.windows.iter().map(replayed_layer).collect(),
            _ => self.layers(),
        };
        let visible = layers.iter().position(|layer| layer.modal).map_or(layers.len(), |modal| modal + 1);
        let display = self.display();
        let panels = self.panels();
        let tree = Tree {
            gesture_edges: None,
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
            uptime_ms: 0,
            windows: layers.iter().take(visible).map(|layer| window_of(layer, hides_sensitive)).collect(),
            toasts: self.toasts.clone(),
        };
        Scene { layers, panels, mark: self.mark(), tree, hides_sensitive, ..Scene::default() }
    }

    /// Where the keyboard is when it is up.
    pub fn keyboard_bounds(&self) -> Rect {
        let display = self.display();
        Rect { top: display.bottom * if display.right > display.bottom { 4 } else { 5 } / 8, ..display }
    }

    fn layers(&self) -> Vec<Layer> {
        let display = self.display();
        let short_side = display.right.min(display.bottom);
        let bar = Rect { bottom: STATUS_BAR_HEIGHT * short_side / DESIGN_WIDTH, ..display };
        let below_bar = Rect { top: bar.bottom, ..display };
        let time = clock::hours_and_minutes();
        let battery = self.battery.to_string();
        let facts = [
            ("battery", battery.as_str()),
            ("clock", time.as_str()),
            ("model", &self.identity.model),
            ("release", self.identity.release()),
        ];
        let layout = |app: usize| Layout::new(&self.apps[app], &facts, short_side);
        let layer = |app: usize, open: OpenPage, title: &str, kind, bounds, content| {
            let spec = self.apps[app].spec;
            let page = spec.pages.get(open.name);
            Layer {
                window: Window {
                    id: Some(open.window_id),
                    kind,
                    title: title.into(),
                    package: page.and_then(|page| page.package.as_ref()).unwrap_or(&spec.package).clone(),
                    bounds,
                    ..Window::default()
                },
                views: page.map(|page| layout(app).page(page, bounds, content)).unwrap_or_default(),
                app,
                modal: false,
                self_drawn: page.is_some_and(|page| page.self_drawn),
            }
        };
        let in_front = |mut layer: Layer| {
            (layer.modal, layer.window.active, layer.window.focused) = (true, true, true);
            layer
        };

        if self.locked || self.shade_open {
            let page = OpenPage { name: if self.locked { "lock" } else { "shade" }, window_id: window_ids::SHADE };
            return vec![in_front(layer(SYSTEM_UI, page, "NotificationShade", WindowKind::System, display, below_bar))];
        }
        let main_page = |window_id| OpenPage { name: "main", window_id };
        let mut layers =
            vec![layer(SYSTEM_UI, main_page(window_ids::STATUS_BAR), STATUS_BAR, WindowKind::System, bar, bar)];
        if self.apps[SYSTEM_UI].is_truthy("heads_up") {
            let page = OpenPage { name: "heads_up", window_id: window_ids::SHADE };
            let card = Rect { bottom: bar.bottom + HEADS_UP_HEIGHT * short_side / DESIGN_WIDTH, ..below_bar };
            layers.insert(0, layer(SYSTEM_UI, page, "NotificationShade", WindowKind::System, card, card));
        }
        let app = self.app();
        let mut content = below_bar;
        if self.keyboard_up {
            let keys = self.keyboard_bounds();
            let page = main_page(window_ids::KEYBOARD);
            layers.push(layer(KEYBOARD, page, "InputMethod", WindowKind::Keyboard, keys, keys));
            if app.page().is_some_and(|page| page.resizes) {
                content.bottom = keys.top;
            }
        }
        let app_layer = |page, bounds, content| {
            layer(self.foreground, page, &app.spec.label, WindowKind::Application, bounds, content)
        };
        let main = app_layer(app.top_page(), display, content);
        match app.dialog.zip(app.dialog_page()) {
            Some((dialog, page)) => {
                let (half_width, half_height) = (short_side * 2 / 5, layout(self.foreground).natural_height(page) / 2);
                let Point { x, y } = display.center();
                let bounds = Rect::new(x - half_width, y - half_height, x + half_width, y + half_height);
                layers.extend([in_front(app_layer(dialog, bounds, bounds)), main]);
            }
            None => layers.push(in_front(main)),
        }
        layers
    }
}

fn replayed_layer(window: &Window) -> Layer {
    let mut window = window.clone();
    let views = std::mem::take(&mut window.nodes).into_iter().map(View::inert).collect();
    Layer { window, views, app: SYSTEM_UI, modal: false, self_drawn: false }
}

fn window_of(layer: &Layer, marks_sensitive: bool) -> Window {
    let shown = if layer.self_drawn { 1 } else { layer.views.len() };
    let mut nodes: Vec<Node> = layer.views.iter().take(shown).map(|view| view.node.clone()).collect();
    if !marks_sensitive {
        nodes.iter_mut().for_each(|node| node.flags.remove(Flags::SENSITIVE));
    }
    Window { nodes, ..layer.window.clone() }
}
