//! The only inputs that are not judged: those that the self-test makes to see the phone refuse them.
//!
//! Invariants: the caller chooses no point; an input during a Pause is made only under one that the test set itself; and
//! the test never resumes.

use std::time::Duration;

use phoned_proto::v1::Channel;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Point;
use phoned_wire::doctor::ResumeButton;
use phoned_wire::frame::PACKAGE;
use tokio::time::{Instant, sleep, timeout};

use super::run::Sending;
use super::{Driver, Request, ScreenAction};
use crate::device::{DisplayId, Gesture, Input, TestRig};
use crate::lease::LeaseRequest;
use crate::owner::Control;
use crate::privacy::Snapshot;
use crate::store::{Agent, Record};

const PATIENCE: Duration = Duration::from_secs(8);
/// Longer than any countdown.
const TURN_PATIENCE: Duration = Duration::from_secs(90);
const POLL: Duration = Duration::from_millis(50);
/// Inside the banner's padding, where there is no button.
const EDGE: i32 = 3;

pub struct PauseTest<'a>(&'a Driver<'a>);

fn tap(point: Point, channel: Channel) -> Input {
    Input::Touch { gesture: Gesture::press(point, Gesture::TAP_HOLD), may_be_sensitive: false, channel }
}

impl Driver<'_> {
    /// Shows `text` on the banner.
    pub fn tell_owner(&self, text: &str) {
        self.call.notice(|notices| notices.message = text.to_owned());
    }

    /// Sends a tap at the banner's edge past the gate's own check of that, and gives the point and the phone's answer.
    pub async fn tap_banner(&self, on: &Snapshot) -> Option<(Point, Result<Channel>)> {
        let point = on.screen.tree().overlay.first().map(|banner| Point::new(banner.left + EDGE, banner.center().y))?;
        Some((point, self.deliver(on, tap(point, Channel::Unspecified), Sending::Input, None).await))
    }

    /// Pauses the phone, as any driver may. It fails if the owner has paused it first.
    pub async fn start_pause_test(&self) -> Result<PauseTest<'_>> {
        self.call.pause()?;
        self.run.gate.overlay.copy_pause(true).await.map(|_| PauseTest(self))
    }
}

impl Driver<'_> {
    /// Runs `action` on the background display, through the whole gate, as a second agent with a lease of its own. It
    /// ends once that display has gone again.
    pub async fn in_background(&self, action: impl ScreenAction) -> Result<()> {
        let (gate, view) = (&self.run.gate, self.view());
        let agent = Agent { name: format!("{} (background)", self.call.agent.name), ..self.call.agent.clone() };
        let second = SecondAgent { control: &gate.control, agent: &agent };
        gate.device.check_background().await?;
        if gate.control.sharing().background_holder.is_some() {
            return Err(Error::new(Reason::Queued, "another agent has the background display", "run it again later"));
        }
        let request = LeaseRequest { note: "The self-test".to_owned(), ..LeaseRequest::default() };
        let lease = gate.control.acquire(DisplayId::BACKGROUND, &agent, request, TURN_PATIENCE).await?.lease.id;
        let view = gate.view(view.token.clone(), agent.clone(), &lease, true).only(PACKAGE);
        let outcome = gate.perform(Request::once(view, lease), action).await;
        drop(second);
        gate.control.background_tidy().await;
        outcome.map(drop)
    }
}

/// Gives up the background display, or the place in its queue, however the test ends.
struct SecondAgent<'a> {
    control: &'a Control,
    agent: &'a Agent,
}

impl Drop for SecondAgent<'_> {
    fn drop(&mut self) {
        self.control.release(self.agent, "", "", "");
    }
}

impl PauseTest<'_> {
    /// Sends the one input that would do no harm if the phone took it.
    pub async fn phone_refuses_input(&self) -> Result<bool> {
        let screen = self.0.reader.fresh_or_blind().await?;
        match self.0.deliver(&screen, Input::OpenTestScreen(Channel::Companion), Sending::DuringPause, None).await {
            Err(error) if error.reason == Reason::Paused => Ok(true),
            sent => sent.map(|_| false),
        }
    }

    /// Succeeds if an injected tap reaches Resume and is ignored. If it is taken for a finger, pauses again.
    pub async fn inject_tap_on_resume(&self, rig: &dyn TestRig) -> Result<()> {
        let failed = |message: &str, hint: &str| Error::new(Reason::PhoneFailed, message, hint);
        let again = "keep your hands off the phone, and run it again";
        let Some(before) = self.unless_stopped(resume_button(rig, |button| button.armed)).await? else {
            return Err(failed("Resume did not come up, or was pressed too soon", again));
        };
        // A tap that misses Resume must land on the test screen.
        let screen = self.0.reader.fresh_or_blind().await?;
        self.0.view().check_apps_on(&screen.screen)?;
        let outcome = async {
            self.0.deliver(&screen, tap(before.bounds.center(), Channel::Adb), Sending::DuringPause, None).await?;
            resume_button(rig, |button| button.ignored > before.ignored || button.bounds.is_empty()).await
        };
        match outcome.await {
            Ok(Some(after)) if after.ignored > before.ignored => Ok(()),
            Ok(Some(_)) => {
                // The daemon hears of it a moment later, and that must not undo the new Pause.
                let _ = timeout(PATIENCE, self.0.call.resumed()).await;
                self.pause_again().await?;
                let hint = "unless a finger pressed it, do not rely on Pause on this phone, and report it";
                Err(failed("the phone resumed, and has been paused again", hint))
            }
            Ok(None) => Err(failed("the tap did not reach Resume, so nothing is proved", again)),
            // The tap may have landed all the same.
            Err(error) => self.pause_again().await.and(Err(error)),
        }
    }

    /// Whether the owner resumes within `patience`.
    pub async fn owner_resumes(&self, patience: Duration) -> Result<bool> {
        self.unless_stopped(async { Ok(timeout(patience, self.0.call.resumed()).await.is_ok()) }).await
    }

    async fn pause_again(&self) -> Result<()> {
        self.0.run.gate.overlay.pause(Record::paused_by(&self.0.call.agent)).await
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            error = self.0.call.lost() => Err(error),
            outcome = work => outcome,
        }
    }
}

/// The button, once `holds` is true of it.
async fn resume_button(rig: &dyn TestRig, holds: impl Fn(&ResumeButton) -> bool) -> Result<Option<ResumeButton>> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        match rig.resume_button().await? {
            button if holds(&button) => return Ok(Some(button)),
            _ => sleep(POLL).await,
        }
    }
    Ok(None)
}
