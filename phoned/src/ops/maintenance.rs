//! Setup, its undoing and the doctor's repairs. They need no lease and go on through a Pause, since the owner's controls
//! depend on them.

use async_trait::async_trait;
use phoned_proto::v1::DiagnoseResponse;
use phoned_proto::{Error, Named, Result};

use crate::device::{Permit, Setup};
use crate::gate::{Needs, Operation, Outcome, Plan, Run};
use crate::store::Access;

pub struct SetUp {
    pub listens: Option<bool>,
}

pub struct UndoSetup;

pub struct Mend {
    pub client_version: String,
}

impl Outcome for Vec<String> {}
impl Outcome for DiagnoseResponse {}

fn plan(run: &Run) -> Result<Plan<Setup>> {
    Needs::default().of(Setup { is_owner: run.view().token.access == Access::Owner, listens: None })
}

#[async_trait]
impl Operation for SetUp {
    type Change = Setup;
    type Output = Vec<String>;

    fn intent(&self) -> String {
        "run setup".to_owned()
    }

    async fn plan(&self, run: &Run) -> Result<Plan<Setup>> {
        if self.listens.is_some() {
            run.view().token.check(Access::Owner)?;
        }
        plan(run).map(|plan| Plan { change: Setup { listens: self.listens, ..plan.change }, ..plan })
    }

    async fn run(&self, permit: Permit<Setup>, run: &Run) -> Result<Vec<String>> {
        // Ctrl-C must never leave the app uninstalled.
        let steps = run.view().open(run.uninterrupted(run.device().set_up(permit)).await?)?;
        run.journal(&format!("ran setup: {}", steps.join("; ")));
        Ok(steps)
    }
}

#[async_trait]
impl Operation for UndoSetup {
    type Change = Setup;
    type Output = Vec<String>;

    fn intent(&self) -> String {
        "undo setup".to_owned()
    }

    async fn plan(&self, run: &Run) -> Result<Plan<Setup>> {
        // The countdown and Pause go with the companion.
        run.view().token.check(Access::Owner)?;
        plan(run)
    }

    async fn run(&self, permit: Permit<Setup>, run: &Run) -> Result<Vec<String>> {
        let (steps, outcome) = run.uninterrupted(run.device().undo_setup(permit)).await;
        let steps = run.view().open(steps)?;
        let done = steps.join("; ");
        match outcome {
            Ok(()) => {
                run.journal(&format!("undid setup: {done}"));
                Ok(steps)
            }
            Err(error) if steps.is_empty() => Err(error),
            Err(error) => {
                run.journal(&format!("undid part of setup: {done}"));
                Err(Error { message: format!("{error} (before that: {done})"), ..error })
            }
        }
    }
}

#[async_trait]
impl Operation for Mend {
    type Change = Setup;
    type Output = DiagnoseResponse;

    fn intent(&self) -> String {
        "have the doctor mend the phone".to_owned()
    }

    async fn plan(&self, run: &Run) -> Result<Plan<Setup>> {
        plan(run)
    }

    async fn run(&self, permit: Permit<Setup>, run: &Run) -> Result<DiagnoseResponse> {
        let report = run.view().open(run.uninterrupted(run.device().mend(permit, &self.client_version)).await)?;
        let fixed: Vec<_> =
            report.findings.iter().filter(|found| found.fixed).map(|found| found.part().name()).collect();
        if !fixed.is_empty() {
            run.journal(&format!("had the doctor mend: {}", fixed.join(", ")));
        }
        Ok(report)
    }
}
