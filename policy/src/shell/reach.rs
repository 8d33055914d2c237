//! Which of the phone's paths may be read or changed without the `shell` rule.

use crate::Rule;

pub const SCRATCH: &str = "/data/local/tmp";
const SYSTEM: [&str; 8] = ["/system", "/system_ext", "/vendor", "/product", "/odm", "/apex", "/sys", "/data/app"];
/// No endless device, since `sort` or `tail` would fill the phone's memory with one.
const KERNEL: [&str; 8] = [
    "/dev/null",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/version",
    "/proc/uptime",
    "/proc/loadavg",
    "/proc/stat",
    "/proc/sys/kernel/random/boot_id",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// The size and times of what the caller has named.
    Names,
    /// The names in a folder, or those that a wildcard matches.
    List,
    /// The names of all that is under it.
    ListTree,
    Read,
    /// All that is under it.
    ReadTree,
    Write,
    /// Changes it and all that is under it, and destroys nothing.
    Move,
    Remove,
}

impl Access {
    pub fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Move | Self::Remove)
    }

    pub fn only_names(self) -> bool {
        matches!(self, Self::Names | Self::List | Self::ListTree)
    }

    pub fn is_deep(self) -> bool {
        matches!(self, Self::ReadTree | Self::Move | Self::Remove)
    }

    /// The rule that it needs on `path`.
    pub fn rule(self, path: &str) -> Option<Rule> {
        match self {
            Self::Remove if !is_under(path, SCRATCH) => Some(Rule::Delete),
            _ => self.changes().then_some(Rule::Files),
        }
    }
}

/// What is in the scratch folder can be removed with `files` alone, so moving something there counts as removing it.
pub fn rule_to_move(from: &str, to: &str) -> Rule {
    if is_under(to, SCRATCH) && !is_under(from, SCRATCH) { Rule::Delete } else { Rule::Files }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Open,
    /// In this package's own folder.
    OfApp(String),
    Closed(&'static str),
}

pub fn is_scratch(path: &str) -> bool {
    is_under(path, SCRATCH)
}

/// Whether reading `path` in that way can show files of the owner's, or their names.
pub fn is_personal(path: &str, access: Access) -> bool {
    let is_common = is_scratch(path) || SYSTEM.iter().any(|folder| is_under(path, folder)) || KERNEL.contains(&path);
    match access {
        Access::Names | Access::Write | Access::Move | Access::Remove => false,
        Access::List => {
            !is_common
                && !["/", "/data", "/data/local"].contains(&path)
                && !is_under(path, "/proc")
                && !is_under(path, "/dev")
        }
        // Any other tree may have storage mounted in it, or a link to it.
        Access::ListTree | Access::Read | Access::ReadTree => !is_common,
    }
}

fn is_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `path` is absolute, with its links resolved.
pub fn reach(path: &str, access: Access) -> Reach {
    // Shared storage ignores case, by Unicode's rules, and skips invisible characters.
    let is_invisible = |c: &char| unicode_security::skeleton(&c.to_string()).next().is_none();
    let folded =
        path.chars().filter(|c| c.is_ascii() || !is_invisible(c)).collect::<String>().to_uppercase().to_lowercase();
    let names: Vec<_> = folded.split('/').filter(|name| !name.is_empty()).collect();
    if !path.starts_with('/') || names.iter().any(|name| matches!(*name, "." | "..")) {
        return Reach::Closed("it cannot be resolved");
    }
    match names.as_slice() {
        ["storage", "emulated", _, inside @ ..] => shared(inside, access),
        ["storage", volume, inside @ ..] if !["emulated", "self"].contains(volume) => shared(inside, access),
        _ if access.only_names() => Reach::Open,
        ["data", "local", "tmp"] if access.is_deep() => Reach::Closed("the daemon keeps files of its own in it"),
        ["data", "local", "tmp", name, ..] if name.starts_with("phoned") => Reach::Closed("it is the daemon's own"),
        ["data", "local", "tmp", ..] => Reach::Open,
        _ if access.changes() => Reach::Closed("only shared storage and /data/local/tmp can be changed"),
        _ if SYSTEM.iter().any(|folder| is_under(path, folder)) || KERNEL.contains(&path) => Reach::Open,
        _ => Reach::Closed("it is outside shared storage, /data/local/tmp and the system's own folders"),
    }
}

fn shared(inside: &[&str], access: Access) -> Reach {
    match inside {
        ["android", "data" | "media" | "obb", package, ..] if package.contains('.') && !package.starts_with('.') => {
            Reach::OfApp((*package).to_owned())
        }
        [] | ["android"] | ["android", "data" | "media" | "obb"] if access.is_deep() => {
            Reach::Closed("every app's own folder is in it")
        }
        _ => Reach::Open,
    }
}
