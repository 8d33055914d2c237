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

struct Seen {
    /// `None` for a picture of a screen whose tree was not read.
    scene: Option<Scene>,
    short_side: i32,
}

impl Seen {
    fn of(snapshot: &Snapshot) -> Self {
        Self { scene: snapshot.unread.is_none().then(|| snapshot.screen.scene()), short_side: snapshot.short_side }
    }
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

    pub fn check(&self, agent: &Agent, snapshot: &Snapshot) -> Result<()> {
        let (seen, now) = (self.0.lock(), Seen::of(snapshot));
        let Some((then, _)) = seen.get(agent).filter(|(_, when)| when.elapsed() < REMEMBERED) else { return Ok(()) };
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
        Err(Error::new(
            Reason::ScreenChanged,
            format!("{change} since you last looked"),
            "read the screen, and choose the point again",
        ))
    }
}
