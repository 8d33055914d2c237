//! An action's place in its request.

use std::sync::{Arc, OnceLock};

use phoned_policy::Rule;
use phoned_proto::Result;

use crate::privacy::{Scenes, Snapshot};
use crate::screen::Scene;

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

    pub(super) fn check_same_scene(&self, now: &Snapshot) -> Result<()> {
        let Some(first) = self.0.get() else { return Ok(()) };
        let then = first.screen.scene();
        // Of a screen that could not be read, only the app is known.
        let now = match (&first.unread, &now.unread) {
            (None, None) => now.screen.scene(),
            _ => Scene { package: now.screen.package().to_owned(), ..then.clone() },
        };
        Scenes::check_same(&then, &now)
    }
}
