//! What is different for a run on the background display.

use phoned_proto::client::Client;
use phoned_proto::v1::GetStatusRequest;
use phoned_proto::{Error, Reason};

use super::conversation::Observation;
use super::ending::EndReason;
use super::runner::Runner;
use crate::macros::MacroStep;

/// For a model, and for an assistant.
pub const BRIEFING: &str = "You work on a background display of your own, while the owner keeps the phone's screen, which \
    you cannot see. The display starts empty: launch an app. It has no launcher and no keyboard on screen. Home, Recents, \
    the shades, lock, wake, volume and media keys, the clipboard, opening a notification, calls and shell lines that \
    need the shell rule are refused there. An app that the owner has in front is refused as APP_IN_USE.";
pub const EMPTY_AGAIN: &str = "Your display was closed with all that was open on it, and this is a new, empty one. What was \
    already done in an app stays done, and your last action may or may not have been. Launch the app again, and check \
    before you repeat anything.";
/// A display that goes again and again would only use up the budget.
const MAX_NEW_DISPLAYS: u32 = 2;

impl Runner {
    pub fn is_in_background(&self) -> bool {
        self.context.client.is_in_background()
    }

    /// On the main screen a model can wake the phone. From the background only the owner can.
    pub fn is_locked_out(&self, error: &Error) -> bool {
        self.is_in_background() && matches!(error.reason, Reason::PhoneLocked | Reason::ScreenOff)
    }

    /// Home and wake only make ready for a launch, which on the background display needs neither.
    pub fn has_no_use_for(&self, step: &MacroStep) -> bool {
        let key = step.arguments.get("key").and_then(|key| key.as_str()).unwrap_or_default();
        let makes_ready = ["home", "wake"].iter().any(|it| key.eq_ignore_ascii_case(it));
        self.is_in_background() && step.tool == "press" && makes_ready
    }

    /// Lets the model go on, if `ending` is only that its display has gone. Any other ending is given back.
    pub async fn replace_lost_display(&mut self, ending: EndReason) -> Result<(), EndReason> {
        let is_lost = self.is_in_background() && ending.has_lost_lease;
        let Some(session) = self.session.as_ref().filter(|_| is_lost) else { return Err(ending) };
        // A read may say only that there is no display. The lease says why, and whether the owner took the app.
        let (request, renewed) = (session.request.clone(), session.heed(0).await);
        let loss = match renewed {
            Err(loss) if loss.reason == Reason::LeaseLost && self.new_displays < MAX_NEW_DISPLAYS => loss,
            Err(error) => return Err(error.into()),
            Ok(()) => return Err(ending),
        };
        self.new_displays += 1;
        self.notice(format!("{loss}; asking for a new display"));
        // An owner who stopped or evicted the run turns this down.
        self.take_phone(request).await?;
        self.conversation.add(Observation::remark("The display was lost", loss.own_message().to_owned()));
        // The reply that was under way may have calls with no result, which a provider would refuse.
        self.conversation.shrink();
        self.conversation.add_notice(EMPTY_AGAIN);
        self.loop_detector.forget();
        (self.earlier_screen, self.has_plain_picture) = (None, false);
        self.observe("The new display").await
    }
}

/// Whether the client's name holds the background display, as after `phonectl lock --background`. If the daemon cannot
/// say, the run's own request for a lease fails with why.
pub async fn is_locked_by(client: &Client) -> bool {
    let status = client.device().get_status(GetStatusRequest {}).await;
    let holder = status.ok().and_then(|status| status.into_inner().sharing?.background_holder);
    holder.is_some_and(|holder| holder.agent == client.agent())
}
