//! `state/requests.jsonl`: the request ids under which something was sent, each written before the sending. A crash is
//! when clients repeat a request, so the ids must outlast one.
//!
//! Neither what was asked nor how it went is kept, since even a hash of a request can give away a typed PIN.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use phoned_proto::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{BoundedLog, Principal, Versioned, sha256};

/// Version 1 hashed an id with its token's name and, for an action on the screen, its agent's name.
const VERSION: u32 = 2;
/// Over 1,000 lines.
const MAX_FILE_BYTES: u64 = 96 << 10;

/// A request id together with the token that gave it.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestKey {
    sha256: String,
}

impl RequestKey {
    pub fn new(token: &Principal, request_id: &str) -> Self {
        Self::hash(&[&token.identity()], request_id)
    }

    fn hash(owner: &[&str], request_id: &str) -> Self {
        Self { sha256: sha256(&serde_json::json!([owner, request_id]).to_string()) }
    }
}

pub struct RequestLog {
    log: BoundedLog,
    before_restart: HashSet<(u32, RequestKey)>,
}

impl RequestLog {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let log = BoundedLog::new(path, MAX_FILE_BYTES);
        let lines: Vec<Versioned<RequestKey>> = log.newest(usize::MAX, |_| true)?;
        Ok(Self { before_restart: lines.into_iter().map(|line| (line.version, line.contents)).collect(), log })
    }

    /// Whether the id was used before this daemon started. A hash cannot be migrated, so each version's is looked up.
    pub fn has(&self, token: &Principal, agent: &str, request_id: &str) -> bool {
        let keys = [
            (VERSION, RequestKey::new(token, request_id)),
            (1, RequestKey::hash(&[&token.name], request_id)),
            (1, RequestKey::hash(&[&token.name, agent], request_id)),
        ];
        keys.iter().any(|key| self.before_restart.contains(key))
    }

    /// Nothing may be sent if this fails, since a repeat could then send it again.
    pub fn add(&self, key: &RequestKey) -> Result<()> {
        self.log.append(VERSION, key).map_err(|error| Error {
            hint: "nothing was sent; free some space, or leave out the request id".to_owned(),
            ..Error::internal(format!("cannot write {}: {error}", self.log.path.display()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_thousand_outlast_a_restart_wherever_the_file_is_cut() {
        let folder = tempfile::tempdir().unwrap();
        let open = || RequestLog::open(folder.path().join("requests.jsonl")).unwrap();
        let token = Principal::new("local", crate::store::Access::Drive);
        let has = |log: &RequestLog, number: usize| log.has(&token, "any name", &number.to_string());
        for end in (1000..4000).step_by(111) {
            let (log, first) = (open(), if end == 1000 { 0 } else { end - 111 });
            (first..end).for_each(|number| log.add(&RequestKey::new(&token, &number.to_string())).unwrap());
            let log = open();
            assert!((end - 1000..end).all(|number| has(&log, number)) && !has(&log, end));
        }
        assert!(!has(&open(), 0));
    }
}
