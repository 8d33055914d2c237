//! `state/files.jsonl`: which token wrote which file on the phone. A file stays its writer's own until its size or its
//! time changes, and may then hold something of the owner's.

use std::path::PathBuf;

use phoned_proto::v1::FileInfo;
use serde::{Deserialize, Serialize};

use super::{BoundedLog, Principal, Versioned, sha256};

const VERSION: u32 = 1;
/// Over 5,000 lines.
const MAX_FILE_BYTES: u64 = 448 << 10;

/// A hash, since a file's name may be private.
#[derive(PartialEq, Serialize, Deserialize)]
struct Line {
    sha256: String,
}

impl Line {
    fn new(token: &Principal, file: &FileInfo) -> Self {
        Self {
            sha256: sha256(
                &serde_json::json!([token.identity(), file.path, file.size, file.modified_unix]).to_string(),
            ),
        }
    }
}

pub struct OwnFiles(BoundedLog);

impl OwnFiles {
    pub fn new(path: PathBuf) -> Self {
        Self(BoundedLog::new(path, MAX_FILE_BYTES))
    }

    /// If this cannot be stored, the file counts as the owner's, which is the safe side.
    pub fn add(&self, token: &Principal, file: &FileInfo) {
        if let Err(error) = self.0.append(VERSION, Line::new(token, file)) {
            tracing::warn!("cannot write {}: {error}", self.0.path.display());
        }
    }

    pub fn has(&self, token: &Principal, file: &FileInfo) -> bool {
        let wanted = Line::new(token, file);
        let is_wanted = |line: &Versioned<Line>| line.version == VERSION && line.contents == wanted;
        self.0.newest(1, is_wanted).is_ok_and(|found| !found.is_empty())
    }
}
