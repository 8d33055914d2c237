//! A path as one line of `input motionevent`. Once its finger is down, nothing keeps the line from lifting it.

use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use phoned_wire::Point;

use super::{Link, Output, expiry, input};
use crate::device::Strokes;
use crate::device::permit::{SendCheck, expired};

/// About what one `input` and one `sleep` take.
const EVENT_COST: Duration = Duration::from_millis(40);
const SHORTEST_STEP: Duration = Duration::from_millis(100);
/// Besides one for each corner. More would only make the line longer.
const MAX_STEPS: u32 = 30;
/// What the line ends with if an event failed after the finger had landed.
const BROKEN: u8 = 77;

pub struct Path {
    start: Point,
    moves: Vec<Point>,
    /// After each move. There is none before the first, in which the finger would long-press.
    pause: Duration,
}

impl Path {
    pub fn new(points: &[Point], travel: Duration) -> Self {
        let steps = travel.div_duration_f64(SHORTEST_STEP).clamp(1.0, MAX_STEPS.into());
        let spacing = Strokes::length(points) / steps;
        let moves: Vec<_> = points.windows(2).flat_map(|leg| Strokes::along([leg[0], leg[1]], spacing)).collect();
        let pause = (travel / (moves.len() as u32).max(1)).saturating_sub(EVENT_COST);
        Self { start: points.first().copied().unwrap_or_default(), moves, pause }
    }

    pub fn duration(&self) -> Duration {
        (self.pause + EVENT_COST) * self.moves.len() as u32
    }

    pub async fn send(&self, link: &Link, check: &SendCheck) -> Result<()> {
        let time = expiry::time_for(link, check).await?;
        let sending = async {
            let line = format!("({}{})", expiry::guard(time), self.line());
            verdict(link.run_to_its_end(&line, input::DEADLINE).await?)
        };
        check.send(sending).await
    }

    /// adbd hangs up on a line whose link has dropped, and a write to that link would end it too.
    fn line(&self) -> String {
        let event = |action, at: Point| format!("input motionevent {action} {} {}", at.x, at.y);
        let pause = match self.pause.as_millis() {
            0 => String::new(),
            _ => format!("sleep {:.3}; ", self.pause.as_secs_f64()),
        };
        let moves: String =
            self.moves.iter().map(|to| format!("{} || s={BROKEN}; {pause}", event("MOVE", *to))).collect();
        let (down, up) = (event("DOWN", self.start), event("UP", self.moves.last().copied().unwrap_or(self.start)));
        format!("trap '' HUP PIPE; s=0; {down} || exit; {moves}{up} || s={BROKEN}; exit $s")
    }
}

fn verdict(output: Output) -> Result<()> {
    if expiry::was_late(&output.stdout) {
        return Err(expired());
    }
    if output.code == BROKEN {
        let message = format!("the phone refused a part of the path ({})", output.excerpt());
        return Err(Error::new(Reason::PhoneUnresponsive, message, "read the screen before trying again"));
    }
    input::verdict(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the line in a real shell, whose `input` prints its action and then does `fault`.
    fn run(fault: &str) -> (String, Option<i32>) {
        let path = Path::new(&[Point::new(0, 0), Point::new(90, 0), Point::new(90, 90)], Duration::from_millis(1));
        let script = format!("input() {{ printf '%s ' $2; {fault}; }}; {}", path.line());
        let ran = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
        (String::from_utf8(ran.stdout).unwrap(), ran.status.code())
    }

    #[test]
    fn a_finger_that_has_landed_is_always_lifted() {
        let whole = "DOWN MOVE MOVE UP ".to_owned();
        assert_eq!(run("kill -HUP $$"), (whole.clone(), Some(0)));
        assert_eq!(run("[ $2 != MOVE ]"), (whole, Some(BROKEN.into())));
        assert_eq!(run("false"), ("DOWN ".to_owned(), Some(1)));
    }
}
