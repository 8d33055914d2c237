//! Turns one window's nodes into elements. A control takes in the texts below it, and layout leaves no trace.

use phoned_policy::{NodeId, Outline};
use phoned_proto::v1::{Element, Role};
use phoned_wire::{Flags, Node, Rect};

use super::label::{Label, Source};
use super::order::Order;
use super::role::{has_text, is_adapter_row, is_current_tab, is_drawn_control, is_ornament, role_of, toggle_role};
use super::state::{self, States};
use super::text::tidy;
use super::{Item, point_to_proto, rect_to_proto};

/// A clickable view with more texts than this is a page that happens to take taps, not a row.
const MAX_FOLDED_TEXTS: usize = 12;

/// What lies below a node.
#[derive(Clone, Copy, Default)]
pub struct Below {
    /// Texts that no nested control takes in.
    loose_texts: usize,
    has_list: bool,
    has_controls: bool,
    pub has_content: bool,
}

/// An element while its subtree is still being read.
pub struct Draft {
    pub node: NodeId,
    role: Role,
    label: Label,
    /// The checkable view that gives the element its state: itself, or the switch in its row.
    pub toggle: Option<NodeId>,
    /// The view whose named actions it has: itself, one inside it, or a wrapper around it.
    actor: Option<NodeId>,
    state_description: String,
    pub error: String,
    /// It is no control by its role, and can be acted on all the same.
    pub is_live: bool,
    folds: bool,
    parent: Option<usize>,
    /// The row's name for a switch in it that has none.
    row_name: String,
    has_elements: bool,
    is_in_web: bool,
    pub visible: Rect,
}

/// In document order.
pub fn items(outline: &Outline, window: usize, order: &Order) -> Vec<Item> {
    let below = survey(outline, window);
    let mut drafts = draft(outline, window, &below);
    for draft in &mut drafts {
        draft.row_name = draft.label.first().filter(|_| draft.folds && draft.has_elements).unwrap_or("").to_owned();
        draft.label.settle(outline);
        let is_web_row = draft.is_in_web && draft.folds && draft.role == Role::Button;
        if draft.has_elements && (draft.role == Role::Text || is_web_row) {
            draft.label.yield_to_inner_elements(outline, draft.node, outline.tree().display());
        }
    }
    let mut states = States::new(outline, order.right_to_left);
    let finished = |draft: &Draft| finish(outline, draft, &drafts, below[draft.node.index], &mut states, &order.ranks);
    drafts.iter().filter_map(finished).collect()
}

fn draft(outline: &Outline, window: usize, below: &[Below]) -> Vec<Draft> {
    let display = outline.tree().display();
    let mut drafts: Vec<Draft> = Vec::new();
    // For each node, the nearest element at or above it.
    let mut nearest: Vec<Option<usize>> = Vec::with_capacity(below.len());
    // The control to which a wrapper has handed its actions, and that wrapper.
    let mut handed = None;

    for id in outline.nodes(window) {
        let node = outline.node(id);
        let visible = node.bounds.intersection(display);
        let above = outline.parent(id).and_then(|parent| nearest[parent.index]);
        // What is off the screen adds nothing to a row that is on it.
        let row = above.filter(|row| drafts[*row].folds && (drafts[*row].visible.is_empty() || !visible.is_empty()));
        let is_drawn = is_drawn_control(outline, id);
        let row = row.filter(|_| !is_drawn);
        let is_in_web = above.is_some_and(|above| drafts[above].is_in_web || drafts[above].role == Role::Web);
        let role = role_of(node).filter(|role| !(row.is_some() && is_ornament(node, *role)));
        let is_loose = role.is_none() && row.is_none();
        let heir = (is_loose && !node.actions.is_empty()).then(|| control_that_fills(outline, id)).flatten();
        handed = heir.map(|heir| (heir, id)).or(handed);
        let has_own_actions = !node.actions.is_empty() && heir.is_none();
        let Below { loose_texts, has_list, has_controls, .. } = below[id.index];
        let is_plain_row =
            || !is_in_web && !has_controls && (loose_texts > 0 || has_text(node)) && is_adapter_row(outline, id);
        let is_live = is_loose && (has_own_actions || is_drawn || is_current_tab(outline, id) || is_plain_row());

        let owner = match (role, row) {
            (None, Some(row)) => row,
            _ if node.is(Flags::LINK_CONTINUED) || is_loose && !is_live && !has_text(node) && node.state.is_empty() => {
                nearest.push(above);
                continue;
            }
            (role, _) => {
                let role = role.unwrap_or(Role::Text);
                let may_fold = is_live || !matches!(role, Role::Text | Role::List | Role::Web | Role::Picker);
                if let Some(above) = above.filter(|above| visible.is_empty() == drafts[*above].visible.is_empty()) {
                    drafts[above].has_elements = true;
                }
                drafts.push(Draft {
                    node: id,
                    role,
                    label: Label::default(),
                    toggle: None,
                    actor: None,
                    state_description: String::new(),
                    error: String::new(),
                    is_live,
                    folds: may_fold && loose_texts <= MAX_FOLDED_TEXTS && !has_list,
                    parent: above,
                    row_name: String::new(),
                    has_elements: false,
                    is_in_web,
                    visible,
                });
                drafts.len() - 1
            }
        };
        let wrapper = handed.filter(|(heir, _)| *heir == id).map(|(_, wrapper)| wrapper);
        drafts[owner].actor = drafts[owner].actor.or(has_own_actions.then_some(id)).or(wrapper);
        absorb(&mut drafts[owner], id, node);
        nearest.push(Some(owner));
    }
    drafts
}

/// A row's actions are often on a wrapper, around the view that takes its taps.
fn control_that_fills(outline: &Outline, wrapper: NodeId) -> Option<NodeId> {
    const NEAR: usize = 16;
    let whole = outline.node(wrapper).bounds.area();
    outline.subtree(wrapper).take(NEAR).find(|id| {
        let node = outline.node(*id);
        node.is(Flags::CLICKABLE) && node.actions.is_empty() && node.bounds.area() * 4 >= whole * 3
    })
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
        parent.has_list |= own.has_list || matches!(role, Some(Role::List | Role::Web | Role::Picker));
        parent.has_controls |= own.has_controls || role.is_some();
        parent.has_content |= own.has_content || has_text(node) || role.is_some_and(|role| role != Role::Web);
    }
    below
}

fn absorb(draft: &mut Draft, id: NodeId, node: &Node) {
    let is_own = draft.node == id;
    let is_own_field = is_own && draft.role == Role::Field;
    let is_value = is_own_field && !node.is(Flags::SHOWING_HINT)
        || is_own && draft.role == Role::Slider && node.text.parse::<f32>().is_ok();
    // Older switches carry "ON" or "OFF" as their text, which the state says already.
    let is_state_word = node.is(Flags::CHECKABLE) && matches!(node.text.as_str(), "ON" | "OFF");
    if !is_value && !is_state_word {
        draft.label.add(id, &node.text, Source::Drawn);
    }
    draft.label.add(id, &node.description, Source::Described);
    if is_own_field {
        draft.label.add(id, &node.hint, Source::Drawn);
    }
    if node.is(Flags::CHECKABLE) && draft.toggle.is_none() {
        draft.toggle = Some(id);
    }
    for (kept, given) in [(&mut draft.state_description, &node.state), (&mut draft.error, &node.error)] {
        if kept.is_empty() && !given.is_empty() {
            *kept = tidy(given);
        }
    }
}

fn finish(
    outline: &Outline,
    draft: &Draft,
    drafts: &[Draft],
    below: Below,
    states: &mut States,
    ranks: &[usize],
) -> Option<Item> {
    let node = outline.node(draft.node);
    let role = match draft.toggle {
        Some(toggle) if draft.role == Role::Button => toggle_role(outline.node(toggle).class_name()),
        _ => draft.role,
    };
    let (mut label, mut shown) = (draft.label.text(), draft.label.shown(ranks));
    let value = state::value_of(outline, draft.node, role);
    let is_mute = label.is_empty() && draft.actor.is_none() && draft.state_description.is_empty();
    if is_mute && role == Role::Text && !draft.is_live
        || label.is_empty() && value.is_empty() && draft.visible.is_empty()
    {
        return None;
    }

    let has_more_to_say = draft.actor.is_some() || !draft.state_description.is_empty() || draft.is_live;
    let quiet = match role {
        Role::Text | Role::Button => shown.is_empty() && draft.has_elements && !has_more_to_say,
        Role::Web => label.is_empty() && below.has_content && !node.is(Flags::SCROLLABLE),
        _ => false,
    };
    let row_name = draft.parent.map_or("", |parent| &drafts[parent].row_name);
    let borrowed_label = label.is_empty() && draft.toggle.is_some() && !row_name.is_empty();
    if borrowed_label {
        (label, shown) = (row_name.to_owned(), row_name.to_owned());
    }
    let actions = draft.actor.iter().flat_map(|actor| &outline.node(*actor).actions);

    let element = Element {
        role: role.into(),
        label,
        value,
        states: states.of(draft, role, below).into_iter().map(i32::from).collect(),
        id: node.id_name().to_owned(),
        bounds: Some(rect_to_proto(draft.visible)),
        center: Some(point_to_proto(draft.visible.center())),
        range: state::range_of(node),
        error: draft.error.clone(),
        state_description: draft.state_description.clone(),
        actions: actions.map(|action| tidy(&action.name)).collect(),
        package: outline.window(draft.node).package.clone(),
        ..Element::default()
    };
    Some(Item {
        element,
        node: draft.node,
        actor: draft.actor.unwrap_or(draft.node),
        identity: 0,
        kin: 0,
        shown,
        beside: String::new(),
        quiet,
        borrowed_label,
        is_live: draft.is_live,
        is_in_web: draft.is_in_web,
    })
}
