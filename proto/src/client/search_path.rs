//! Which `adb` a shell would run: the real one, or the guard's script.

use std::io::Read;
use std::path::{Path, PathBuf};

/// The line by which the guard's script is known.
pub const GUARD_MARK: &str = "# The adb guard of phoned. `phonectl guard uninstall` removes it.";

pub fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

pub fn is_shim(file: &Path) -> bool {
    let mut start = String::new();
    std::fs::File::open(file).and_then(|file| file.take(256).read_to_string(&mut start)).is_ok()
        && start.contains(GUARD_MARK)
}

pub fn has_real_adb(folder: &Path) -> bool {
    let file = folder.join("adb");
    file.metadata().is_ok_and(|facts| facts.is_file() && crate::unix::mode_of(&facts) & 0o111 != 0) && !is_shim(&file)
}
