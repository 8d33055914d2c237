//! `state/allowed.json`: the controls that the owner has said are always allowed, though the rules are unsure of them.

use std::path::PathBuf;

use parking_lot::Mutex;
use phoned_policy::{ControlIdentity, Sum};
use phoned_proto::{Error, Reason, Result, v1};
use serde::{Deserialize, Serialize};

use super::{load_json, now_rfc3339, save_json, unstored};

const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    id: u32,
    package: String,
    control: ControlIdentity,
    /// The sums that the owner was shown. It holds for no greater one.
    up_to: Vec<String>,
    created: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Contents {
    /// An id is never used again, so one from an old listing cannot withdraw another control.
    last_id: u32,
    controls: Vec<Entry>,
}

pub struct AllowedControls {
    path: PathBuf,
    contents: Mutex<Contents>,
}

impl AllowedControls {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        Ok(Self { contents: Mutex::new(load_json(&path, VERSION)?.unwrap_or_default()), path })
    }

    pub fn has(&self, package: &str, control: &ControlIdentity, sums: &[String]) -> bool {
        self.contents
            .lock()
            .controls
            .iter()
            .any(|entry| entry.package == package && entry.control == *control && Sum::all_within(sums, &entry.up_to))
    }

    /// It holds only once it is stored.
    pub fn add(&self, package: String, control: ControlIdentity, up_to: Vec<String>) -> Result<()> {
        let mut contents = self.contents.lock();
        let mut changed = contents.clone();
        changed.last_id += 1;
        changed.controls.push(Entry { id: changed.last_id, package, control, up_to, created: now_rfc3339() });
        save_json(&self.path, VERSION, &changed).map_err(|error| unstored(format!("{error:#}")))?;
        *contents = changed;
        Ok(())
    }

    pub fn list(&self) -> Vec<v1::AllowedControl> {
        self.contents.lock().controls.iter().map(Entry::to_proto).collect()
    }

    /// It is withdrawn only once that is stored, so a failure can be tried again.
    pub fn withdraw(&self, id: u32) -> Result<v1::AllowedControl> {
        let mut contents = self.contents.lock();
        let mut changed = contents.clone();
        let position = changed.controls.iter().position(|entry| entry.id == id).ok_or_else(|| {
            Error::new(
                Reason::NotFound,
                format!("no allowed control has the id {id}"),
                "`phonectl allowed list` has them",
            )
        })?;
        let entry = changed.controls.remove(position);
        save_json(&self.path, VERSION, &changed).map_err(|error| unstored(format!("{error:#}")))?;
        *contents = changed;
        Ok(entry.to_proto())
    }
}

impl Entry {
    fn to_proto(&self) -> v1::AllowedControl {
        let Self { id, package, control: ControlIdentity { label, context, .. }, up_to, created } = self.clone();
        v1::AllowedControl { id, package, label, context, created, up_to }
    }
}
