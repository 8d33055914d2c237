//! What an element holds, and what is true of it.

use phoned_policy::{NodeId, Obstacle, Outline};
use phoned_proto::v1::{self, Role, State};
use phoned_wire::{Flags, Node};

use super::compact::{Below, Draft};
use super::text::tidy;

const MASK: char = '•';
/// Finding a clear part of a view takes a look at every other. Past this many in a window, the middle of each decides.
/// An action always looks.
const MAX_SEARCHES: usize = 128;

pub fn value_of(outline: &Outline, id: NodeId, role: Role) -> String {
    let node = outline.node(id);
    match role {
        Role::Field => contents(node),
        Role::Slider => match node.range {
            Some(range) => number(range.current),
            // Some dumps give its value as its text.
            None => node.text.parse::<f32>().map_or_else(|_| String::new(), |_| node.text.clone()),
        },
        // Between the entry before and the entry after, which are buttons.
        Role::Picker => {
            let mut entries = outline.children(id).map(|entry| outline.node(entry));
            tidy(&contents(entries.find(|entry| !entry.class.ends_with("Button")).unwrap_or(node)))
        }
        _ => String::new(),
    }
}

/// With no more decimals than a person would set.
pub fn number(value: f32) -> String {
    let scale = if value.abs() < 1.0 { 1000.0 } else { 100.0 };
    ((f64::from(value) * scale).round() / scale + 0.0).to_string()
}

pub fn range_of(node: &Node) -> Option<v1::Range> {
    let range = node.range.filter(|range| range.min < range.max)?;
    Some(v1::Range { min: range.min, max: range.max, current: range.current })
}

fn contents(field: &Node) -> String {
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

/// Works out the states of one window's elements.
pub struct States<'a> {
    outline: &'a Outline,
    right_to_left: bool,
    searches: usize,
}

impl<'a> States<'a> {
    pub fn new(outline: &'a Outline, right_to_left: bool) -> Self {
        Self { outline, right_to_left, searches: 0 }
    }

    pub fn of(&mut self, draft: &Draft, role: Role, below: Below) -> Vec<State> {
        let node = self.outline.node(draft.node);
        let checked = draft.toggle.map(|toggle| self.outline.node(toggle).is(Flags::CHECKED));
        let scrolls = matches!(role, Role::List | Role::Web);
        let sideways = scrolls
            && (node.is(Flags::SCROLLS_SIDEWAYS) || ["HorizontalScrollView", "ViewPager"].contains(&node.class_name()));
        let takes_touches = !matches!(role, Role::Text | Role::Progress);
        let is_control = takes_touches || draft.is_live;
        [
            (State::On, checked == Some(true)),
            (State::Off, checked == Some(false)),
            (State::Selected, node.is(Flags::SELECTED) && checked.is_none() && is_control),
            (State::Focused, role == Role::Field && node.is(Flags::FOCUSED)),
            (State::Disabled, is_control && !node.is(Flags::ENABLED)),
            (State::Password, node.is(Flags::PASSWORD)),
            (State::Covered, !draft.visible.is_empty() && self.is_covered(draft, is_control)),
            (State::OffScreen, draft.visible.is_empty()),
            (State::MoreAfter, scrolls && node.is(Flags::SCROLLS_FORWARD)),
            (State::MoreBefore, scrolls && node.is(Flags::SCROLLS_BACKWARD)),
            (State::Sideways, sideways),
            (State::Withheld, role == Role::Web && !below.has_content || node.is(Flags::WITHHELD)),
            (State::Invalid, node.is(Flags::INVALID) || !draft.error.is_empty()),
            // A pager counts its pages from the right there. Other lists report more to the right as more after.
            (State::Leftward, sideways && self.right_to_left && node.class_name().ends_with("Pager")),
        ]
        .into_iter()
        .filter_map(|(state, applies)| applies.then_some(state))
        .collect()
    }

    /// Apps lay transparent touch targets over their own text, so only a window counts as covering that.
    fn is_covered(&mut self, draft: &Draft, is_control: bool) -> bool {
        let (outline, center) = (self.outline, draft.visible.center());
        let is_family = |other| outline.is_within(other, draft.node) || outline.is_within(draft.node, other);
        let is_middle_hidden = if is_control {
            outline
                .hit(center)
                .is_some_and(|hit| hit.window != draft.node.window || hit.node.is_some_and(|other| !is_family(other)))
        } else {
            outline.tree().windows[..draft.node.window].iter().any(|window| window.bounds.contains(center))
        };
        self.searches += usize::from(is_middle_hidden);
        is_middle_hidden
            && (self.searches > MAX_SEARCHES
                || matches!(outline.clear_area(draft.node), Err(Obstacle::Window(_) | Obstacle::View(_))))
    }
}
