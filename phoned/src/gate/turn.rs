//! One action's time at the gate.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use phoned_proto::v1::{ActionResult, Channel, Element};
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Point;

use super::{Permit, Reply};
use crate::control::{Agent, LeasedCall};
use crate::observe::{Observer, Settled, Snapshot};
use crate::phone::Phone;
use crate::screen::{Screen, point_to_proto};

pub struct Turn {
    pub(super) observer: Arc<Observer>,
    pub(super) call: LeasedCall,
    /// The name under which the caller reads, which need not be the lease's.
    pub(super) viewer: Agent,
    sent: AtomicBool,
}

/// What an action did.
#[derive(Default)]
pub struct Done {
    pub summary: String,
    pub target: Option<Element>,
    pub point: Option<Point>,
    pub channel: Channel,
}

impl Turn {
    pub(super) fn new(observer: Arc<Observer>, call: LeasedCall, viewer: Agent) -> Self {
        Self { observer, call, viewer, sent: AtomicBool::new(false) }
    }

    pub fn phone(&self) -> &Phone {
        &self.observer.phone
    }

    pub(super) fn note_sent(&self) {
        self.sent.store(true, Ordering::Relaxed);
        self.observer.note_input();
    }

    pub(super) fn has_sent_input(&self) -> bool {
        self.sent.load(Ordering::Relaxed)
    }

    /// A fresh read of a phone that is on and unlocked. It may be a blind one.
    pub async fn look(&self) -> Result<Arc<Snapshot>> {
        let snapshot = self.look_even_if_locked().await?;
        self.check_usable(&snapshot)?;
        Ok(snapshot)
    }

    pub async fn look_even_if_locked(&self) -> Result<Arc<Snapshot>> {
        self.call.check()?;
        self.observer.fresh_or_blind().await
    }

    pub fn check_usable(&self, snapshot: &Snapshot) -> Result<()> {
        let tree = snapshot.screen.tree();
        if tree.screen_off {
            Err(Error::new(Reason::ScreenOff, "the screen is off", "press the wake key (`phonectl press wake`)"))
        } else if tree.locked {
            Err(Error::new(Reason::PhoneLocked, "the phone is locked", "ask its owner to unlock it"))
        } else {
            Ok(())
        }
    }

    pub fn permit(&self) -> Result<Permit<'_>> {
        self.call.check()?;
        Ok(Permit::new(self))
    }

    /// The screen at rest after an input, allowing a grace for it to differ from `before`.
    pub async fn settle(&self, before: &Snapshot) -> Result<Settled> {
        self.observer.settle(None, |screen| differs(&before.screen, screen)).await
    }

    /// As [`Self::settle`], for an input whose effect is known and may be slow.
    pub async fn settle_on(&self, patience: Duration, has_reacted: impl Fn(&Screen) -> bool) -> Result<Settled> {
        self.observer.settle(Some(patience), has_reacted).await
    }

    /// The input was made, so a screen that cannot be read afterwards is no failure of the action.
    pub fn report(&self, before: &Snapshot, after: Result<Settled>, done: Done) -> Reply {
        let mut result = ActionResult {
            summary: done.summary,
            target: done.target,
            point: done.point.map(point_to_proto),
            channel: done.channel.into(),
            ..ActionResult::default()
        };
        match after.and_then(|settled| settled.snapshot.unread.clone().map_or(Ok(settled), Err)) {
            Ok(Settled { snapshot, unsettled }) => {
                self.observer.scenes.saw(&self.viewer, Some(snapshot.screen.scene()));
                result.changed = differs(&before.screen, &snapshot.screen);
                result.screen = Some(snapshot.screen.to_proto(unsettled));
            }
            Err(error) => {
                self.observer.scenes.saw(&self.viewer, None);
                result.screen_error = format!("{error}; {}", error.hint);
            }
        }
        Reply { result, verified: false }
    }
}

fn differs(before: &Screen, after: &Screen) -> bool {
    let is_new = |toast| !before.tree().toasts.contains(toast);
    before.fingerprint != after.fingerprint || after.tree().toasts.iter().any(is_new)
}
