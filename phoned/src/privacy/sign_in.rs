//! Withholds what a person enters on a screen that only a person may pass.

use phoned_policy::Outline;
use phoned_wire::{Flags, Node, Rect, Tree, WindowKind};

use super::fields::forget_echoes;

/// Each view that loses a text gets [`Flags::WITHHELD`].
pub fn withhold_entries(outline: &mut Outline) {
    let (mut entered, mut fields) = (Vec::new(), Vec::new());
    for window in 0..outline.tree().windows.len() {
        for id in outline.nodes(window) {
            let node = outline.node(id);
            fields.extend(is_field(node).then_some(id));
            if is_field(node) && !node.is(Flags::SHOWING_HINT) && !node.text.is_empty() {
                // Some toolkits repeat a field's value in a view inside it.
                let repeats = |inner: &Node| !inner.text.is_empty() && node.text.contains(&inner.text);
                entered.extend(outline.subtree(id).filter(|inner| repeats(outline.node(*inner))));
            } else if outline.window(id).kind == WindowKind::Application && is_code(&node.text) {
                entered.push(id);
            }
        }
    }
    outline.edit_nodes(fields, forget_echoes);
    outline.edit_nodes(entered, |node| {
        let value = std::mem::take(&mut node.text);
        if !value.is_empty() && node.description.contains(value.trim()) {
            node.description.clear();
        }
        forget_echoes(node);
        node.flags |= Flags::WITHHELD;
    });
}

fn is_field(node: &Node) -> bool {
    node.is(Flags::EDITABLE | Flags::PASSWORD)
}

/// A code is often drawn in plain texts, a character to a box, over a field that cannot be seen.
fn is_code(text: &str) -> bool {
    let is_one_character = text.trim().chars().count() == 1;
    let is_digits =
        text.contains(char::is_numeric) && text.chars().all(|c| c.is_numeric() || c.is_whitespace() || c == '-');
    is_one_character || is_digits
}

/// What a picture of such a screen must not show. An empty field may be typed into before the picture is taken.
pub fn entry_areas(tree: &Tree) -> impl Iterator<Item = Rect> {
    let nodes = tree.windows.iter().flat_map(|window| &window.nodes);
    // A keyboard shows each key as it is pressed, also just above itself, and suggests the code.
    let keyboard = tree.keyboard().map(|keys| Rect { top: keys.bounds.top - keys.bounds.height() / 8, ..keys.bounds });
    nodes.filter(|node| is_field(node) || node.is(Flags::WITHHELD)).map(|node| node.bounds).chain(keyboard)
}
