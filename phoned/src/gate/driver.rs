//! An action on the screen: it has the display to itself, and reads it afresh before each input.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use phoned_proto::v1::{ActionResult, Channel, Element, Key};
use phoned_proto::{Error, NEEDS_UNLOCK, Reason, Result};
use phoned_wire::{Flags, Node, Point, Rect, Tree};

use super::canvas::Canvas;
use super::run::Sending;
use super::{Needs, Operation, Outcome, Plan, Run, Step};
use crate::device::{self, Device, Display, Focus, Input, Permit};
use crate::owner::LeasedCall;
use crate::privacy::{Change, GRACE, Masking, ScreenReader, Settled, Snapshot, View};
use crate::screen::{Screen, point_to_proto};

pub const WAKE_PATIENCE: Duration = Duration::from_secs(2);

/// An operation that is made of inputs. It is run a second time after an approval, if it had sent nothing.
#[async_trait]
pub trait ScreenAction: Send + Sync + 'static {
    /// As [`Operation::intent`].
    fn intent(&self) -> String;

    /// Whether it is run only once, and makes each input inside a [`Driver::stage`] of its own.
    fn has_stages(&self) -> bool {
        false
    }

    async fn run(&self, driver: &Driver<'_>) -> Result<Reply>;
}

#[async_trait]
impl<A: ScreenAction> Operation for A {
    /// Each input gets a permit of its own.
    type Change = ();
    type Output = Reply;

    fn intent(&self) -> String {
        ScreenAction::intent(self)
    }

    async fn plan(&self, _: &Run) -> Result<Plan<()>> {
        Needs::to_change(None, "").of(())
    }

    async fn run(&self, _: Permit<()>, run: &Run) -> Result<Reply> {
        run.act(self).await
    }
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub result: ActionResult,
    /// Typed text, or a control's value, was read back.
    pub verified: bool,
    /// The control's value, as it was read back.
    pub value: String,
    /// Goes on the end of the summary once that is in the journal, since it quotes a field.
    pub unjournalled: String,
}

impl Outcome for Reply {
    fn shrink(&mut self) {
        self.result.shrink();
    }
}

impl Outcome for ActionResult {
    fn shrink(&mut self) {
        self.screen = None;
        "this repeats an old request, whose screen was not kept".clone_into(&mut self.screen_error);
    }
}

impl Run {
    /// Runs one action on the screen, as the whole of a request or as a step of it.
    pub async fn act(&self, action: &impl ScreenAction) -> Result<Reply> {
        self.act_as(Step { effect: self.request.effect, is_shown: true, first_read: None }, action).await
    }

    pub async fn act_as(&self, step: Step<'_>, action: &impl ScreenAction) -> Result<Reply> {
        let driver = Driver { run: self, call: self.call()?, reader: self.reader(), step, canvas: Arc::default() };
        let outer = self.set_doing(action.intent());
        self.begin_action();
        let acting = async {
            if action.has_stages() { action.run(&driver).await } else { driver.stage(|| action.run(&driver)).await }
        };
        let mut reply = self.uninterrupted(acting).await?;
        self.journal(&reply.result.summary);
        reply.result.summary += &std::mem::take(&mut reply.unjournalled);
        self.set_doing(outer);
        Ok(reply)
    }

    fn reader(&self) -> Arc<ScreenReader> {
        self.gate.privacy.reader(self.view().standing.display)
    }

    /// For checking what it can take, ahead of any action.
    pub fn display(&self) -> Arc<dyn Display> {
        self.reader().display.clone()
    }
}

pub struct Driver<'a> {
    pub(super) run: &'a Run,
    pub(super) call: &'a LeasedCall,
    pub(super) reader: Arc<ScreenReader>,
    pub(super) step: Step<'a>,
    pub(super) canvas: Arc<Mutex<Option<Canvas>>>,
}

/// What an action did.
#[derive(Default)]
pub struct Done {
    /// It goes into the journal, so it has no typed text.
    pub summary: String,
    pub target: Option<Element>,
    pub point: Option<Point>,
    pub channel: Channel,
}

impl Driver<'_> {
    pub fn view(&self) -> &View {
        self.run.view()
    }

    pub fn device(&self) -> &dyn Device {
        self.run.device()
    }

    pub fn display(&self) -> &dyn Display {
        &*self.reader.display
    }

    pub fn masking(&self) -> &Masking {
        &self.run.gate.privacy.masking
    }

    /// What a field holds, as far as its masks can be filled in again.
    pub(super) fn unmasked_contents(&self, field: &Node) -> String {
        let shown = if field.is(Flags::SHOWING_HINT) { "" } else { &field.text };
        let unmasked = field.is(Flags::MASKED).then(|| self.view().secrets().fill_in(shown).ok());
        unmasked.flatten().unwrap_or_else(|| shown.to_owned())
    }

    /// A fresh read of a screen that may be driven. It may be a blind one.
    pub async fn look(&self) -> Result<Arc<Snapshot>> {
        let snapshot = self.look_to_leave().await?;
        self.check_drivable(&snapshot)?;
        Ok(snapshot)
    }

    /// As [`Self::look`], but a denied app or a checkpoint may be showing, so nothing of it may reach the caller.
    pub async fn look_to_leave(&self) -> Result<Arc<Snapshot>> {
        let mut snapshot = self.look_even_if_locked().await?;
        // Only at a lease's start. A screen that goes off later may be the owner's doing.
        if !is_awake(snapshot.screen.tree()) && !self.call.has_driven() {
            self.deliver(&snapshot, Input::Key { key: Key::Wake, focus: Focus::NoField }, Sending::Preparation, None)
                .await?;
            snapshot = self
                .settle_on(WAKE_PATIENCE, |screen| is_awake(screen.tree()) || screen.tree().secure_lock)
                .await?
                .snapshot;
        }
        self.check_awake(snapshot.screen.tree())?;
        self.step.first_read.inspect(|first| first.note(&snapshot));
        Ok(snapshot)
    }

    pub async fn look_even_if_locked(&self) -> Result<Arc<Snapshot>> {
        self.call.check()?;
        self.run.gate.overlay.confirm().await?;
        let snapshot = self.view().narrow(self.reader.fresh_or_blind().await?).await;
        if snapshot.screen.tree().owner_active {
            return Err(device::owner_active());
        }
        Ok(snapshot)
    }

    /// For each read that an action goes on from.
    pub fn check_drivable(&self, snapshot: &Snapshot) -> Result<()> {
        let screen = &snapshot.screen;
        if screen.tree().owner_active {
            return Err(device::owner_active());
        }
        self.check_awake(screen.tree())?;
        self.view().check_screen(screen)?;
        self.check_checkpoint(screen)
    }

    pub fn check_checkpoint(&self, screen: &Screen) -> Result<()> {
        self.call_owner_to(screen);
        let Some(checkpoint) = screen.checkpoint else { return Ok(()) };
        let hint = "only a person may go on here: tell the owner and wait, or leave with back or home";
        Err(Error::new(Reason::HumanRequired, format!("the phone shows {}", checkpoint.describe()), hint)
            .with("checkpoint", checkpoint.name()))
    }

    fn check_awake(&self, tree: &Tree) -> Result<()> {
        let wake = "press the wake key (`phonectl press wake`)";
        if tree.secure_lock {
            self.call.notice(|notices| notices.needs_owner = "Unlock the phone".to_owned());
            Err(Error::new(
                Reason::PhoneLocked,
                "the phone is locked",
                "the banner asks its owner to unlock it; try again then",
            )
            .with(NEEDS_UNLOCK, true))
        } else if tree.screen_off {
            Err(Error::new(Reason::ScreenOff, "the screen is off", wake))
        } else if tree.locked {
            Err(Error::new(
                Reason::PhoneLocked,
                "the lock screen is showing",
                format!("{wake}; a secure lock needs its owner"),
            ))
        } else {
            Ok(())
        }
    }

    fn call_owner_to(&self, screen: &Screen) {
        let needed = screen.checkpoint.map(|checkpoint| format!("The phone shows {}", checkpoint.describe()));
        self.call.notice(|notices| notices.needs_owner = needed.unwrap_or_default());
    }

    /// Makes sure that no part of `path` is on the overlay. The banner gives way to an element, never to a point.
    pub async fn clear_of_banner(&self, on: &Snapshot, path: Rect, is_by_point: bool) -> Result<()> {
        let is_in_the_way = |overlay: &[Rect]| overlay.iter().any(|window| window.overlaps(path));
        if !is_in_the_way(&on.screen.tree().overlay) {
            return Ok(());
        }
        if is_by_point {
            // Where an app draws its own UI there is no ref to go by, and the place would be out of reach for good.
            if on.screen.has_canvas_under_overlay() && self.run.gate.overlay.move_banner(path).await.is_ok() {
                return Err(Error {
                    hint: "the banner has moved aside, and the same point now reaches the app; send it again if that is what you meant".to_owned(),
                    ..device::on_banner().with("banner_moved", true)
                });
            }
            return Err(device::on_banner());
        }
        self.run.gate.overlay.move_banner(path).await?;
        if is_in_the_way(&self.reader.overlay().await?) { Err(device::on_banner()) } else { Ok(()) }
    }

    /// A fresh read, once Android's list of windows, which trails an animation, has caught up with the last input.
    pub async fn look_after_animations(&self) -> Result<Arc<Snapshot>> {
        tokio::time::sleep_until(self.reader.last_input() + GRACE).await;
        self.look_to_leave().await
    }

    /// The screen at rest after an input, allowing a grace for it to differ from `before`.
    pub async fn settle(&self, before: &Snapshot) -> Result<Settled> {
        let settled = self.view().settle(None, |screen| before.has_reaction_in(screen)).await?;
        self.picture_after(before, settled).await
    }

    /// As [`Self::settle`], for an input whose effect is known and may be slow.
    pub async fn settle_on(&self, patience: Duration, has_reacted: impl Fn(&Screen) -> bool) -> Result<Settled> {
        self.view().settle(Some(patience), has_reacted).await
    }

    /// The input was made, so a screen that cannot be read or shown afterwards is no failure of the action.
    pub fn report(&self, before: &Snapshot, after: Result<Settled>, done: Done) -> Reply {
        let Done { summary, target, point, channel } = done;
        let mut result = ActionResult {
            summary,
            target,
            point: point.map(point_to_proto),
            channel: channel.into(),
            ..ActionResult::default()
        };
        let mut note_change = |settled: &Settled| match self.change(before, &settled.snapshot) {
            Change::Unknown(why) => why.clone_into(&mut result.change_unknown),
            known => result.changed = known == Change::Yes,
        };
        if !self.step.is_shown {
            after.iter().for_each(note_change);
            return Reply { result, ..Reply::default() };
        }
        let shown = after.and_then(|settled| {
            self.view().check_visible()?;
            note_change(&settled);
            settled.snapshot.unread.clone().map_or_else(|| self.view().admit(&settled.snapshot), Err)?;
            Ok(settled)
        });
        match shown {
            Ok(Settled { snapshot, unsettled }) => {
                self.call_owner_to(&snapshot.screen);
                result.screen = Some(snapshot.screen.to_proto(unsettled));
            }
            Err(error) => {
                self.reader.scenes.saw(&self.view().caller, None);
                result.screen_error = format!("{}: {error}; {}", error.reason_name(), error.hint);
            }
        }
        Reply { result, ..Reply::default() }
    }
}

pub fn is_awake(tree: &Tree) -> bool {
    !tree.screen_off && !tree.locked
}
