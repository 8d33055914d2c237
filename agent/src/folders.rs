//! The folders in a home that the agent writes to.

use std::path::PathBuf;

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

/// Holds a home for each token that has delegated a task.
pub fn callers(home: &Home) -> PathBuf {
    home.folder().join("callers")
}

/// Removes the temporary files that killed writers left in `home` and in each caller's home.
pub fn remove_drafts(home: &Home) {
    let callers = std::fs::read_dir(callers(home)).into_iter().flatten().flatten();
    for home in callers.map(|entry| Home::new(entry.path())).chain([home.clone()]) {
        for folder in [home.folder().to_owned(), runs(&home), macros(&home), apps(&home), delegated(&home)] {
            atomic::remove_drafts(&folder, is_older_draft);
        }
    }
}

/// Release 0.1 named a draft `NAME.xxxxxxxx.new`, with eight hex digits.
fn is_older_draft(name: &str) -> bool {
    let digits = name.strip_suffix(".new").and_then(|name| name.rsplit_once('.')).map(|(_, digits)| digits);
    digits.is_some_and(|digits| digits.len() == 8 && digits.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f')))
}
