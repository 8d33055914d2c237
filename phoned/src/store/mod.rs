//! What the daemon keeps on disk. Each format carries a version.

mod allowance;
mod allowed;
mod bounded_log;
pub mod config;
pub mod credentials;
mod grant_limits;
mod journal;
mod live_config;
mod own_files;
mod receipt;
mod repeats;
mod request_log;
mod rulebook;
mod secret_finder;
mod secrets;
mod spending;
mod stand_ins;
mod state;
mod tokens;
mod watched;

use std::io;
use std::path::Path;

pub use allowance::{MAX_READING_COMMANDS, Share, Taken};
pub use allowed::AllowedControls;
use anyhow::{Context, ensure};
pub use bounded_log::BoundedLog;
pub use credentials::random_hex;
pub use grant_limits::{GrantLimits, Stake};
pub use journal::{Filter, Journal, Record};
pub use live_config::{LiveConfig, Permissions};
pub use own_files::OwnFiles;
use phoned_policy::Rule;
use phoned_proto::atomic::write_private;
use phoned_proto::{Error, Named, v1};
pub use receipt::Receipt;
pub use request_log::{RequestKey, RequestLog};
pub use rulebook::Rulebook;
pub use secret_finder::{Found, Search, replaced};
pub use secrets::{Secrets, secret_names};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use spending::{Payment, Spending};
pub use stand_ins::{ScheduleTerms, StandIns};
pub use state::{StateFile, StoredMessage};
pub use tokens::{Access, Principal, Tokens};

const MAX_NAME_CHARS: usize = 40;

/// Who asks: the token's name and the agent's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Agent {
    pub principal: String,
    pub name: String,
}

impl Agent {
    pub fn is_local(&self) -> bool {
        self.principal == tokens::LOCAL
    }
}

pub fn rules_to_proto<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Vec<i32> {
    rules.into_iter().filter_map(|rule| v1::Rule::from_name(rule.name())).map(i32::from).collect()
}

/// `None` if there is no such file.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// A JSON object with its format's version beside its fields.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    contents: T,
}

/// A file from a newer daemon is refused, since writing it back would drop what this one does not know.
fn load_json<T: DeserializeOwned>(path: &Path, version: u32) -> anyhow::Result<Option<T>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let Some(bytes) = read_if_present(path).with_context(cannot_read)? else { return Ok(None) };
    let file: Versioned<serde_json::Value> = serde_json::from_slice(&bytes).with_context(cannot_read)?;
    ensure!(file.version <= version, "{} was written by a newer phoned", path.display());
    serde_json::from_value(file.contents).with_context(cannot_read)
}

fn save_json(path: &Path, version: u32, contents: impl Serialize) -> anyhow::Result<()> {
    write_private(path, &serde_json::to_vec_pretty(&Versioned { version, contents })?)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The failure of a change that could not be stored.
pub fn unstored(cause: impl std::fmt::Display) -> Error {
    Error { hint: "free some space on the daemon's disk, then do it again".to_owned(), ..Error::internal(cause) }
}

/// The name of a token, a secret or a schedule, which goes unquoted into shell lines and placeholders.
pub fn check_name(name: &str) -> Result<(), Error> {
    let is_valid = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.len() <= MAX_NAME_CHARS
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "._-".contains(character));
    let hint = format!("use up to {MAX_NAME_CHARS} letters, digits, dots, hyphens and underscores");
    if is_valid { Ok(()) } else { Err(Error::invalid("that cannot be a name", hint)) }
}

pub fn sha256(text: &str) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, text.as_bytes()))
}

fn now_rfc3339() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
