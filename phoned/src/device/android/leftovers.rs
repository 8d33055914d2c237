//! The daemon's temporary files on the phone. They can hold a screen, a secret or an owner's file, so each is removed
//! when its work ends, and those that a kill left behind are removed at the next start.

use std::sync::LazyLock;
use std::time::Duration;

use phoned_policy::shell::SCRATCH;
use phoned_proto::{Home, Result};
use serde::{Deserialize, Serialize};

use super::Android;
use super::adb::shell;
use super::place::Place;
use crate::device::Upkeep;
use crate::store::{BoundedLog, random_hex};

const VERSION: u32 = 1;
const MAX_LOG_BYTES: u64 = 32 << 10;
const PART_PREFIX: &str = ".phoned-";

/// In the name of each temporary file of this start, so that tidying up spares those in use.
static START: LazyLock<String> = LazyLock::new(|| random_hex(2));

pub fn scratch_path(extension: &str) -> String {
    format!("{SCRATCH}/phoned-{}{}.{extension}", *START, random_hex(4))
}

/// Whether a file of this name is a temporary one of an earlier start.
fn is_abandoned(name: &str, prefix: &str) -> bool {
    let random = name.strip_prefix(prefix).and_then(|rest| rest.split_once('.')).map(|(random, _)| random);
    random.is_some_and(|random| random.len() == 12 && hex::decode(random).is_ok() && !random.starts_with(&*START))
}

/// `state/uploads.jsonl`: where the latest uploads were staged. That is beside their files, and so anywhere.
pub struct Uploads(BoundedLog);

#[derive(Serialize, Deserialize)]
struct Staged {
    path: String,
}

impl Uploads {
    pub fn new(home: &Home) -> Self {
        Self(BoundedLog::new(home.state("uploads.jsonl"), MAX_LOG_BYTES))
    }

    pub fn stage_in(&self, place: &Place, folder: &str) -> Leftover {
        let path = format!("{folder}/{PART_PREFIX}{}{}.part", *START, random_hex(4));
        // A full disk here need not stop an upload to the phone.
        let _ = self.0.append(VERSION, Staged { path: path.clone() });
        Leftover::new(place, path)
    }
}

impl Android {
    /// Only once the phone is known to be this daemon's, since another daemon's files look abandoned.
    pub(super) async fn remove_leftovers(&self, _: &Upkeep) -> Result<()> {
        let scratch = Place::Adb(self.adb.link().await?);
        let names = scratch.ask(&format!("ls -1 {SCRATCH}")).await?.text();
        for name in names.split_whitespace().filter(|name| is_abandoned(name, "phoned-")) {
            scratch.ask(&shell::line(["rm", "-f", &format!("{SCRATCH}/{name}")])?).await?;
        }
        let staged: Vec<Staged> = self.uploads.0.newest(usize::MAX, |_| true).unwrap_or_default();
        let is_old = |file: &&Staged| is_abandoned(file.path.rsplit('/').next().unwrap_or_default(), PART_PREFIX);
        for file in staged.iter().filter(is_old) {
            self.place_of(&file.path).await?.ask(&shell::line(["rm", "-f", &file.path])?).await?;
        }
        if !staged.is_empty() && staged.iter().all(|file| is_old(&file)) {
            self.uploads.0.clear();
        }
        Ok(())
    }
}

/// A temporary file, removed when this is dropped.
pub struct Leftover {
    place: Place,
    pub path: String,
}

impl Leftover {
    pub fn new(place: &Place, path: String) -> Self {
        Self { place: place.clone(), path }
    }

    /// It has been moved or removed already.
    pub fn forget(mut self) {
        self.path.clear();
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        let (place, path) = (self.place.clone(), std::mem::take(&mut self.path));
        if let (false, Ok(line)) = (path.is_empty(), shell::line(["rm", "-f", &path])) {
            tokio::spawn(async move {
                // Twice, since a writer that is being stopped may not have made the file yet.
                let _ = place.ask(&line).await;
                tokio::time::sleep(Duration::from_millis(500)).await;
                let _ = place.ask(&line).await;
            });
        }
    }
}
