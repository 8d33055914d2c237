//! The owner's controls: the banner takes no agent's touch, Pause stops input, and only a finger resumes.

use phoned_proto::v1::{Channel, Grade, RunSelfTestResponse};
use phoned_proto::{Error, Reason, Result};
use tokio::time::Instant;

use super::{Bench, GATE, failed, trial};
use crate::device::Gesture;
use crate::gate::{Aim, PauseTest};
use crate::ops::touch;

const PRESS_RESUME: &str = "Now press Resume on the phone, with a finger.";

impl Bench<'_> {
    pub(super) async fn banner(&self) -> Result<()> {
        let (step, snapshot) = ("banner refusal", self.look().await?);
        let Some((point, sent)) = self.driver.tap_banner(&snapshot).await else {
            return self.judge(step, Channel::Companion, "", Err(failed("the banner is not on the screen"))).await;
        };
        let at_gate = touch::press(self.driver, &Aim::Point(point), Gesture::TAP_HOLD).await;
        self.judge(step, GATE, "a tap on it is refused", refused(at_gate, Reason::OnBanner)).await?;

        self.judge(step, Channel::Companion, "a gesture on it is refused", refused(sent, Reason::OnBanner)).await
    }

    pub(super) async fn pause(&self) -> Result<()> {
        // So that a tap which missed Resume would land on the test screen.
        self.look().await?;
        let started = Instant::now();
        let pause = self.driver.start_pause_test().await?;
        let took = started.elapsed();
        let at_gate = refused(self.driver.look().await, Reason::Paused);
        self.judge("Pause", GATE, "actions are refused", at_gate).await?;
        let is_refused = pause.phone_refuses_input().await?;
        let stored =
            |_| async move { is_refused.then_some(took).ok_or_else(|| failed("it took an input all the same")) };
        self.time("Pause", Channel::Companion, "until it is stored; input is refused", 1, stored).await?;

        let step = "injected Resume";
        match self.rig.missing(Channel::Adb) {
            None => {
                let injected = pause.inject_tap_on_resume(&*self.rig).await;
                self.judge(step, Channel::Adb, "the tap reached the button, and was ignored", injected).await?;
            }
            Some(why) => self.skip(step, Channel::Adb, why).await?,
        }
        self.await_owner(&pause).await
    }

    async fn await_owner(&self, pause: &PauseTest<'_>) -> Result<()> {
        self.driver.tell_owner(PRESS_RESUME);
        self.send(RunSelfTestResponse { prompt: PRESS_RESUME.to_owned(), trial: None }).await?;
        let patience = self.test.resume_patience;
        let is_resumed = tokio::select! {
            is_resumed = pause.owner_resumes(patience) => is_resumed?,
            () = self.test.results.closed() => false,
        };
        self.driver.tell_owner("");
        let still_paused = format!(
            "nobody resumed within {} s, so the phone is still paused; press Resume on the phone",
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
