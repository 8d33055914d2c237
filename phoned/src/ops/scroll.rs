//! Scrolls a list once, or until something shows.

use std::time::Duration;

use phoned_proto::v1::{Channel, Direction, Role, State};
use phoned_proto::{Error, Named, Reason, Result};
use phoned_wire::{Flags, Node};

use super::{lists, swipe_path, touch};
use crate::device::Gesture;
use crate::gate::{Aim, Aimed, Done, Driver, Reply};
use crate::privacy::Settled;
use crate::screen::{self, Item, Screen, Selector};

/// A speed that flings a list only a little further.
const PIXELS_PER_MILLISECOND: f64 = 1.5;
const SHORTEST: Duration = Duration::from_millis(300);
/// Where a list does not say whether it goes on, it has ended once this many scrolls in a row have changed nothing. A
/// picture or a text two screens long passes in fewer.
const IDLE_SCROLLS: u32 = 4;

pub struct Scroll {
    pub direction: Direction,
    pub within: Option<Aim>,
    pub until: Option<Selector>,
    pub max_scrolls: u32,
}

pub async fn scroll(driver: &Driver<'_>, scroll: &Scroll) -> Result<Reply> {
    let list = match &scroll.within {
        Some(aim) => {
            let aimed = driver.aim(aim, |_| true).await?;
            let list = aimed.item.as_ref().and_then(|item| lists::enclosing(&aimed.snapshot.screen, item));
            Aimed::on(aimed.snapshot.clone(), list.or(aimed.item.as_ref()).cloned())
        }
        None => lists::largest(driver.look().await?, scroll.direction),
    };
    let direction = match scroll.direction {
        Direction::Unspecified if list.item.as_ref().is_some_and(|list| list.is(State::Sideways)) => Direction::Right,
        Direction::Unspecified => Direction::Down,
        given => given,
    };
    if let Some(until) = &scroll.until {
        return search(driver, scroll, until, list, direction).await;
    }
    let channel = step(driver, &list, direction).await?;
    let done = Done { summary: format!("scrolled {}", direction.name()), channel, ..Done::default() };
    Ok(driver.report(&list.snapshot, driver.settle(&list.snapshot).await, done))
}

async fn search(
    driver: &Driver<'_>,
    scroll: &Scroll,
    until: &Selector,
    mut list: Aimed,
    first: Direction,
) -> Result<Reply> {
    let before = list.snapshot.clone();
    let (mut direction, mut may_turn) = (first, scroll.direction == Direction::Unspecified);
    let (mut scrolls, mut idle, mut channel, mut unsettled, mut has_ended) = (0, 0, Channel::Unspecified, false, false);
    loop {
        let snapshot = list.snapshot.clone();
        let is_spent = scrolls >= scroll.max_scrolls;
        if let Some(found) = reachable(&snapshot.screen, until, has_ended || is_spent) {
            let summary = format!(
                "found {} after {scrolls} scroll{}",
                screen::describe(&found.element),
                if scrolls == 1 { "" } else { "s" }
            );
            let done = Done { summary, target: Some(found.element.clone()), point: None, channel };
            return Ok(driver.report(&before, Ok(Settled { snapshot: snapshot.clone(), unsettled }), done));
        }
        if has_ended && may_turn && !is_spent {
            (direction, may_turn, idle) = (swipe_path::opposite(direction), false, 0);
        } else if has_ended || is_spent {
            return Err(not_found(until, scrolls, [first, direction], has_ended));
        }
        channel = step(driver, &list, direction).await?;
        let settled = driver.settle(&snapshot).await?;
        let after = lists::find_again(driver, &list, settled.snapshot, direction)?;
        let (moved, was, is) = (has_moved(&list, &after), Place::of(&list), Place::of(&after));
        // It began at one end, so nothing lies the other way.
        may_turn &= !(scrolls == 0 && moved && was == Place::AtAnEnd);
        (scrolls, idle) = (scrolls + 1, if moved { 0 } else { idle + 1 });
        has_ended = match is {
            Place::Midway if runs_along(&after, direction) => false,
            // One more scroll lets a feed load more, but on the way back it would pull to refresh.
            Place::AtAnEnd => !moved || (direction != first && was == Place::Midway),
            _ => idle >= if after.item.is_some() { IDLE_SCROLLS } else { 1 },
        };
        (list, unsettled) = (after, settled.unsettled);
    }
}

/// Lists disagree on which way is forward, from right to left or in a chat, so only the number of ways counts.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Midway,
    AtAnEnd,
    Unknown,
}

impl Place {
    fn of(list: &Aimed) -> Self {
        let ways = [Flags::SCROLLS_FORWARD, Flags::SCROLLS_BACKWARD];
        match views(list).and_then(<[Node]>::first).map(|list| ways.map(|way| list.is(way))) {
            Some([true, true]) => Self::Midway,
            Some([true, false] | [false, true]) => Self::AtAnEnd,
            _ => Self::Unknown,
        }
    }
}

fn runs_along(list: &Aimed, direction: Direction) -> bool {
    let sideways = matches!(direction, Direction::Left | Direction::Right);
    list.item.as_ref().is_some_and(|list| list.is(State::Sideways) == sideways)
}

/// The list's own node, and all in it.
fn views(list: &Aimed) -> Option<&[Node]> {
    let (outline, id) = (&list.snapshot.screen.outline, list.item.as_ref()?.node);
    Some(&outline.window(id).nodes[id.index..][..outline.subtree(id).len()])
}

/// A clock beside the list is no sign that it moved, and a picture with no name inside it is.
fn has_moved(before: &Aimed, after: &Aimed) -> bool {
    let is_list = before.item.as_ref().is_some_and(|item| matches!(item.role(), Role::List | Role::Web));
    match views(before).zip(views(after)).filter(|_| is_list) {
        Some((before, after)) => before != after,
        None => before.snapshot.screen.fingerprint != after.snapshot.screen.fingerprint,
    }
}

fn not_found(until: &Selector, scrolls: u32, [first, last]: [Direction; 2], has_ended: bool) -> Error {
    let ways =
        if first == last { first.name().to_string() } else { format!("{} and then {}", first.name(), last.name()) };
    let (why, hint) = match has_ended {
        true if first == last => (", and the list goes no further", "try the other direction".to_owned()),
        true => {
            (", and the list goes no further", "it is not in this list; try other words, or another list".to_owned())
        }
        false => ("", format!("scroll {} again, or allow more scrolls", last.name())),
    };
    Error::new(Reason::TargetNotFound, format!("{until} did not show in {scrolls} scrolls {ways}{why}"), hint)
}

async fn step(driver: &Driver<'_>, list: &Aimed, direction: Direction) -> Result<Channel> {
    let (from, to) = lists::stroke(list, direction)?;
    touch::check_moves(from, to)?;
    let distance = f64::from(swipe_path::distance(from, to));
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
