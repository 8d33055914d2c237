//! Chooses who makes each input on the background display: the service, or else the display process.

use std::sync::Arc;

use phoned_proto::v1::{Channel, Key};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Point;
use phoned_wire::background::{Destination, DisplayKey, Keystroke, StartPlan};
use phoned_wire::frame::{self, Call, Failure, Outcome};

use super::BackgroundScreen;
use super::process::DisplayProcess;
use crate::device::android::companion::{self, Connection, accept};
use crate::device::android::input::{
    DROPS_GESTURES_FROM, by_companion, check_unstoppable, milliseconds, unless_declined,
};
use crate::device::android::{Android, settings_links, strokes};
use crate::device::permit::{SendCheck, window_changed};
use crate::device::{Focus, Gesture, Input, JudgedScreen, OpenDisplay, PhoneTime, TextInput, TextRoute, display_key};

/// Short enough that a lapse or a Pause stops a long text soon.
const TEXT_CHUNK_CHARS: usize = 60;

/// Sends what one permit is for.
pub struct Sender {
    pub process: Arc<DisplayProcess>,
    phone: Arc<Android>,
    service: Arc<Connection>,
    screen: JudgedScreen,
    check: SendCheck,
}

impl BackgroundScreen {
    /// Fails unless the permit names the display that is open now.
    pub(super) async fn sender(&self, check: SendCheck) -> Result<Sender> {
        let process = self.process()?;
        let screen = check.screen.clone().filter(|screen| screen.display == process.id()).ok_or_else(window_changed)?;
        Ok(Sender { process, phone: self.0.clone(), service: self.service().await?, screen, check })
    }
}

pub async fn plan_start(process: &DisplayProcess, input: &Input) -> Result<Option<StartPlan>> {
    let Some(destination) = destination(input)? else { return Ok(None) };
    let Outcome::Plan(plan) = process.call(Call::PlanStart(destination), None).await? else {
        return Err(companion::unexpected());
    };
    Ok(Some(plan))
}

/// `None` for an input that starts nothing.
fn destination(input: &Input) -> Result<Option<Destination>> {
    Ok(Some(match input.clone() {
        Input::Launch { app, fresh } => {
            Destination::Icon { package: app.package, activity: app.activity, profile: app.profile, fresh }
        }
        Input::OpenLink { url, package } => match settings_links::action(&url)? {
            Some(action) => Destination::Action { action, package: settings_links::PACKAGE.to_owned() },
            None => Destination::Link { url, package },
        },
        Input::Borrowing(start) => return destination(&start),
        _ => return Ok(None),
    }))
}

impl Sender {
    pub async fn send(&self, input: Input) -> Result<Channel> {
        let (call, at) = match &input {
            Input::Touch { gesture: Gesture { from, to, hold, travel }, may_be_sensitive, channel } => {
                let (hold_ms, move_ms) = (milliseconds(*hold), milliseconds(*travel));
                let call = Call::Gesture { from: *from, to: *to, hold_ms, move_ms };
                let is_dropped = *may_be_sensitive && self.service.welcome.api_level >= DROPS_GESTURES_FROM;
                if !is_dropped && *channel != Channel::Adb {
                    return self.by_service(call).await;
                }
                check_unstoppable(*hold + *travel)?;
                (call, Some(*from))
            }
            Input::Strokes { strokes, .. } => {
                return self.by_service(Call::Strokes { strokes: strokes::on_wire(strokes) }).await;
            }
            Input::View { view, action } => return self.phone.send_to_view(view, action, &self.check).await,
            Input::Key { key, focus } => {
                // A key event still reaches an editor that has no action for the service to ask for.
                if (*key, matches!(focus, Focus::Field)) == (Key::Enter, true)
                    && self.unless_declined(Call::EditorAction { hidden: None }, &[Failure::Unsupported]).await?
                {
                    return Ok(Channel::Companion);
                }
                (Call::Keys { keys: vec![Keystroke::Key(display_key(*key)?)] }, None)
            }
            // A force-stop would end the owner's own tasks of that app too.
            Input::Stop(app) => (Call::CloseApp { package: app.package.clone() }, None),
            Input::OpenTestScreen(_) => (Call::OpenTestScreen {}, None),
            Input::Launch { .. } | Input::OpenLink { .. } | Input::Borrowing(_) => {
                let destination = destination(&input)?.ok_or_else(|| Error::internal("nothing was to be started"))?;
                (Call::Start { destination, may_borrow: matches!(input, Input::Borrowing(_)) }, None)
            }
        };
        self.by_process(&self.screen, call, at, input.depends_on_window()).await.map(|()| Channel::Adb)
    }

    pub async fn type_text(&self, typing: TextInput) -> Result<Option<Channel>> {
        match (typing.route, &typing.focus) {
            (TextRoute::Keys, _) => self.type_keys(&typing).await.map(|()| Some(Channel::Adb)),
            // The input connection leads to the owner's field, and the service cannot see a hidden one.
            (TextRoute::InputConnection, _) | (TextRoute::Action, Focus::Hidden(_)) => Ok(None),
            (TextRoute::Action, _) => {
                let TextInput { field, text, append, .. } = typing;
                let call = Call::SetText { field, text, append, via: frame::TextRoute::Action, hidden: None };
                let is_typed = self.unless_declined(call, &[Failure::Unsupported, Failure::Rejected]).await?;
                Ok(is_typed.then_some(Channel::Companion))
            }
        }
    }

    async fn type_keys(&self, TextInput { old, text, append, .. }: &TextInput) -> Result<()> {
        // A line break would be the Enter key, which may send a message.
        if !text.chars().all(|character| matches!(character, ' '..='~')) {
            let message = "in the background this field takes only printable ASCII; nothing was typed";
            return Err(Error::invalid(message, "use plain letters and no line break, or work on the main screen"));
        }
        let preparing: &[_] = match append {
            _ if old.is_empty() => &[],
            true => &[DisplayKey::MoveToEnd],
            false => &[DisplayKey::SelectAll, DisplayKey::Backspace],
        };
        let pieces = text.as_bytes().chunks(TEXT_CHUNK_CHARS).map(|piece| String::from_utf8_lossy(piece).into_owned());
        let batches = [preparing.iter().copied().map(Keystroke::Key).collect()].into_iter();
        let batches = batches.chain(pieces.map(|piece| vec![Keystroke::Text(piece)])).filter(|keys| !keys.is_empty());
        let mut screen = self.screen.clone();
        for (index, keys) in batches.enumerate() {
            if index > 0 {
                screen.time = PhoneTime::received_now(self.service.tree(screen.display, true).await?.uptime_ms);
            }
            self.by_process(&screen, Call::Keys { keys }, None, true).await?;
        }
        Ok(())
    }

    async fn by_service(&self, call: Call) -> Result<Channel> {
        by_companion(&self.service, &self.check, call, true, accept).await.map(|_| Channel::Companion)
    }

    async fn unless_declined(&self, call: Call, declines: &[Failure]) -> Result<bool> {
        unless_declined(&self.service, &self.check, call, true, |code| declines.contains(&code)).await
    }

    /// The display process sees neither the windows nor the owner's controls, so the service checks those first.
    async fn by_process(&self, on: &JudgedScreen, call: Call, at: Option<Point>, needs_window: bool) -> Result<()> {
        let sending = async {
            let valid = Some(on.validity(needs_window));
            let checked = self.service.call_on(on.display, Call::Check { at }, valid).await.and_then(accept);
            // A check that got no answer has done nothing.
            checked.map_err(|error| match error.reason {
                Reason::PhoneUnresponsive => companion::unavailable(),
                _ => error,
            })?;
            self.process.call(call, valid).await.map(drop)
        };
        self.check.send(sending).await
    }
}
