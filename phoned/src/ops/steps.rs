//! Several actions as one request. Each is aimed, judged and approved by itself, and none is ever made again.

use async_trait::async_trait;
use phoned_policy::Rule;
use phoned_proto::v1::ActionResult;
use phoned_proto::{Error, Reason, Result};

use super::Action;
use crate::device::Permit;
use crate::gate::{FirstRead, Needs, Operation, Outcome, Plan, Run, ScreenAction, Step};

pub const MAX_STEPS: usize = 50;

pub struct Steps {
    /// Each with its declared effect.
    actions: Vec<(Action, Option<Rule>)>,
    /// How many are done, and whether the next had sent something when it failed. `None` before the first begins.
    progress: parking_lot::Mutex<Option<(usize, bool)>>,
}

#[derive(Clone, Default)]
pub struct StepsDone {
    /// It has the last screen.
    pub whole: ActionResult,
    pub each: Vec<ActionResult>,
}

impl Outcome for StepsDone {
    fn shrink(&mut self) {
        self.whole.shrink();
        self.each.iter_mut().for_each(|step| step.target = None);
    }
}

impl Steps {
    pub fn new(actions: Vec<(Action, Option<Rule>)>) -> Self {
        Self { actions, progress: parking_lot::Mutex::default() }
    }
}

/// For a step that is found wrong before any is done. `index` counts from 0.
pub fn refused_ahead(index: usize, error: Error) -> Error {
    Error { message: format!("nothing was done, because of step {}: {error}", index + 1), ..error }
        .after_steps(0, false)
}

#[async_trait]
impl Operation for Steps {
    /// Each input gets a permit of its own.
    type Change = ();
    type Output = StepsDone;

    fn intent(&self) -> String {
        format!("do {} steps", self.actions.len())
    }

    async fn plan(&self, _: &Run) -> Result<Plan<()>> {
        Needs::to_change(None, "").of(())
    }

    async fn run(&self, _: Permit<()>, run: &Run) -> Result<StepsDone> {
        for (index, (action, _)) in self.actions.iter().enumerate() {
            action.check_possible(run.view(), &*run.display()).map_err(|error| refused_ahead(index, error))?;
        }
        let (first_read, mut each) = (FirstRead::default(), Vec::new());
        for (index, (action, effect)) in self.actions.iter().enumerate() {
            *self.progress.lock() = Some((index, false));
            run.check_caller()?;
            let step =
                Step { effect: *effect, is_shown: index + 1 == self.actions.len(), first_read: Some(&first_read) };
            let sent_before = run.sent();
            let outcome = run.act_as(step, action).await;
            *self.progress.lock() = Some((index, run.sent() > sent_before));
            let reply = outcome?;
            // The caller would have read this before choosing what comes next.
            if matches!(action, Action::Set { .. }) && !reply.verified && !reply.value.is_empty() && !step.is_shown {
                let hint = "if that value will do, send the steps after it";
                return Err(Error::new(Reason::ValueMismatch, reply.result.summary, hint).with("value", reply.value));
            }
            each.push(reply.result);
        }
        let summaries: Vec<_> = each.iter().map(|step| step.summary.as_str()).collect();
        let (summary, changed) = (summaries.join("; "), each.iter().any(|step| step.changed));
        let unknown = each.iter().map(|step| &step.change_unknown).find(|why| !changed && !why.is_empty());
        let change_unknown = unknown.cloned().unwrap_or_default();
        let last = each.last_mut().map(|last| ActionResult { screen: last.screen.take(), ..last.clone() });
        Ok(StepsDone { whole: ActionResult { summary, changed, change_unknown, ..last.unwrap_or_default() }, each })
    }

    fn explain(&self, error: Error) -> Error {
        let Some((done, has_sent)) = *self.progress.lock() else { return error };
        let before = match done {
            0 => "none was done".to_owned(),
            1 => "step 1 was done".to_owned(),
            _ => format!("steps 1 to {done} were done"),
        };
        let (count, doing) = (self.actions.len(), ScreenAction::intent(&self.actions[done].0));
        let how = if has_sent { "failed after sending input" } else { "sent nothing" };
        let message = format!("{before}; step {} of {count} ({doing}) {how}: {error}", done + 1);
        let hint =
            if done == 0 { error.hint } else { format!("{}; do not repeat the steps that were done", error.hint) };
        Error { message, hint, ..error }.after_steps(done, has_sent)
    }
}
