//! Pinches and paths.

use std::time::Duration;

use phoned_proto::v1::{PinchDirection, State};
use phoned_proto::{Error, Named, Result};
use phoned_wire::{Point, Rect};

use super::swipe_path::{distance, inside_edges};
use super::touch;
use crate::device::{Input, Strokes};
use crate::gate::{Aim, Aimed, Done, Driver, Reply};
use crate::screen::{Item, Screen};

pub const MAX_POINTS: usize = 50;
const SHORTEST_PATH: Duration = Duration::from_millis(300);
const LONGEST_PATH: Duration = Duration::from_secs(10);

pub async fn pinch(
    driver: &Driver<'_>,
    aim: Option<&Aim>,
    direction: PinchDirection,
    travel: Duration,
) -> Result<Reply> {
    let aimed = match aim {
        Some(aim) => touch::reach(driver, aim).await?,
        None => {
            let snapshot = driver.look().await?;
            let picture = picture_in_the_middle(&snapshot.screen).cloned();
            Aimed::on(snapshot, picture)
        }
    };
    let on = &aimed.snapshot;
    let area = match (aimed.given_point(), &on.unread) {
        // The rotation is not known, so it is taken to be upright if the point allows.
        (Some(point), Some(_)) if point.x < on.short_side => {
            Rect { right: on.short_side, ..on.screen.tree().display() }
        }
        (Some(_), Some(_)) => Rect { bottom: on.short_side, ..on.screen.tree().display() },
        (Some(_), None) => Aimed::on(on.clone(), None).area()?,
        (None, _) => aimed.area()?,
    };
    let area = area.intersection(inside_edges(on.screen.tree()));
    let [near, far] = finger_places(area, aimed.given_point().unwrap_or(area.center()), on.short_side);
    let (from, to) = if direction == PinchDirection::Out { (near, far) } else { (far, near) };
    touch::check_moves(from[0], to[0]).map_err(|_| {
        Error::invalid(format!("there is no room to pinch {}", aimed.describe()), "pinch something larger")
    })?;
    let summary = format!("pinched {} on {}", direction.name(), aimed.describe());
    perform(driver, &aimed, Strokes::Pinch { fingers: [[from[0], to[0]], [from[1], to[1]]], travel }, summary).await
}

/// Fingers that land beside a picture or a map pinch nothing.
fn picture_in_the_middle(screen: &Screen) -> Option<&Item> {
    let display = screen.tree().display();
    let is_large = |item: &&Item| item.bounds().contains(display.center()) && item.bounds().area() * 6 > display.area();
    screen.items().filter(is_large).filter(|item| !item.is(State::Covered)).min_by_key(|item| item.bounds().area())
}

/// The two fingers when close, and when apart, along the way that has more room. Android's own detector ignores fingers
/// that are nearer than 27 mm, which is about 0.4 of a phone's width, so a pinch of the whole width zooms about twofold.
fn finger_places(area: Rect, center: Point, short_side: i32) -> [[Point; 2]; 2] {
    let room = |at: i32, start: i32, end: i32| ((at - start).min(end - 1 - at) * 9 / 10).clamp(0, short_side * 9 / 20);
    let (across, down) = (room(center.x, area.left, area.right), room(center.y, area.top, area.bottom));
    let (x, y) = if across > down { (across, 0) } else { (0, down) };
    [3, 1].map(|share| [-1, 1].map(|side| Point::new(center.x + side * x / share, center.y + side * y / share)))
}

pub async fn path(driver: &Driver<'_>, points: &[Point], travel: Option<Duration>) -> Result<Reply> {
    let snapshot = driver.look().await?;
    let aimed = points.iter().map(|point| driver.aim_on(snapshot.clone(), &Aim::Point(*point), |_| true));
    let start =
        aimed.collect::<Result<Vec<_>>>()?.into_iter().next().ok_or_else(|| Error::internal("an empty path"))?;
    let (first, inside) = (start.point()?, inside_edges(snapshot.screen.tree()));
    // A guess at the edges is no reason to refuse.
    if !inside.contains(first) && snapshot.screen.tree().gesture_edges.is_some() {
        let message = format!("a move from {first} would start one of the system's gestures, such as Back or Home");
        let (left, top, right, bottom) = (inside.left, inside.top, inside.right - 1, inside.bottom - 1);
        return Err(Error::invalid(
            message,
            format!("begin at an x from {left} to {right}, and a y from {top} to {bottom}"),
        ));
    }
    touch::check_moves(first, *points.iter().max_by_key(|to| distance(first, **to)).unwrap_or(&first))?;
    let at_even_speed = || Duration::from_millis(Strokes::length(points) as u64).clamp(SHORTEST_PATH, LONGEST_PATH);
    let summary = format!("traced a path of {} points from {}", points.len(), start.describe());
    let strokes = Strokes::Path { points: points.to_vec(), travel: travel.unwrap_or_else(at_even_speed) };
    perform(driver, &start, strokes, summary).await
}

pub async fn perform(driver: &Driver<'_>, aimed: &Aimed, strokes: Strokes, summary: String) -> Result<Reply> {
    let (on, legs) = (&aimed.snapshot, strokes.legs());
    let spot = |at: Point| Rect::new(at.x, at.y, at.x + 1, at.y + 1);
    let covered = legs.iter().map(|[from, to]| spot(*from).union(spot(*to)));
    match aimed.given_point() {
        Some(_) => {
            for leg in covered {
                driver.clear_of_banner(on, leg, true).await?;
            }
        }
        None => driver.clear_of_banner(on, covered.fold(Rect::default(), Rect::union), false).await?,
    }
    let (point, is_press) = (strokes.start(), matches!(strokes, Strokes::DoubleTap(_)));
    let may_be_sensitive = legs.iter().any(|[from, _]| aimed.may_be_sensitive(*from, is_press));
    let channel = driver.send(on, Input::Strokes { strokes, may_be_sensitive }).await?;
    let done = Done { summary, target: aimed.item.as_ref().map(|item| item.element.clone()), point, channel };
    touch::check_not_dropped(driver, may_be_sensitive, driver.report(on, driver.settle(on).await, done))
}
