//! Taps, long presses, swipes and drags.

use std::time::Duration;

use phoned_proto::v1::{Channel, Direction};
use phoned_proto::{Error, Named, Reason, Result};
use phoned_wire::{Point, Rect};

use super::{keyboard, link, swipe_path};
use crate::device::{Gesture, Input};
use crate::gate::{Aim, Aimed, Done, Driver, Reply};

/// Android's long-press time is 400 ms by default.
const PICK_UP: Duration = Duration::from_millis(700);

pub enum SwipeEnd {
    Target(Aim),
    Direction(Direction),
}

pub async fn press(driver: &Driver<'_>, aim: &Aim, hold: Duration) -> Result<Reply> {
    let aimed = reach(driver, aim).await?;
    if hold <= Gesture::TAP_HOLD
        && let Some(reply) = link::follow(driver, &aimed).await?
    {
        return Ok(reply);
    }
    let verb = if hold > Gesture::TAP_HOLD { "long-pressed" } else { "tapped" };
    let gesture = Gesture::press(aimed.press_point()?, hold);
    perform(driver, &aimed, gesture, format!("{verb} {}", aimed.describe())).await
}

pub async fn swipe(driver: &Driver<'_>, from: Option<&Aim>, end: &SwipeEnd, travel: Duration) -> Result<Reply> {
    let start = match from {
        Some(aim) => reach(driver, aim).await?,
        None => Aimed::on(driver.look().await?, None),
    };
    let (from, to, summary) = match end {
        SwipeEnd::Target(aim) => {
            let end = end_of(driver, &start, aim).await?;
            let (mut from, to) = (start.point()?, end.point()?);
            if start.given_point().is_none() {
                let tree = start.snapshot.screen.tree();
                from = swipe_path::start_in(tree, start.area()?, from, swipe_path::heading(from, to))?;
            }
            (from, to, format!("swiped from {} to {}", start.describe(), end.describe()))
        }
        SwipeEnd::Direction(direction) => {
            let (from, to) = path_towards(&start, *direction)?;
            (from, to, format!("swiped {} on {}", direction.name(), start.describe()))
        }
    };
    check_moves(from, to)?;
    perform(driver, &start, Gesture::swipe(from, to, travel), summary).await
}

/// Across an element. From a point, or from an element too small for that to move anything, half the screen's
/// shorter side.
fn path_towards(start: &Aimed, direction: Direction) -> Result<(Point, Point)> {
    let tree = start.snapshot.screen.tree();
    let (display, far) = (tree.display(), tree.display().width().min(tree.display().height()) / 2);
    if let Some(point) = start.given_point() {
        return Ok((point, swipe_path::onwards(display, point, direction, far)));
    }
    let area = start.area()?;
    let (wanted, end) = swipe_path::across(area, direction, 0.7);
    let (from, length) = (swipe_path::start_in(tree, area, wanted, direction)?, swipe_path::distance(wanted, end));
    Ok((from, swipe_path::onwards(display, from, direction, if length < far / 2 { far } else { length })))
}

pub async fn drag(driver: &Driver<'_>, from: &Aim, to: &Aim, travel: Duration) -> Result<Reply> {
    let start = reach(driver, from).await?;
    let end = end_of(driver, &start, to).await?;
    let gesture = Gesture { from: start.press_point()?, to: end.point()?, hold: PICK_UP, travel };
    check_moves(gesture.from, gesture.to)?;
    perform(driver, &start, gesture, format!("dragged {} to {}", start.describe(), end.describe())).await
}

pub async fn reach(driver: &Driver<'_>, aim: &Aim) -> Result<Aimed> {
    keyboard::uncover(driver, driver.aim(aim, |_| true).await?, aim).await
}

async fn end_of(driver: &Driver<'_>, start: &Aimed, aim: &Aim) -> Result<Aimed> {
    let end = driver.aim_on(start.snapshot.clone(), aim, |_| true)?;
    if let Some(Point { x, y }) = end.given_point() {
        driver.clear_of_banner(&end.snapshot, Rect::new(x, y, x + 1, y + 1), true).await?;
    }
    Ok(end)
}

async fn perform(driver: &Driver<'_>, aimed: &Aimed, gesture: Gesture, summary: String) -> Result<Reply> {
    let channel = send(driver, aimed, gesture).await?;
    let target = aimed.item.as_ref().map(|item| item.element.clone());
    let done = Done { summary, target, point: Some(gesture.from), channel };
    let settled = match driver.settle(&aimed.snapshot).await {
        Ok(settled) if gesture.from == gesture.to => keyboard::wait_for_arrival(driver, aimed, settled).await,
        settled => settled,
    };
    let reply = driver.report(&aimed.snapshot, settled, done);
    check_not_dropped(driver, aimed.may_be_sensitive(gesture.from, gesture.from == gesture.to), reply)
}

pub fn check_not_dropped(driver: &Driver<'_>, may_be_sensitive: bool, reply: Reply) -> Result<Reply> {
    let is_guarded = reply.result.channel() == Channel::Companion && may_be_sensitive;
    if is_guarded && !reply.result.changed && driver.display().abilities().may_drop_touches {
        return Err(Error::new(
            Reason::OutcomeUnknown,
            "nothing changed, and without adb this Android silently drops the companion's touches on a view that it hides",
            "do not repeat it; ask the owner to make this tap",
        ));
    }
    Ok(reply)
}

pub async fn send(driver: &Driver<'_>, aimed: &Aimed, gesture: Gesture) -> Result<Channel> {
    let Gesture { from, to, .. } = gesture;
    let path = Rect::new(from.x.min(to.x), from.y.min(to.y), from.x.max(to.x) + 1, from.y.max(to.y) + 1);
    driver.clear_of_banner(&aimed.snapshot, path, aimed.given_point().is_some()).await?;
    let may_be_sensitive = aimed.may_be_sensitive(from, from == to);
    driver.send(&aimed.snapshot, Input::Touch { gesture, may_be_sensitive, channel: Channel::Unspecified }).await
}

/// A finger that moves less than Android's touch slop has tapped.
pub fn check_moves(from: Point, to: Point) -> Result<()> {
    const MIN_TRAVEL: i32 = 40;
    if swipe_path::distance(from, to) >= MIN_TRAVEL {
        return Ok(());
    }
    let message = format!("a move from {from} to {to} is so short that Android would take it for a tap");
    Err(Error::invalid(message, format!("move at least {MIN_TRAVEL} pixels")))
}
