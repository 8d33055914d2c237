//! Which list a scroll moves, and where a finger can take hold of it.

use std::sync::Arc;

use phoned_proto::v1::{Direction, Role, State};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::{Point, Rect, WindowKind};

use super::swipe_path;
use crate::gate::{Aimed, Driver};
use crate::privacy::Snapshot;
use crate::screen::{Item, Screen, front_window};

/// Half the list, so that no row passes unseen.
const SHARE: f64 = 0.5;
/// A picker shows three values, and this turns it by one.
const PICKER_SHARE: f64 = 1.0 / 3.0;
/// Well past the slop within which a finger taps.
const MIN_DISTANCE: i32 = 80;

fn is_list(item: &Item) -> bool {
    matches!(item.role(), Role::List | Role::Web) && !item.is(State::Covered)
}

/// Turning a picker changes a value, so it is scrolled only when it is named.
fn scrolls(item: &Item) -> bool {
    is_list(item) || item.role() == Role::Picker
}

pub fn enclosing<'a>(screen: &'a Screen, item: &Item) -> Option<&'a Item> {
    let around = screen.items().filter(|list| scrolls(list) && screen.outline.is_within(item.node, list.node));
    around.max_by_key(|list| list.node.index)
}

/// The largest list of the app that has focus. With none in the tree, its window: apps that draw their own UI scroll too.
pub fn largest(snapshot: Arc<Snapshot>, direction: Direction) -> Aimed {
    let (screen, sideways) = (&snapshot.screen, matches!(direction, Direction::Left | Direction::Right));
    let (windows, front) = (&screen.tree().windows, front_window(screen.tree()));
    // The app's popups come first, then the window that has focus, then a pane beside it. Never what a dialog covers.
    let rank = |index: usize| {
        let (window, front) = (&windows[index], front?);
        let front_index = windows.iter().position(|window| std::ptr::eq(window, front))?;
        match window.bounds.overlaps(front.bounds) {
            _ if index == front_index => Some((1, index)),
            _ if window.package != front.package || window.picture_in_picture => None,
            true => (index < front_index).then_some((0, index)),
            false => Some((2, index)),
        }
    };
    let lists = screen.items().filter(|item| is_list(item));
    let window = lists.clone().filter_map(|list| rank(list.node.window)).min().map(|(_, index)| index);
    let lists = lists.filter(|list| Some(list.node.window) == window);
    let list = lists.max_by_key(|list| (list.is(State::Sideways) == sideways, list.bounds().area())).cloned();
    Aimed::on(snapshot, list)
}

/// Scrolling can change a page's title, and with it every identity, and it gives focus to the list's window. It never
/// opens another window.
pub fn find_again(driver: &Driver<'_>, old: &Aimed, snapshot: Arc<Snapshot>, direction: Direction) -> Result<Aimed> {
    driver.check_drivable(&snapshot)?;
    let (then, now) = (old.snapshot.screen.scene(), snapshot.screen.scene());
    let own_window = old.item.as_ref().map(|list| old.snapshot.screen.outline.window(list.node));
    let took_focus = own_window.is_some_and(|own| own.package == now.package && own.bounds == now.front_window);
    if then != now && !took_focus && old.snapshot.screen.tree().keyboard().is_none() {
        return Err(Error::new(Reason::ScreenChanged, "another window came up while scrolling", "read the screen"));
    }
    let same = old.item.as_ref().and_then(|old| {
        let by_place =
            || snapshot.screen.items().find(|item| item.role() == old.role() && item.bounds() == old.bounds());
        snapshot.screen.by_identity(old.identity).or_else(by_place).cloned()
    });
    Ok(if same.is_some() { Aimed::on(snapshot, same) } else { largest(snapshot, direction) })
}

/// The ends of a swipe that scrolls `list`. The finger moves against the direction of travel.
pub fn stroke(list: &Aimed, direction: Direction) -> Result<(Point, Point)> {
    let (tree, finger) = (list.snapshot.screen.tree(), swipe_path::opposite(direction));
    let mut area = list.area()?;
    if let Some(front) = front_window(tree).filter(|front| list.item.is_none() && front.bounds.overlaps(area)) {
        area = area.intersection(front.bounds);
    }
    let is_picker = list.item.as_ref().is_some_and(|item| item.role() == Role::Picker);
    let (usual, end) = swipe_path::across(area, finger, if is_picker { PICKER_SHARE } else { SHARE });
    let obstacles = obstacles(list, finger);
    for wanted in starts(area, usual, finger) {
        let from = swipe_path::start_in(tree, area, wanted, finger)?;
        if !obstacles.iter().any(|obstacle| obstacle.contains(from)) {
            let distance = swipe_path::distance(usual, end).max(MIN_DISTANCE);
            return Ok((from, swipe_path::onwards(tree.display(), from, finger, distance)));
        }
    }
    let message = format!("wherever a scroll of {} could start, something else would move", list.describe());
    Err(Error::new(Reason::TargetCovered, message, "name what is to be scrolled, or swipe from a point"))
}

/// `usual` first, then places beside it, then the same nearer to the middle and further from it.
fn starts(area: Rect, usual: Point, finger: Direction) -> impl Iterator<Item = Point> {
    let sideways = matches!(finger, Direction::Left | Direction::Right);
    let lines = [usual, area.center(), swipe_path::across(area, finger, 0.9).0];
    lines.into_iter().flat_map(move |line| {
        [0, -3, 3, -7, 7].map(|sixteenths| match sideways {
            true => Point::new(line.x, line.y + area.height() * sixteenths / 16),
            false => Point::new(line.x + area.width() * sixteenths / 16, line.y),
        })
    })
}

/// What would take the finger in place of `list`: controls whose value it would change, and windows over it.
fn obstacles(list: &Aimed, finger: Direction) -> Vec<Rect> {
    let screen = &list.snapshot.screen;
    let is_other = |item: &&Item| list.item.as_ref().is_none_or(|list| list.node != item.node);
    // In a list, a slider leaves a finger that moves up or down to the list.
    let sliders_yield = list.item.is_some() && matches!(finger, Direction::Up | Direction::Down);
    let takes_it = |item: &&Item| item.role() == Role::Picker || (item.role() == Role::Slider && !sliders_yield);
    let controls = screen.items().filter(is_other).filter(takes_it);
    // A list's own area leaves out the windows over it.
    let front = front_window(screen.tree()).filter(|_| list.item.is_none());
    let above =
        screen.tree().windows.iter().take_while(|window| front.is_some_and(|front| !std::ptr::eq(*window, front)));
    let above = above.filter(|window| window.kind == WindowKind::Application || !window.nodes.is_empty());
    controls.map(Item::bounds).chain(above.map(|window| window.bounds)).collect()
}
