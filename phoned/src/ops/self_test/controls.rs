//! The owner's controls: the banner takes no agent's touch, Pause stops input, and only a finger resumes.

use phoned_policy::Act;
use phoned_proto::v1::{Channel, Grade, RunSelfTestResponse};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Point;
use tokio::time::Instant;

use super::{Bench, GATE, failed, trial};
use crate::gate::{Aim, Deed, PauseDrill};
use crate::ops::touch;
use crate::phone::Gesture;

const PRESS_RESUME: &str = "Now press Resume on the phone, with a finger.";
/// Inside the banner's padding, where there is no button.
const EDGE: i32 = 3;

impl Bench<'_> {
    pub(super) async fn banner(&self) -> Result<()> {
        let (step, snapshot) = ("banner refusal", self.look().await?);
        let Some(banner) = snapshot.screen.tree().overlay.first() else {
            return self.judge(step, Channel::Companion, "", Err(failed("the banner is not on the screen"))).await;
        };
        let point = Point::new(banner.left + EDGE, banner.center().y);
        let at_gate = touch::press(self.turn, &Aim::Point(point), Gesture::TAP_HOLD).await;
        self.judge(step, GATE, "a tap on it is refused", refused(at_gate, Reason::OnBanner)).await?;

        let permit = self.turn.permit(&snapshot, &Deed::new(Act::Key, "try the banner's edge"))?;
        let sent = self.turn.phone().touch(&permit, Gesture::press(point, Gesture::TAP_HOLD), false).await;
        self.judge(step, Channel::Companion, "a gesture on it is refused", refused(sent, Reason::OnBanner)).await
    }

    pub(super) async fn pause(&self) -> Result<()> {
        // So that a tap which missed Resume would land on the test screen.
        self.look().await?;
        let started = Instant::now();
        let drill = self.turn.start_pause_drill(&self.service).await?;
        let took = started.elapsed();
        let at_gate = refused(self.turn.look().await, Reason::Paused);
        self.judge("Pause", GATE, "actions are refused", at_gate).await?;
        let is_refused = drill.companion_refuses_input().await?;
        let stored =
            |_| async move { is_refused.then_some(took).ok_or_else(|| failed("it took an input all the same")) };
        self.time("Pause", Channel::Companion, "until it is stored; input is refused", 1, stored).await?;

        let step = "injected Resume";
        match &self.adb {
            Ok(link) => {
                let injected = drill.inject_tap_on_resume(link).await;
                self.judge(step, Channel::Adb, "the tap reached the button, and was ignored", injected).await?;
            }
            Err(why) => self.skip(step, Channel::Adb, why).await?,
        }
        self.await_owner(&drill).await
    }

    async fn await_owner(&self, drill: &PauseDrill<'_>) -> Result<()> {
        self.turn.tell_owner(PRESS_RESUME);
        self.send(RunSelfTestResponse { prompt: PRESS_RESUME.to_owned(), trial: None }).await?;
        let patience = self.test.resume_patience;
        let is_resumed = tokio::select! {
            is_resumed = drill.owner_resumes(patience) => is_resumed?,
            () = self.test.results.closed() => false,
        };
        self.turn.tell_owner("");
        let still_paused = format!(
            "nobody resumed within {} s, so the phone is still paused; press Resume, or run `phonectl --owner resume`",
            patience.as_secs()
        );
        let (grade, detail) = if is_resumed { (Grade::Ok, "the owner resumed") } else { (Grade::Fail, &*still_paused) };
        self.report(trial("owner's Resume", Channel::Companion, grade, detail)).await
    }
}

fn refused<T>(outcome: Result<T>, wanted: Reason) -> Result<()> {
    match outcome {
        Ok(_) => Err(failed("it was let through")),
        Err(Error { reason, .. }) if reason == wanted => Ok(()),
        Err(error) => Err(error),
    }
}
