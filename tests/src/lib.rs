//! Runs the real programs against simphone, for tests, benchmarks and the demo.
//!
//! Invariants: every address is loopback or in a namespace of the test's own, and every process that is started here
//! is ended here, by its id.

mod adb;
mod daemon;
mod network;
mod process;
pub mod scripted;
mod sim;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use adb::AdbServer;
pub use daemon::{Daemon, Rig};
pub use network::{Namespace, in_own_network};
pub use process::{Ran, Running, program};
pub use sim::Sim;

/// Generous, since it only bounds a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The first `Some` that `probe` gives.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// Says that a test is skipped, which under `CI=true` is a failure. Always `false`.
#[track_caller]
pub fn skip(why: &str) -> bool {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{why}");
    // Past the test runner's capture, so that a skip is seen.
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("skipped: {why}\n").as_bytes());
    false
}

/// Whether an outside program is installed.
#[track_caller]
pub fn have(name: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(name).is_file()) || skip(&format!("{name} is not installed"))
}

/// Screens captured from real phones, which are not part of this repository.
pub fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("PHONED_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        eprintln!("skipped: PHONED_CORPUS is not set");
    }
    folder
}

pub fn repository() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: std::sync::LazyLock<tokio::runtime::Runtime> = std::sync::LazyLock::new(|| {
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
    });
    RUNTIME.block_on(work)
}
