//! Reads one window as a person would: its controls, fields, dialogs and checkpoints.

mod checkpoint;
mod control;
mod dialog;
mod facts;
mod field;
mod layout;
mod money;
mod page;
mod purchase;

pub use checkpoint::Checkpoint;
pub use control::{Control, Line};
pub use dialog::Dialog;
pub use field::FieldKind;
pub use money::{Till, sums_in};
pub use page::{Page, is_field, same_row, says};
use phoned_wire::WindowKind;

use crate::{NodeId, Outline};

pub fn exists(outline: &Outline, id: NodeId) -> bool {
    outline.tree().windows.get(id.window).is_some_and(|window| id.index < window.nodes.len())
}

/// The windows that the user is faced with: the one that has the focus, and the topmost app's.
pub fn front_windows(outline: &Outline) -> impl Iterator<Item = usize> {
    let windows = &outline.tree().windows;
    let takes_keys = |index: &usize| windows[*index].kind != WindowKind::Keyboard;
    let focused = (0..windows.len()).filter(takes_keys).find(|index| windows[*index].focused);
    let focused = focused.or_else(|| (0..windows.len()).filter(takes_keys).find(|index| windows[*index].active));
    let app = windows.iter().position(|window| window.kind == WindowKind::Application);
    focused.into_iter().chain(app.filter(|app| Some(*app) != focused))
}
