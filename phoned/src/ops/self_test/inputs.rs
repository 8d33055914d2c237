//! Taps, the events that they cause, and text. Each counts only once a read shows its effect.

use std::collections::BTreeSet;
use std::time::Duration;

use phoned_proto::Result;
use phoned_proto::v1::Channel;
use phoned_wire::doctor::{TEST_BUTTON, TEST_COUNT, TEST_FIELD};
use phoned_wire::frame::PACKAGE;
use phoned_wire::{Node, Rect, Tree};
use tokio::time::{Instant, sleep, timeout};

use super::{Bench, GATE, PATIENCE, SOURCES, failed, screen_left};
use crate::device::{Gesture, Input, TextRoute};
use crate::gate::{Aim, Text};
use crate::ops::touch;
use crate::ops::typing::{self, Typing};
use crate::privacy::Snapshot;
use crate::screen::Item;

const RUNS: usize = 5;
const POLL: Duration = Duration::from_millis(5);
/// Longer than Android holds an event back, so that none of an earlier input is taken for the next one's.
const QUIET: Duration = Duration::from_millis(250);
/// A combining script, a right-to-left one, and an emoji beyond the basic plane.
pub(super) const UNICODE: &str = "é नमस्ते שלום 👍🏽";
pub(super) const ASCII: &str = "it's 100%s $(so)";

pub(super) fn node<'a>(tree: &'a Tree, id: &str) -> Option<&'a Node> {
    let own_windows = tree.windows.iter().filter(|window| window.package == PACKAGE);
    own_windows.flat_map(|window| &window.nodes).find(|node| node.id_name() == id)
}

/// How many taps the test screen has counted, if it is showing.
pub(super) fn count(tree: &Tree) -> Option<u32> {
    node(tree, TEST_COUNT)?.text.rsplit(' ').next()?.parse().ok()
}

pub(super) fn item<'a>(snapshot: &'a Snapshot, id: &str) -> Result<&'a Item> {
    let screen = &snapshot.screen;
    screen.items().find(|item| screen.outline.node(item.node).id_name() == id).ok_or_else(screen_left)
}

/// A tap that has been aimed at the test screen's button.
struct ReadyTap {
    on: std::sync::Arc<Snapshot>,
    input: Input,
    count_after: Option<u32>,
}

impl Bench<'_> {
    pub(super) async fn taps(&self) -> Result<()> {
        let what = "from sending until a read shows it";
        self.time("tap", Channel::Companion, what, RUNS, |_| self.tap(Channel::Companion)).await?;
        self.time("tap", Channel::Adb, what, RUNS, |_| self.tap(Channel::Adb)).await?;
        self.time("tap", GATE, "as an agent's: aimed, judged, sent and settled", RUNS, |_| self.whole_tap()).await
    }

    pub(super) async fn events(&self) -> Result<()> {
        for channel in SOURCES {
            self.time("event", channel, "from sending a tap", RUNS, |_| self.event(channel)).await?;
        }
        Ok(())
    }

    pub(super) async fn texts(&self) -> Result<()> {
        let (step, by) = ("Unicode text", |route| move |run| self.text(route, format!("{UNICODE} {run}")));
        self.time(step, GATE, "as an agent's: focused, typed and read back", 1, |_| self.whole_text()).await?;
        self.time(step, Channel::Companion, "by the set-text action", RUNS, by(TextRoute::Action)).await?;
        if self.rig.has_input_connection() {
            self.time(step, Channel::Companion, "by the input connection", RUNS, by(TextRoute::InputConnection))
                .await?;
        }
        let keys = |run| self.text(TextRoute::Keys, format!("{ASCII} {run}"));
        self.time("ASCII text", Channel::Adb, "by keys, which cannot type Unicode", RUNS, keys).await
    }

    async fn ready_tap(&self, channel: Channel) -> Result<ReadyTap> {
        let button = Aim::Ref(item(&*self.look().await?, TEST_BUTTON)?.element.r#ref);
        let aimed = self.driver.aim(&button, |_| true).await?;
        let point = aimed.press_point()?;
        self.driver
            .clear_of_banner(&aimed.snapshot, Rect::new(point.x, point.y, point.x + 1, point.y + 1), false)
            .await?;
        let input =
            Input::Touch { gesture: Gesture::press(point, Gesture::TAP_HOLD), may_be_sensitive: false, channel };
        let count_after = count(aimed.snapshot.screen.tree()).map(|count| count + 1);
        Ok(ReadyTap { on: aimed.snapshot, input, count_after })
    }

    async fn tap(&self, channel: Channel) -> Result<Duration> {
        let (ReadyTap { on, input, count_after }, sent) = (self.ready_tap(channel).await?, Instant::now());
        self.driver.send(&on, input).await?;
        self.until("the tap was sent, and not counted", |tree| count(tree) == count_after).await?;
        Ok(sent.elapsed())
    }

    async fn whole_tap(&self) -> Result<Duration> {
        let before = self.look().await?;
        let (button, started) = (Aim::Ref(item(&before, TEST_BUTTON)?.element.r#ref), Instant::now());
        touch::press(self.driver, &button, Gesture::TAP_HOLD).await?;
        let (took, count_after) = (started.elapsed(), count(before.screen.tree()).map(|count| count + 1));
        self.until("the tap was sent, and not counted", |tree| count(tree) == count_after).await.map(|()| took)
    }

    async fn event(&self, channel: Channel) -> Result<Duration> {
        let mut changes = self.rig.changes(channel);
        // A status bar that never rests must not hold the test up.
        let _ = timeout(PATIENCE / 4, async { while timeout(QUIET, changes.changed()).await.is_ok() {} }).await;
        let ReadyTap { on, input, count_after } = self.ready_tap(Channel::Companion).await?;
        changes.mark_unchanged();
        let sent = Instant::now();
        let heard = async { timeout(PATIENCE, changes.changed()).await.map(|_| sent.elapsed()) };
        let (tapped, heard) = tokio::join!(self.driver.send(&on, input), heard);
        tapped?;
        self.until("the tap was sent, and not counted", |tree| count(tree) == count_after).await?;
        heard.map_err(|_| failed("the screen changed, and no event came"))
    }

    async fn whole_text(&self) -> Result<Duration> {
        let field = Some(Aim::Ref(item(&*self.look().await?, TEST_FIELD)?.element.r#ref));
        let (typing, started) =
            (Typing { text: UNICODE.to_owned(), field, append: false, submit: false }, Instant::now());
        typing::type_text(self.driver, &typing).await?;
        let took = started.elapsed();
        self.until_field_holds(UNICODE).await.map(|()| took)
    }

    async fn text(&self, route: TextRoute, text: String) -> Result<Duration> {
        let snapshot = self.look().await?;
        let field = item(&snapshot, TEST_FIELD)?;
        if snapshot.screen.focused_field().is_none_or(|focused| focused.node != field.node) {
            return Err(failed("the field did not take focus"));
        }
        let sent = Instant::now();
        let to_type = Text { text: &text, secrets: &BTreeSet::new(), append: false };
        let typed = self.driver.type_text(&snapshot, Some(field), to_type, route).await?;
        typed.ok_or_else(|| failed("the field does not take text that way"))?;
        self.until_field_holds(&text).await.map(|()| sent.elapsed())
    }

    async fn until_field_holds(&self, text: &str) -> Result<()> {
        let holds = |tree: &Tree| node(tree, TEST_FIELD).is_some_and(|field| field.text == text);
        self.until("the field holds something else than was typed", holds).await
    }

    async fn until(&self, otherwise: &str, shows: impl Fn(&Tree) -> bool) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !shows(&self.read(Channel::Companion).await?) {
            if Instant::now() >= deadline {
                return self.look().await.and(Err(failed(otherwise)));
            }
            sleep(POLL).await;
        }
        Ok(())
    }
}
