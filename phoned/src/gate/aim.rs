//! Finds a target again on a fresh read: unique, still, enabled and uncovered. When it cannot tell, it refuses.

use std::sync::Arc;
use std::time::Duration;

use phoned_policy::Obstacle;
use phoned_proto::text::one_line;
use phoned_proto::v1::{self, State, target};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::{Flags, Point, Rect, WindowKind};
use tokio::time::{Instant, sleep_until};

use super::Driver;
use crate::privacy::{REST, Snapshot};
use crate::screen::{self, Item, Screen, Selector};

/// Longer than a fling or a transition lasts.
const STILLNESS_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub enum Aim {
    Ref(u32),
    Selector(Selector),
    Point(Point),
}

impl Aim {
    pub fn optional(target: Option<v1::Target>) -> Result<Option<Self>> {
        Ok(match target.and_then(|target| target.by) {
            Some(target::By::Ref(number)) => Some(Self::Ref(number)),
            Some(target::By::Selector(selector)) => Some(Self::Selector(Some(selector).try_into()?)),
            Some(target::By::Point(point)) => Some(Self::Point(Point::new(point.x, point.y))),
            None => None,
        })
    }

    pub fn required(target: Option<v1::Target>) -> Result<Self> {
        Self::optional(target)?.ok_or_else(|| Error::invalid("there is no target", "give a ref, a selector or a point"))
    }
}

impl std::fmt::Display for Aim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Ref(number) => write!(f, "ref {number}"),
            Self::Selector(selector) => selector.fmt(f),
            Self::Point(point) => point.fmt(f),
        }
    }
}

/// A target on one read.
#[derive(Clone, Debug)]
pub struct Aimed {
    pub snapshot: Arc<Snapshot>,
    /// For a point, what lies there, if anything is known to.
    pub item: Option<Item>,
    given_point: Option<Point>,
}

impl Driver<'_> {
    /// Reads until the target has kept its place for a moment. `eligible` narrows what a selector may match.
    pub async fn aim(&self, aim: &Aim, eligible: impl Fn(&Item) -> bool) -> Result<Aimed> {
        // Counted from the first read, since one that is slow says nothing of movement.
        let mut limit = None;
        let mut earlier = self.reader.latest();
        loop {
            let aimed = self.aim_on(self.look().await?, aim, &eligible)?;
            let now = &aimed.snapshot;
            let Some(item) = aimed.item.as_ref().filter(|_| aimed.given_point.is_none() && !now.is_dump()) else {
                return Ok(aimed);
            };
            let is_in_place = |then: &Arc<Snapshot>| {
                then.screen.by_identity(item.identity).is_some_and(|was| was.bounds() == item.bounds())
            };
            let reference = earlier.filter(is_in_place).unwrap_or_else(|| now.clone());
            let rests_at = reference.in_place_since(item) + REST;
            if now.started >= rests_at {
                return Ok(aimed);
            }
            if Instant::now() >= *limit.get_or_insert(Instant::now() + STILLNESS_LIMIT) {
                let message = format!("{} keeps moving", screen::describe(&item.element));
                return Err(Error::new(Reason::TargetMoving, message, "wait for the screen to rest, then try again"));
            }
            sleep_until(rests_at).await;
            earlier = Some(reference);
        }
    }

    /// The target on a read that has been made already.
    pub fn aim_on(&self, snapshot: Arc<Snapshot>, aim: &Aim, eligible: impl Fn(&Item) -> bool) -> Result<Aimed> {
        let screen = &snapshot.screen;
        let (item, given_point) = match (aim, &snapshot.unread) {
            (Aim::Point(point), _) => {
                self.reader.scenes.check(&self.view().caller, &snapshot)?;
                check_on_screen(screen, *point)?;
                self.step.first_read.map_or(Ok(()), |first| first.check_same_at(*point, &snapshot))?;
                (screen.outline.hit(*point).and_then(|hit| screen.by_node(hit.node?)), Some(*point))
            }
            (_, Some(unread)) => return Err(unread.clone()),
            (Aim::Ref(number), None) => (Some(self.reader.by_ref(*number, screen)?), None),
            (Aim::Selector(selector), None) => (Some(selector.choose(screen, eligible)?), None),
        };
        Ok(Aimed { item: item.cloned(), given_point, snapshot })
    }
}

impl Aimed {
    pub fn on(snapshot: Arc<Snapshot>, item: Option<Item>) -> Self {
        Self { snapshot, item, given_point: None }
    }

    pub fn given_point(&self) -> Option<Point> {
        self.given_point
    }

    pub fn describe(&self) -> String {
        match (&self.item, self.given_point) {
            (Some(item), None) => screen::describe(&item.element),
            (Some(item), Some(point)) => format!("{point} on {}", screen::describe(&item.element)),
            (None, Some(point)) => point.to_string(),
            (None, None) => "the screen".to_owned(),
        }
    }

    /// Where a finger reaches the target.
    pub fn point(&self) -> Result<Point> {
        match (self.given_point, &self.item) {
            (Some(point), _) => Ok(point),
            (None, Some(item)) => {
                self.snapshot.screen.outline.clear_point(item.node).map_err(|obstacle| self.covered(obstacle))
            }
            (None, None) => Ok(self.area()?.center()),
        }
    }

    /// As [`Self::point`], for a touch that is meant to activate what it lands on.
    pub fn press_point(&self) -> Result<Point> {
        let (point, outline) = (self.point()?, &self.snapshot.screen.outline);
        let receiver = outline.hit(point).and_then(|hit| hit.node).map(|node| outline.node(node));
        if receiver.is_some_and(|node| !node.is(Flags::ENABLED))
            || self.item.as_ref().is_some_and(|item| item.is(State::Disabled))
        {
            return Err(self.disabled());
        }
        Ok(point)
    }

    pub fn disabled(&self) -> Error {
        let hint = "something else on the screen has to be done first";
        Error::new(Reason::TargetDisabled, format!("{} is disabled", self.describe()), hint)
    }

    /// The part of the target that a finger can move across. With no element, the screen above the keyboard.
    pub fn area(&self) -> Result<Rect> {
        let screen = &self.snapshot.screen;
        match &self.item {
            Some(item) => screen.outline.clear_area(item.node).map_err(|obstacle| self.covered(obstacle)),
            None if self.snapshot.unread.is_some() => Err(Error::invalid(
                "this screen cannot be read, so its middle is unknown",
                "swipe from one point to another",
            )),
            None => {
                let display = screen.tree().display();
                Ok(Rect {
                    bottom: screen.tree().keyboard().map_or(display.bottom, |keyboard| keyboard.bounds.top),
                    ..display
                })
            }
        }
    }

    /// Whether Android may guard the view at `point` against an app's gestures. Where it hides such views, one
    /// may be wherever a press meets no control that shows.
    pub fn may_be_sensitive(&self, point: Point, is_press: bool) -> bool {
        let screen = &self.snapshot.screen;
        let hit = screen.outline.hit(point);
        let receiver = hit.and_then(|hit| hit.node).map(|node| screen.outline.node(node));
        let is_sensitive_there = |id| {
            let node = screen.outline.node(id);
            node.is(Flags::SENSITIVE) && node.bounds.contains(point)
        };
        (screen.origin.views_hidden && receiver.is_none_or(|node| is_press && node.is(Flags::SCROLLABLE)))
            || hit.is_some_and(|hit| screen.outline.nodes(hit.window).any(is_sensitive_there))
    }

    fn covered(&self, obstacle: Obstacle) -> Error {
        let screen = &self.snapshot.screen;
        let (cover, hint) = match obstacle {
            Obstacle::OffScreen => {
                return Error::new(
                    Reason::OffScreen,
                    format!("{} is outside its window", self.describe()),
                    "scroll it into view",
                );
            }
            Obstacle::Window(index) => match &screen.tree().windows[index] {
                window if window.kind == WindowKind::Keyboard => {
                    ("the keyboard".to_owned(), "press the hide-keyboard key, or scroll")
                }
                window => (format!("a window of {}", one_line(&window.package)), "deal with that first, or scroll"),
            },
            Obstacle::View(node) => {
                let cover = screen
                    .by_node(node)
                    .map_or_else(|| "another view".to_owned(), |item| screen::describe(&item.element));
                (cover, "tap that instead if it is what you mean; else close it, or scroll")
            }
        };
        Error::new(Reason::TargetCovered, format!("{} is covered by {cover}", self.describe()), hint)
    }
}

fn check_on_screen(screen: &Screen, point: Point) -> Result<()> {
    let display = screen.tree().display();
    if display.contains(point) {
        return Ok(());
    }
    let hint = format!("x is from 0 to {} and y from 0 to {}", display.right - 1, display.bottom - 1);
    Err(Error::new(Reason::OffScreen, format!("{point} is off the screen"), hint))
}
