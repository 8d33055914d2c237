//! Sliders: by a finger that the read-back corrects, and for the last fraction by the view's own action.
//!
//! Many apps take a slider's value only when the finger lifts. The action alone would move the thumb and no more.

use std::time::Duration;

use phoned_proto::v1::{Channel, State};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::ViewAction;
use phoned_wire::{Flags, Range};

use super::track::Track;
use super::{PATIENCE, Setting, shown};
use crate::device::{Gesture, Input, needs_companion};
use crate::gate::{Aimed, Reply, address_of};
use crate::ops::{swipe_path, touch};
use crate::privacy::Settled;
use crate::screen::{Item, Screen, fold};

const DRAG_TIME: Duration = Duration::from_millis(300);
const MAX_DRAGS: usize = 6;
/// As shares of the range: what counts as the value itself, where it need not be whole, and how far a slider may snap,
/// which is half a step of one with five stops.
const TOLERANCE: f64 = 0.002;
const MOST_SNAP: f64 = 0.125;
/// How far from the value asked for a finger may go to reach it.
const MOST_CORRECTION: f64 = 0.25;

#[derive(Clone, Copy)]
enum Wanted {
    Units(f64),
    Share(f64),
}

/// A value in a range that is known.
#[derive(Clone, Copy)]
struct Goal {
    range: Range,
    /// In the slider's own units.
    value: f64,
    /// What was asked for lies between two whole numbers.
    is_rounded: bool,
}

/// The slider after an input.
struct Moved {
    settled: Result<Settled>,
    channel: Channel,
    /// `None` if it cannot be read.
    now: Option<(Aimed, f64)>,
}

pub async fn slide(setting: &Setting<'_>) -> Result<Reply> {
    let (driver, aimed) = (setting.driver, &setting.aimed);
    let wanted = parse(setting.value)?;
    let goal = range_of(&setting.control, &aimed.snapshot.screen).map(|range| Goal::new(wanted, range)).transpose()?;
    if let Some(goal) = goal.filter(|goal| goal.is_met(goal.range.current.into())) {
        return Ok(setting.left_alone(number(goal.range.current.into())));
    }
    aimed.area()?;
    if setting.control.is(State::Disabled) {
        return Err(aimed.disabled());
    }
    let Some(goal) = goal else { return slide_unread(setting, wanted).await };

    let start = f64::from(goal.range.current);
    let moved = match by_finger(setting, aimed.clone(), goal).await {
        Ok(moved) => match moved.now.as_ref().filter(|(_, value)| *value as f32 != goal.value as f32) {
            Some((now, value)) if !(driver.has_met_rule() || *value == start && goal.may_have_sprung_back(*value)) => {
                by_action(setting, now, *value, goal).await?.unwrap_or(moved)
            }
            _ => moved,
        },
        // There is no room for a finger.
        Err(error) if matches!(error.reason, Reason::TargetCovered | Reason::InvalidArgument) => {
            by_action(setting, aimed, start, goal).await?.ok_or(error)?
        }
        Err(error) => return Err(error),
    };
    let Moved { settled, channel, now } = moved;
    let Some((_, value)) = now else { return Ok(setting.unverified(settled, channel, &number(goal.value))) };
    let remark = match () {
        () if goal.is_met(value) && !goal.is_rounded => return Ok(setting.verified(settled, channel, number(value))),
        // To call that a failure would have the caller pay again.
        () if value == start && driver.has_met_rule() => "it is back at",
        () if goal.is_met(value) || goal.may_snap_to(value) => "it stopped at",
        () if goal.may_have_sprung_back(value) => {
            return Err(
                setting.mismatch(&number(value), "; if it is one that confirms and springs back, it may have acted")
            );
        }
        () => return Err(setting.mismatch(&number(value), "")),
    };
    let summary = format!("moved {} to {}, and {remark} {}", aimed.describe(), shown(setting.value), number(value));
    Ok(Reply { value: number(value), ..setting.report(settled, channel, summary) })
}

fn parse(value: &str) -> Result<Wanted> {
    let finite = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let wanted = match fold(value).as_str() {
        "min" => Some(Wanted::Share(0.0)),
        "max" => Some(Wanted::Share(1.0)),
        text => match text.strip_suffix('%') {
            Some(percent) => {
                finite(percent).filter(|it| (0.0..=100.0).contains(it)).map(|it| Wanted::Share(it / 100.0))
            }
            None => finite(text).map(Wanted::Units),
        },
    };
    let hint = "give a number, a percentage from 0% to 100%, min or max";
    wanted.ok_or_else(|| Error::invalid(format!("a slider cannot be {}", shown(value)), hint))
}

fn range_of(item: &Item, screen: &Screen) -> Option<Range> {
    let is_sound =
        |range: &Range| (range.max - range.min).is_finite() && range.min < range.max && range.current.is_finite();
    screen.outline.node(item.node).range.filter(is_sound)
}

impl Goal {
    fn new(wanted: Wanted, range: Range) -> Result<Self> {
        let (min, max) = (f64::from(range.min), f64::from(range.max));
        let exact = match wanted {
            Wanted::Share(share) => min + share * (max - min),
            // In the precision that the range came in.
            Wanted::Units(units) if (range.min..=range.max).contains(&(units as f32)) => units,
            Wanted::Units(units) => {
                let message =
                    format!("the slider goes from {} to {}, so it cannot be {units}", number(min), number(max));
                return Err(Error::invalid(message, "give a number between those, or a percentage such as 40%"));
            }
        };
        let value = if range.whole { exact.round() } else { exact };
        Ok(Self { range, value, is_rounded: value != exact && matches!(wanted, Wanted::Units(_)) })
    }

    fn share(self, value: f64) -> f64 {
        (value - f64::from(self.range.min)) / f64::from(self.range.max - self.range.min)
    }

    /// How far `value` falls short, as a share of the range.
    fn shortfall(self, value: f64) -> f64 {
        self.share(self.value) - self.share(value)
    }

    fn is_met(self, value: f64) -> bool {
        if self.range.whole { value == self.value } else { self.shortfall(value).abs() <= TOLERANCE }
    }

    /// A slider that confirms rests at its start, and returns there from a long move. Another try would confirm again.
    fn may_have_sprung_back(self, value: f64) -> bool {
        value == f64::from(self.range.min) && self.range.current == self.range.min && self.shortfall(value) > MOST_SNAP
    }

    /// Each end is a stop of every slider.
    fn may_snap_to(self, value: f64) -> bool {
        let is_end = [self.range.min, self.range.max].contains(&(self.value as f32));
        !is_end && self.shortfall(value).abs() <= MOST_SNAP
    }
}

/// `None` if the slider cannot be set that way, in which case nothing was done.
async fn by_action(setting: &Setting<'_>, aimed: &Aimed, value: f64, goal: Goal) -> Result<Option<Moved>> {
    let (driver, on, id) = (setting.driver, &aimed.snapshot, aimed.item.as_ref().unwrap_or(&setting.control).node);
    let node = on.screen.outline.node(id);
    // Android hides a sensitive view from the service that would ask it.
    let is_offered =
        node.is(Flags::SETS_RANGE) && !node.is(Flags::SENSITIVE) && driver.display().abilities().has_companion;
    let Some(view) = address_of(&on.screen, id).filter(|_| is_offered) else { return Ok(None) };
    match driver.send(on, Input::View { view, action: ViewAction::SetRange { value: goal.value as f32 } }).await {
        Ok(channel) => Ok(Some(read(setting, channel, value).await)),
        Err(error) if error.reason == Reason::PhoneFailed && !driver.has_met_rule() => Ok(None),
        Err(error) => Err(error),
    }
}

async fn by_finger(setting: &Setting<'_>, mut aimed: Aimed, goal: Goal) -> Result<Moved> {
    let (mut value, wanted) = (f64::from(goal.range.current), goal.share(goal.value));
    let (mut place, mut is_mirrored, mut tried) = (wanted, false, Vec::new());
    loop {
        let channel = drag(setting, &aimed, Some(goal.share(value)), place, is_mirrored).await?;
        let moved = read(setting, channel, value).await;
        let Some((now, ended)) = moved.now.clone() else { return Ok(moved) };
        let miss = |value: f64| goal.shortfall(value).abs();
        // It has come back to the nearest stop that it has.
        let is_nearest = tried.contains(&ended) && tried.iter().all(|other| miss(*other) >= miss(ended));
        let may_have_acted = setting.driver.has_met_rule() || goal.may_have_sprung_back(ended);
        // No tree says which way a slider runs.
        let runs_backwards = miss(ended) > MOST_SNAP && (goal.share(ended) - (1.0 - wanted)).abs() < MOST_SNAP;
        // One that did not follow at all may yet, and a longer drag would then overshoot.
        let is_unmoved = ended == value && miss(ended) > MOST_SNAP && !(tried.is_empty() && runs_backwards);
        if goal.is_met(ended) || is_nearest || is_unmoved || may_have_acted || tried.len() + 1 == MAX_DRAGS {
            return Ok(moved);
        }
        if tried.is_empty() && runs_backwards {
            is_mirrored = true;
        } else {
            place = (place + goal.shortfall(ended))
                .clamp(wanted - MOST_CORRECTION, wanted + MOST_CORRECTION)
                .clamp(0.0, 1.0);
        }
        tried.push(ended);
        (aimed, value) = (now, ended);
    }
}

/// For a slider that tells no range, as in a dump.
async fn slide_unread(setting: &Setting<'_>, wanted: Wanted) -> Result<Reply> {
    let (driver, on) = (setting.driver, &setting.aimed.snapshot);
    let Wanted::Share(share) = wanted else {
        let hint = "give a percentage such as 40%, min or max".to_owned();
        return Err(match on.is_dump() {
            true => Error { hint, ..needs_companion("reading a slider's range") },
            false => Error::invalid("this slider does not tell its range", hint),
        });
    };
    let channel = drag(setting, &setting.aimed, None, share, false).await?;
    Ok(setting.unverified(driver.settle(on).await, channel, &format!("{}%", number(share * 100.0))))
}

async fn drag(
    setting: &Setting<'_>,
    aimed: &Aimed,
    thumb: Option<f64>,
    place: f64,
    is_mirrored: bool,
) -> Result<Channel> {
    let (on, bounds) = (&aimed.snapshot, aimed.item.as_ref().map(Item::bounds).unwrap_or_default());
    let window = aimed.item.as_ref().unwrap_or(&setting.control).node.window;
    let mut track = Track::new(bounds, on.short_side, on.screen.is_right_to_left(window));
    track.is_reversed ^= is_mirrored;
    let (area, tree) = (aimed.area()?, on.screen.tree());
    let inside = area.intersection(swipe_path::inside_edges(tree));
    let starts = if inside.is_empty() && tree.gesture_edges.is_none() { area } else { inside };
    let (from, to) = track.drag(thumb, place, starts).ok_or_else(|| {
        let message = format!("too little of {} is clear for a finger to move it", aimed.describe());
        Error::new(Reason::TargetCovered, message, "scroll it into view")
    })?;
    touch::check_moves(from, to)?;
    touch::send(setting.driver, aimed, Gesture::swipe(from, to, DRAG_TIME)).await
}

async fn read(setting: &Setting<'_>, channel: Channel, was: f64) -> Moved {
    let value_on = |item: &Item, screen: &Screen| range_of(item, screen).map(|range| f64::from(range.current));
    let has_moved = |screen: &Screen| setting.find_again(screen).and_then(|item| value_on(item, screen)) != Some(was);
    let settled = setting.driver.settle_on(PATIENCE / 2, has_moved).await;
    let now = setting.read_back(&settled).zip(settled.as_ref().ok()).and_then(|(item, Settled { snapshot, .. })| {
        Some((Aimed::on(snapshot.clone(), Some(item.clone())), value_on(item, &snapshot.screen)?))
    });
    Moved { settled, channel, now }
}

/// With no more decimals than a finger can choose.
fn number(value: f64) -> String {
    ((value * 1000.0).round() / 1000.0 + 0.0).to_string()
}
