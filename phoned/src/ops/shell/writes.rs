//! What a line's writes would destroy, and which files it leaves as the caller's own.

use std::path::Path;

use phoned_policy::shell::{Access, Writing};
use phoned_proto::Result;
use phoned_proto::v1::FileKind;

use crate::gate::Run;
use crate::privacy::Located;

/// A path of one command, and what the command does with it.
pub struct Used {
    pub file: Located,
    pub access: Access,
    pub writing: Option<Writing>,
}

#[derive(Default)]
pub struct Writes {
    /// The owner's files that the line replaces.
    pub lost: Vec<Located>,
    /// Files that will hold nothing of the owner's.
    pub own: Vec<Located>,
    /// Where earlier commands of the line put the owner's files, in lower case, since shared storage ignores case.
    moved_to: Vec<String>,
}

impl Writes {
    pub async fn add_command(&mut self, run: &Run, paths: &[Used]) -> Result<()> {
        let mut moves_owners = false;
        if paths.iter().any(|path| path.writing.is_some()) {
            for source in paths.iter().filter(|path| path.access == Access::Move && path.writing.is_none()) {
                let found = run.view().describe_if_present(&source.file).await?;
                moves_owners |= self.was_moved_to(&source.file) || found.is_some_and(|file| run.is_owners_file(&file));
            }
        }
        let (mut filled, mut plain_files) = (Vec::new(), Vec::new());
        for Used { file, access, writing } in paths {
            let Some(writing) = writing else { continue };
            // `cp a b` lists both `b` and `b/a`, and the second cannot be if `b` is a file.
            if file.path().rsplit_once('/').is_some_and(|(folder, _)| plain_files.contains(&folder)) {
                continue;
            }
            let old = run.view().describe_if_present(file).await?;
            plain_files.extend(old.as_ref().filter(|old| old.kind() == FileKind::File).map(|_| file.path()));
            // `cp a folder` writes into the folder. `cp -r a folder` may write over what is in `folder/a`.
            if *access == Access::Write && old.as_ref().is_some_and(|old| old.kind() == FileKind::Folder) {
                continue;
            }
            let path = file.path().to_lowercase();
            let is_owners =
                self.was_moved_to(file) || filled.contains(&path) || old.is_some_and(|old| run.is_owners_file(&old));
            if is_owners && *writing == Writing::Replaces {
                self.lost.push(file.clone());
            }
            if moves_owners {
                self.own.retain(|own| !overlaps(&own.path().to_lowercase(), &path));
                filled.push(path);
            } else if !is_owners {
                self.own.push(file.clone());
            }
        }
        self.moved_to.extend(filled);
        Ok(())
    }

    /// Whether it is, holds or lies in such a place.
    pub fn was_moved_to(&self, file: &Located) -> bool {
        let path = file.path().to_lowercase();
        self.moved_to.iter().any(|place| overlaps(place, &path))
    }
}

/// Whether one path is the other, or lies under it.
fn overlaps(a: &str, b: &str) -> bool {
    Path::new(a).starts_with(b) || Path::new(b).starts_with(a)
}

/// For when the line has run. A file that cannot be looked at stays the owner's.
pub async fn note_own(run: &Run, files: &[Located]) {
    for file in files {
        let found = run.view().describe_if_present(file).await.ok().flatten();
        found.iter().filter(|found| found.kind() == FileKind::File).for_each(|found| run.note_own_file(found));
    }
}
