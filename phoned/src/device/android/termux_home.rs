//! Termux's home, and what in it would hand over the daemon or the owner's own shell.

use std::path::{Path, PathBuf};

use phoned_policy::shell::{Access, Reach};
use phoned_proto::{Error, Home, Reason};

pub struct TermuxHome {
    pub path: PathBuf,
    /// The daemon's folder, and every folder from which a program is run.
    guarded: Vec<PathBuf>,
    /// The bootstrap's start at boot makes this file, and the first shell in Termux's window removes it.
    unopened: PathBuf,
}

pub fn not_in_termux() -> Error {
    Error::new(Reason::Forbidden, "only a daemon that runs in Termux reaches Termux", "run phoned on the phone")
}

impl TermuxHome {
    /// `None` outside Termux.
    pub fn detect(daemon: &Home) -> Option<Self> {
        let has_prefix = std::env::var("PREFIX").is_ok_and(|prefix| prefix.contains("/com.termux/"));
        (has_prefix || std::env::var_os("TERMUX_VERSION").is_some()).then_some(())?;
        let path = Path::new(&std::env::var_os("HOME")?).canonicalize().ok()?;
        let programs = std::env::current_exe().ok().into_iter().flat_map(|own| {
            ["phoned", "phonectl", "phone-agent"].map(|name| own.with_file_name(name)).into_iter().chain([own])
        });
        let searched = std::env::var_os("PATH").unwrap_or_default();
        let searched = std::env::split_paths(&searched).filter(|folder| folder.starts_with(&path) && *folder != path);
        let guarded = [daemon.folder().to_owned()].into_iter().chain(programs).chain(searched);
        let guarded = guarded.map(|guarded| guarded.canonicalize().unwrap_or(guarded)).collect();
        Some(Self { path, guarded, unopened: daemon.state("termux-unopened") })
    }

    pub fn is_unopened_since_boot(&self) -> bool {
        self.unopened.exists()
    }

    pub fn holds(&self, path: &str) -> bool {
        Path::new(path).starts_with(&self.path)
    }

    /// `None` if the path is none of Termux's business.
    pub fn reach(&self, path: &str, access: Access) -> Option<Reach> {
        let path = Path::new(path);
        let touches = |guarded: &PathBuf| path.starts_with(guarded) || access.is_deep() && guarded.starts_with(path);
        if self.guarded.iter().any(touches) {
            return Some(Reach::Closed("it has the daemon's own files, or programs that the owner runs"));
        }
        let inside = path.strip_prefix(&self.path).ok();
        let is_start_up = match inside.map(|inside| inside.iter().next()) {
            Some(Some(name)) => is_start_up(name.as_encoded_bytes()),
            Some(None) => access.is_deep(),
            None => false,
        };
        if is_start_up || !access.only_names() && self.start_up_targets().any(|target| touches(&target)) {
            return Some(Reach::Closed("Termux's start-up files, keys and settings are there"));
        }
        inside.map(|_| Reach::Open)
    }

    /// Many keep these in a folder of their own, and link to them.
    fn start_up_targets(&self) -> impl Iterator<Item = PathBuf> {
        let entries = std::fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries
            .filter(|entry| is_start_up(entry.file_name().as_encoded_bytes()))
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
            .filter_map(|entry| entry.path().canonicalize().ok())
    }
}

/// Every shell, editor and add-on has a dot-file of its own, so none is let through. Termux runs what is in `bin`
/// when a link or a file is shared to it.
fn is_start_up(name: &[u8]) -> bool {
    name.starts_with(b".") || name == b"bin"
}
