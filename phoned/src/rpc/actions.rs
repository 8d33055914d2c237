//! Reads a request of the input service as an action, the same when it comes alone and when it is one step of several.

use phoned_policy::Rule;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};

use super::request::{Gated, check_length, duration_ms, effect, known, no_such, number, text};
use crate::device::Gesture;
use crate::gate::Aim;
use crate::ops::scroll::Scroll;
use crate::ops::steps::{MAX_STEPS, Steps, refused_ahead};
use crate::ops::strokes::MAX_POINTS;
use crate::ops::touch::SwipeEnd;
use crate::ops::typing::{self, Typing};
use crate::ops::{Action, double_tap, set};

const MAX_ACTION_NAME_CHARS: usize = 200;

pub trait ActionRequest: Gated + Sized {
    fn action(self) -> Result<Action>;
}

impl ActionRequest for TapRequest {
    fn action(self) -> Result<Action> {
        Ok(Action::Press { aim: Aim::required(self.target)?, hold: Gesture::TAP_HOLD })
    }
}

impl ActionRequest for LongPressRequest {
    fn action(self) -> Result<Action> {
        Ok(Action::Press { aim: Aim::required(self.target)?, hold: duration_ms(self.duration_ms, 800)? })
    }
}

impl ActionRequest for DoubleTapRequest {
    fn action(self) -> Result<Action> {
        double_tap::check_effect(effect(self.effect)?)?;
        Ok(Action::DoubleTap(Aim::required(self.target)?))
    }
}

impl ActionRequest for SwipeRequest {
    fn action(self) -> Result<Action> {
        let (from, travel) = (Aim::optional(self.from)?, duration_ms(self.duration_ms, 300)?);
        let end = match (&from, Aim::optional(self.to)?, known("direction", self.direction)?) {
            (Some(_), Some(to), Direction::Unspecified) => SwipeEnd::Target(to),
            (_, None, direction) if direction != Direction::Unspecified => SwipeEnd::Direction(direction),
            _ => return Err(Error::invalid("a swipe has no clear path", "give a direction, or else both from and to")),
        };
        Ok(Action::Swipe { from, end, travel })
    }
}

impl ActionRequest for DragRequest {
    fn action(self) -> Result<Action> {
        let (from, to) = (Aim::required(self.from)?, Aim::required(self.to)?);
        Ok(Action::Drag { from, to, travel: duration_ms(self.duration_ms, 600)? })
    }
}

impl ActionRequest for PinchRequest {
    fn action(self) -> Result<Action> {
        let direction = match known("pinch's direction", self.direction)? {
            PinchDirection::Unspecified => return Err(no_such::<PinchDirection>("pinch's direction")),
            direction => direction,
        };
        Ok(Action::Pinch { aim: Aim::optional(self.target)?, direction, travel: duration_ms(self.duration_ms, 400)? })
    }
}

impl ActionRequest for TracePathRequest {
    fn action(self) -> Result<Action> {
        let mut points: Vec<_> = self.points.iter().map(|point| phoned_wire::Point::new(point.x, point.y)).collect();
        points.dedup();
        if !(2..=MAX_POINTS).contains(&points.len()) {
            let message = format!("a path cannot have {} different points", points.len());
            return Err(Error::invalid(message, format!("give from 2 to {MAX_POINTS}")));
        }
        Ok(Action::Path { points, travel: Some(duration_ms(self.duration_ms, 0)?).filter(|travel| !travel.is_zero()) })
    }
}

impl ActionRequest for ScrollRequest {
    fn action(self) -> Result<Action> {
        Ok(Action::Scroll(Scroll {
            direction: known("direction", self.direction)?,
            within: Aim::optional(self.within)?,
            until: self.until.map(|until| Some(until).try_into()).transpose()?,
            max_scrolls: number("max_scrolls", self.max_scrolls, 20, 100)?,
        }))
    }
}

impl ActionRequest for TypeTextRequest {
    fn action(self) -> Result<Action> {
        check_length("text", &self.text, typing::MAX_TEXT_CHARS)?;
        let Self { text, target, append, submit, .. } = self;
        Ok(Action::Type(Typing { text, field: Aim::optional(target)?, append, submit }))
    }
}

impl ActionRequest for PressKeyRequest {
    fn action(self) -> Result<Action> {
        let key = Some(known("key", self.key)?).filter(|key| *key != Key::Unspecified);
        key.map(Action::Key).ok_or_else(|| no_such::<Key>("key"))
    }
}

impl ActionRequest for SetValueRequest {
    fn action(self) -> Result<Action> {
        let value = required("value", &self.value, set::MAX_VALUE_CHARS)?;
        Ok(Action::Set { aim: Aim::required(self.target)?, value })
    }
}

impl ActionRequest for PerformActionRequest {
    fn action(self) -> Result<Action> {
        let name = required("action's name", &self.name, MAX_ACTION_NAME_CHARS)?;
        Ok(Action::Named { aim: Aim::required(self.target)?, name })
    }
}

fn required(what: &str, given: &str, max_chars: usize) -> Result<String> {
    let given = Some(text(what, given, max_chars)?).filter(|given| !given.is_empty());
    given.ok_or_else(|| Error::invalid(format!("the {what} is empty"), "give one"))
}

pub fn steps(steps: Vec<Step>) -> Result<Steps> {
    if !(1..=MAX_STEPS).contains(&steps.len()) {
        return Err(Error::invalid(format!("there are {} steps", steps.len()), format!("give from 1 to {MAX_STEPS}")));
    }
    let read = |(index, step)| read_step(step).map_err(|error| refused_ahead(index, error));
    steps.into_iter().enumerate().map(read).collect::<Result<_>>().map(Steps::new)
}

fn read_step(step: Step) -> Result<(Action, Option<Rule>)> {
    fn read(mut request: impl ActionRequest) -> Result<(Action, Option<Rule>)> {
        if request.take_ids() != Default::default() {
            return Err(Error::invalid("it has a lease or a request id of its own", "give those to the whole request"));
        }
        let effect = effect(request.declared_effect())?;
        Ok((request.action()?, effect))
    }
    match step.action.ok_or_else(|| Error::invalid("it has no action", "give one, or update phoned"))? {
        step::Action::Tap(request) => read(request),
        step::Action::LongPress(request) => read(request),
        step::Action::DoubleTap(request) => read(request),
        step::Action::Swipe(request) => read(request),
        step::Action::Drag(request) => read(request),
        step::Action::Pinch(request) => read(request),
        step::Action::TracePath(request) => read(request),
        step::Action::Scroll(request) => read(request),
        step::Action::TypeText(request) => read(request),
        step::Action::PressKey(request) => read(request),
        step::Action::SetValue(request) => read(request),
        step::Action::PerformAction(request) => read(request),
    }
}
