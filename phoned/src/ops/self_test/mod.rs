//! Proves the chain on the companion's test screen, and times each channel.
//!
//! It is one action at the gate, so the lease, Pause and the policy hold for it, and nothing else is input meanwhile.

mod controls;
mod inputs;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use phoned_policy::Act;
use phoned_proto::v1::{ActionResult, Channel, Grade, RunSelfTestResponse, Trial};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::frame::{Call, PACKAGE};
use tokio::sync::mpsc;
use tokio::time::Instant;

use crate::gate::{self, Deed, Reply, Turn};
use crate::observe::Snapshot;
use crate::phone::HIDES_VIEWS_FROM;
use crate::phone::adb::Link;
use crate::phone::companion::Connection;

/// How long the phone gets to show the effect of one input.
const PATIENCE: Duration = Duration::from_secs(8);
const READS: usize = 20;
const NO_ADB: &str = "adb is not connected";
/// Stands for the daemon's own gate, with whichever channel that chooses.
const GATE: Channel = Channel::Unspecified;

pub struct SelfTest {
    pub results: mpsc::Sender<RunSelfTestResponse>,
    pub resume_patience: Duration,
}

/// The test, with the channels that it found.
struct Bench<'a> {
    test: &'a SelfTest,
    turn: &'a Turn,
    service: Arc<Connection>,
    adb: Result<Arc<Link>, &'static str>,
    reader: Result<Arc<Connection>, &'static str>,
}

impl gate::Action for SelfTest {
    fn intent(&self) -> String {
        "run the self-test".to_owned()
    }

    fn run<'a>(&'a self, turn: &'a Turn) -> BoxFuture<'a, Result<Reply>> {
        async move {
            let bench = Bench::set_up(self, turn).await?;
            let outcome = bench.run().await;
            // On the phone, the terminal with the results is behind it.
            let _ = bench.service.ask(Call::CloseTestScreen {}).await;
            let result = ActionResult { summary: "ran the self-test".to_owned(), ..ActionResult::default() };
            outcome.map(|()| Reply { result, verified: false })
        }
        .boxed()
    }
}

impl<'a> Bench<'a> {
    async fn set_up(test: &'a SelfTest, turn: &'a Turn) -> Result<Self> {
        let phone = turn.phone();
        let service = phone.service().await?.ok_or_else(|| {
            Error::new(Reason::CompanionRequired, "the test screen is the companion's", "run `phonectl setup`")
        })?;
        let adb = phone.adb.link().await.map_err(|_| NO_ADB);
        let reader = match &adb {
            _ if service.welcome.api_level < HIDES_VIEWS_FROM => Err("it is not used before Android 14"),
            Ok(link) => phone.reader.get(link).await.ok_or("it does not start"),
            Err(why) => Err(*why),
        };
        Ok(Self { test, turn, service, adb, reader })
    }

    async fn run(&self) -> Result<()> {
        self.turn.viewer.check_app(PACKAGE)?;
        self.turn.tell_owner("Keep your hands off the phone until this asks for Resume.");
        self.open().await?;
        self.reads().await?;
        self.taps().await?;
        self.events().await?;
        self.texts().await?;
        self.banner().await?;
        self.pause().await
    }

    async fn open(&self) -> Result<()> {
        let before = self.turn.look_to_leave().await?;
        let permit = self.turn.permit(&before, &Deed::new(Act::Leave, "open the test screen"))?;
        permit.send(self.service.ask(Call::OpenTestScreen {})).await?;
        self.turn.settle_on(PATIENCE, |screen| inputs::count(screen.tree()) == Some(0)).await?;
        self.look().await.map(drop)
    }

    /// A fresh read, if the test screen is still in front.
    async fn look(&self) -> Result<Arc<Snapshot>> {
        let snapshot = self.turn.look().await.map_err(as_screen_left)?;
        let is_in_front = snapshot.screen.package() == PACKAGE && inputs::count(snapshot.screen.tree()).is_some();
        if is_in_front { Ok(snapshot) } else { Err(screen_left()) }
    }

    async fn reads(&self) -> Result<()> {
        for (channel, source) in self.sources() {
            let read = |source: &'_ Arc<Connection>| {
                let source = source.clone();
                async move {
                    let started = Instant::now();
                    let tree = source.read().await?;
                    inputs::count(&tree).map(|_| started.elapsed()).ok_or_else(|| failed("it lacks the test screen"))
                }
            };
            match source {
                Ok(source) => self.time("read", channel, "the whole tree", READS, |_| read(source)).await?,
                Err(why) => self.skip("read", channel, why).await?,
            }
        }
        self.skip("read", Channel::Adb, "a dump would unbind the companion").await?;
        let look = |_| async {
            let started = Instant::now();
            self.look().await.map(|_| started.elapsed())
        };
        self.time("read", GATE, "with masking, compaction and refs", READS, look).await?;
        let Ok(link) = &self.adb else { return self.skip("command", Channel::Adb, NO_ADB).await };
        let command = |_| async {
            let started = Instant::now();
            link.run("true").await.map(|_| started.elapsed())
        };
        self.time("command", Channel::Adb, "a shell that does nothing", READS, command).await
    }

    /// The two channels that read and send events.
    fn sources(&self) -> [(Channel, Result<&Arc<Connection>, &'static str>); 2] {
        [(Channel::Companion, Ok(&self.service)), (Channel::ShellReader, self.reader.as_ref().map_err(|why| *why))]
    }

    /// Reports the times of `runs` samples, or the first failure.
    async fn time<F: Future<Output = Result<Duration>>>(
        &self,
        step: &str,
        channel: Channel,
        what: &str,
        runs: usize,
        sample: impl Fn(usize) -> F,
    ) -> Result<()> {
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
        use Reason::{LeaseLost, OwnerActive, Paused, PhoneLocked, ScreenChanged, ScreenOff};
        match outcome.map_err(as_screen_left) {
            Ok(()) => self.report(trial(step, channel, Grade::Ok, what)).await,
            Err(error)
                if matches!(
                    error.reason,
                    LeaseLost | OwnerActive | Paused | PhoneLocked | ScreenChanged | ScreenOff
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
        self.test.results.send(message).await.map_err(|_| Error::invalid("the caller went away", "run it again"))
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
