//! The one way that a file is replaced: a crash leaves the old contents or the new, never half.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::unix;

const DRAFT_PREFIX: &str = ".phoned-draft-";

/// New contents under a temporary name. Dropping the draft removes them.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    /// Locked, so that [`remove_drafts`] can tell a draft that is being written from one whose writer was killed.
    folder: File,
}

impl Draft {
    /// `mode` is narrowed by the umask. Missing folders are made, and only their user can enter them.
    pub fn create(target: &Path, mode: u32) -> io::Result<Self> {
        let path = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        unix::make_private_folder(path)?;
        let folder = File::open(path)?;
        // Android's shared storage has no locks. Nothing is then removed from it either.
        let _ = unix::lock_shared(&folder);
        let file =
            tempfile::Builder::new().prefix(DRAFT_PREFIX).permissions(unix::permissions(mode)).tempfile_in(path)?;
        Ok(Self { file, target: target.to_owned(), folder })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Gives the contents their name. Once this succeeds they outlast a power cut.
    pub fn commit(self) -> io::Result<()> {
        self.file().sync_data()?;
        self.file.persist(&self.target)?;
        // Not every file system can sync a folder, and the file is in place by now.
        let _ = self.folder.sync_all();
        Ok(())
    }
}

/// Replaces `path` with a file that only its user can read.
pub fn write_private(path: &Path, contents: &[u8]) -> io::Result<()> {
    let draft = Draft::create(path, 0o600)?;
    draft.file().write_all(contents)?;
    draft.commit()
}

/// Removes the drafts that killed writers left in `folder`, which may hold secrets. `is_older_draft` knows the names
/// that version 0.1 gave its drafts there. While someone writes in the folder, nothing is removed.
pub fn remove_drafts(folder: &Path, is_older_draft: impl Fn(&str) -> bool) {
    let Some(_lock) = File::open(folder).ok().filter(unix::try_lock) else { return };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(DRAFT_PREFIX) || is_older_draft(name)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let mut names: Vec<_> =
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn a_killed_writers_draft_is_removed_and_a_live_one_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, target) = (folder.path(), folder.path().join("kept"));
        for name in [&format!("{DRAFT_PREFIX}killed"), "older", ".other"] {
            fs::write(folder.join(name), "secret").unwrap();
        }
        let live = Draft::create(&target, 0o600).unwrap();
        live.file().write_all(b"whole").unwrap();
        remove_drafts(folder, |_| false);
        live.commit().unwrap();
        remove_drafts(folder, |name| name == "older");
        assert_eq!(names(folder), [".other", "kept"]);
        assert_eq!(fs::read(&target).unwrap(), b"whole");
        assert_eq!(unix::mode_of(&fs::metadata(target).unwrap()), 0o600);
    }
}
