//! Where a swipe runs when the caller names an element or a direction, and no points.

use phoned_proto::v1::Direction;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::{Point, Rect, Tree};

/// The part of the display in which a swipe starts none of the system's gestures.
pub fn inside_edges(tree: &Tree) -> Rect {
    let display = tree.display();
    let short_side = display.width().min(display.height());
    // A phone is about 400 dp wide. Back reaches at most 40 dp in, Home 48, and the shade a little past the status bar.
    let widest = [short_side / 9, short_side / 7, short_side / 9, short_side / 8];
    let [left, top, right, bottom] =
        tree.gesture_edges.map_or(widest, |edges| [edges.left, edges.top, edges.right, edges.bottom].map(i32::from));
    // Android counts the pixel on the line as the edge's.
    Rect::new(left + 1, top + 1, display.right - right - 1, display.bottom - bottom - 1)
}

/// The point of `area` nearest to `wanted` from which a finger that moves this way reaches the app.
pub fn start_in(tree: &Tree, area: Rect, wanted: Point, direction: Direction) -> Result<Point> {
    let inside = inside_edges(tree);
    let nearest = |rect: Rect, point: Point| {
        Point::new(point.x.min(rect.right - 1).max(rect.left), point.y.min(rect.bottom - 1).max(rect.top))
    };
    if inside.contains(wanted) {
        return Ok(wanted);
    }
    let start = nearest(area, nearest(inside, wanted));
    let taken_for = match direction {
        // A guess at the edges is no reason to refuse.
        _ if tree.gesture_edges.is_none() => return Ok(start),
        Direction::Up | Direction::Left | Direction::Right if start.y > inside.bottom => "Home, or a switch of apps",
        Direction::Down if start.y < inside.top - 1 => "opening the shade",
        Direction::Right if start.x < inside.left - 1 => "Back",
        Direction::Left if start.x > inside.right => "Back",
        _ => return Ok(start),
    };
    let message = format!("the target lies along the display's edge, where Android takes this swipe for {taken_for}");
    Err(Error::new(Reason::TargetCovered, message, "scroll it away from the edge, or swipe from a point"))
}

/// A line through the middle of `area`, covering `share` of it.
pub fn across(area: Rect, direction: Direction, share: f64) -> (Point, Point) {
    let reach = |length: i32| (f64::from(length) * share / 2.0) as i32;
    let (center, (x, y)) = (area.center(), unit(direction));
    let (dx, dy) = (x * reach(area.width()), y * reach(area.height()));
    (Point::new(center.x - dx, center.y - dy), Point::new(center.x + dx, center.y + dy))
}

/// `distance` further on, or as far as there is room.
pub fn onwards(display: Rect, from: Point, direction: Direction, distance: i32) -> Point {
    let (x, y) = unit(direction);
    let within = |value: i32, end: i32| value.min(end - 1).max(0);
    Point::new(within(from.x + x * distance, display.right), within(from.y + y * distance, display.bottom))
}

/// Along the axis on which they are further apart.
pub fn distance(from: Point, to: Point) -> i32 {
    (from.x - to.x).abs().max((from.y - to.y).abs())
}

pub fn heading(from: Point, to: Point) -> Direction {
    match (to.x - from.x, to.y - from.y) {
        (x, y) if x > y.abs() => Direction::Right,
        (x, y) if -x > y.abs() => Direction::Left,
        (_, ..0) => Direction::Up,
        _ => Direction::Down,
    }
}

pub fn opposite(direction: Direction) -> Direction {
    match direction {
        Direction::Up => Direction::Down,
        Direction::Down | Direction::Unspecified => Direction::Up,
        Direction::Left => Direction::Right,
        Direction::Right => Direction::Left,
    }
}

fn unit(direction: Direction) -> (i32, i32) {
    match direction {
        Direction::Up => (0, -1),
        Direction::Down | Direction::Unspecified => (0, 1),
        Direction::Left => (-1, 0),
        Direction::Right => (1, 0),
    }
}
