//! Replays a macro's steps. Each checks its screen, finds its target afresh, and meets the daemon's gate.

use std::time::Duration;

use phoned_proto::text::quoted;
use phoned_proto::v1::{Element, Role, Screen};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::ending::EndReason;
use super::perform::{PerformedStep, ToolCall};
use super::runner::Runner;
use crate::event::Step;
use crate::macros::locate::{self, Locator};
use crate::macros::{MacroStep, SwitchState};
use crate::outcome::RunOutcome;
use crate::screen;

/// How long a screen may take to load.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(300);
const MAX_SCROLLS: usize = 30;
const MAX_BACKS: usize = 5;
const SPOKEN_TO: &str = "the owner said something, which a macro cannot act on";

/// Why a step did not happen.
enum StepFailure {
    Mismatch(String),
    /// The step has sent nothing.
    WrongScreen(String),
    /// The owner paused, and may have changed the screen, so the step starts again.
    Paused,
    Ended(EndReason),
}

impl From<EndReason> for StepFailure {
    fn from(ending: EndReason) -> Self {
        Self::Ended(ending)
    }
}

pub async fn replay(runner: &mut Runner, steps: &[MacroStep]) -> Result<EndReason, EndReason> {
    let began = Instant::now();
    for (number, step) in (1..).zip(steps) {
        if runner.has_no_use_for(step) {
            runner.notice(format!("step {number} is left out: the background display has no such key"));
            continue;
        }
        let mut may_go_back = follows_first_launch(steps, number - 1);
        loop {
            match take(runner, step).await {
                Ok(()) => break,
                Err(StepFailure::Paused) => {}
                Err(StepFailure::Ended(ending)) => return Err(ending),
                Err(StepFailure::WrongScreen(_)) if std::mem::take(&mut may_go_back) => {
                    if go_back_to(runner, step, began).await? {
                        return Err(EndReason::new(RunOutcome::Mismatch, SPOKEN_TO));
                    }
                }
                Err(StepFailure::Mismatch(why) | StepFailure::WrongScreen(why)) => {
                    let message = format!("the macro stopped at its step {number} ({}): {why}", step.tool);
                    return Err(EndReason::new(RunOutcome::Mismatch, message)
                        .hint("edit the macro, or let a model go on from there with --take-over"));
                }
            }
        }
    }
    // What a macro was run to find out is on its last screen.
    Ok(EndReason::new(RunOutcome::Done, runner.screen().map(|screen| screen.text.clone()).unwrap_or_default()))
}

/// Whether step `index` comes straight after the launch that first brings the macro into its app.
fn follows_first_launch(steps: &[MacroStep], index: usize) -> bool {
    let Some((launch, earlier)) = steps[..index].split_last() else { return false };
    launch.tool == "launch" && earlier.iter().all(|step| step.app != steps[index].app && step.tool != "open_link")
}

/// An app comes up on the page that it was left on. Back, unlike a fresh launch, shows each page that it closes, and lets
/// the app save it or ask. It stops at typed text, and after a Pause, when the page may be the owner's. Returns whether
/// the owner spoke.
async fn go_back_to(runner: &mut Runner, step: &MacroStep, began: Instant) -> Result<bool, EndReason> {
    let has_text = |element: &Element| element.role() == Role::Field && !element.value.is_empty();
    let may_close = |screen: &Screen| {
        let is_whole = !screen.unreadable && !screen.incomplete && screen.checkpoint == 0;
        let is_elsewhere = screen::package(screen) == step.app && difference(step, screen).is_some();
        is_elsewhere && is_whole && !screen.elements.iter().any(has_text)
    };
    for _ in 0..MAX_BACKS {
        if runner.resumed_at > began || !runner.screen().is_some_and(may_close) {
            break;
        }
        let performed = runner.perform(ToolCall::scripted("press", json!({ "key": "back" }))).await?;
        if performed.was_spoken_to || !performed.changed {
            return Ok(performed.was_spoken_to);
        }
    }
    Ok(false)
}

/// Replays a task's setup, whose steps are neither the model's work nor evidence.
pub async fn set_up(runner: &mut Runner, steps: &[MacroStep]) -> Result<(), EndReason> {
    if steps.is_empty() {
        return Ok(());
    }
    runner.is_setting_up = true;
    let replayed = replay(runner, steps).await;
    (runner.is_setting_up, runner.screen) = (false, None);
    runner.context.briefed.lock().clear();
    match replayed {
        Err(ending) if !matches!(ending.outcome, RunOutcome::Stopped | RunOutcome::Unavailable) => {
            Err(EndReason::new(RunOutcome::Error, format!("the task's setup failed: {}", ending.answer))
                .hint("mend the setup in the task's file"))
        }
        replayed => replayed.map(drop),
    }
}

async fn take(runner: &mut Runner, step: &MacroStep) -> Result<(), StepFailure> {
    if !step.app.is_empty() || !step.screen.is_empty() || step.locators().next().is_some() {
        await_screen(runner, step).await?;
    }
    let mut arguments = step.arguments.clone();
    if let Some(locator) = &step.target {
        let element = seek(runner, step, locator).await?;
        if step.turn.is_some_and(|turn| screen::switched(&element) == Some(turn == SwitchState::On)) {
            runner.notice(format!("{locator} is already as it should be"));
            return Ok(());
        }
        arguments.insert("target".to_owned(), word(&element).into());
    }
    if let Some(locator) = &step.to {
        let element = only_match(runner, locator)?.ok_or_else(|| missing(runner, locator))?;
        arguments.insert("to".to_owned(), word(&element).into());
    }
    let performed = perform(runner, &step.tool, Value::Object(arguments)).await?;
    match performed.verdict.as_str() {
        Step::ALLOWED => Ok(()),
        // A model that took over would only meet the same refusal.
        "POLICY_DENIED" | "APP_DENIED" | "APP_IN_USE" | "FORBIDDEN" | Step::DECLINED => {
            let ending =
                EndReason::new(RunOutcome::GaveUp, format!("{} was refused: {}", step.tool, performed.capsule));
            Err(ending.hint("the macro needs the owner's leave for this step").into())
        }
        _ => Err(StepFailure::Mismatch(performed.capsule)),
    }
}

async fn perform(runner: &mut Runner, tool: &str, arguments: Value) -> Result<PerformedStep, StepFailure> {
    let performed = runner.perform(ToolCall::scripted(tool, arguments)).await?;
    if performed.was_spoken_to {
        Err(StepFailure::Mismatch(SPOKEN_TO.to_owned()))
    } else if performed.verdict == Step::NOT_RUN {
        Err(StepFailure::Paused)
    } else {
        Ok(performed)
    }
}

/// Waits for the step's screen, and unless scrolling could bring it, for its target.
async fn await_screen(runner: &mut Runner, step: &MacroStep) -> Result<(), StepFailure> {
    let began = Instant::now();
    loop {
        let read = runner.refresh().await?;
        let difference = read.screen.as_ref().map_or(Some(read.text), |screen| difference(step, screen));
        let is_ready = read.screen.as_ref().is_some_and(|screen| {
            scrolls(screen) || step.target.as_ref().is_none_or(|target| !target.matches(screen).is_empty())
        });
        let is_late = began.max(runner.resumed_at).elapsed() >= PATIENCE;
        match difference {
            None if is_ready || is_late => return Ok(()),
            Some(difference) if is_late => return Err(StepFailure::WrongScreen(difference)),
            _ => sleep(POLL).await,
        }
    }
}

fn difference(step: &MacroStep, screen: &Screen) -> Option<String> {
    if !step.app.is_empty() && step.app != screen::package(screen) {
        return Some(format!("expected the app {}, and {} is in front", step.app, screen::package(screen)));
    }
    let absent = step.screen.iter().find(|text| !locate::shows(screen, text))?;
    Some(format!("expected a screen with {}, and it shows {}", quoted(absent), screen::gist(screen)))
}

fn scrolls(screen: &Screen) -> bool {
    screen::showing(screen).any(|element| matches!(element.role(), Role::List | Role::Web))
}

/// Looks down the list, and then up it.
async fn seek(runner: &mut Runner, step: &MacroStep, locator: &Locator) -> Result<Element, StepFailure> {
    for direction in ["down", "up"] {
        for _ in 0..MAX_SCROLLS * if direction == "up" { 2 } else { 1 } {
            if let Some(element) = only_match(runner, locator)? {
                return Ok(element);
            }
            let is_in_place = |screen: &Screen| step.app.is_empty() || step.app == screen::package(screen);
            if !runner.screen().is_some_and(|screen| scrolls(screen) && is_in_place(screen))
                || !perform(runner, "scroll", json!({ "direction": direction })).await?.changed
            {
                break;
            }
        }
    }
    only_match(runner, locator)?.ok_or_else(|| missing(runner, locator))
}

fn only_match(runner: &Runner, locator: &Locator) -> Result<Option<Element>, StepFailure> {
    match runner.screen().map(|screen| locator.matches(screen)).unwrap_or_default().as_slice() {
        [] => Ok(None),
        [only] => Ok(Some((*only).clone())),
        several => Err(StepFailure::Mismatch(format!("{} elements match {locator}", several.len()))),
    }
}

fn missing(runner: &Runner, locator: &Locator) -> StepFailure {
    let shown = runner.screen().map_or_else(|| "nothing readable".to_owned(), screen::gist);
    StepFailure::Mismatch(format!("there is no {locator}; the screen shows {shown}"))
}

/// A ref, which the daemon follows if its element moves and refuses if it goes. Plain text has none.
fn word(element: &Element) -> String {
    match (element.r#ref, element.center) {
        (0, Some(center)) => format!("{},{}", center.x, center.y),
        (number, _) => number.to_string(),
    }
}
