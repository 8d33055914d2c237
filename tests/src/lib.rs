//! Runs the real programs against simphone, for tests, benchmarks and the demo.
//!
//! Invariants: every address is loopback or in a namespace of the test's own, and every process that is started here
//! is ended here, by its id.

mod adb;
mod browser;
mod console;
mod daemon;
mod jail;
mod network;
mod process;
pub mod scripted;
mod sim;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use adb::AdbServer;
pub use browser::Browser;
pub use console::Console;
pub use daemon::{Daemon, Rig};
pub use jail::{is_behind_real_adbd, rerun_behind_real_adbd, rerun_behind_real_adbd_and_server};
pub use network::{Namespace, in_own_network};
pub use phoned_needs::{corpus, have, setting, skip};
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

#[track_caller]
pub fn has(text: impl AsRef<str>, wanted: &str) {
    assert!(text.as_ref().contains(wanted), "no {wanted:?} in:\n{}", text.as_ref());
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

/// For plain HTTP on loopback.
pub fn http_client() -> reqwest::blocking::Client {
    #[allow(deprecated, reason = "reqwest needs a provider even for plain HTTP, and the programs use this one")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}
