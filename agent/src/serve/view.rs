//! Tasks as text, for a terminal or an assistant.

use phoned_proto::Named;
use phoned_proto::text::one_line;
use phoned_proto::v1::{Task, TaskOutcome, TaskQuestion, TaskResult, TaskState, TaskStep, TaskVerdict};

pub fn is_over(state: TaskState) -> bool {
    matches!(state, TaskState::Ended | TaskState::Interrupted)
}

pub fn is_active(task: &Task) -> bool {
    !is_over(task.state())
}

/// As in a record, such as `gave_up`.
pub fn outcome_name(outcome: TaskOutcome) -> String {
    outcome.name().replace('-', "_")
}

/// How it ended, with what its checks made of that.
pub fn upshot(result: &TaskResult) -> String {
    match (result.outcome(), result.verdict()) {
        (TaskOutcome::Done, TaskVerdict::Fail) => "failed a check".to_owned(),
        (TaskOutcome::Done, TaskVerdict::Inconclusive) => "done, but not proved".to_owned(),
        (outcome, _) => outcome.name().replace('-', " "),
    }
}

/// Its outcome, or else its state.
pub fn status(task: &Task) -> String {
    task.result.as_ref().map_or_else(|| task.state().name(), |result| outcome_name(result.outcome()))
}

pub fn question(question: &TaskQuestion) -> String {
    let text = one_line(&question.text);
    if question.is_confirmation {
        format!("{text}? [yes, no, or what to do instead]")
    } else {
        format!("the model asks: {text}")
    }
}

pub fn totals(result: &TaskResult) -> String {
    let TaskResult { steps, tokens, seconds, .. } = result;
    let plural = if *steps == 1 { "" } else { "s" };
    let cost = result.cost.map(|cost| format!(", cost ${cost:.4}")).unwrap_or_default();
    format!("{}: {steps} step{plural}, {tokens} tokens{cost}, {seconds:.1} s", outcome_name(result.outcome()))
}

/// `None` if there were no checks.
pub fn verdict(result: &TaskResult) -> Option<String> {
    let lines =
        result.findings.iter().map(|found| format!("\n  {}: {}", found.verdict().name(), one_line(&found.text)));
    (result.verdict() != TaskVerdict::Unspecified)
        .then(|| format!("verdict: {}{}", result.verdict().name(), lines.collect::<String>()))
}

pub fn steps(steps: &[TaskStep]) -> String {
    let mut lines = Vec::new();
    for step in steps {
        lines.push(format!("{:>2}. {}", step.number, one_line(&step.summary)));
        if step.verdict.is_empty() {
            lines.push("    begun, and its outcome is not known".to_owned());
        } else if step.full_result.is_empty() {
            lines.push(format!("    {}", one_line(&step.observed)));
        } else {
            lines.extend((!step.thought.is_empty()).then(|| format!("    thought: {}", one_line(&step.thought))));
            lines.extend(step.full_result.lines().map(|line| format!("    | {}", one_line(line))));
        }
    }
    if lines.is_empty() { "no steps were taken".to_owned() } else { lines.join("\n") }
}
