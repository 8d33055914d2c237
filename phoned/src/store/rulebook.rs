//! The built-in rules, with the owner's from `rules.toml`. An edit takes effect at once; a broken one leaves the last
//! good rules in force.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use phoned_policy::Rules;
use phoned_proto::{Error, Result};

use super::config::read_text;
use super::watched::WatchedFile;

struct Loaded {
    file: WatchedFile,
    rules: Arc<Rules>,
    problem: Option<String>,
}

pub struct Rulebook(Mutex<Loaded>);

impl Rulebook {
    /// A broken file is an error here, since there are no earlier rules of the owner's to fall back on.
    pub fn open(path: PathBuf) -> Result<Self> {
        let mut file = WatchedFile::new(path);
        file.has_changed();
        Ok(Self(Mutex::new(Loaded { rules: Arc::new(load(&file.path)?), file, problem: None })))
    }

    pub fn current(&self) -> Arc<Rules> {
        let mut loaded = self.0.lock();
        if loaded.file.has_changed() {
            loaded.problem = load(&loaded.file.path).map(|rules| loaded.rules = Arc::new(rules)).err().map(|error| {
                let problem = format!("{error}; the rules from before that edit stay in force");
                tracing::warn!("{problem}");
                problem
            });
        }
        loaded.rules.clone()
    }

    pub fn problem(&self) -> Option<String> {
        self.current();
        self.0.lock().problem.clone()
    }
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
