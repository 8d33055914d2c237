//! The phone's files, and its installed apps' data.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use async_trait::async_trait;
use phoned_policy::shell::{Access, Reach};
use phoned_proto::text::{clipped, quoted};
use phoned_proto::v1::{FileInfo, FileMatch};
use phoned_proto::{Error, Reason, Result};

use super::{Feed, Permit, Process, Sealed};

/// Hears each result of a search, and says whether to go on.
pub type Visitor<'a, T> = &'a mut (dyn FnMut(Sealed<T>) -> bool + Send);
/// Makes a file's new contents from its old ones, and counts what it replaced.
pub type Editor<'a> = &'a (dyn Fn(Sealed<Vec<u8>>) -> Result<(Sealed<Vec<u8>>, u32)> + Sync);

/// Each path but the one that is to be resolved is absolute, with its links resolved.
#[async_trait]
pub trait Files {
    /// Where a path leads, as a caller gave it.
    async fn resolve_path(&self, given: &str, access: Access) -> Result<Sealed<String>>;
    /// Where words of a shell line lead, wildcards included, and whether all of them could be resolved.
    async fn resolve_words(&self, words: &[&str]) -> Result<Sealed<(Vec<String>, bool)>>;
    fn reach(&self, path: &str, access: Access) -> Reach;

    /// `None` if there is no such file.
    async fn describe_file(&self, path: &str) -> Result<Sealed<Option<FileInfo>>>;
    /// A length of zero means all.
    async fn read_file(&self, path: &str, offset: u64, length: u64) -> Result<Sealed<Process>>;
    /// A depth of zero means all. Like [`Self::grep_files`], it says whether the search ended early.
    async fn find_files(&self, folder: &str, pattern: &str, depth: u32, each: Visitor<'_, FileInfo>) -> Result<bool>;
    async fn grep_files(&self, path: &str, pattern: &regex::Regex, each: Visitor<'_, FileMatch>) -> Result<bool>;

    /// New contents come in `upload`. They go to a temporary name first, so a cut loses nothing.
    async fn change_files(&self, permit: Permit<FileChange>, upload: Option<Upload>) -> Result<()>;
    /// The permit has the file's path. No other change to that file comes between reading and replacing it.
    async fn edit_file(&self, permit: Permit<String>, edit: Editor<'_>) -> Result<u32>;
}

#[derive(Clone, Debug)]
pub enum FileChange {
    /// A `mode` of zero keeps the old file's.
    Write {
        path: String,
        append: bool,
        mode: u32,
    },
    MakeFolder(String),
    Move {
        from: String,
        to: String,
        overwrite: bool,
    },
    Delete {
        path: String,
        is_folder: bool,
        recursive: bool,
    },
    InstallApp,
    ClearApp(String),
}

pub struct Upload {
    pub contents: Feed,
    /// In seconds since 1970, and known only once the contents have ended. Zero means now.
    pub modified: Arc<AtomicI64>,
}

pub fn shown_path(path: &str) -> String {
    quoted(&clipped(path, 200))
}

pub fn missing_file(path: &str) -> Error {
    Error::new(Reason::NotFound, format!("there is no {}", shown_path(path)), "list its folder to see what is there")
}
