//! What each agent last saw. A point chosen on one scene means something else on another.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::text::one_line;
use phoned_proto::{Error, Reason, Result};
use tokio::time::Instant;

use super::Snapshot;
use crate::screen::Scene;
use crate::store::Agent;

/// A point given later than this was not chosen from that read: it comes from a script, or from memory.
const REMEMBERED: Duration = Duration::from_secs(300);
const MAX_AGENTS: usize = 1000;

#[derive(Default)]
pub struct Scenes(Mutex<HashMap<Agent, (Seen, Instant)>>);

/// What a point was chosen for.
pub struct Seen {
    /// `None` for a picture of a screen whose tree was not read.
    scene: Option<Scene>,
    package: String,
    short_side: i32,
}

impl Scenes {
    /// `None` is for a screen that the agent was not shown.
    pub fn saw(&self, agent: &Agent, snapshot: Option<&Snapshot>) {
        let mut seen = self.0.lock();
        seen.remove(agent);
        if seen.len() >= MAX_AGENTS {
            seen.retain(|_, (_, when)| when.elapsed() < REMEMBERED);
        }
        if let Some(snapshot) = snapshot.filter(|_| seen.len() < MAX_AGENTS) {
            seen.insert(agent.clone(), (Seen::of(snapshot), Instant::now()));
        }
    }

    pub fn check(&self, agent: &Agent, now: &Snapshot) -> Result<()> {
        let seen = self.0.lock();
        let then = seen.get(agent).filter(|(_, when)| when.elapsed() < REMEMBERED);
        then.map_or(Ok(()), |(then, _)| then.check_same(now))
    }
}

impl Seen {
    pub fn of(snapshot: &Snapshot) -> Self {
        let (scene, package) = (snapshot.unread.is_none().then(|| snapshot.screen.scene()), snapshot.screen.package());
        Self { scene, package: package.to_owned(), short_side: snapshot.short_side }
    }

    /// As [`Self::check_same`], and for a screen that was not read, that it is the same app's.
    pub fn check_same_app_too(&self, now: &Snapshot) -> Result<()> {
        self.check_same(now)?;
        if self.package == now.screen.package() { Ok(()) } else { Err(changed("another app has come to the front")) }
    }

    fn check_same(&self, now: &Snapshot) -> Result<()> {
        let (then, now) = (self, Self::of(now));
        let is_resized = then.short_side != now.short_side && then.short_side.min(now.short_side) > 0;
        let change = match then.scene.as_ref().zip(now.scene.as_ref()) {
            _ if is_resized => "the display has changed its size".to_owned(),
            Some((then, now)) if then.rotation != now.rotation => "the screen has rotated".to_owned(),
            Some((then, now)) if then.package != now.package => {
                format!("{} has come to the front", one_line(&now.package))
            }
            Some((then, now)) if then.front_window != now.front_window => {
                "a dialog or menu has opened or closed".to_owned()
            }
            _ => return Ok(()),
        };
        Err(changed(&change))
    }
}

fn changed(change: &str) -> Error {
    let hint = "read the screen, and choose the point again";
    Error::new(Reason::ScreenChanged, format!("{change} since you last looked"), hint)
}
