//! What an input on the background display must pass besides the rules: it may not reach the owner's screen, and may
//! take no app from them unasked. An input on the main screen may take none from the background.

use phoned_proto::text::one_line;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::background::{StartPlan, Way};

use super::Driver;
use crate::device::{Input, app_in_use, display_key};
use crate::privacy::Snapshot;

/// From this API level, a borrowed task outlives a display process that is killed.
const SPARES_TASKS_FROM: u32 = 36;

/// An app that an input would move from the owner's Recents to the background display.
pub(super) struct Loan {
    package: String,
    api_level: u32,
}

impl Loan {
    pub fn reason(&self) -> String {
        format!("the owner has left {} open, and it may allow no second copy", one_line(&self.package))
    }

    /// What the owner is told.
    pub fn terms(&self) -> impl Iterator<Item = String> {
        let moves = format!("{} moves to the background, and goes back to your Recents afterwards", self.package);
        // Also for a launch, since a link into a task that is borrowed already does not ask again.
        let closes = "The agent may close the pages that you left open in it".to_owned();
        let risk = "If adb stops meanwhile, what is unsaved in that app may be lost";
        [moves, closes].into_iter().chain((self.api_level < SPARES_TASKS_FROM).then(|| risk.to_owned()))
    }
}

impl Driver<'_> {
    /// Gives what `input` would borrow. On the main screen that is nothing.
    pub(super) async fn check_for_background(&self, on: &Snapshot, input: &Input) -> Result<Option<Loan>> {
        if !self.view().standing.is_background() {
            return self.run.gate.device.check_spares_background(input).await.map(|()| None);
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
            Some(StartPlan { way: Way::Borrow, package, .. }) => {
                Ok(Some(Loan { package, api_level: self.display().abilities().api_level }))
            }
            Some(StartPlan { way: Way::Apart, .. }) | None => Ok(None),
        }
    }
}
