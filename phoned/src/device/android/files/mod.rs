//! Files on the phone. The same few commands serve as the adb shell user and in Termux's home.

mod change;
mod prefilter;
mod resolve;
mod search;

use async_trait::async_trait;
use phoned_policy::shell::{Access, Reach, reach};
use phoned_proto::v1::{FileInfo, FileMatch};
use phoned_proto::{Error, Reason, Result};

use super::Android;
use super::adb::shell;
use super::place::Place;
use super::termux_home::not_in_termux;
use crate::device::{
    Editor, FileChange, Files, Output, Permit, Process, Sealed, Upload, Visitor, missing_file, shown_path,
};

impl Android {
    pub(super) async fn place_of(&self, path: &str) -> Result<Place> {
        match &self.termux {
            // With no adb, Termux's own access to shared storage serves.
            Some(termux) if termux.holds(path) || self.adb.current().is_none() => {
                Ok(Place::Termux(termux.path.clone()))
            }
            _ => self.adb_for("reaching files").await.map(Place::Adb),
        }
    }
}

#[async_trait]
impl Files for Android {
    async fn resolve_path(&self, given: &str, access: Access) -> Result<Sealed<String>> {
        let in_home = given.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let path = match (in_home, &self.termux) {
            (Some(rest), Some(termux)) => format!("{}{rest}", termux.path.display()),
            (Some(_), None) => return Err(not_in_termux()),
            _ if given.starts_with('/') => given.to_owned(),
            _ => format!("/sdcard/{given}"),
        };
        // Moving or removing a link acts on the link.
        let (followed, name) = match path.trim_end_matches('/').rsplit_once('/') {
            Some((folder, name)) if access.changes() && access.is_deep() && !["", ".", ".."].contains(&name) => {
                (format!("{folder}/"), Some(name))
            }
            _ => (path.clone(), None),
        };
        let resolved = resolve::path(&self.place_of(&path).await?, &followed, given).await?;
        Ok(Sealed(name.map_or_else(|| resolved.clone(), |name| format!("{}/{name}", resolved.trim_end_matches('/')))))
    }

    async fn resolve_words(&self, words: &[&str]) -> Result<Sealed<(Vec<String>, bool)>> {
        resolve::words(&Place::Adb(self.adb_for("a shell command").await?), words).await.map(Sealed)
    }

    fn reach(&self, path: &str, access: Access) -> Reach {
        self.termux.as_ref().and_then(|termux| termux.reach(path, access)).unwrap_or_else(|| reach(path, access))
    }

    async fn describe_file(&self, path: &str) -> Result<Sealed<Option<FileInfo>>> {
        search::describe(&self.place_of(path).await?, path).await.map(Sealed)
    }

    async fn read_file(&self, path: &str, offset: u64, length: u64) -> Result<Sealed<Process>> {
        let quoted = shell::quote(path)?;
        let line = match (offset.saturating_add(1), length) {
            (1, 0) => format!("cat {quoted}"),
            (1, _) => format!("head -c {length} {quoted}"),
            (start, 0) => format!("tail -c +{start} {quoted}"),
            (start, _) => format!("tail -c +{start} {quoted} | head -c {length}"),
        };
        self.place_of(path).await?.start_reading(&line).map(Sealed)
    }

    async fn find_files(&self, folder: &str, pattern: &str, depth: u32, each: Visitor<'_, FileInfo>) -> Result<bool> {
        search::find(&self.place_of(folder).await?, folder, pattern, depth, each).await
    }

    async fn grep_files(&self, path: &str, pattern: &regex::Regex, each: Visitor<'_, FileMatch>) -> Result<bool> {
        search::grep(&self.place_of(path).await?, path, pattern, each).await
    }

    async fn change_files(&self, permit: Permit<FileChange>, upload: Option<Upload>) -> Result<()> {
        change::make(self, permit, upload).await
    }

    async fn edit_file(&self, permit: Permit<String>, edit: Editor<'_>) -> Result<u32> {
        change::edit(self, permit, edit).await
    }
}

fn succeeded(output: Output, path: &str) -> Result<Output> {
    match output.code {
        0 => Ok(output),
        _ if output.text().contains("No such file") => Err(missing_file(path)),
        _ => Err(Error::new(
            Reason::PhoneFailed,
            format!("{}: {}", shown_path(path), output.excerpt()),
            "check the path, its permissions and the free space",
        )),
    }
}
