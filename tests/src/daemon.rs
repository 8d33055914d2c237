//! A daemon in a folder of its own, and its clients.

use std::path::{Path, PathBuf};
use std::process::Command;

use phoned_proto::Home;
use phoned_proto::client::{Address, Client, Remote};
use serde_json::Value;
use tempfile::TempDir;

use crate::{AdbServer, Ran, Running, Sim, block_on, program};

pub struct Daemon {
    pub process: Option<Running>,
    /// Its TCP address.
    pub address: String,
    /// The `grpcurl` line that it printed.
    pub grpcurl_line: String,
    /// For the daemon alone, at each start.
    pub environment: Vec<(&'static str, String)>,
    folder: TempDir,
    adb_socket: String,
    /// The adb server that a rig started for it.
    server: Option<AdbServer>,
    flags: Vec<String>,
}

impl Daemon {
    /// Not started yet. With no `server`, it looks for one where there is none.
    pub fn new(server: Option<&AdbServer>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let adb_socket =
            server.map_or_else(|| format!("localfilesystem:{}/no-server", folder.path().display()), AdbServer::socket);
        Self {
            process: None,
            address: String::new(),
            grpcurl_line: String::new(),
            environment: Vec::new(),
            folder,
            adb_socket,
            server: None,
            flags: Vec::new(),
        }
    }

    /// As [`Self::new`], with the adb server that the user's own `adb` uses.
    pub fn with_users_adb_server() -> Self {
        let port = std::env::var("ANDROID_ADB_SERVER_PORT").unwrap_or_else(|_| "5037".to_owned());
        Self {
            adb_socket: std::env::var("ADB_SERVER_SOCKET").unwrap_or_else(|_| format!("tcp:{port}")),
            ..Self::new(None)
        }
    }

    #[track_caller]
    pub fn start(mut self, flags: &[&str]) -> Self {
        self.flags = flags.iter().map(|flag| (*flag).to_owned()).collect();
        self.restart();
        self
    }

    /// Kills it with SIGKILL, if it runs, and starts it again.
    #[track_caller]
    pub fn restart(&mut self) {
        self.process = None;
        let mut process = Running::start(self.command("phoned").args(&self.flags).envs(self.environment.clone()));
        self.grpcurl_line = process.line_with("grpcurl ");
        self.address = self.grpcurl_line.rsplit(' ').nth(1).unwrap().to_owned();
        self.process = Some(process);
    }

    pub fn home(&self) -> Home {
        Home::new(self.folder.path())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn use_shared_adb_key(&self) {
        self.home().create().unwrap();
        std::fs::copy(shared_adb_key(), self.home().state("adbkey")).unwrap();
    }

    pub fn with_file(self, name: &str, contents: &str) -> Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    /// One of this project's programs, as a local client named "test".
    pub fn command(&self, name: &str) -> Command {
        self.outside_command(program(name))
    }

    /// Any program, with this daemon's environment and none of the user's own settings or keys.
    pub fn outside_command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| {
                name.starts_with("PHONE") || name.ends_with("_API_KEY") || name.to_lowercase().ends_with("_proxy")
            }) {
                command.env_remove(name);
            }
        }
        command.env("PHONED_HOME", self.folder.path()).env("ADB_SERVER_SOCKET", &self.adb_socket);
        command.envs([("PHONED_LISTEN", "127.0.0.1:0"), ("PHONED_AGENT", "test")]).current_dir(self.folder.path());
        command
    }

    /// `phonectl`, with `line` split as a shell would.
    pub fn phonectl(&self, line: &str) -> Command {
        let mut command = self.command("phonectl");
        command.args(shlex::split(line).unwrap());
        command
    }

    #[track_caller]
    pub fn ctl(&self, line: &str) -> Ran {
        Ran::of(&mut self.phonectl(line))
    }

    pub fn spawn(&self, line: &str) -> Running {
        Running::start(&mut self.phonectl(line))
    }

    /// `phonectl` over TCP, with a token.
    pub fn with_token(&self, token: &str, line: &str) -> Command {
        let mut command = self.phonectl(line);
        command.env("PHONED_URL", &self.address).env("PHONED_TOKEN", token);
        command
    }

    pub fn as_owner(&self, line: &str) -> Command {
        self.with_token(&std::fs::read_to_string(self.home().owner_token()).unwrap(), line)
    }

    /// Has the owner make a token: its name, and the flags of `token create`.
    #[track_caller]
    pub fn token(&self, flags: &str) -> String {
        let made = Ran::of(&mut self.as_owner(&format!("token create {flags} --json"))).json();
        made["secret"].as_str().unwrap().to_owned()
    }

    /// Over the socket, for a daemon whose port is in another network.
    pub fn as_local_owner(&self, line: &str) -> Command {
        let mut command = self.as_owner(line);
        command.env("PHONED_URL", format!("unix://{}", self.home().socket().display()));
        command
    }

    #[track_caller]
    pub fn screen(&self) -> Value {
        self.ctl("screen --json").json()
    }

    /// The element whose label starts with `label`.
    #[track_caller]
    pub fn element(&self, label: &str) -> Value {
        let screen = self.screen();
        let found = screen["elements"]
            .as_array()
            .unwrap()
            .iter()
            .find(|element| element["label"].as_str().unwrap().starts_with(label));
        found.unwrap_or_else(|| panic!("no {label} in {}", screen["text"])).clone()
    }

    pub fn client(&self, agent: &str) -> Client {
        block_on(Client::connect(&Address::Local(self.home()), agent)).unwrap()
    }

    /// Over TCP.
    pub fn client_with(&self, token: &str, agent: &str) -> Client {
        let remote = Remote { url: self.address.clone(), token: token.to_owned(), certificate: None };
        block_on(Client::connect(&Address::Remote(remote), agent)).unwrap()
    }
}

/// A daemon with its phone.
pub struct Rig {
    pub daemon: Daemon,
    pub sim: Sim,
}

impl Rig {
    /// Straight to adbd and, if there is one, straight to the companion, unless this run is one through a server.
    #[track_caller]
    pub fn start(mut daemon: Daemon, sim_flags: &[&str], daemon_flags: &[&str]) -> Self {
        let sim = Sim::start(sim_flags);
        let route = if crate::jail::is_through_server() {
            let server = daemon.server.insert(AdbServer::start().unwrap());
            server.connect(&sim);
            daemon.adb_socket = server.socket();
            vec!["--serial", &sim.adb]
        } else if sim.companion.is_empty() {
            vec!["--adb", &sim.adb]
        } else {
            vec!["--adb", &sim.adb, "--companion", &sim.companion]
        };
        daemon.use_shared_adb_key();
        let daemon = daemon.start(&[route.as_slice(), daemon_flags].concat());
        crate::wait_until("adb", || daemon.ctl("status --json").json()["adb"]["connected"] == true);
        Self { daemon, sim }
    }

    pub fn adb_only() -> Self {
        Self::start(Daemon::new(None), &["--no-companion"], &["--unattended"])
    }

    pub fn unattended() -> Self {
        Self::start(Daemon::new(None), &[], &["--unattended"])
    }

    /// With an owner who is asked, after a countdown of no length.
    pub fn attended() -> Self {
        Self::start(Daemon::new(None), &[], &["--countdown", "0"])
    }

    /// Turns adb off, as a reboot does, once the daemon has the companion's token.
    pub fn leave_companion_alone(&self) {
        self.screen();
        self.sim.faults(serde_json::json!({ "offline": true }));
        crate::wait_until("adb to go", || self.ctl("status --json").json()["adb"]["connected"] == false);
    }

    /// Runs `check` over adb alone, and then through the companion.
    pub fn on_both_channels(check: impl Fn(&Self)) {
        for (channel, start) in [("adb", Self::adb_only as fn() -> Self), ("the companion", Self::unattended)] {
            println!("through {channel}");
            check(&start());
        }
    }
}

impl std::ops::Deref for Rig {
    type Target = Daemon;

    fn deref(&self) -> &Daemon {
        &self.daemon
    }
}

/// Making an RSA key takes longer than most tests, so one daemon makes it and the rest get a copy.
fn shared_adb_key() -> &'static Path {
    static KEY: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let kept = program("phoned").with_file_name("test-adbkey");
        if !kept.exists() {
            let sim = Sim::start(&["--no-companion"]);
            let daemon = Daemon::new(None).start(&["--adb", &sim.adb]);
            crate::wait_until("a key", || daemon.home().state("adbkey").exists());
            std::fs::copy(daemon.home().state("adbkey"), &kept).unwrap();
        }
        kept
    });
    &KEY
}
