//! Turns a caller's request into a job, within what the service was given.

use phoned_proto::v1::{Rule, StartTaskRequest, TaskBudgets};
use phoned_proto::{Error, Named, Reason, Result};

use super::convert;
use crate::config::{AskOn, DEFAULT_MAX_COST, DEFAULT_MAX_TOKENS, Mode, Settings};
use crate::run::Job;
use crate::task::TaskSpec;

pub fn check_length(what: &str, text: &str, max_chars: usize) -> Result<()> {
    match text.chars().nth(max_chars) {
        None => Ok(()),
        Some(_) => Err(Error::invalid(format!("the {what} is too long"), format!("use up to {max_chars} characters"))),
    }
}

pub fn with_budgets(mut request: StartTaskRequest, new: TaskBudgets) -> StartTaskRequest {
    let old = request.budgets.unwrap_or_default();
    request.budgets = Some(TaskBudgets {
        max_steps: new.max_steps.or(old.max_steps),
        max_seconds: new.max_seconds.or(old.max_seconds),
        max_tokens: new.max_tokens.or(old.max_tokens),
        max_cost: new.max_cost.or(old.max_cost),
        max_wait: new.max_wait.or(old.max_wait),
    });
    request
}

pub fn job(request: &StartTaskRequest, service: &Settings) -> Result<Job> {
    let budgets = request.budgets.unwrap_or_default();
    let asked = Settings {
        mode: Some(mode_within(convert::mode(request.mode()), service.mode())?),
        max_steps: within("max_steps", budgets.max_steps, service.max_steps)?,
        max_seconds: within("max_seconds", budgets.max_seconds, service.max_seconds)?,
        max_tokens: within("max_tokens", budgets.max_tokens, service.max_tokens.or(Some(DEFAULT_MAX_TOKENS)))?,
        max_cost: within("max_cost", budgets.max_cost, service.max_cost.or(Some(DEFAULT_MAX_COST)))?,
        max_wait: within("max_wait", budgets.max_wait, service.max_wait)?,
        packs: [service.packs.as_slice(), &request.packs].concat(),
        wait_for_owner: request.wait_for_owner.then_some(true),
        // Questions go to the caller, even though the service runs on the phone.
        ask_on: Some(AskOn::Terminal),
        ..Settings::default()
    };
    asked.check()?;
    let task = TaskSpec {
        goal: request.goal.clone(),
        allow: request.allow().map(Rule::name).collect(),
        apps: request.apps.clone(),
        checks: convert::checks(request.checks.clone().unwrap_or_default()),
        setup: convert::steps(&request.setup)?,
        background: request.background,
        ..TaskSpec::default()
    };
    let settings = asked.over(service.clone());
    let job = match request.steps.is_empty() {
        true if settings.no_model == Some(true) => {
            let message = "the task service runs with --no-model, and so replays only macros";
            return Err(Error::invalid(message, "give a macro, or start `phone-agent serve` with a model"));
        }
        true => Job::with_model(task, settings)?,
        false => Job { steps: Some(convert::steps(&request.steps)?), ..Job::new(task, settings) },
    };
    job.validate().map(|()| job)
}

/// The mode that was asked for, which may not be freer than `ceiling`. With no mode asked for, `ceiling`.
pub fn mode_within(asked: Option<Mode>, ceiling: Mode) -> Result<Mode> {
    match asked.unwrap_or(ceiling) {
        mode if mode >= ceiling => Ok(mode),
        _ => Err(Error::new(Reason::Forbidden, "tasks here run in a stricter mode than that", "leave the mode out")),
    }
}

/// The model is paid for by whoever runs the service, so their budgets are ceilings.
fn within<T: PartialOrd + Copy + std::fmt::Display>(key: &str, asked: Option<T>, most: Option<T>) -> Result<Option<T>> {
    match asked.zip(most) {
        Some((asked, most)) if asked > most => {
            Err(Error::invalid(format!("{key} is {asked}, which is too much"), format!("the most here is {most}")))
        }
        _ => Ok(asked),
    }
}
