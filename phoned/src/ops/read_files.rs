//! Clears a read of a file or a folder. The owner's files need the `private` rule, and the journal names them.

use async_trait::async_trait;
use phoned_policy::Rule;
use phoned_policy::shell::Access;
use phoned_proto::Result;

use crate::device::{Permit, shown_path};
use crate::gate::{Needs, Operation, Outcome, Plan, Run};
use crate::privacy::Located;

pub struct ClearRead {
    /// As the caller gave it.
    pub path: String,
    pub access: Access,
    /// Such as "list".
    pub verb: &'static str,
}

impl Outcome for Located {}

#[async_trait]
impl Operation for ClearRead {
    type Change = Located;
    type Output = Located;

    fn intent(&self) -> String {
        format!("{} {}", self.verb, shown_path(&self.path))
    }

    async fn plan(&self, run: &Run) -> Result<Plan<Located>> {
        let file = run.view().locate(&self.path, self.access).await?;
        let found = run.view().describe(&file).await?;
        if !run.is_private(file.path(), Some(&found), self.access) {
            return Needs::default().of(file);
        }
        let doing = format!("{} {}", self.verb, file.shown());
        let needs = Needs { rules: [Rule::Private].into(), doing, ..Needs::default() };
        needs.with_facts([format!("Path: {}", file.path())]).of(file)
    }

    async fn run(&self, permit: Permit<Located>, _: &Run) -> Result<Located> {
        Ok(permit.change().clone())
    }
}
