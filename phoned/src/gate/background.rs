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
    is_for_link: bool,
    api_level: u32,
}

impl Loan {
    pub fn reason(&self) -> String {
        format!("the owner has left {} open, and it may allow no second copy", one_line(&self.package))
    }

    /// What the owner is told.
    pub fn terms(&self) -> impl Iterator<Item = String> {
        let risks = [
            (self.is_for_link, "Opening a link may close the pages that you left open in it"),
            (self.api_level < SPARES_TASKS_FROM, "If adb stops meanwhile, what is unsaved in that app may be lost"),
        ];
        let risks = risks.into_iter().filter(|(applies, _)| *applies).map(|(_, risk)| risk.to_owned());
        [format!("{} moves to the background, and goes back to your Recents afterwards", self.package)]
            .into_iter()
            .chain(risks)
    }
}

impl Driver<'_> {
    /// Gives what `input` would borrow. On the main screen that is nothing.
    pub(super) async fn check_for_background(&self, on: &Snapshot, input: &Input) -> Result<Option<Loan>> {
        if !self.view().standing.is_background() {
            // Only the owner may end that work by taking its app.
            if self.run.gate.device.background_has_app_of(input).await {
                let message = "another agent is working in that app, on the background display";
                return Err(Error::new(Reason::AppInUse, message, "use another app, or try again when it is done"));
            }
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
            Some(StartPlan { way: Way::Borrow, package, .. }) => {
                let (is_for_link, api_level) =
                    (matches!(input, Input::OpenLink { .. }), self.display().abilities().api_level);
                Ok(Some(Loan { package, is_for_link, api_level }))
            }
            Some(StartPlan { way: Way::Apart, .. }) | None => Ok(None),
        }
    }
}
