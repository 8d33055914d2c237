//! Turns a verb of the input service into its request, for a call of its own or as a step of `do`.

use clap::Parser;
use phoned_proto::v1::step::Action;
use phoned_proto::v1::*;
use phoned_proto::{Error, Result};

use crate::act::read_stdin;
use crate::cli::{Act, effect};
use crate::target;

#[derive(Parser)]
#[command(name = "STEP", no_binary_name = true)]
struct StepLine {
    #[command(subcommand)]
    verb: Act,
    #[arg(long, global = true, ignore_case = true, value_parser = effect())]
    effect: Option<Rule>,
}

pub fn parse(lines: &[String]) -> Result<Vec<Step>> {
    let step = |(number, line): (usize, &String)| {
        parse_one(line)
            .map_err(|error| Error { message: format!("nothing was done, because of step {number}: {error}"), ..error })
    };
    (1..).zip(lines).map(step).collect()
}

fn parse_one(line: &str) -> Result<Step> {
    let hint = "write each step as its own command, in quotes: 'tap \"Save draft\"'";
    let words = split(line).ok_or_else(|| Error::invalid("a quote is not closed", hint))?;
    let StepLine { verb, effect } = StepLine::try_parse_from(words).map_err(|error| {
        let said = error.to_string();
        let first = said.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Error::invalid(first.split_whitespace().collect::<Vec<_>>().join(" "), hint)
    })?;
    // A second step would find it empty, and clear its field.
    if matches!(verb, Act::Type { stdin: true, .. }) {
        return Err(Error::invalid("a step cannot read standard input", "put the text in the step"));
    }
    if effect.is_some() && !verb.takes_effect() {
        return Err(Error::invalid("it takes no --effect", "leave that out"));
    }
    Ok(Step { action: Some(request(verb, effect.unwrap_or_default().into())?) })
}

/// As a shell would, but a `#` begins an id and no comment, which would quietly cut the step short.
fn split(line: &str) -> Option<Vec<String>> {
    // No argument of a program can have this character.
    const HASH: &str = "\0";
    Some(shlex::split(&line.replace('#', HASH))?.iter().map(|word| word.replace(HASH, "#")).collect())
}

pub fn request(verb: Act, effect: i32) -> Result<Action> {
    Ok(match verb {
        Act::Tap(target) => Action::Tap(TapRequest { target: Some(target.target()?), effect, ..Default::default() }),
        Act::LongPress { target, duration } => Action::LongPress(LongPressRequest {
            target: Some(target.target()?),
            duration_ms: duration.unwrap_or_default(),
            effect,
            ..Default::default()
        }),
        Act::DoubleTap(target) => {
            Action::DoubleTap(DoubleTapRequest { target: Some(target.target()?), effect, ..Default::default() })
        }
        Act::Swipe(path) => {
            let ((from, to, direction), duration_ms) = (target::path(&path.words)?, path.duration.unwrap_or_default());
            Action::Swipe(SwipeRequest {
                from,
                to,
                direction: direction.into(),
                duration_ms,
                effect,
                ..Default::default()
            })
        }
        Act::Drag(path) => {
            let (from, to @ Some(_), _) = target::path(&path.words)? else {
                return Err(Error::invalid("a drag needs a place to drop", "give two targets, or X1 Y1 X2 Y2"));
            };
            let duration_ms = path.duration.unwrap_or_default();
            Action::Drag(DragRequest { from, to, duration_ms, effect, ..Default::default() })
        }
        Act::Pinch { target, direction, duration } => Action::Pinch(PinchRequest {
            target: target.as_deref().map(Target::from_word),
            direction: direction.into(),
            duration_ms: duration.unwrap_or_default(),
            effect,
            ..Default::default()
        }),
        Act::Path { points, duration } => Action::TracePath(TracePathRequest {
            points: points.iter().map(|word| Point::from_word(word)).collect::<Result<_>>()?,
            duration_ms: duration.unwrap_or_default(),
            effect,
            ..Default::default()
        }),
        Act::Set { target, value } => {
            Action::SetValue(SetValueRequest { target: Some(target.target()?), value, effect, ..Default::default() })
        }
        Act::Action { target, name } => Action::PerformAction(PerformActionRequest {
            target: Some(target.target()?),
            name,
            effect,
            ..Default::default()
        }),
        Act::Scroll { direction, within, until, max } => Action::Scroll(ScrollRequest {
            direction: direction.unwrap_or_default().into(),
            within: within.as_deref().map(Target::from_word),
            until: until.map(|text| Selector { text, ..Default::default() }),
            max_scrolls: max.unwrap_or_default(),
            ..Default::default()
        }),
        Act::Type { text, into, append, submit, .. } => {
            let (text, target) = (text.map_or_else(read_stdin, Ok)?, into.as_deref().map(Target::from_word));
            Action::TypeText(TypeTextRequest { text, target, append, submit, effect, ..Default::default() })
        }
        Act::Press { key } => Action::PressKey(PressKeyRequest { key: key.into(), effect, ..Default::default() }),
        Act::Launch { .. } | Act::Stop { .. } | Act::Open { .. } | Act::Do { .. } => {
            return Err(Error::invalid(
                "launch, stop, open and do cannot be steps",
                "run that as a command of its own",
            ));
        }
    })
}
