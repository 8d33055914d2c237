//! An action's place in its request.

use std::sync::{Arc, OnceLock};

use phoned_policy::Rule;
use phoned_proto::{Error, Reason, Result};
use phoned_wire::Point;

use crate::privacy::{Seen, Snapshot};

#[derive(Clone, Copy)]
pub struct Step<'a> {
    /// What the caller says that it will do.
    pub effect: Option<Rule>,
    /// The caller gets the screen after it. One that it does not get never counts as seen.
    pub is_shown: bool,
    /// Set for a step among several that were all chosen at once.
    pub first_read: Option<&'a FirstRead>,
}

/// The screen that a series of steps began on. The points of all of them were chosen for it, also by a caller whose last
/// read is not known.
#[derive(Default)]
pub struct FirstRead(OnceLock<Arc<Snapshot>>);

impl FirstRead {
    pub(super) fn note(&self, snapshot: &Arc<Snapshot>) {
        self.0.get_or_init(|| snapshot.clone());
    }

    /// An earlier step may have opened another page of the same app, with Pay where Add was.
    pub(super) fn check_same_at(&self, point: Point, now: &Snapshot) -> Result<()> {
        let Some(first) = self.0.get() else { return Ok(()) };
        Seen::of(first).check_same_app_too(now)?;
        let at = |Snapshot { screen, .. }: &Snapshot| Some(screen.by_node(screen.outline.hit(point)?.node?)?.identity);
        if at(first) == at(now) {
            return Ok(());
        }
        let message = format!("something else is at {point} than when the steps began");
        Err(Error::new(Reason::ScreenChanged, message, "read the screen, and name the target by its label"))
    }
}
