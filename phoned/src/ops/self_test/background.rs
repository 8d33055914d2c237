//! The background display: a second test screen is worked there, while the first one has the keyboard up and stands for
//! an owner who is typing.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use phoned_proto::v1::{ActionResult, Channel, Grade, Key, Overlay, RunSelfTestResponse};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::doctor::{TEST_BUTTON, TEST_FIELD};
use phoned_wire::{Flags, Tree};
use tokio::sync::mpsc;

use super::inputs::{ASCII, UNICODE, count, item, node};
use super::{Bench, GATE, PATIENCE, failed, trial};
use crate::device::{Gesture, Input, TextRoute};
use crate::gate::{Aim, Driver, Reply, ScreenAction, Text};
use crate::ops::typing::{self, Typing};
use crate::ops::{keys, touch};
use crate::privacy::Snapshot;

const DISPLAY: &str = "background display";
const KEYBOARD: &str = "owner's keyboard";
const POLL: Duration = Duration::from_millis(30);

/// What an owner who is typing would notice a change in.
#[derive(PartialEq)]
struct Typist {
    has_keyboard: bool,
    window: Option<i32>,
    /// What the field holds, if it has focus.
    text: Option<String>,
    taps: Option<u32>,
}

impl Typist {
    fn of(tree: &Tree) -> Self {
        let text = node(tree, TEST_FIELD).filter(|field| field.is(Flags::FOCUSED)).map(|field| field.text.clone());
        Self { has_keyboard: tree.keyboard().is_some(), window: tree.focused_window(), text, taps: count(tree) }
    }

    fn check_same(&self, now: &Self) -> Result<()> {
        let what = match () {
            () if self == now => return Ok(()),
            () if self.has_keyboard != now.has_keyboard => "the keyboard went down",
            () if self.window != now.window || now.text.is_none() => "the focus moved",
            () => "an input landed",
        };
        let hint = "unless a finger did that, do not use --background on this phone, and report it";
        Err(Error::new(Reason::PhoneFailed, format!("{what} on the main screen"), hint))
    }
}

impl Bench<'_> {
    /// It follows the tests of text, which leave the keyboard up.
    pub(super) async fn background(&self) -> Result<()> {
        let before = Typist::of(&self.read(Channel::Companion).await?);
        let look = async || before.check_same(&Typist::of(&self.read(Channel::Companion).await?));
        let mut working = std::pin::pin!(self.driver.in_background(Work(self.test.results.clone())));
        let (mut reads, mut undisturbed) = (0, Ok(()));
        let watching = async {
            while undisturbed.is_ok() {
                (reads, undisturbed) = (reads + 1, look().await);
                tokio::time::sleep(POLL).await;
            }
        };
        let worked = tokio::select! {
            worked = &mut working => worked,
            () = watching => working.await,
        };
        match worked {
            Err(error) if matches!(error.reason, Reason::BackgroundUnavailable | Reason::Queued) => {
                return self.skip(DISPLAY, GATE, &error.message).await;
            }
            worked => self.judge(DISPLAY, GATE, "made with all of its flags, worked and removed", worked).await?,
        }
        match undisturbed.and(look().await) {
            Ok(()) if !before.has_keyboard => self.skip(KEYBOARD, GATE, "none came up; unplug any real one").await,
            kept => {
                let what = format!("it stayed up on an untouched field, in {} reads of the main screen", reads + 1);
                self.judge(KEYBOARD, GATE, &what, kept).await
            }
        }
    }
}

/// One input by each way to the background display. It ends at the first that fails.
struct Work(mpsc::Sender<Result<RunSelfTestResponse>>);

#[async_trait]
impl ScreenAction for Work {
    fn intent(&self) -> String {
        "test the background display".to_owned()
    }

    async fn run(&self, driver: &Driver<'_>) -> Result<Reply> {
        let shows = async |otherwise: &str, holds: &(dyn Fn(&Tree) -> bool + Sync)| -> Result<Arc<Snapshot>> {
            let seen = driver.settle_on(PATIENCE, |screen| holds(screen.tree())).await?.snapshot;
            if holds(seen.screen.tree()) { Ok(seen) } else { Err(failed(otherwise)) }
        };
        let holds = |text| move |tree: &Tree| node(tree, TEST_FIELD).is_some_and(|field| field.text == text);
        let aim = |on: &Snapshot, id| item(on, id).map(|item| Aim::Ref(item.element.r#ref));

        driver.send(&*driver.look_to_leave().await?, Input::OpenTestScreen(Channel::Unspecified)).await?;
        let seen = shows("the test screen did not come up there", &|tree| count(tree) == Some(0)).await?;

        touch::press(driver, &aim(&seen, TEST_BUTTON)?, Gesture::TAP_HOLD).await?;
        let seen = shows("the service's tap was not counted", &|tree| count(tree) == Some(1)).await?;
        self.passed("background tap", Channel::Companion, "it was counted there").await;

        let gesture = Gesture::press(item(&seen, TEST_BUTTON)?.bounds().center(), Gesture::TAP_HOLD);
        driver.send(&seen, Input::Touch { gesture, may_be_sensitive: false, channel: Channel::Adb }).await?;
        let seen = shows("the display process's tap was not counted", &|tree| count(tree) == Some(2)).await?;
        self.passed("background tap", Channel::Adb, "it was counted there").await;

        let field = Some(aim(&seen, TEST_FIELD)?);
        typing::type_text(driver, &Typing { text: UNICODE.to_owned(), field, append: false, submit: false }).await?;
        let seen = shows("the field holds something else than was set", &holds(UNICODE)).await?;
        self.passed("background text", Channel::Companion, "by the set-text action").await;

        let text = Text { text: ASCII, secrets: &BTreeSet::new(), append: false };
        driver.type_text(&seen, Some(item(&seen, TEST_FIELD)?), text, TextRoute::Keys).await?;
        shows("the field holds something else than was typed", &holds(ASCII)).await?;
        self.passed("background text", Channel::Adb, "by keys").await;

        driver.view().screenshot(Overlay::Unspecified, None, 0).await?;
        self.passed("background picture", Channel::Companion, "a screenshot of that display").await;

        keys::press(driver, Key::Back).await?;
        shows("back did not close the test screen there", &|tree| count(tree).is_none()).await?;
        self.passed("background back", Channel::Adb, "it closed the test screen there").await;

        let result = ActionResult { summary: "tested the background display".to_owned(), ..ActionResult::default() };
        Ok(Reply { result, ..Reply::default() })
    }
}

impl Work {
    async fn passed(&self, step: &str, channel: Channel, what: &str) {
        let trial = Some(trial(step, channel, Grade::Ok, what));
        // The rest of the self-test ends when its caller has gone.
        let _ = self.0.send(Ok(RunSelfTestResponse { trial, ..RunSelfTestResponse::default() })).await;
    }
}
