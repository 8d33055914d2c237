//! Decides when an element in one read is the same as an element in another.
//!
//! Android's views have no lasting ids, and lists recycle them. So an element is known by what a person would know
//! it by: its role and label, the title of its page, and the row that it is in. "Send" in another chat, or "Like"
//! under another post, is another element. When in doubt they differ, since a stale ref costs one more read and a
//! ref that slides costs a wrong tap.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use phoned_policy::{NodeId, Outline};
use phoned_proto::v1::{Role, State};
use phoned_wire::{Flags, Node};

use super::Item;
use super::role::{has_text, recycles};

/// Sets each item's `kin`, and leaves in `identity` the hash of its surroundings for [`separate_twins`].
pub fn identify(outline: &Outline, window: usize, items: &mut [Item]) {
    let texts = Texts::new(outline, window);
    let tree = outline.tree();
    let page = hash((&tree.windows[window].package, tree.rotation, title(outline, window)));
    for item in items {
        let (node, element) = (outline.node(item.node), &item.element);
        let (name, surroundings) = match item.role() {
            // A list is the same list whatever has scrolled into it.
            Role::List | Role::Web => (0, 0),
            // A field's placeholder goes when it is typed into.
            Role::Field => (hash((&node.hint, texts.row_heading(item.node))), texts.around(item.node)),
            _ => (hash((&element.label, texts.row_heading(item.node))), texts.around(item.node)),
        };
        item.kin = hash((page, element.role, &element.id, name, item.is(State::OffScreen)));
        // A fold lays the page out anew, and then look-alikes may stand in each other's places.
        item.identity = hash((surroundings, tree.width.min(tree.height)));
    }
}

/// Look-alikes are told apart by the texts around them, and true twins by their order and number.
pub fn separate_twins(items: &mut [Item]) {
    let kin_counts = count(items.iter().map(|item| item.kin));
    for item in items.iter_mut() {
        item.identity = if kin_counts[&item.kin] == 1 { item.kin } else { hash((item.kin, item.identity)) };
    }
    let twin_counts = count(items.iter().map(|item| item.identity));
    let mut seen: HashMap<u64, usize> = HashMap::new();
    for item in items.iter_mut().filter(|item| twin_counts[&item.identity] > 1) {
        let ordinal = seen.entry(item.identity).or_default();
        *ordinal += 1;
        item.identity = hash((item.identity, *ordinal, twin_counts[&item.identity]));
    }
}

fn count(keys: impl Iterator<Item = u64>) -> HashMap<u64, usize> {
    keys.fold(HashMap::new(), |mut counts, key| {
        *counts.entry(key).or_default() += 1;
        counts
    })
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The first text that does not scroll. Digits are left out, so that a clock or a counter does not make a new page
/// of each tick, unless it is a phone number, which names a chat.
fn title(outline: &Outline, window: usize) -> String {
    let is_fixed = |id: NodeId| {
        let moves = |node: &Node| node.is(Flags::SCROLLABLE | Flags::EDITABLE) || recycles(node);
        !moves(outline.node(id)) && !outline.ancestors(id).any(|ancestor| moves(outline.node(ancestor)))
    };
    let first = outline.nodes(window).find(|id| !outline.node(*id).text.trim().is_empty() && is_fixed(*id));
    let text = first.map_or("", |id| &outline.node(id).text);
    let is_phone_number = text.chars().filter(char::is_ascii_digit).count() >= 7
        && !text.contains(|character: char| character.is_alphabetic() || matches!(character, ':' | '.' | ','));
    text.chars().filter(|character| is_phone_number || !character.is_numeric()).collect()
}

/// Running totals of a window's texts, so that any subtree's are known at once.
struct Texts<'a> {
    outline: &'a Outline,
    /// Before each node: how many texts there were, and the sum of their hashes.
    totals: Vec<(usize, u64)>,
    /// The hash of each text, in order.
    hashes: Vec<u64>,
    /// For each node, the list row that it is in.
    rows: Vec<Option<NodeId>>,
}

impl<'a> Texts<'a> {
    fn new(outline: &'a Outline, window: usize) -> Self {
        let (mut totals, mut hashes, mut sum) = (vec![(0, 0)], Vec::new(), 0_u64);
        let (mut rows, mut in_field) = (Vec::new(), Vec::new());
        for id in outline.nodes(window) {
            let (node, parent) = (outline.node(id), outline.parent(id));
            in_field.push(node.is(Flags::EDITABLE) || parent.is_some_and(|parent| in_field[parent.index]));
            if has_text(node) && !in_field[id.index] && !matches!(node.text.as_str(), "ON" | "OFF") {
                let text = hash((&node.text, &node.description));
                hashes.push(text);
                sum = sum.wrapping_add(text);
            }
            totals.push((hashes.len(), sum));
            rows.push(
                parent.and_then(|parent| if recycles(outline.node(parent)) { Some(id) } else { rows[parent.index] }),
            );
        }
        Self { outline, totals, hashes, rows }
    }

    fn within(&self, id: NodeId) -> (usize, u64) {
        let (before, after) = (self.totals[id.index], self.totals[id.index + self.outline.subtree(id).len()]);
        (after.0 - before.0, after.1.wrapping_sub(before.1))
    }

    /// The first text of the list row that the node is in.
    fn row_heading(&self, id: NodeId) -> Option<u64> {
        let row = self.rows[id.index].filter(|row| self.within(*row).0 > 0)?;
        Some(self.hashes[self.totals[row.index].0])
    }

    /// All the texts of the node's list row or, failing that, of the nearest ancestor that has more than its own.
    fn around(&self, id: NodeId) -> u64 {
        let own = self.within(id).0;
        let has_more = |outer: &NodeId| self.within(*outer).0 > own;
        let outer = self.rows[id.index].filter(has_more).or_else(|| self.outline.ancestors(id).find(has_more));
        outer.map_or(0, |outer| self.within(outer).1)
    }
}
