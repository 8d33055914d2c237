//! What on the screen changes by itself, learned from one read to the next: a clock, a progress bar, a map's marker.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use phoned_wire::Rect;
use tokio::time::Instant;

use super::{GRACE, REST, Snapshot};
use crate::screen::{self, Alteration, Item, Part, Screen};

/// Longer than Android's animations, which are waited out.
const LASTING: Duration = Duration::from_millis(450);
/// A part that has not changed by itself for this long has stopped.
const STOPPED: Duration = Duration::from_millis(2500);

#[derive(Clone, Copy, Debug)]
struct Changing {
    first: Instant,
    /// Its first change since the last input, which may be the app's reaction to that.
    first_since_input: Instant,
    last: Instant,
    /// Its last change that was more than such a reaction.
    last_own: Instant,
    how: Alteration,
    /// How many of its changes no input accounts for. One may be a late reaction; two are a habit.
    unprompted: u8,
    restless_since: Option<Instant>,
}

#[derive(Debug)]
pub struct Motion {
    changing: HashMap<Part, Changing>,
    /// When the last of the reads ended that differed in more than the restless parts.
    pub(super) still_since: Instant,
    /// When the last ended that differed as a whole.
    whole_since: Instant,
    /// For each element in its place, when the first of the reads that have all shown it there ended.
    placed: HashMap<(u64, Rect), Instant>,
}

/// What two reads say of an action between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    No,
    Yes,
    /// With why it cannot be told.
    Unknown(&'static str),
}

impl Motion {
    pub(super) fn starting(screen: &Screen, now: Instant) -> Arc<Self> {
        let placed = places(screen).map(|place| (place, now)).collect();
        Arc::new(Self { changing: HashMap::new(), still_since: now, whole_since: now, placed })
    }

    /// What is known once `screen` has followed `last`, in a read that ended `now`.
    pub(super) fn after(last: &Snapshot, screen: &Screen, now: Instant, last_input: Instant) -> Arc<Self> {
        let known = &last.motion;
        if last.screen.fingerprint == screen.fingerprint && known.changing.is_empty() {
            return known.clone();
        }
        let (difference, mut changing) = (screen::difference(&last.screen, screen), known.changing.clone());
        for (part, how) in difference.altered {
            // A row that scrolls, or another page's title in the same place, says nothing of what goes on by itself.
            if difference.is_whole && how != Alteration::Numbers {
                if how == Alteration::Words {
                    changing.remove(&part);
                }
                continue;
            }
            let follows_input = last_input >= last.started;
            changing.insert(part, Changing::after(changing.get(&part).copied(), how, now, last_input, follows_input));
        }
        changing.retain(|_, part| now < part.last_own + STOPPED || part.last == now);
        let whole_since = if difference.is_whole { now } else { known.whole_since };
        // New words are a page that is still being written, unless they were turning over before the input.
        let goes_on = |part: &&Changing| {
            part.restless_since.is_some_and(|since| part.how != Alteration::Words || since <= last_input)
        };
        let still_since =
            changing.values().filter(|part| !goes_on(part)).map(|part| part.last).fold(whole_since, Ord::max);
        let placed = places(screen).map(|place| (place, known.placed.get(&place).copied().unwrap_or(now))).collect();
        Arc::new(Self { changing, still_since, whole_since, placed })
    }

    fn has_changed_by_itself(&self, part: Part) -> bool {
        self.changing.get(&part).is_some_and(|part| part.unprompted > 0)
    }

    fn is_restless(&self, part: Part) -> bool {
        self.changing.get(&part).is_some_and(|part| part.restless_since.is_some())
    }
}

fn places(screen: &Screen) -> impl Iterator<Item = (u64, Rect)> {
    screen.items().map(|item| (item.identity, item.bounds()))
}

impl Changing {
    fn after(old: Option<Self>, how: Alteration, now: Instant, last_input: Instant, follows_input: bool) -> Self {
        let is_repeat = old.is_some_and(|old| old.last > last_input);
        let first_since_input = old.filter(|_| is_repeat).map_or(now, |old| old.first_since_input);
        let is_unprompted = !follows_input && (now > last_input + GRACE + REST || now >= first_since_input + LASTING);
        let old = old.filter(|old| is_unprompted || now < old.last_own + STOPPED);
        let first = old.map_or(now, |old| old.first);
        let unprompted = old.map_or(0, |old| old.unprompted).saturating_add(is_unprompted.into());
        let is_restless = is_unprompted && unprompted >= 2 && now >= first + LASTING;
        let restless_since = old.and_then(|old| old.restless_since).or(is_restless.then_some(now));
        let is_own = is_unprompted || is_repeat && restless_since.is_some();
        let last_own = old.filter(|_| !is_own).map_or(now, |old| old.last_own);
        Self { first, first_since_input, last: now, last_own, how, unprompted, restless_since }
    }
}

impl Snapshot {
    /// When the first of the reads that have all shown `item` in its place ended.
    pub fn in_place_since(&self, item: &Item) -> Instant {
        self.motion.placed.get(&(item.identity, item.bounds())).copied().unwrap_or(self.unchanged_since)
    }

    /// Whether `after` differs from this read in anything that was not seen to change by itself.
    pub fn has_reaction_in(&self, after: &Screen) -> bool {
        self.differs_beyond(after, |part| self.motion.has_changed_by_itself(part))
    }

    /// A change that is denied may be made twice, so more doubt is needed here than for waiting on.
    pub fn change_to(&self, after: &Self) -> Change {
        let goes_on = |part| self.motion.has_changed_by_itself(part) && after.motion.is_restless(part);
        if self.differs_beyond(&after.screen, goes_on) {
            Change::Yes
        } else if self.screen.fingerprint == after.screen.fingerprint {
            Change::No
        } else {
            Change::Unknown("only what was changing anyway has changed")
        }
    }

    fn differs_beyond(&self, after: &Screen, is_left_out: impl Fn(Part) -> bool) -> bool {
        let difference = screen::difference(&self.screen, after);
        difference.is_whole
            || difference.altered.iter().any(|(part, _)| !is_left_out(*part))
            || after.tree().toasts.iter().any(|toast| !self.screen.tree().toasts.contains(toast))
    }
}
