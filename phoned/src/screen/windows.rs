//! Which windows are content, and which of them is in front.

use phoned_wire::{Rect, Tree, Window, WindowKind};

use super::hosted::has_notification;

pub const SYSTEM_UI: &str = "com.android.systemui";

/// Whether it is a launcher, which also draws the recent apps, and on some phones the navigation bar.
pub fn is_home(package: &str) -> bool {
    package.contains("launcher") || ["com.miui.home", "com.android.quickstep", "app.lawnchair"].contains(&package)
}

/// The window that the user is looking at. A heads-up notification or a bubble lies over it without being it.
pub fn front_window(tree: &Tree) -> Option<&Window> {
    let windows = || content_windows(tree).map(|index| &tree.windows[index]);
    windows()
        .find(|window| window.focused)
        .or_else(|| windows().find(|window| window.kind == WindowKind::Application && !window.picture_in_picture))
        .or_else(|| windows().next())
}

/// Every window but the keyboard and the system's bars, topmost first.
pub fn content_windows(tree: &Tree) -> impl Iterator<Item = usize> {
    let display = tree.display();
    let is_content = move |window: &Window| match window.kind {
        // A launcher's handle for its side panel, and its task bar, can be of an app's kind.
        WindowKind::Application => window.focused || !is_home(&window.package) || !is_bar(window, display),
        WindowKind::Keyboard => false,
        WindowKind::System | WindowKind::Other => window.active || !is_bar(window, display),
    };
    tree.windows.iter().enumerate().filter(move |(_, window)| is_content(window)).map(|(index, _)| index)
}

/// Android gives an app's floating window the same kind as a status bar, so size alone cannot tell them apart.
fn is_bar(window: &Window, display: Rect) -> bool {
    let Rect { left, top, right, bottom } = window.bounds;
    let (thickness, long_side) =
        (window.bounds.width().min(window.bounds.height()), display.width().max(display.height()));
    let is_at_edge = left <= display.left || top <= display.top || right >= display.right || bottom >= display.bottom;
    match window.package.as_str() {
        _ if thickness > long_side / 12 => false,
        "" | "android" | SYSTEM_UI => !has_notification(window),
        package if is_home(package) => is_at_edge,
        // A handle that pulls out a side panel is too thin to show anything.
        _ => is_at_edge && thickness <= long_side / 40 && window.nodes.iter().all(|node| node.text.is_empty()),
    }
}
