//! What a test needs from outside the repository. Without it the test passes, so it has to say that it was skipped.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

fn announce(why: &str) {
    let thread = std::thread::current();
    // `eprintln!` would be captured by the test runner, and shown only on failure.
    let _ = std::io::stderr().write_all(format!("skipped {}: {why}\n", thread.name().unwrap_or("a test")).as_bytes());
}

/// Says that a test is skipped for want of something that CI installs, so under `CI=true` it fails. Always `false`.
#[track_caller]
pub fn skip(why: &str) -> bool {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{why}");
    announce(why);
    false
}

/// Whether an outside program is installed.
#[track_caller]
pub fn have(name: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(name).is_file()) || skip(&format!("{name} is not installed"))
}

/// An environment variable that names something which not even CI can count on.
pub fn setting(name: &str) -> Option<OsString> {
    let value = std::env::var_os(name);
    if value.is_none() {
        announce(&format!("{name} is not set"));
    }
    value
}

/// Screens and outputs captured from real phones, which are not part of this repository.
pub fn corpus() -> Option<PathBuf> {
    setting("PHONED_CORPUS").map(PathBuf::from)
}
