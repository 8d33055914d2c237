//! `state/requests.jsonl`: the request ids under which something was sent, each written before the sending. A crash is
//! when clients repeat a request, so the ids must outlast one.
//!
//! Neither what was asked nor how it went is kept, since even a hash of a request can give away a typed PIN.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use phoned_proto::{Error, Reason, Result};
use serde::{Deserialize, Serialize};

use super::lines::Lines;
use super::sha256;

const VERSION: u32 = 1;
/// Over 1,000 lines.
const MAX_FILE_BYTES: u64 = 96 << 10;

/// A request id together with whose it is.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestKey {
    sha256: String,
}

impl RequestKey {
    /// `None` for a request with no id.
    pub fn new(owner: &[&str], request_id: &str) -> Option<Self> {
        let both = || serde_json::json!([owner, request_id]).to_string();
        (!request_id.is_empty()).then(|| Self { sha256: sha256(&both()) })
    }
}

pub struct RequestIds {
    lines: Lines,
    before_restart: HashSet<RequestKey>,
}

impl RequestIds {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let lines = Lines::new(path, MAX_FILE_BYTES);
        Ok(Self { before_restart: lines.newest(usize::MAX, |_| true)?.into_iter().collect(), lines })
    }

    /// Fails for an id that was spent before this daemon started. Later ones are answered from memory.
    pub fn check(&self, key: Option<&RequestKey>) -> Result<()> {
        if !key.is_some_and(|key| self.before_restart.contains(key)) {
            return Ok(());
        }
        let message =
            "a request with this id may have reached the phone before the daemon restarted; it was not repeated";
        let hint = "look at the phone to see what happened; to do it anyway, use a new id";
        Err(Error::new(Reason::OutcomeUnknown, message, hint).with("input_sent", true))
    }

    /// Nothing may be sent if this fails, since a repeat could then send it again.
    pub fn spend(&self, key: Option<&RequestKey>) -> Result<()> {
        key.map_or(Ok(()), |key| self.lines.append(VERSION, key)).map_err(|error| Error {
            hint: "nothing was sent; free some space, or leave out the request id".to_owned(),
            ..Error::internal(format!("cannot write {}: {error}", self.lines.path.display()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_thousand_outlast_a_restart_wherever_the_file_is_cut() {
        let folder = tempfile::tempdir().unwrap();
        let open = || RequestIds::open(folder.path().join("requests.jsonl")).unwrap();
        let key = |number: usize| RequestKey::new(&["local", "shopper"], &number.to_string());
        for end in (1000..4000).step_by(111) {
            let ids = open();
            let first = if end == 1000 { 0 } else { end - 111 };
            (first..end).for_each(|number| ids.spend(key(number).as_ref()).unwrap());
            let ids = open();
            assert!((end - 1000..end).all(|number| ids.check(key(number).as_ref()).is_err()));
            assert!(ids.check(key(end).as_ref()).is_ok());
        }
        assert!(open().check(key(0).as_ref()).is_ok());
    }
}
