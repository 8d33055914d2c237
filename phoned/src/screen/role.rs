//! What kind of thing a view is.

use phoned_policy::{NodeId, Outline};
use phoned_proto::v1::Role;
use phoned_wire::{Flags, Node};

/// How far along its siblings a tab's neighbour is looked for.
const MAX_TABS: usize = 32;

pub fn has_text(node: &Node) -> bool {
    !node.text.trim().is_empty() || !node.description.trim().is_empty()
}

/// `None` for a text, and for layout.
pub fn role_of(node: &Node) -> Option<Role> {
    let class = node.class_name();
    Some(if node.is(Flags::LINK) {
        Role::Link
    } else if node.is(Flags::EDITABLE | Flags::PASSWORD) {
        Role::Field
    } else if class.ends_with("WebView") {
        Role::Web
    } else if class.ends_with("Spinner") {
        Role::Dropdown
    } else if class.ends_with("NumberPicker") {
        Role::Picker
    } else if class.ends_with("SeekBar") || class.ends_with("RatingBar") || node.is(Flags::SETS_RANGE) {
        Role::Slider
    } else if node.is(Flags::SCROLLABLE) {
        Role::List
    } else if node.is(Flags::CHECKABLE) {
        toggle_role(class)
    } else if node.is(Flags::CLICKABLE | Flags::LONG_CLICKABLE) || class.ends_with("Button") {
        Role::Button
    } else if class.ends_with("ProgressBar") || node.range.is_some() {
        Role::Progress
    } else {
        return None;
    })
}

pub fn toggle_role(class: &str) -> Role {
    if class.contains("Switch") || class.contains("Toggle") {
        Role::Switch
    } else if class.contains("Radio") {
        Role::Radio
    } else {
        Role::Checkbox
    }
}

pub fn is_toggle(role: Role) -> bool {
    matches!(role, Role::Switch | Role::Checkbox | Role::Radio)
}

/// It looks like a control and passes its touches to the row around it, as the switches of Settings do.
pub fn is_ornament(node: &Node, role: Role) -> bool {
    (matches!(role, Role::Button | Role::Progress) || is_toggle(role))
        && !node.is(Flags::CLICKABLE | Flags::LONG_CLICKABLE)
}

/// Toolkits report the current tab as selected and not clickable. A text that scrolls its own letters is selected too,
/// and has no clickable neighbour of its own kind.
pub fn is_current_tab(outline: &Outline, id: NodeId) -> bool {
    let node = outline.node(id);
    let is_other_tab = |other: &Node| {
        other.class == node.class && other.is(Flags::CLICKABLE) && other.bounds.height() * 2 > node.bounds.height()
    };
    let is_beside = |other: &Node| other.bounds.top == node.bounds.top || other.bounds.left == node.bounds.left;
    // Each tab may be alone in a wrapper.
    let cousins = |strip| outline.children(strip).take(MAX_TABS).flat_map(|tab| outline.subtree(tab).take(2));
    node.is(Flags::SELECTED)
        && outline.parent(id).is_some_and(|parent| !outline.node(parent).is(Flags::SELECTED | Flags::CLICKABLE))
        && outline.ancestors(id).take(2).flat_map(cousins).any(|other| {
            let other = outline.node(other);
            is_other_tab(other) && is_beside(other)
        })
}

/// A part of a view that draws it and takes its touches: an hour on a dial, a marker on a map. Android does not call
/// it clickable.
pub fn is_drawn_control(outline: &Outline, id: NodeId) -> bool {
    const VIEW: &str = "android.view.View";
    let node = outline.node(id);
    let is_canvas = |parent: NodeId| {
        let (parent, window) = (outline.node(parent), outline.window(id).bounds);
        parent.class == VIEW
            && parent.is(Flags::CLICKABLE)
            && !parent.description.is_empty()
            && parent.bounds.area() * 5 > window.area()
            && parent.bounds.area() > node.bounds.area() * 20
    };
    let is_marker = || node.class == VIEW && node.is(Flags::FOCUSABLE) && outline.parent(id).is_some_and(is_canvas);
    !node.description.is_empty() && (node.class.contains('$') && node.class.ends_with("Helper") || is_marker())
}

/// Android's older lists take their rows' taps themselves, and do not always say so of the rows.
pub fn is_adapter_row(outline: &Outline, id: NodeId) -> bool {
    let is_adapter = |list: NodeId| ["ListView", "GridView", "AdapterView"].contains(&outline.node(list).class_name());
    outline.node(id).is(Flags::ENABLED) && outline.parent(id).is_some_and(is_adapter)
}

/// Whether the node's children are rows that come and go. A list that fits on the screen is not marked scrollable.
pub fn recycles(node: &Node) -> bool {
    let class = node.class_name();
    ["RecyclerView", "ListView", "GridView"].iter().any(|name| class.ends_with(name))
        || (node.is(Flags::SCROLLABLE) && !class.ends_with("ScrollView") && !class.ends_with("WebView"))
}
