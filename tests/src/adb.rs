//! A real adb server of the test's own, which looks for no devices by itself.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::{Ran, Running, Sim, have, wait_until};

pub struct AdbServer {
    folder: TempDir,
    process: Option<Running>,
}

impl AdbServer {
    /// `None` if adb is not installed.
    #[track_caller]
    pub fn start() -> Option<Self> {
        have("adb").then(|| {
            let mut server = Self { folder: tempfile::tempdir().unwrap(), process: None };
            server.restart();
            server
        })
    }

    /// The value for `ADB_SERVER_SOCKET`. A path, so that no other test can take it between two starts.
    pub fn socket(&self) -> String {
        format!("localfilesystem:{}", self.folder.path().join("socket").display())
    }

    /// Its home, with its socket in it.
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn restart(&mut self) {
        self.stop();
        self.process = Some(Running::start(self.command().args(["nodaemon", "server"])));
        let path = self.folder.path().join("socket");
        wait_until("the adb server", || std::os::unix::net::UnixStream::connect(&path).is_ok());
    }

    pub fn stop(&mut self) {
        self.process = None;
        let _ = std::fs::remove_file(self.folder.path().join("socket"));
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new("adb");
        command
            .env("HOME", self.folder.path())
            .env("TMPDIR", self.folder.path())
            .env("ADB_SERVER_SOCKET", self.socket());
        command.envs([("ADB_MDNS", "0"), ("ADB_MDNS_AUTO_CONNECT", "0"), ("ADB_EMU", "0"), ("ADB_USB", "0")]);
        command.env("ADB_LOCAL_TRANSPORT_MAX_PORT", "0").env_remove("ANDROID_SERIAL");
        command
    }

    #[track_caller]
    pub fn connect(&self, sim: &Sim) {
        self.connect_as(&sim.adb, "device");
    }

    #[track_caller]
    pub fn connect_as(&self, address: &str, state: &str) {
        let _connecting = Running::start(self.command().args(["connect", address]));
        wait_until(state, || Ran::of(self.command().arg("devices")).stdout.contains(&format!("{address}\t{state}")));
    }
}
