//! Proves the chain on the companion's test screen, and times each channel.
//!
//! It is one action at the gate, so the lease, Pause and the policy hold for it, and nothing else is input meanwhile.

mod background;
mod controls;
mod inputs;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::v1::{ActionResult, Channel, Grade, RunSelfTestResponse, Trial};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Tree;
use phoned_wire::frame::PACKAGE;
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::device::{Input, TestRig};
use crate::gate::{Driver, Reply, ScreenAction};
use crate::privacy::Snapshot;

/// How long the phone gets to show the effect of one input.
const PATIENCE: Duration = Duration::from_secs(8);
const READS: usize = 20;
/// The channels that read and send events.
const SOURCES: [Channel; 2] = [Channel::Companion, Channel::ShellReader];
/// Stands for the daemon's own gate, with whichever channel that chooses.
const GATE: Channel = Channel::Unspecified;

pub struct SelfTest {
    pub results: mpsc::Sender<Result<RunSelfTestResponse>>,
    pub resume_patience: Duration,
}

/// The test, with the channels that it found.
struct Bench<'a> {
    test: &'a SelfTest,
    driver: &'a Driver<'a>,
    rig: Box<dyn TestRig>,
}

#[async_trait]
impl ScreenAction for SelfTest {
    fn intent(&self) -> String {
        "run the self-test".to_owned()
    }

    async fn run(&self, driver: &Driver<'_>) -> Result<Reply> {
        driver.view().check_not_background("the self-test")?;
        let bench = Bench { test: self, driver, rig: driver.device().test_rig().await? };
        let outcome = bench.run().await;
        // On the phone, the terminal with the results is behind the test screen.
        bench.rig.close().await;
        let result = ActionResult { summary: "ran the self-test".to_owned(), ..ActionResult::default() };
        outcome.map(|()| Reply { result, ..Reply::default() })
    }
}

impl Bench<'_> {
    async fn run(&self) -> Result<()> {
        self.driver.view().check_app(PACKAGE)?;
        self.driver.tell_owner("Keep your hands off the phone until this asks for Resume.");
        self.open().await?;
        self.reads().await?;
        self.taps().await?;
        self.events().await?;
        self.texts().await?;
        self.background().await?;
        self.banner().await?;
        self.pause().await
    }

    async fn open(&self) -> Result<()> {
        let before = self.driver.look_to_leave().await?;
        self.driver.send(&before, Input::OpenTestScreen(Channel::Unspecified)).await?;
        self.driver.settle_on(PATIENCE, |screen| inputs::count(screen.tree()) == Some(0)).await?;
        self.look().await.map(drop)
    }

    /// A fresh read, if the test screen is still in front.
    async fn look(&self) -> Result<Arc<Snapshot>> {
        let snapshot = self.driver.look().await.map_err(as_screen_left)?;
        let is_in_front = snapshot.screen.package() == PACKAGE && inputs::count(snapshot.screen.tree()).is_some();
        if is_in_front { Ok(snapshot) } else { Err(screen_left()) }
    }

    async fn reads(&self) -> Result<()> {
        for channel in SOURCES {
            let read = |_| async move {
                let started = Instant::now();
                inputs::count(&self.read(channel).await?)
                    .map(|_| started.elapsed())
                    .ok_or_else(|| failed("it lacks the test screen"))
            };
            self.time("read", channel, "the whole tree", READS, read).await?;
        }
        self.skip("read", Channel::Adb, "a dump would unbind the companion").await?;
        let look = |_| async {
            let started = Instant::now();
            self.look().await.map(|_| started.elapsed())
        };
        self.time("read", GATE, "with masking, compaction and refs", READS, look).await?;
        let command = |_| async {
            let started = Instant::now();
            self.rig.run_empty_command().await.map(|()| started.elapsed())
        };
        self.time("command", Channel::Adb, "a shell that does nothing", READS, command).await
    }

    async fn read(&self, channel: Channel) -> Result<Tree> {
        self.driver.view().open(self.rig.read(channel).await?)
    }

    /// Reports the times of `runs` samples, or the first failure, or why the channel is missing.
    async fn time<F: Future<Output = Result<Duration>>>(
        &self,
        step: &str,
        channel: Channel,
        what: &str,
        runs: usize,
        sample: impl Fn(usize) -> F,
    ) -> Result<()> {
        if let Some(why) = self.rig.missing(channel) {
            return self.skip(step, channel, why).await;
        }
        let mut times = Vec::new();
        for run in 0..runs {
            match sample(run).await {
                Ok(time) => times.push(time),
                Err(error) => return self.judge(step, channel, what, Err(error)).await,
            }
        }
        times.sort();
        let millis = |time: Option<&Duration>| time.map_or(0.0, |time| time.as_micros() as f64 / 1000.0);
        let (median_ms, slowest_ms) = (millis(times.get(runs / 2)), millis(times.last()));
        self.report(Trial { samples: runs as u32, median_ms, slowest_ms, ..trial(step, channel, Grade::Ok, what) })
            .await
    }

    /// A failure is reported and the test goes on, unless it is the owner who has stepped in.
    async fn judge(&self, step: &str, channel: Channel, what: &str, outcome: Result<()>) -> Result<()> {
        use Reason::{LeaseLost, OwnerActive, OwnerSpoke, Paused, PhoneLocked, ScreenChanged, ScreenOff};
        match outcome.map_err(as_screen_left) {
            Ok(()) => self.report(trial(step, channel, Grade::Ok, what)).await,
            Err(error)
                if matches!(
                    error.reason,
                    LeaseLost | OwnerActive | OwnerSpoke | Paused | PhoneLocked | ScreenChanged | ScreenOff
                ) =>
            {
                Err(error)
            }
            Err(error) => self.report(trial(step, channel, Grade::Fail, &format!("{error}; {}", error.hint))).await,
        }
    }

    async fn skip(&self, step: &str, channel: Channel, why: &str) -> Result<()> {
        self.report(trial(step, channel, Grade::Skipped, why)).await
    }

    async fn report(&self, trial: Trial) -> Result<()> {
        self.send(RunSelfTestResponse { trial: Some(trial), ..RunSelfTestResponse::default() }).await
    }

    /// Fails once the caller has gone, so that no phone is paused for nobody.
    async fn send(&self, message: RunSelfTestResponse) -> Result<()> {
        self.test.results.send(Ok(message)).await.map_err(|_| Error::invalid("the caller went away", "run it again"))
    }
}

fn trial(step: &str, channel: Channel, grade: Grade, detail: &str) -> Trial {
    let (step, detail) = (step.to_owned(), detail.to_owned());
    Trial { step, channel: channel.into(), grade: grade.into(), detail, ..Trial::default() }
}

fn failed(message: &str) -> Error {
    Error::new(Reason::PhoneFailed, message, "report it with this table")
}

fn screen_left() -> Error {
    Error::new(Reason::ScreenChanged, "the test screen is not in front", "leave the phone alone, and run it again")
}

/// Every other app is denied to the test, and is not to be named in its report.
fn as_screen_left(error: Error) -> Error {
    if error.reason == Reason::AppDenied { screen_left() } else { error }
}
