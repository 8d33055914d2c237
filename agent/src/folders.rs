//! The folders in a home that the agent writes to.

use std::path::{Path, PathBuf};

use phoned_proto::{Home, atomic};

pub fn runs(home: &Home) -> PathBuf {
    home.folder().join("runs")
}

pub fn macros(home: &Home) -> PathBuf {
    home.folder().join("macros")
}

pub fn apps(home: &Home) -> PathBuf {
    home.folder().join("apps")
}

pub fn delegated(home: &Home) -> PathBuf {
    home.folder().join("delegated")
}

pub fn schedules(home: &Home) -> PathBuf {
    home.folder().join("schedules")
}

/// Holds a home for each token that has delegated a task.
pub fn callers(home: &Home) -> PathBuf {
    home.folder().join("callers")
}

/// The daemon's name for a caller on its own socket, whose runs are in the home itself.
pub const LOCAL: &str = "local";

pub fn caller_homes(home: &Home) -> impl Iterator<Item = Home> + use<> {
    std::fs::read_dir(callers(home)).into_iter().flatten().flatten().map(|entry| Home::new(entry.path()))
}

/// The identity of the token whose run a record is: the token's name, and twelve digits of its hash.
pub fn caller_of(record: &Path) -> String {
    let home = record
        .parent()
        .and_then(Path::parent)
        .filter(|home| home.parent().is_some_and(|above| above.ends_with("callers")));
    home.and_then(Path::file_name).map_or(LOCAL.into(), |name| name.to_string_lossy().into_owned())
}

/// By the token's identity, or by its name, which several tokens may have had in turn.
pub fn is_of_caller(record: &Path, name: &str) -> bool {
    let identity = caller_of(record);
    identity == name || identity.rsplit_once('-').is_some_and(|(own, _)| own == name)
}

/// A caller's notes keep its folder.
pub fn remove_empty_callers(home: &Home) {
    for home in caller_homes(home) {
        let _ = std::fs::remove_dir(runs(&home));
        let _ = std::fs::remove_dir(home.folder());
    }
}

/// Removes the temporary files that killed writers left in `home` and in each caller's home.
pub fn remove_drafts(home: &Home) {
    for home in caller_homes(home).chain([home.clone()]) {
        for folder in
            [home.folder().to_owned(), runs(&home), macros(&home), apps(&home), delegated(&home), schedules(&home)]
        {
            atomic::remove_drafts(&folder, is_older_draft);
        }
    }
}

/// Release 0.1 named a draft `NAME.xxxxxxxx.new`, with eight hex digits.
fn is_older_draft(name: &str) -> bool {
    let digits = name.strip_suffix(".new").and_then(|name| name.rsplit_once('.')).map(|(_, digits)| digits);
    digits.is_some_and(|digits| digits.len() == 8 && digits.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f')))
}
