//! What each agent last saw. A point chosen on one scene means something else on another.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use phoned_proto::text::one_line;
use phoned_proto::{Error, Reason, Result};
use tokio::time::Instant;

use crate::screen::Scene;
use crate::store::Agent;

/// A point given later than this was not chosen from that read: it comes from a script, or from memory.
const REMEMBERED: Duration = Duration::from_secs(300);
const MAX_AGENTS: usize = 1000;

#[derive(Default)]
pub struct Scenes(Mutex<HashMap<Agent, (Scene, Instant)>>);

impl Scenes {
    /// `None` is for a picture of a screen whose tree was not read.
    pub fn saw(&self, agent: &Agent, scene: Option<Scene>) {
        let mut seen = self.0.lock();
        seen.remove(agent);
        if seen.len() >= MAX_AGENTS {
            seen.retain(|_, (_, when)| when.elapsed() < REMEMBERED);
        }
        if let Some(scene) = scene.filter(|_| seen.len() < MAX_AGENTS) {
            seen.insert(agent.clone(), (scene, Instant::now()));
        }
    }

    pub fn check(&self, agent: &Agent, now: &Scene) -> Result<()> {
        let seen = self.0.lock();
        let then = seen.get(agent).filter(|(_, when)| when.elapsed() < REMEMBERED);
        then.map_or(Ok(()), |(then, _)| Self::check_same(then, now))
    }

    pub fn check_same(then: &Scene, now: &Scene) -> Result<()> {
        let change = match () {
            () if then.rotation != now.rotation => "the screen has rotated".to_owned(),
            () if then.package != now.package => format!("{} has come to the front", one_line(&now.package)),
            () if then != now => "a dialog or menu has opened or closed".to_owned(),
            () => return Ok(()),
        };
        Err(Error::new(
            Reason::ScreenChanged,
            format!("{change} since you last looked"),
            "read the screen, and choose the point again",
        ))
    }
}
