//! The config as it holds now: what the daemon started with, narrowed by what the file says since.
//!
//! An edit can never allow more than the daemon was started with. So a slip in the file opens nothing, and nor does an
//! agent that is talked into editing it.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use phoned_policy::Rule;
use phoned_proto::v1::AppFilter;

use super::config::Config;
use super::watched::WatchedFile;

/// What agents are allowed.
#[derive(Clone, Debug, PartialEq)]
pub struct Permissions {
    /// An app must pass each.
    pub apps: [AppFilter; 2],
    pub reads_per_minute: BTreeMap<String, NonZeroU32>,
    /// The rules that any lease gets for the asking.
    pub granted: BTreeSet<Rule>,
    pub sign_in_apps: Vec<String>,
    pub termux_shell: bool,
    /// `None` when unattended.
    pub countdown: Option<Duration>,
    pub serves_other_machines: bool,
}

impl Permissions {
    fn allowed_by_both(started: &Config, edited: &Config) -> Self {
        let mut reads_per_minute = started.reads_per_minute.clone();
        for (package, limit) in &edited.reads_per_minute {
            let lowest = reads_per_minute.entry(package.clone()).or_insert(*limit);
            *lowest = (*lowest).min(*limit);
        }
        Self {
            apps: [started.app_filter(), edited.app_filter()],
            reads_per_minute,
            granted: started.allow.iter().filter(|rule| edited.allow.contains(rule)).copied().collect(),
            sign_in_apps: started
                .sign_in_apps
                .iter()
                .filter(|app| edited.sign_in_apps.contains(app))
                .cloned()
                .collect(),
            termux_shell: started.termux_shell && edited.termux_shell,
            countdown: started.countdown().max(edited.countdown()),
            serves_other_machines: started.listens_beyond_loopback() && edited.listens_beyond_loopback(),
        }
    }
}

struct Loaded {
    file: WatchedFile,
    permissions: Arc<Permissions>,
    /// The file, under the flags, as it last was when it was valid.
    edited: Config,
    problem: Option<String>,
}

pub struct LiveConfig {
    flags: Config,
    started: Config,
    loaded: Mutex<Loaded>,
}

impl LiveConfig {
    /// `flags` has the command line's settings and the environment's.
    pub fn open(path: PathBuf, flags: Config) -> phoned_proto::Result<Self> {
        let mut file = WatchedFile::new(path);
        file.has_changed();
        let started = flags.clone().over(Config::load(&file.path)?)?;
        let permissions = Arc::new(Permissions::allowed_by_both(&started, &started));
        let loaded = Mutex::new(Loaded { file, permissions, edited: started.clone(), problem: None });
        Ok(Self { flags, started, loaded })
    }

    pub fn at_start(&self) -> &Config {
        &self.started
    }

    /// As of the last [`Self::refresh`].
    pub fn permissions(&self) -> Arc<Permissions> {
        self.loaded.lock().permissions.clone()
    }

    /// Looks at the file again.
    pub fn refresh(&self) -> Arc<Permissions> {
        let mut loaded = self.loaded.lock();
        if loaded.file.has_changed() {
            match Config::load(&loaded.file.path).and_then(|file| self.flags.clone().over(file)) {
                Ok(edited) => {
                    let mut permissions = Permissions::allowed_by_both(&self.started, &edited);
                    // An editor empties or removes a file for a moment as it saves.
                    if loaded.file.is_empty() {
                        let Permissions { apps, reads_per_minute, countdown, .. } = (*loaded.permissions).clone();
                        let countdown = countdown.max(permissions.countdown);
                        permissions = Permissions { apps, reads_per_minute, countdown, ..permissions };
                    }
                    (loaded.permissions, loaded.edited, loaded.problem) = (Arc::new(permissions), edited, None);
                }
                Err(error) => {
                    let problem = format!("{error}; the settings from before that edit stay in force");
                    tracing::warn!("{problem}");
                    loaded.problem = Some(problem);
                }
            }
        }
        loaded.permissions.clone()
    }

    /// Why the file is not in force as a whole.
    pub fn warning(&self) -> Option<String> {
        self.refresh();
        let Loaded { permissions, edited, problem, .. } = &*self.loaded.lock();
        let waits = || {
            let wanted = Permissions { apps: permissions.apps.clone(), ..Permissions::allowed_by_both(edited, edited) };
            **permissions != wanted
                || !permissions.apps.iter().all(|filter| allows_all_of(filter, &edited.app_filter()))
                || !self.started.connects_as(edited)
        };
        let warning = "config.toml has changed: what it narrows holds already, and the rest needs a restart";
        problem.clone().or_else(|| waits().then(|| warning.to_owned()))
    }
}

fn allows_all_of(filter: &AppFilter, other: &AppFilter) -> bool {
    let is_listed = !other.only.is_empty() && other.only.iter().all(|package| filter.only.contains(package));
    filter.deny.iter().all(|package| other.deny.contains(package)) && (filter.only.is_empty() || is_listed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_edits(texts: &[&str]) -> (Arc<Permissions>, Option<String>) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, texts[0]).unwrap();
        let config = LiveConfig::open(file.path().to_owned(), Config::default()).unwrap();
        for text in &texts[1..] {
            std::fs::write(&file, text).unwrap();
            config.refresh();
        }
        (config.permissions(), config.warning())
    }

    fn denies(permissions: &Permissions, package: &str) -> bool {
        permissions.apps.iter().any(|filter| filter.deny.iter().any(|denied| denied == package))
    }

    const WIDE: &str = "allow = ['pay', 'send']\nsign_in_apps = ['a.b']\ntermux_shell = true\nallow_termux = true\n\
        unattended = true";
    const NARROW: &str = "allow = ['send']\ndeny_apps = ['a.bank']\n[reads_per_minute]\n'a.feed' = 2";

    #[test]
    fn narrowing_holds_at_once_and_widening_waits_for_a_restart() {
        for (texts, waits) in [([WIDE, NARROW], false), ([NARROW, WIDE], true)] {
            let (now, warning) = after_edits(&texts);
            assert!(denies(&now, "a.bank") && denies(&now, "com.termux"));
            assert!(now.sign_in_apps.is_empty() && !now.termux_shell && now.countdown.is_some());
            assert_eq!((&now.granted, now.reads_per_minute["a.feed"].get()), (&[Rule::Send].into(), 2));
            assert_eq!(warning.is_some(), waits, "{warning:?}");
        }
    }

    #[test]
    fn a_file_that_is_broken_or_half_saved_opens_nothing_and_an_edit_can_be_undone() {
        for last in ["", "deny_apps = ["] {
            let (now, warning) = after_edits(&[WIDE, NARROW, last]);
            assert!(denies(&now, "a.bank") && !now.granted.contains(&Rule::Pay) && warning.is_some(), "{last}");
        }
        let (now, warning) = after_edits(&[WIDE, NARROW, WIDE]);
        assert!(!denies(&now, "a.bank") && warning.is_none());
    }
}
