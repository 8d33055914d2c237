//! The built-in rules, with the owner's from `rules.toml`. An edit takes effect at once; a broken one leaves the last
//! good rules in force.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use phoned_policy::Rules;
use phoned_proto::{Error, Result};

use super::config::read_text;

/// When the file was changed, and its length. `None` if there is none.
type Stamp = Option<(SystemTime, u64)>;

struct Loaded {
    rules: Arc<Rules>,
    stamp: Stamp,
    problem: Option<String>,
}

pub struct Rulebook {
    path: PathBuf,
    loaded: Mutex<Loaded>,
}

impl Rulebook {
    /// A broken file is an error here, since there are no earlier rules of the owner's to fall back on.
    pub fn open(path: PathBuf) -> Result<Self> {
        let stamp = stamp(&path);
        Ok(Self { loaded: Mutex::new(Loaded { rules: Arc::new(load(&path)?), stamp, problem: None }), path })
    }

    pub fn current(&self) -> Arc<Rules> {
        let (mut loaded, stamp) = (self.loaded.lock(), stamp(&self.path));
        if loaded.stamp != stamp {
            loaded.stamp = stamp;
            loaded.problem = load(&self.path).map(|rules| loaded.rules = Arc::new(rules)).err().map(|error| {
                let problem = format!("{error}; the rules from before that edit stay in force");
                tracing::warn!("{problem}");
                problem
            });
        }
        loaded.rules.clone()
    }

    pub fn problem(&self) -> Option<String> {
        self.current();
        self.loaded.lock().problem.clone()
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = std::fs::metadata(path).ok()?;
    Some((file.modified().ok()?, file.len()))
}

fn load(path: &Path) -> Result<Rules> {
    let Some(text) = read_text(path)? else { return Ok(Rules::built_in()) };
    Rules::with_owner_rules(&text).map_err(|error| {
        let hint = text.lines().nth(error.line.saturating_sub(1)).and_then(phoned_proto::edited::typography_hint);
        Error::invalid(
            format!("{}: {error}", path.display()),
            hint.unwrap_or("mend that line; docs/rules.md has the format"),
        )
    })
}
