//! What an input on the background display must pass besides the rules: it may not reach the owner's screen, and may
//! take no app from them unasked.

use phoned_policy::Rule;
use phoned_proto::text::one_line;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::background::{StartPlan, Way};

use super::Driver;
use crate::device::{Input, app_in_use, display_key};
use crate::privacy::Snapshot;

/// An app that an input would move from the owner's Recents to the background display.
pub(super) struct Loan(String);

impl Loan {
    pub const RULE: Rule = Rule::Borrow;

    pub fn reason(&self) -> String {
        format!("the owner has left {} open, and it may allow no second copy", one_line(&self.0))
    }

    /// What the owner is told.
    pub fn terms(&self) -> [String; 2] {
        [
            format!("{} moves to the background as you left it, and goes back to Recents afterwards", self.0),
            "If the display's process is killed meanwhile, what is unsaved in that app may be lost".to_owned(),
        ]
    }
}

impl Driver<'_> {
    /// Gives what `input` would borrow. On the main screen that is nothing.
    pub(super) async fn check_for_background(&self, on: &Snapshot, input: &Input) -> Result<Option<Loan>> {
        if !self.view().standing.is_background() {
            return Ok(None);
        }
        if let Input::Key { key, .. } = input {
            display_key(*key)?;
        }
        if input.depends_on_window() && on.screen.tree().focused_window().is_none() {
            let message = "no app's window is open on the background display";
            return Err(Error::new(Reason::TargetNotFound, message, "launch an app, or wait for it to come up"));
        }
        let plan = self.display().plan_start(input).await?.map(|plan| self.view().open(plan)).transpose()?;
        match plan {
            Some(StartPlan { way: Way::InFront, .. }) => Err(app_in_use()),
            Some(StartPlan { way: Way::Borrow, package }) => Ok(Some(Loan(package))),
            Some(StartPlan { way: Way::Apart, .. }) | None => Ok(None),
        }
    }
}
