//! The order in which a screen's windows are read, and the heading that says whose each is and where.

use phoned_proto::text::one_line;
use phoned_wire::{Rect, Tree, Window, WindowKind};

use super::windows::{content_windows, front_window};

#[derive(Debug)]
pub struct Section {
    pub window: usize,
    /// The first needs none if it is the front app's and no pane, since the text's first line names that app.
    pub heading: Option<String>,
}

/// The front app's windows come first. Within an app the topmost does, but panes are read from the top left.
pub fn of(tree: &Tree) -> Vec<Section> {
    let Some(front) = front_window(tree) else { return Vec::new() };
    let mut order: Vec<_> = content_windows(tree).collect();
    let panes: Vec<_> = order.iter().map(|index| &tree.windows[*index]).filter(|it| may_be_pane(it, tree)).collect();
    let side = |window: &Window| {
        let other = panes.iter().find(|other| may_be_pane(window, tree) && !other.bounds.overlaps(window.bounds))?;
        Some(side_of(window.bounds, other.bounds))
    };
    order.sort_by_key(|index| {
        let window = &tree.windows[*index];
        (window.package != front.package, side(window).map(|_| (window.bounds.top, window.bounds.left)))
    });

    let front_index = tree.windows.iter().position(|window| std::ptr::eq(window, front));
    let section = |(place, index): (usize, &usize)| {
        let window = &tree.windows[*index];
        let relation = match side(window) {
            _ if window.picture_in_picture => Some("picture-in-picture"),
            Some(side) => Some(side),
            None if window.package != front.package && Some(*index) < front_index => Some("over it"),
            None => (place > 0).then_some("behind it"),
        };
        Section {
            window: *index,
            heading: relation.map(|relation| format!("{relation}: {}", one_line(&window.package))),
        }
    };
    order.iter().enumerate().map(section).collect()
}

/// A pane runs most of the way across the display, or down it, and is too thick to be a bar.
fn may_be_pane(window: &Window, tree: &Tree) -> bool {
    let (bounds, display) = (window.bounds, tree.display());
    window.kind == WindowKind::Application
        && !window.picture_in_picture
        && (bounds.width() * 10 >= display.width() * 9 || bounds.height() * 10 >= display.height() * 8)
        && bounds.area() * 8 >= display.area()
}

fn side_of(pane: Rect, other: Rect) -> &'static str {
    match () {
        () if pane.bottom <= other.top => "top pane",
        () if pane.top >= other.bottom => "bottom pane",
        () if pane.left < other.left => "left pane",
        () => "right pane",
    }
}
