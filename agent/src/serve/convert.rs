//! Between the loop's types and the API's.

use phoned_proto::v1::{
    StartTaskRequest, TaskBudgets, TaskChecks, TaskFinding, TaskMode, TaskOutcome, TaskResult, TaskStep, TaskVerdict,
};
use phoned_proto::{Error, Reason, Result};

use crate::checks::{CheckStatus, Checks};
use crate::config::{Mode, Settings};
use crate::event::{Choice, Step};
use crate::macros::MacroStep;
use crate::outcome::RunOutcome;
use crate::record::RunRecord;
use crate::task::TaskSpec;

/// The two types have the same fields, and a check that is added to only one does not compile.
macro_rules! same_checks {
    ($from:expr => $to:ident) => {
        same_checks!($from => $to: answer reached never on_screen in_field switch_on switch_off app_reached
            app_in_front milestones refused outcome)
    };
    ($from:expr => $to:ident: $($field:ident)*) => {{
        let from = $from;
        $to { $($field: from.$field),* }
    }};
}

pub fn checks(checks: TaskChecks) -> Checks {
    same_checks!(checks => Checks)
}

pub fn mode(mode: TaskMode) -> Option<Mode> {
    match mode {
        TaskMode::Unspecified => None,
        TaskMode::Auto => Some(Mode::Auto),
        TaskMode::Ask => Some(Mode::Ask),
        TaskMode::Readonly => Some(Mode::Readonly),
    }
}

pub fn budgets(settings: &Settings) -> TaskBudgets {
    let Settings { max_steps, max_seconds, max_tokens, max_cost, max_wait, .. } = *settings;
    TaskBudgets { max_steps, max_seconds, max_tokens, max_cost, max_wait }
}

/// With a new request id. The settings of the model are the service's own, and are not sent.
pub fn start_request(task: &TaskSpec, settings: &Settings) -> Result<StartTaskRequest> {
    task.validate()?;
    let mode = settings.mode.map_or(TaskMode::Unspecified, |mode| match mode {
        Mode::Auto => TaskMode::Auto,
        Mode::Ask => TaskMode::Ask,
        Mode::Readonly => TaskMode::Readonly,
    });
    Ok(StartTaskRequest {
        goal: task.goal.clone(),
        request_id: format!("{:032x}", rand::random::<u128>()),
        mode: mode.into(),
        allow: task.lease_request()?.allow,
        apps: task.apps.clone(),
        checks: Some(same_checks!(task.checks.clone() => TaskChecks)),
        budgets: Some(budgets(settings)),
        packs: settings.packs.clone(),
        wait_for_owner: settings.wait_for_owner.unwrap_or_default(),
        setup: steps_to_proto(&task.setup)?,
        steps: Vec::new(),
        background: task.background,
    })
}

pub fn steps_to_proto(steps: &[MacroStep]) -> Result<Vec<String>> {
    steps.iter().map(|step| serde_json::to_string(step).map_err(Error::internal)).collect()
}

pub fn steps(given: &[String]) -> Result<Vec<MacroStep>> {
    let wrong =
        |error| Error::invalid(format!("a step cannot be read: {error}"), "give a macro's step as a JSON object");
    let steps = given.iter().map(|step| serde_json::from_str(step).map_err(wrong)).collect::<Result<Vec<_>>>()?;
    MacroStep::validate_all(&steps).map(|()| steps)
}

pub fn begun(number: u32, choice: &Choice) -> TaskStep {
    let Choice { tool, summary, thought, .. } = choice.clone();
    TaskStep { number, tool, summary, thought, ..TaskStep::default() }
}

pub fn ended(step: &Step) -> TaskStep {
    TaskStep { verdict: step.verdict.clone(), observed: step.outcome.capsule.clone(), ..begun(step.step, &step.choice) }
}

/// Every step in brief or, unless `number` is zero, that one in full.
pub fn inspect(records: &[RunRecord], number: u32) -> Result<Vec<TaskStep>> {
    let mut steps = Vec::new();
    for record in records {
        steps.extend(record.steps().map(|step| {
            let full_result = if step.step == number { step.outcome.text.clone() } else { String::new() };
            TaskStep { full_result, ..ended(step) }
        }));
        steps.extend(record.unfinished().map(|(number, choice)| begun(number, choice)));
    }
    let count = steps.len();
    steps.retain(|step| number == 0 || step.number == number);
    if number != 0 && steps.is_empty() {
        return Err(Error::new(Reason::NotFound, format!("there is no step {number}"), format!("it has {count}")));
    }
    Ok(steps)
}

fn verdict(label: CheckStatus) -> i32 {
    i32::from(match label {
        CheckStatus::Pass => TaskVerdict::Pass,
        CheckStatus::Inconclusive => TaskVerdict::Inconclusive,
        CheckStatus::Fail => TaskVerdict::Fail,
    })
}

pub fn result(record: &RunRecord) -> TaskResult {
    let end = record.end();
    let outcome = match end.map_or(RunOutcome::Interrupted, |end| end.outcome) {
        RunOutcome::Done => TaskOutcome::Done,
        RunOutcome::Error | RunOutcome::Mismatch => TaskOutcome::Error,
        RunOutcome::GaveUp => TaskOutcome::GaveUp,
        RunOutcome::HumanRequired => TaskOutcome::HumanRequired,
        RunOutcome::Stuck => TaskOutcome::Stuck,
        RunOutcome::OverBudget => TaskOutcome::OverBudget,
        RunOutcome::Stopped => TaskOutcome::Stopped,
        RunOutcome::Unavailable => TaskOutcome::Unavailable,
        RunOutcome::Interrupted => TaskOutcome::Interrupted,
    };
    // The loop's own hints for these name the flags of a run at a terminal.
    let hint = match outcome {
        TaskOutcome::HumanRequired => "once a person has dealt with it, resume the task".to_owned(),
        TaskOutcome::OverBudget => "resume the task to give it the same budgets again".to_owned(),
        _ => end.map(|end| end.hint.clone()).unwrap_or_default(),
    };
    let judged = record.verdict().filter(|verdict| !verdict.checks.is_empty());
    let findings = judged.iter().flat_map(|judged| &judged.findings);
    let uncounted = end.and_then(|end| end.uncounted).unwrap_or_default();
    TaskResult {
        uncounted_tokens: uncounted.tokens(),
        uncounted_cost: uncounted.cost.unwrap_or_default(),
        outcome: outcome.into(),
        answer: end.map(|end| end.answer.clone()).unwrap_or_default(),
        hint,
        verdict: judged.map(|judged| verdict(judged.label)).unwrap_or_default(),
        findings: findings
            .map(|found| TaskFinding { verdict: verdict(found.label), text: found.text.clone() })
            .collect(),
        steps: record.steps().count().try_into().unwrap_or(u32::MAX),
        tokens: record.usage().tokens(),
        cost: record.usage().cost,
        seconds: end.map(|end| end.seconds).unwrap_or_default(),
    }
}

pub fn cut_short(result: TaskResult, outcome: TaskOutcome, why: &str) -> TaskResult {
    let hint = "resume the task to go on from here".to_owned();
    TaskResult { outcome: outcome.into(), answer: why.to_owned(), hint, ..result }
}

/// The run may have ended in the moment before the service died, and then its record has the truth.
pub fn after_crash(record: Option<&RunRecord>) -> TaskResult {
    match record.map(result) {
        Some(result) if result.outcome() != TaskOutcome::Interrupted => result,
        result => cut_short(result.unwrap_or_default(), TaskOutcome::Interrupted, "the task service stopped"),
    }
}
