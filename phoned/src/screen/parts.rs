//! How two reads differ: in a few parts, as when a clock ticks or a marker moves, or as a whole.
//!
//! An element's identity follows its label, so a ticking one is new on each read. Here it is known by its place in the
//! tree instead. That is never enough to tap by.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use phoned_policy::NodeId;
use phoned_proto::v1::Role;
use phoned_wire::Flags;

use super::{Item, Screen};

/// This many elements that move by the same amount are a page that slides.
const IN_STEP: usize = 3;
/// So are elements that move and together cover this part of the display.
const LARGE_PART: i64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part(u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alteration {
    Place,
    /// Only its digits.
    Numbers,
    Words,
}

#[derive(Debug, Default)]
pub struct Difference {
    /// Something came, went, was switched or typed into, or the page slid or scrolled.
    pub is_whole: bool,
    /// The elements that are in both reads and differ in no such way.
    pub altered: Vec<(Part, Alteration)>,
}

pub fn difference(old: &Screen, new: &Screen) -> Difference {
    if old.fingerprint == new.fingerprint {
        return Difference::default();
    }
    let frame = |screen: &Screen| {
        let tree = screen.tree();
        (screen.scene(), tree.locked, tree.screen_off, tree.keyboard().map(|window| window.bounds))
    };
    let (before, after) = (parts(old), parts(new));
    let mut is_whole = frame(old) != frame(new) || before.len() != after.len();
    let (mut altered, mut moved) = (Vec::new(), Vec::new());
    for (part, now) in after {
        let is_alike = |was: &&&Item| {
            let (was, now) = (&was.element, &now.element);
            (was.role, &was.states, &was.error, &was.actions) == (now.role, &now.states, &now.error, &now.actions)
                // A player's slider moves by itself.
                && (was.value == now.value || matches!(now.role(), Role::Slider | Role::Progress))
        };
        let Some(was) = before.get(&part).filter(is_alike) else {
            is_whole = true;
            continue;
        };
        altered.extend(alteration(was, now).map(|how| (part, how)));
        // A text that only grows or shrinks has not moved.
        let (from, to) = (was.bounds(), now.bounds());
        if from != to && (was.element.label == now.element.label || (from.left, from.top) != (to.left, to.top)) {
            moved.push((*was, now));
        }
    }
    Difference { is_whole: is_whole || altered.is_empty() || is_sliding(new, &moved), altered }
}

fn alteration(was: &Item, now: &Item) -> Option<Alteration> {
    let (was, now) = (&was.element, &now.element);
    let texts = [(&was.label, &now.label), (&was.value, &now.value), (&was.state_description, &now.state_description)];
    let letters = |text: &str| text.chars().filter(|c| !c.is_numeric() && !".,:".contains(*c)).collect::<String>();
    let is_count = |was: &str, now: &str| now.contains(char::is_numeric) && letters(was) == letters(now);
    if texts.iter().any(|(was, now)| was != now && !is_count(was, now)) {
        Some(Alteration::Words)
    } else if texts.iter().any(|(was, now)| was != now) {
        Some(Alteration::Numbers)
    } else {
        (was.bounds != now.bounds).then_some(Alteration::Place)
    }
}

fn is_sliding(screen: &Screen, moved: &[(&Item, &Item)]) -> bool {
    let area: i64 = moved.iter().map(|(_, now)| now.bounds().area()).sum();
    if moved.is_empty() || area * LARGE_PART >= screen.tree().display().area() {
        return !moved.is_empty();
    }
    let mut steps: HashMap<_, usize> = HashMap::new();
    for (was, now) in moved {
        *steps.entry((now.bounds().left - was.bounds().left, now.bounds().top - was.bounds().top)).or_default() += 1;
    }
    // For each list, how many more of its elements moved than stayed.
    let mut lists: HashMap<(usize, usize), isize> = HashMap::new();
    let rows = screen.items().map(|item| (item, -1)).chain(moved.iter().map(|(_, now)| (*now, 2)));
    for (item, weight) in rows.filter(|(item, _)| item.role() != Role::List) {
        let scrolls = |id: &NodeId| screen.outline.node(*id).is(Flags::SCROLLABLE);
        if let Some(list) = screen.outline.ancestors(item.node).find(scrolls) {
            *lists.entry((list.window, list.index)).or_default() += weight;
        }
    }
    steps.values().any(|count| *count >= IN_STEP) || lists.values().any(|lead| *lead >= 0)
}

fn parts(screen: &Screen) -> HashMap<Part, &Item> {
    let mut paths = HashMap::new();
    let mut part =
        |NodeId { window, index }| Part(paths.entry(window).or_insert_with(|| paths_in(screen, window))[index]);
    screen.items().map(|item| (part(item.node), item)).collect()
}

/// For each node, a hash of the way down to it. Only siblings of its own kind are counted, so others may come and go.
fn paths_in(screen: &Screen, window: usize) -> Vec<u64> {
    let (outline, frame) = (&screen.outline, &screen.tree().windows[window]);
    let (root, mut paths, mut siblings) = (hash((frame.id, &frame.package)), Vec::new(), HashMap::<u64, u32>::new());
    for id in outline.nodes(window) {
        let node = outline.node(id);
        let kind = hash((outline.parent(id).map_or(root, |parent| paths[parent.index]), &node.class, &node.id));
        paths.push(hash((kind, *siblings.entry(kind).and_modify(|count| *count += 1).or_default())));
    }
    paths
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
