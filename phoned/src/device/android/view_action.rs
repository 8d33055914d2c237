//! Asks a view to do something, which only the companion's service can.

use phoned_proto::v1::Channel;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{Call, Failure, Outcome, ViewAction, ViewAddress};

use super::Android;
use super::input::{accept_newer, by_companion};
use crate::device::needs_companion;
use crate::device::permit::SendCheck;

impl Android {
    pub(super) async fn send_to_view(
        &self,
        view: &ViewAddress,
        action: &ViewAction,
        check: &SendCheck,
    ) -> Result<Channel> {
        let service = self.companion.current().ok_or_else(|| needs_companion("a view's own action"))?;
        let verdict = |outcome| match outcome {
            Outcome::Failed { code: Failure::NotFound, .. } => {
                let message = "the view is no longer as it was read, so the phone did nothing";
                Err(Error::new(Reason::ScreenChanged, message, "read the screen, and choose again"))
            }
            outcome => accept_newer(outcome),
        };
        let call = Call::ViewAction { view: view.clone(), action: action.clone() };
        by_companion(&service, check, call, true, verdict).await.map(|_| Channel::Companion)
    }
}
