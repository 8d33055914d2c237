//! Turns one window's nodes into elements. A control takes in the texts below it, and layout leaves no trace.

use phoned_policy::{NodeId, Obstacle, Outline};
use phoned_proto::v1::{Element, Role, State};
use phoned_wire::{Flags, Node, Rect};

use super::label::Label;
use super::{Item, point_to_proto, rect_to_proto, render};

/// A clickable view with more texts than this is a page that happens to take taps, not a row.
const MAX_FOLDED_TEXTS: usize = 12;
const MASK: char = '•';

/// What lies below a node.
#[derive(Clone, Copy, Default)]
struct Below {
    /// Texts that no nested control takes in.
    loose_texts: usize,
    has_list: bool,
    has_content: bool,
}

/// An element while its subtree is still being read.
struct Draft {
    node: NodeId,
    role: Role,
    label: Label,
    /// The checkable view that gives the element its state: itself, or the switch in its row.
    toggle: Option<NodeId>,
    folds: bool,
    parent: Option<usize>,
    has_controls: bool,
    visible: Rect,
}

pub fn add_items(outline: &Outline, window: usize, items: &mut Vec<Item>) {
    let below = survey(outline, window);
    let display = outline.tree().display();
    let mut drafts: Vec<Draft> = Vec::new();
    // For each node, the nearest element at or above it.
    let mut nearest: Vec<Option<usize>> = Vec::with_capacity(below.len());

    for id in outline.nodes(window) {
        let node = outline.node(id);
        let visible = node.bounds.intersection(display);
        let above = outline.parent(id).and_then(|parent| nearest[parent.index]);
        // What is off the screen adds nothing to a row that is on it.
        let row = above.filter(|row| drafts[*row].folds && (drafts[*row].visible.is_empty() || !visible.is_empty()));
        let role = role_of(node).filter(|role| !(row.is_some() && is_ornament(node, *role)));

        let owner = match (role, row) {
            (None, Some(row)) => row,
            (None, None) if !has_text(node) => {
                nearest.push(above);
                continue;
            }
            (role, _) => {
                let role = role.unwrap_or(Role::Text);
                let Below { loose_texts, has_list, .. } = below[id.index];
                let folds = !matches!(role, Role::Text | Role::List | Role::Web)
                    && loose_texts <= MAX_FOLDED_TEXTS
                    && !has_list;
                if let Some(above) = above.filter(|_| !visible.is_empty()) {
                    drafts[above].has_controls = true;
                }
                let label = Label::default();
                drafts.push(Draft {
                    node: id,
                    role,
                    label,
                    toggle: None,
                    folds,
                    parent: above,
                    has_controls: false,
                    visible,
                });
                drafts.len() - 1
            }
        };
        absorb(&mut drafts[owner], id, node);
        nearest.push(Some(owner));
    }
    items.extend(drafts.iter().filter_map(|draft| finish(outline, draft, &drafts, below[draft.node.index])));
}

fn survey(outline: &Outline, window: usize) -> Vec<Below> {
    let mut below = vec![Below::default(); outline.tree().windows[window].nodes.len()];
    for id in outline.nodes(window).rev() {
        let Some(parent) = outline.parent(id) else { continue };
        let (node, own) = (outline.node(id), below[id.index]);
        let role = role_of(node).filter(|role| !is_ornament(node, *role));
        let parent = &mut below[parent.index];
        if role.is_none() {
            parent.loose_texts += own.loose_texts + usize::from(has_text(node));
        }
        parent.has_list |= own.has_list || matches!(role, Some(Role::List | Role::Web));
        parent.has_content |= own.has_content || has_text(node) || role.is_some_and(|role| role != Role::Web);
    }
    below
}

pub fn has_text(node: &Node) -> bool {
    !node.text.trim().is_empty() || !node.description.trim().is_empty()
}

fn role_of(node: &Node) -> Option<Role> {
    let class = node.class_name();
    Some(if node.is(Flags::EDITABLE | Flags::PASSWORD) {
        Role::Field
    } else if class.ends_with("WebView") {
        Role::Web
    } else if class.ends_with("Spinner") {
        Role::Dropdown
    } else if class.ends_with("SeekBar") || class.ends_with("RatingBar") {
        Role::Slider
    } else if node.is(Flags::SCROLLABLE) {
        Role::List
    } else if node.is(Flags::CHECKABLE) {
        toggle_role(class)
    } else if node.is(Flags::CLICKABLE | Flags::LONG_CLICKABLE) || class.ends_with("Button") {
        Role::Button
    } else if class.ends_with("ProgressBar") {
        Role::Progress
    } else {
        return None;
    })
}

fn toggle_role(class: &str) -> Role {
    if class.contains("Switch") || class.contains("Toggle") {
        Role::Switch
    } else if class.contains("Radio") {
        Role::Radio
    } else {
        Role::Checkbox
    }
}

/// It looks like a control and passes its touches to the row around it, as the switches of Settings do.
fn is_ornament(node: &Node, role: Role) -> bool {
    matches!(role, Role::Button | Role::Switch | Role::Checkbox | Role::Radio | Role::Progress)
        && !node.is(Flags::CLICKABLE | Flags::LONG_CLICKABLE)
}

fn absorb(draft: &mut Draft, id: NodeId, node: &Node) {
    let is_own_field = draft.role == Role::Field && draft.node == id;
    // Older switches carry "ON" or "OFF" as their text, which the state says already.
    let is_state_word = node.is(Flags::CHECKABLE) && matches!(node.text.as_str(), "ON" | "OFF");
    if (!is_own_field || node.is(Flags::SHOWING_HINT)) && !is_state_word {
        draft.label.add(&node.text);
    }
    draft.label.add(&node.description);
    if is_own_field {
        draft.label.add(&node.hint);
    }
    if node.is(Flags::CHECKABLE) && draft.toggle.is_none() {
        draft.toggle = Some(id);
    }
}

fn finish(outline: &Outline, draft: &Draft, drafts: &[Draft], below: Below) -> Option<Item> {
    let node = outline.node(draft.node);
    let parent = draft.parent.map(|parent| &drafts[parent]);
    let role = match draft.toggle {
        Some(toggle) if draft.role == Role::Button => toggle_role(outline.node(toggle).class_name()),
        _ => draft.role,
    };
    let mut label = draft.label.text();
    let value = if role == Role::Field { value_of(node) } else { String::new() };
    if label.is_empty() && (role == Role::Text || (draft.visible.is_empty() && value.is_empty())) {
        return None;
    }

    let quiet = match role {
        Role::Text => parent.is_some_and(|parent| repeats(&label, parent)),
        Role::Button => label.is_empty() && draft.has_controls,
        Role::Web => label.is_empty() && below.has_content && !node.is(Flags::SCROLLABLE),
        _ => false,
    };
    let row_label = parent.filter(|parent| parent.folds).and_then(|parent| parent.label.first());
    let borrowed = row_label.filter(|_| label.is_empty() && draft.toggle.is_some());
    if let Some(row_label) = borrowed {
        row_label.clone_into(&mut label);
    }

    let element = Element {
        r#ref: 0,
        role: role.into(),
        label,
        value,
        states: states(outline, draft, role, below).into_iter().map(i32::from).collect(),
        id: node.id_name().to_owned(),
        bounds: Some(rect_to_proto(draft.visible)),
        center: Some(point_to_proto(draft.visible.center())),
        ..Element::default()
    };
    Some(Item { element, node: draft.node, identity: 0, kin: 0, quiet, borrowed_label: borrowed.is_some() })
}

/// Whether the line of `parent` will already show all of `label`.
fn repeats(label: &str, parent: &Draft) -> bool {
    !parent.visible.is_empty()
        && parent.label.says(&label.to_lowercase())
        && parent.label.text().chars().count() <= render::MAX_LABEL_CHARS
}

fn value_of(field: &Node) -> String {
    if field.is(Flags::SHOWING_HINT) {
        String::new()
    } else if !field.is(Flags::PASSWORD) {
        field.text.clone()
    } else if field.text.contains([MASK, '*', '●']) {
        // Android shows the last character in the clear for a moment.
        field.text.chars().map(|_| MASK).collect()
    } else {
        // A hint, which older dumps do not mark, or a password that the app failed to mask.
        String::new()
    }
}

fn states(outline: &Outline, draft: &Draft, role: Role, below: Below) -> Vec<State> {
    let node = outline.node(draft.node);
    let checked = draft.toggle.map(|toggle| outline.node(toggle).is(Flags::CHECKED));
    let scrolls = matches!(role, Role::List | Role::Web);
    let sideways =
        node.is(Flags::SCROLLS_SIDEWAYS) || ["HorizontalScrollView", "ViewPager"].contains(&node.class_name());
    let is_control = !matches!(role, Role::Text | Role::Progress);
    [
        (State::On, checked == Some(true)),
        (State::Off, checked == Some(false)),
        (State::Selected, node.is(Flags::SELECTED) && checked.is_none() && is_control),
        (State::Focused, role == Role::Field && node.is(Flags::FOCUSED)),
        (State::Disabled, is_control && !node.is(Flags::ENABLED)),
        (State::Password, node.is(Flags::PASSWORD)),
        (State::Covered, !draft.visible.is_empty() && is_covered(outline, draft, is_control)),
        (State::OffScreen, draft.visible.is_empty()),
        (State::MoreAfter, scrolls && node.is(Flags::SCROLLS_FORWARD)),
        (State::MoreBefore, scrolls && node.is(Flags::SCROLLS_BACKWARD)),
        (State::Sideways, scrolls && sideways),
        (State::Withheld, role == Role::Web && !below.has_content || node.is(Flags::WITHHELD)),
    ]
    .into_iter()
    .filter_map(|(state, applies)| applies.then_some(state))
    .collect()
}

/// Apps lay transparent touch targets over their own text, so only a window counts as covering that.
fn is_covered(outline: &Outline, draft: &Draft, is_control: bool) -> bool {
    let center = draft.visible.center();
    let may_be = if is_control {
        outline.hit(center).is_some_and(|hit| !hit.node.is_some_and(|node| outline.is_within(node, draft.node)))
    } else {
        outline.tree().windows[..draft.node.window].iter().any(|window| window.bounds.contains(center))
    };
    may_be && matches!(outline.clear_area(draft.node), Err(Obstacle::Window(_) | Obstacle::View(_)))
}
