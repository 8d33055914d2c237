//! The self-test's Pause. It makes the only inputs that have no permit: those that are meant to be refused.
//!
//! Invariants: it runs only under a Pause that it set itself, the caller chooses no point, and it never resumes.

use std::time::Duration;

use phoned_proto::{Error, Reason, Result};
use phoned_wire::doctor::ResumeButton;
use phoned_wire::frame::{Call, Failure, Outcome};
use tokio::time::{Instant, sleep, timeout};

use super::Turn;
use crate::phone::Gesture;
use crate::phone::adb::{Link, input};
use crate::phone::companion::{self, Connection};

const PATIENCE: Duration = Duration::from_secs(8);
const POLL: Duration = Duration::from_millis(50);

pub struct PauseDrill<'a> {
    turn: &'a Turn,
    service: &'a Connection,
}

impl Turn {
    /// Shows `text` on the banner.
    pub fn tell_owner(&self, text: &str) {
        self.call.notice(|notices| &mut notices.message, text.to_owned());
    }

    /// Pauses the phone, as any driver may. It fails if the owner has paused it first.
    pub async fn start_pause_drill<'a>(&'a self, service: &'a Connection) -> Result<PauseDrill<'a>> {
        self.call.pause()?;
        self.presence.set_paused(true).await?;
        Ok(PauseDrill { turn: self, service })
    }
}

impl PauseDrill<'_> {
    /// Asks the companion for the one input that would do no harm if it were taken.
    pub async fn companion_refuses_input(&self) -> Result<bool> {
        Ok(matches!(self.service.call(Call::OpenTestScreen {}).await?, Outcome::Failed { code: Failure::Paused, .. }))
    }

    /// Succeeds if an injected tap reaches Resume and is ignored. If it is taken for a finger, pauses again.
    pub async fn inject_tap_on_resume(&self, link: &Link) -> Result<()> {
        let failed = |message: &str, hint: &str| Error::new(Reason::PhoneFailed, message, hint);
        let again = "keep your hands off the phone, and run it again";
        let Some(before) = self.unless_stopped(self.resume_once(|button| button.armed)).await? else {
            return Err(failed("Resume did not come up, or was pressed too soon", again));
        };
        // A tap that misses Resume must land on the test screen.
        let screen = self.turn.observer.fresh_or_blind().await?;
        self.turn.viewer.check_screen(&screen.screen)?;
        self.unless_stopped(async { Ok(()) }).await?;
        let outcome = async {
            input::send(link, &input::gesture(Gesture::press(before.bounds.center(), Gesture::TAP_HOLD))).await?;
            self.resume_once(|button| button.ignored > before.ignored || button.bounds.is_empty()).await
        };
        match outcome.await {
            Ok(Some(after)) if after.ignored > before.ignored => Ok(()),
            Ok(Some(_)) => {
                // The daemon hears of it a moment later, and that must not undo the new Pause.
                let _ = timeout(PATIENCE, self.turn.call.resumed()).await;
                self.pause_again().await?;
                let hint = "unless a finger pressed it, do not rely on Pause on this phone, and report it";
                Err(failed("the phone resumed, and has been paused again", hint))
            }
            Ok(None) => Err(failed("the tap did not reach Resume, so nothing is proved", again)),
            // The tap may have landed all the same.
            Err(error) => self.pause_again().await.and(Err(error)),
        }
    }

    async fn pause_again(&self) -> Result<()> {
        let _ = self.turn.call.pause();
        self.turn.presence.set_paused(true).await.map(drop)
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            error = self.turn.call.lost() => Err(error),
            outcome = work => outcome,
        }
    }

    async fn resume_once(&self, holds: impl Fn(&ResumeButton) -> bool) -> Result<Option<ResumeButton>> {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            match self.service.ask(Call::DescribeResume {}).await? {
                Outcome::Resume(button) if holds(&button) => return Ok(Some(button)),
                Outcome::Resume(_) => sleep(POLL).await,
                _ => return Err(companion::unexpected()),
            }
        }
        Ok(None)
    }

    /// Whether the owner resumes within `patience`.
    pub async fn owner_resumes(&self, patience: Duration) -> Result<bool> {
        self.unless_stopped(async { Ok(timeout(patience, self.turn.call.resumed()).await.is_ok()) }).await
    }
}
