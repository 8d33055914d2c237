//! One action's time at the gate.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::v1::{ActionResult, Channel, Element};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::{Point, Rect, Tree};

use super::judge::{Approvals, Case};
use super::{Gate, Permit, Presence, Reply};
use crate::control::LeasedCall;
use crate::observe::{Observer, Settled, Snapshot, Viewer};
use crate::phone::{self, Phone};
use crate::screen::{Screen, point_to_proto};
use crate::store::{RequestIds, RequestKey, Secrets};

pub const WAKE_PATIENCE: Duration = Duration::from_secs(2);

pub struct Turn {
    pub(super) observer: Arc<Observer>,
    pub(super) presence: Arc<Presence>,
    pub(super) call: Arc<LeasedCall>,
    /// The caller as a reader, whose name need not be the lease's.
    pub viewer: Viewer,
    pub(super) approvals: Mutex<Approvals>,
    sent: AtomicBool,
    request_ids: Arc<RequestIds>,
    /// Taken before the first input.
    unspent_id: Mutex<Option<RequestKey>>,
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

impl Turn {
    pub(super) fn new(
        gate: &Gate,
        call: Arc<LeasedCall>,
        viewer: Viewer,
        request_key: Option<RequestKey>,
        given: Option<Case>,
    ) -> Self {
        Self {
            observer: gate.observer.clone(),
            presence: gate.presence.clone(),
            call,
            viewer,
            approvals: Mutex::new(Approvals { given, ..Approvals::default() }),
            sent: AtomicBool::new(false),
            request_ids: gate.request_ids.clone(),
            unspent_id: Mutex::new(request_key),
        }
    }

    pub fn phone(&self) -> &Phone {
        &self.observer.phone
    }

    pub fn secrets(&self) -> &Secrets {
        &self.observer.secrets
    }

    pub(super) fn spend_request_id(&self) -> Result<()> {
        let mut unspent = self.unspent_id.lock();
        self.request_ids.spend(unspent.as_ref()).map(|()| *unspent = None)
    }

    pub(super) fn note_sent(&self) {
        self.sent.store(true, Ordering::Relaxed);
        self.observer.note_input();
    }

    pub(super) fn has_sent_input(&self) -> bool {
        self.sent.load(Ordering::Relaxed)
    }

    pub(super) async fn confirm_banner(&self) -> Result<()> {
        self.presence.confirm().await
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
            self.phone().wake(&Permit::new(self)).await?;
            self.sent.store(false, Ordering::Relaxed);
            snapshot = self
                .settle_on(WAKE_PATIENCE, |screen| is_awake(screen.tree()) || screen.tree().secure_lock)
                .await?
                .snapshot;
        }
        self.check_awake(snapshot.screen.tree())?;
        Ok(snapshot)
    }

    pub async fn look_even_if_locked(&self) -> Result<Arc<Snapshot>> {
        self.call.check()?;
        self.confirm_banner().await?;
        let snapshot = self.observer.fresh_or_blind().await?;
        if snapshot.screen.tree().owner_active {
            return Err(phone::owner_active());
        }
        Ok(snapshot)
    }

    /// For each read that an action goes on from.
    pub fn check_drivable(&self, snapshot: &Snapshot) -> Result<()> {
        let screen = &snapshot.screen;
        if screen.tree().owner_active {
            return Err(phone::owner_active());
        }
        self.check_awake(screen.tree())?;
        self.viewer.check_screen(screen)?;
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
            self.call.notice(|notices| &mut notices.needs_owner, "Unlock the phone".to_owned());
            Err(Error::new(
                Reason::PhoneLocked,
                "the phone is locked",
                "the banner asks its owner to unlock it; try again then",
            ))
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
        self.call.notice(|notices| &mut notices.needs_owner, needed.unwrap_or_default());
    }

    /// Makes sure that no part of `path` is on the overlay. The banner gives way to an element, never to a point.
    pub async fn clear_of_banner(&self, on: &Snapshot, path: Rect, is_by_point: bool) -> Result<()> {
        let is_in_the_way = |tree: &Tree| tree.overlay.iter().any(|window| window.overlaps(path));
        if !is_in_the_way(on.screen.tree()) {
            return Ok(());
        }
        if is_by_point {
            // Where an app draws its own UI there is no ref to go by, and the place would be out of reach for good.
            if on.screen.is_unreadable() && self.phone().move_banner(path).await.is_ok() {
                return Err(Error {
                    hint: "the banner has now moved; take a new screenshot, and choose again".to_owned(),
                    ..phone::on_banner()
                });
            }
            return Err(phone::on_banner());
        }
        self.phone().move_banner(path).await?;
        if is_in_the_way(&self.phone().surroundings().await?) { Err(phone::on_banner()) } else { Ok(()) }
    }

    /// The screen at rest after an input, allowing a grace for it to differ from `before`.
    pub async fn settle(&self, before: &Snapshot) -> Result<Settled> {
        self.observer.settle(None, |screen| differs(&before.screen, screen)).await
    }

    /// As [`Self::settle`], for an input whose effect is known and may be slow.
    pub async fn settle_on(&self, patience: Duration, has_reacted: impl Fn(&Screen) -> bool) -> Result<Settled> {
        self.observer.settle(Some(patience), has_reacted).await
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
        let shown = after.and_then(|settled| {
            result.changed = differs(&before.screen, &settled.snapshot.screen);
            settled
                .snapshot
                .unread
                .clone()
                .map_or_else(|| self.observer.admit(&self.viewer, &settled.snapshot), Err)?;
            Ok(settled)
        });
        match shown {
            Ok(Settled { snapshot, unsettled }) => {
                self.call_owner_to(&snapshot.screen);
                result.screen = Some(snapshot.screen.to_proto(unsettled));
            }
            Err(error) => {
                self.observer.scenes.saw(&self.viewer.agent, None);
                result.screen_error = format!("{}: {error}; {}", error.reason_name(), error.hint);
            }
        }
        Reply { result, verified: false }
    }
}

pub fn is_awake(tree: &Tree) -> bool {
    !tree.screen_off && !tree.locked
}

fn differs(before: &Screen, after: &Screen) -> bool {
    let is_new = |toast| !before.tree().toasts.contains(toast);
    before.fingerprint != after.fingerprint || after.tree().toasts.iter().any(is_new)
}
