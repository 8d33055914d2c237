//! An action's place in its request.

use std::sync::OnceLock;

use phoned_policy::Rule;
use phoned_proto::Result;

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
pub struct FirstRead(OnceLock<Seen>);

impl FirstRead {
    pub(super) fn note(&self, snapshot: &Snapshot) {
        self.0.get_or_init(|| Seen::of(snapshot));
    }

    pub(super) fn check_same_scene(&self, now: &Snapshot) -> Result<()> {
        self.0.get().map_or(Ok(()), |first| first.check_same_app_too(now))
    }
}
