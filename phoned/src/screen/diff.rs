//! The difference between two reads.

use std::collections::{HashMap, HashSet};

use phoned_proto::v1::{Element, ScreenChange};

use super::line::{self, MAX_TEXT_CHARS};
use super::{Item, Screen, rect_to_proto, remarks, render};

/// Enough to follow by eye. The typed fields always have everything.
const MAX_LINES: usize = 200;

/// `None` if they show the same.
pub fn diff(old: &Screen, new: &Screen) -> Option<ScreenChange> {
    let (old_tree, new_tree) = (old.tree(), new.tree());
    let mut change = ScreenChange::default();
    let mut element_lines = Vec::new();
    if old.fingerprint != new.fingerprint {
        diff_elements(old, new, &mut change, &mut element_lines);
    }
    let keyboard = |screen: &Screen| screen.tree().keyboard().map(|window| window.bounds).unwrap_or_default();
    change.app = (old.package() != new.package()).then(|| new.app());
    change.keyboard = (keyboard(old) != keyboard(new)).then(|| rect_to_proto(keyboard(new)));
    change.locked = (old_tree.locked != new_tree.locked).then_some(new_tree.locked);
    change.screen_off = (old_tree.screen_off != new_tree.screen_off).then_some(new_tree.screen_off);
    change.rotation = (old_tree.rotation != new_tree.rotation).then_some(u32::from(new_tree.rotation) * 90);
    let new_toasts = new_tree.toasts.iter().filter(|toast| !old_tree.toasts.contains(toast));
    change.toasts = new_toasts.map(|toast| toast.text.clone()).collect();
    if change == ScreenChange::default() {
        return None;
    }

    let either = |state: Option<bool>, yes: &str, no: &str| state.map(|state| if state { yes } else { no }.to_owned());
    let remarks = [
        change.app.as_ref().map(|app| format!("now in {}", render::heading(app))),
        either(change.keyboard.map(|_| new_tree.keyboard().is_some()), "keyboard up", "keyboard down"),
        either(change.locked, "locked", "unlocked"),
        either(change.screen_off, "screen off", "screen on"),
        change.rotation.map(|degrees| format!("rotated to {degrees}")),
    ];
    let toasts = change.toasts.iter().map(|text| remarks::toast(text));
    let mut lines: Vec<_> = remarks.into_iter().flatten().chain(toasts).map(|remark| format!("[{remark}]")).collect();
    let left_out = element_lines.len().saturating_sub(MAX_LINES);
    lines.extend(element_lines.into_iter().take(MAX_LINES));
    if left_out > 0 {
        lines.push(format!("[{left_out} more]"));
    }
    change.text = lines.join("\n");
    if old.checkpoint != new.checkpoint {
        change.text.push_str(&remarks::checkpoint_remark(new));
    }
    change.set_channel(new.origin.channel);
    Some(change)
}

fn diff_elements(old: &Screen, new: &Screen, change: &mut ScreenChange, lines: &mut Vec<String>) {
    let before: HashMap<_, _> = old.items().map(|item| (item.identity, item)).collect();
    let line = |mark: char, item: &Item| {
        format!("{mark} {}{}", line::line(item, MAX_TEXT_CHARS), line::actions(&item.element))
    };
    let (mut kept, mut only_moved) = (HashSet::new(), HashSet::new());
    let mut new_lines = Vec::new();
    for item in new.items() {
        let element = &item.element;
        let was = before.get(&item.identity).copied();
        if was.is_some_and(|was| is_same(&was.element, element)) {
            kept.insert(item.identity);
            continue;
        }
        let is_changed = was.is_some_and(|was| was.element.r#ref == element.r#ref && element.r#ref != 0);
        if is_changed {
            kept.insert(item.identity);
            change.changed.push(element.clone());
        } else {
            change.added.push(element.clone());
        }
        if was.is_some_and(|was| line(' ', was) == line(' ', item)) {
            only_moved.insert(item.identity);
        } else if !item.quiet {
            new_lines.push(line(if is_changed { '~' } else { '+' }, item));
        }
    }
    for item in old.items().filter(|item| !kept.contains(&item.identity)) {
        change.removed.push(item.element.clone());
        if !item.quiet && !only_moved.contains(&item.identity) {
            lines.push(line('-', item));
        }
    }
    lines.append(&mut new_lines);
    if !only_moved.is_empty() {
        lines.push(format!("[{} moved]", only_moved.len()));
    }
}

/// One new element renumbers all that follow it, which is no change in them.
fn is_same(was: &Element, now: &Element) -> bool {
    was == now || was.tree_order != now.tree_order && Element { tree_order: now.tree_order, ..was.clone() } == *now
}
