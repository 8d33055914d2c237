//! Turns a page's description and an app's state into views with bounds.

mod controls;

use phoned_wire::{Flags, Node, Rect};

use super::app::App;
use super::catalog::{Kind, Page, ViewSpec};
use super::scene::View;

/// Sizes are given for a display this wide, and scaled to the real one.
pub const DESIGN_WIDTH: i32 = 1080;
const MARGIN: i32 = 32;
const CARD_WIDTH: i32 = 340;

/// One use of a description; a repeated view has several.
struct Instance {
    spec: &'static ViewSpec,
    item: String,
    shown: bool,
}

pub struct Layout<'a> {
    app: &'a App,
    /// Values that any text may name, such as the clock.
    facts: &'a [(&'a str, &'a str)],
    short_side: i32,
    right_to_left: bool,
    package: &'static str,
    views: Vec<View>,
}

/// Where a view goes in the tree.
#[derive(Clone, Copy)]
struct Parent {
    depth: u16,
    clip: Rect,
    sensitive: bool,
}

impl<'a> Layout<'a> {
    pub fn new(app: &'a App, facts: &'a [(&'a str, &'a str)], short_side: i32, right_to_left: bool) -> Self {
        Self { app, facts, short_side, right_to_left, package: &app.spec.package, views: Vec::new() }
    }

    /// The views of `page` in document order, under a root that fills `window`.
    pub fn page(mut self, page: &'static Page, window: Rect, content: Rect) -> Vec<View> {
        self.package = page.package.as_deref().unwrap_or(self.package);
        let top = Parent { depth: 0, clip: window, sensitive: page.sensitive };
        self.push(top, window, node("android.widget.FrameLayout"));
        let column = Node { id: "android:id/content".into(), ..node("android.widget.LinearLayout") };
        self.push(Parent { depth: 1, ..top }, content, column);
        let instances = self.instances(&page.views);
        self.column(&instances, Parent { depth: 2, clip: content, ..top }, content);
        number_siblings(&mut self.views);
        if self.right_to_left {
            let across = window.left + window.right;
            for bounds in self.views.iter_mut().flat_map(|view| [&mut view.node.bounds, &mut view.frame]) {
                (bounds.left, bounds.right) = (across - bounds.right, across - bounds.left);
            }
        }
        self.views
    }

    pub fn natural_height(&self, page: &'static Page) -> i32 {
        self.total_height(&self.instances(&page.views))
    }

    fn px(&self, size: i32) -> i32 {
        size * self.short_side / DESIGN_WIDTH
    }

    fn fill(&self, template: &str, item: &str) -> String {
        self.app.fill(template, &[&[("item", item)], self.facts].concat())
    }

    fn instances(&self, specs: &'static [ViewSpec]) -> Vec<Instance> {
        let mut instances = Vec::new();
        for spec in specs {
            let shown = match spec.when.strip_prefix('!') {
                Some(key) => !self.app.is_truthy(key),
                None => spec.when.is_empty() || self.app.is_truthy(&spec.when),
            };
            let items = if !spec.each.is_empty() {
                self.app.entries(&self.fill(&spec.each, ""))
            } else if spec.repeat > 0 {
                (1..=spec.repeat).map(|number| number.to_string()).collect()
            } else if spec.items.is_empty() {
                vec![String::new()]
            } else {
                spec.items.clone()
            };
            instances.extend(items.into_iter().map(|item| Instance { spec, item, shown }));
        }
        instances
    }

    fn height(&self, instance: &Instance) -> i32 {
        let usual = match instance.spec.kind {
            Kind::List => 0,
            Kind::Title => 120,
            Kind::Text => 100,
            Kind::Row => 180,
            _ => 130,
        };
        if instance.shown || instance.spec.keeps_space { self.px(instance.spec.height.unwrap_or(usual)) } else { 0 }
    }

    fn total_height(&self, instances: &[Instance]) -> i32 {
        instances.iter().map(|instance| self.height(instance)).sum()
    }

    fn column(&mut self, instances: &[Instance], parent: Parent, area: Rect) {
        let fixed = instances.iter().filter(|instance| instance.spec.kind != Kind::List);
        let spare = (area.height() - fixed.map(|instance| self.height(instance)).sum::<i32>()).max(0);
        let mut top = area.top;
        for instance in instances {
            let height = if instance.spec.kind == Kind::List { spare } else { self.height(instance) };
            self.place(instance, parent, Rect { top, bottom: top + height, ..area });
            top += height;
        }
    }

    fn place(&mut self, instance: &Instance, parent: Parent, slot: Rect) {
        let spec = instance.spec;
        let bounds = self.bounds_in(spec.kind, Rect { left: slot.left + self.px(spec.indent), ..slot });
        if !instance.shown || spec.kind == Kind::Gap || !bounds.overlaps(parent.clip) {
            return;
        }
        let parent = Parent { sensitive: parent.sensitive || spec.sensitive, ..parent };
        let inside = Parent { depth: parent.depth + 1, clip: bounds.intersection(parent.clip), ..parent };
        let position = self.views.len();
        self.push(parent, bounds, self.describe(instance));
        self.views[position].spec = Some(spec);
        self.views[position].item.clone_from(&instance.item);
        match spec.kind {
            Kind::Row => self.row(instance, inside, bounds),
            Kind::Line => self.line(spec, inside, bounds),
            Kind::List | Kind::Carousel => self.scroller(spec, position, inside, bounds),
            Kind::Picker => self.picker(spec, position, inside, bounds),
            Kind::Dropdown => self.dropdown(spec, position, inside, bounds),
            Kind::Text | Kind::Checkbox => self.links(spec, position, inside, bounds),
            _ => {}
        }
    }

    fn bounds_in(&self, kind: Kind, slot: Rect) -> Rect {
        let inset = |x, y| {
            let (x, y) = (self.px(x), self.px(y));
            Rect::new(slot.left + x, slot.top + y, slot.right - x, slot.bottom - y)
        };
        match kind {
            Kind::Title | Kind::Text => inset(MARGIN, 0),
            Kind::Button | Kind::Field | Kind::Switch | Kind::Checkbox | Kind::Slider | Kind::Icon | Kind::Spinner => {
                inset(MARGIN / 2, 8)
            }
            Kind::Dropdown => inset(MARGIN / 2, 8),
            Kind::Key => inset(4, 4),
            Kind::Marker => {
                let left = self.px((self.app.number("tick") % 53) as i32 * 17);
                Rect { left, right: left + slot.height(), ..slot }
            }
            _ => slot,
        }
    }

    fn describe(&self, instance: &Instance) -> Node {
        let Instance { spec, item, .. } = instance;
        let mut node = node(match spec.kind {
            Kind::Title | Kind::Text | Kind::Icon => "android.widget.TextView",
            Kind::Button => "android.widget.Button",
            Kind::Switch => "android.widget.Switch",
            Kind::Checkbox => "android.widget.CheckBox",
            Kind::Slider => "android.widget.SeekBar",
            Kind::Field => "android.widget.EditText",
            Kind::Spinner => "android.widget.ProgressBar",
            Kind::Row | Kind::Line => "android.widget.LinearLayout",
            Kind::List if spec.children.iter().any(|child| child.kind == Kind::Choice) => "android.widget.ListView",
            Kind::List => "androidx.recyclerview.widget.RecyclerView",
            Kind::Carousel => "android.widget.HorizontalScrollView",
            Kind::Picker => "android.widget.NumberPicker",
            Kind::Dropdown => "android.widget.Spinner",
            Kind::Choice => "android.widget.CheckedTextView",
            Kind::Picture | Kind::Handle => "android.widget.ImageView",
            Kind::Gap | Kind::Key | Kind::Marker | Kind::Link | Kind::Pad => "android.view.View",
        });
        if !spec.id.is_empty() {
            node.id = format!("{}:id/{}", self.package, spec.id);
        }
        if spec.kind != Kind::Row {
            node.text = self.fill(&spec.text, item);
        }
        node.description = self.fill(&spec.description, item);
        let clickable = matches!(spec.kind, Kind::Button | Kind::Slider | Kind::Handle)
            || !spec.tap.is_empty()
            || !spec.key.is_empty();
        node.flags.set(Flags::CLICKABLE | Flags::FOCUSABLE, clickable);
        node.flags.set(Flags::LONG_CLICKABLE, spec.draggable || !spec.hold.is_empty());
        node.flags.set(Flags::ENABLED, !spec.disabled);
        match spec.kind {
            Kind::Switch | Kind::Checkbox => node.flags |= self.check_flags(spec),
            Kind::Field => self.describe_field(spec, &mut node),
            Kind::Choice => {
                node.id = "android:id/text1".into();
                node.flags |= Flags::CHECKABLE;
                node.flags.set(Flags::CHECKED, self.is_chosen(instance));
            }
            _ => {}
        }
        self.describe_extras(instance, &mut node);
        node
    }

    fn is_chosen(&self, Instance { spec, item, .. }: &Instance) -> bool {
        spec.kind == Kind::Choice && self.app.text(&spec.key) == *item
    }

    fn check_flags(&self, spec: &ViewSpec) -> Flags {
        if self.app.is_truthy(&spec.key) { Flags::CHECKABLE | Flags::CHECKED } else { Flags::CHECKABLE }
    }

    /// An empty field reports its hint as its text, and a password its dots.
    fn describe_field(&self, spec: &ViewSpec, node: &mut Node) {
        let value = self.app.text(&spec.key);
        node.flags |= Flags::EDITABLE | Flags::LONG_CLICKABLE;
        node.flags.set(Flags::PASSWORD, spec.password);
        node.flags.set(Flags::FOCUSED, self.app.focus.as_ref().is_some_and(|focus| focus.field.key == spec.key));
        node.flags.set(Flags::SHOWING_HINT, value.is_empty() && !spec.hint.is_empty());
        node.hint.clone_from(&spec.hint);
        node.text = match value {
            _ if value.is_empty() => spec.hint.clone(),
            _ if spec.password => "•".repeat(value.encode_utf16().count()),
            _ => value,
        };
    }

    /// As in Android's Settings, the row takes the tap and its switch only shows the state.
    fn row(&mut self, Instance { spec, item, .. }: &Instance, parent: Parent, area: Rect) {
        let margin = self.px(MARGIN);
        let texts = Rect::new(area.left + margin, area.top + margin, area.right - self.px(240), area.bottom - margin);
        let split = if spec.summary.is_empty() { texts.bottom } else { texts.center().y };
        for (id, template, bounds) in [
            ("title", &spec.text, Rect { bottom: split, ..texts }),
            ("summary", &spec.summary, Rect { top: split, ..texts }),
        ] {
            let (id, text) = (format!("android:id/{id}"), self.fill(template, item));
            self.push(parent, bounds, Node { id, text, ..node("android.widget.TextView") });
        }
        if !spec.key.is_empty() {
            let mut switch = Node { id: "android:id/switch_widget".into(), ..node("android.widget.Switch") };
            switch.flags |= self.check_flags(spec);
            self.push(parent, Rect { left: texts.right + margin, right: area.right - margin, ..texts }, switch);
        }
    }

    fn line(&mut self, spec: &'static ViewSpec, parent: Parent, area: Rect) {
        let children = self.instances(&spec.children);
        let weight = |child: &Instance| child.spec.weight.unwrap_or(1);
        let unit = area.width() / children.iter().map(weight).sum::<i32>().max(1);
        let mut left = area.left;
        for child in &children {
            let right = left + unit * weight(child);
            self.place(child, parent, Rect { left, right, ..area });
            left = right;
        }
    }

    fn scroller(&mut self, spec: &'static ViewSpec, position: usize, parent: Parent, area: Rect) {
        let mut children = self.instances(&spec.children);
        let wanted = self.app.text(&spec.filter).trim().to_lowercase();
        if !wanted.is_empty() {
            children.retain(|child| self.fill(&child.spec.text, &child.item).to_lowercase().contains(&wanted));
        }
        let sideways = spec.kind == Kind::Carousel;
        let card = self.px(CARD_WIDTH);
        let overflow = match sideways {
            true => card * children.len() as i32 - area.width(),
            false => self.total_height(&children) - area.height(),
        };
        let limit = overflow.max(0);
        // A list of choices opens at the chosen one.
        let chosen = children.iter().position(|child| self.is_chosen(child)).unwrap_or(0);
        let scrolled = self.app.scrolls.get(spec.id.as_str()).copied();
        let offset = scrolled.unwrap_or_else(|| self.total_height(&children[..chosen])).min(limit);
        let mut more = [offset < limit, offset > 0];
        if sideways && self.right_to_left && !spec.forward_is_next {
            more.reverse();
        }

        let view = &mut self.views[position];
        (view.scroll_offset, view.scroll_limit) = (offset, limit);
        view.node.flags.set(Flags::SCROLLABLE, limit > 0);
        view.node.flags.set(Flags::SCROLLS_SIDEWAYS, limit > 0 && sideways);
        view.node.flags.set(Flags::SCROLLS_FORWARD, more[0]);
        view.node.flags.set(Flags::SCROLLS_BACKWARD, more[1]);
        if sideways {
            for (index, child) in (0..).zip(&children) {
                let left = area.left - offset + index * card;
                self.place(child, parent, Rect { left, right: left + card, ..area });
            }
        } else {
            self.column(&children, parent, Rect { top: area.top - offset, ..area });
        }
    }

    /// Like Android, leaves out what is out of sight and clips the rest.
    fn push(&mut self, parent: Parent, bounds: Rect, mut node: Node) -> Option<&mut View> {
        if !bounds.overlaps(parent.clip) {
            return None;
        }
        node.depth = parent.depth;
        node.bounds = bounds.intersection(parent.clip);
        node.flags.set(Flags::SENSITIVE, parent.sensitive);
        self.views.push(View { frame: bounds, ..View::inert(node) });
        self.views.last_mut()
    }
}

fn node(class: &str) -> Node {
    Node { class: class.to_owned(), flags: Flags::ENABLED, ..Node::default() }
}

fn number_siblings(views: &mut [View]) {
    let mut counts: Vec<i32> = Vec::new();
    for View { node, .. } in views.iter_mut().filter(|view| view.node.depth > 0 && !view.node.is(Flags::LINK)) {
        let depth = usize::from(node.depth);
        counts.resize(depth + 1, 0);
        counts[depth] += 1;
        node.drawing_order = counts[depth];
    }
}
