//! Scrolls a list once, or until something shows.

use std::sync::Arc;
use std::time::Duration;

use phoned_proto::v1::{Channel, Direction, Role, State};
use phoned_proto::{Error, Named, Reason, Result};

use super::touch;
use crate::device::Gesture;
use crate::gate::{Aim, Aimed, Done, Driver, Reply};
use crate::privacy::{Settled, Snapshot};
use crate::screen::{self, Item, Screen, Selector};

/// Half the list at a speed that flings it only a little further, so that no row passes unseen.
const SHARE: f64 = 0.5;
const PIXELS_PER_MILLISECOND: f64 = 1.5;
const SHORTEST: Duration = Duration::from_millis(300);

pub struct Scroll {
    pub direction: Direction,
    pub within: Option<Aim>,
    pub until: Option<Selector>,
    pub max_scrolls: u32,
}

pub async fn scroll(driver: &Driver<'_>, scroll: &Scroll) -> Result<Reply> {
    let mut list = match &scroll.within {
        Some(aim) => {
            let aimed = driver.aim(aim, |_| true).await?;
            let list = aimed.item.as_ref().and_then(|item| enclosing_list(&aimed.snapshot.screen, item));
            Aimed::on(aimed.snapshot.clone(), list.or(aimed.item.as_ref()).cloned())
        }
        None => largest_list(driver.look().await?, scroll.direction),
    };
    let direction = match scroll.direction {
        Direction::Unspecified if list.item.as_ref().is_some_and(|list| list.is(State::Sideways)) => Direction::Right,
        Direction::Unspecified => Direction::Down,
        given => given,
    };
    let before = list.snapshot.clone();
    let Some(until) = &scroll.until else {
        let channel = step(driver, &list, direction).await?;
        let done = Done { summary: format!("scrolled {}", direction.name()), channel, ..Done::default() };
        return Ok(driver.report(&before, driver.settle(&before).await, done));
    };

    let (mut scrolls, mut channel, mut unsettled, mut moved) = (0, Channel::Unspecified, false, true);
    loop {
        let snapshot = list.snapshot.clone();
        let is_last = !moved || scrolls >= scroll.max_scrolls;
        if let Some(found) = reachable(&snapshot.screen, until, is_last) {
            let summary = format!(
                "found {} after {scrolls} scroll{}",
                screen::describe(&found.element),
                if scrolls == 1 { "" } else { "s" }
            );
            let done = Done { summary, target: Some(found.element.clone()), point: None, channel };
            return Ok(driver.report(&before, Ok(Settled { snapshot: snapshot.clone(), unsettled }), done));
        }
        if is_last {
            let (why, hint) = if moved {
                ("", "scroll again, or allow more scrolls")
            } else {
                (", and the list goes no further", "try the other direction")
            };
            let message = format!("{until} did not show in {scrolls} scrolls {}{why}", direction.name());
            return Err(Error::new(Reason::TargetNotFound, message, hint));
        }
        channel = step(driver, &list, direction).await?;
        scrolls += 1;
        let settled = driver.settle(&snapshot).await?;
        (moved, unsettled) = (settled.snapshot.screen.fingerprint != snapshot.screen.fingerprint, settled.unsettled);
        list = same_list(driver, &list, settled.snapshot, direction)?;
    }
}

async fn step(driver: &Driver<'_>, list: &Aimed, direction: Direction) -> Result<Channel> {
    // The finger moves against the direction of travel.
    let (to, from) = touch::across(list.area()?, direction, SHARE);
    touch::check_moves(from, to)?;
    let distance = f64::from((from.x - to.x).abs() + (from.y - to.y).abs());
    let travel = Duration::from_millis((distance / PIXELS_PER_MILLISECOND) as u64).max(SHORTEST);
    touch::send(driver, list, Gesture::swipe(from, to, travel)).await
}

/// A match that a finger can reach. A sliver at the list's edge counts only when there will be no more scrolling.
fn reachable<'a>(screen: &'a Screen, until: &Selector, is_last: bool) -> Option<&'a Item> {
    const SLIVER: i32 = 24;
    until.showing(screen).into_iter().find(|item| {
        let area = if item.role() == Role::Text && !item.is(State::Covered) {
            Ok(item.bounds())
        } else {
            screen.outline.clear_area(item.node)
        };
        area.is_ok_and(|area| is_last || area.width().min(area.height()) >= SLIVER)
    })
}

fn scrolls(item: &Item) -> bool {
    matches!(item.role(), Role::List | Role::Web) && !item.is(State::Covered)
}

fn enclosing_list<'a>(screen: &'a Screen, item: &Item) -> Option<&'a Item> {
    screen.items().filter(|list| scrolls(list) && screen.outline.is_within(item.node, list.node)).last()
}

/// With no list in the tree, the whole screen: apps that draw their own UI scroll too.
fn largest_list(snapshot: Arc<Snapshot>, direction: Direction) -> Aimed {
    let sideways = matches!(direction, Direction::Left | Direction::Right);
    let front = snapshot.screen.items().find(|item| scrolls(item)).map(|item| item.node.window);
    let lists = snapshot.screen.items().filter(|item| scrolls(item) && Some(item.node.window) == front);
    let list = lists.max_by_key(|list| (list.is(State::Sideways) == sideways, list.bounds().area())).cloned();
    Aimed::on(snapshot, list)
}

/// Scrolling can change a page's title, and with it every identity; but it never opens another window.
fn same_list(driver: &Driver<'_>, old: &Aimed, snapshot: Arc<Snapshot>, direction: Direction) -> Result<Aimed> {
    driver.check_drivable(&snapshot)?;
    let (then, now) = (old.snapshot.screen.scene(), snapshot.screen.scene());
    if then != now && old.snapshot.screen.tree().keyboard().is_none() {
        return Err(Error::new(Reason::ScreenChanged, "another window came up while scrolling", "read the screen"));
    }
    let same = old.item.as_ref().and_then(|old| {
        let by_place = || snapshot.screen.items().find(|item| scrolls(item) && item.bounds() == old.bounds());
        snapshot.screen.by_identity(old.identity).or_else(by_place).cloned()
    });
    Ok(if same.is_some() { Aimed::on(snapshot, same) } else { largest_list(snapshot, direction) })
}
