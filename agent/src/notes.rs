//! Notes that a model keeps from one run to the next.

use std::fs::OpenOptions;
use std::path::PathBuf;

use phoned_proto::unix;
use phoned_proto::{Error, Home, Result};
use serde::{Deserialize, Serialize};

use crate::files;

/// They ride in every prompt, so the oldest make way.
const MAX_NOTES: usize = 30;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct NotesFile {
    version: u32,
    notes: Vec<String>,
}

pub struct Notes(PathBuf);

impl Notes {
    pub fn of(home: &Home) -> Self {
        Self(home.folder().join("notes.toml"))
    }

    pub fn all(&self) -> Result<Vec<String>> {
        if self.0.exists() { files::read_toml(&self.0).map(|file: NotesFile| file.notes) } else { Ok(Vec::new()) }
    }

    pub fn keep(&self, note: &str) -> Result<()> {
        self.change(|notes| {
            notes.retain(|kept| kept != note);
            notes.push(note.to_owned());
            notes.drain(..notes.len().saturating_sub(MAX_NOTES));
            Ok(())
        })
    }

    /// `number` counts from 1.
    pub fn forget(&self, number: usize) -> Result<()> {
        self.change(|notes| {
            if !(1..=notes.len()).contains(&number) {
                return Err(Error::invalid(format!("there is no note {number}"), "`phone-agent notes` lists them"));
            }
            notes.remove(number - 1);
            Ok(())
        })
    }

    fn change(&self, edit: impl FnOnce(&mut Vec<String>) -> Result<()>) -> Result<()> {
        // Two runs may keep a note at once, and the file itself is replaced, so the lock is beside it.
        let path = self.0.with_file_name(".notes.lock");
        let lock = files::open_private(&path, OpenOptions::new().append(true).create(true))
            .map_err(|error| files::failed("open", &path, error))?;
        unix::lock(&lock).map_err(|error| files::failed("lock", &path, error))?;
        let mut notes = self.all()?;
        edit(&mut notes)?;
        let text = toml::to_string_pretty(&NotesFile { version: files::VERSION, notes }).map_err(Error::internal)?;
        files::write_private(&self.0, text)
    }
}
