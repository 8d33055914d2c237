//! The phone under test, through a daemon of the suite's own and through plain adb.

use std::process::Command;
use std::time::{Duration, Instant};

use phoned_tests::*;
use serde_json::Value;

/// A step's failure. It goes into the report, so it has nothing of the owner's screen.
pub type Outcome<T> = Result<T, String>;

const RULES: &str = "files,delete,private,borrow";
const SCREEN_PATIENCE: Duration = Duration::from_secs(15);

pub struct Phone<'a> {
    pub daemon: Daemon,
    pub route: &'static str,
    server: Option<&'a AdbServer>,
    serial: String,
    /// Its serial number and its address, which stay out of the report.
    names: Vec<String>,
}

impl<'a> Phone<'a> {
    /// With no `server`, the user's own. With `adbd`, the daemon goes straight there, as it does on a phone.
    pub fn new(server: Option<&'a AdbServer>, serial: &str, adbd: Option<&str>) -> Self {
        let (route, way) = match adbd {
            Some(address) => ("straight to adbd", ["--adb", address]),
            None => ("through the adb server", ["--serial", serial]),
        };
        let daemon = server.map_or_else(Daemon::with_users_adb_server, |server| Daemon::new(Some(server)));
        if server.is_some() {
            daemon.use_shared_adb_key();
        }
        let daemon = daemon.start(&[&way[..], &["--countdown", "0", "--allow", RULES]].concat());
        Self {
            daemon,
            route,
            server,
            serial: serial.to_owned(),
            names: adbd.into_iter().chain([serial]).map(str::to_owned).collect(),
        }
    }

    /// A line in the phone's shell, and not through the daemon under test.
    pub fn adb(&self, line: &str) -> Outcome<String> {
        let mut adb = self.server.map_or_else(|| Command::new("adb"), AdbServer::command);
        self.outcome(line, Ran::of(adb.args(["-s", &self.serial, "shell", line])))
    }

    pub fn ctl(&self, line: &str) -> Outcome<String> {
        self.run(line, &mut self.daemon.phonectl(&format!("--allow {RULES} {line}")))
    }

    pub fn as_owner(&self, line: &str) -> Outcome<String> {
        self.run(line, &mut self.daemon.as_owner(line))
    }

    pub fn json(&self, line: &str) -> Outcome<Value> {
        serde_json::from_str(&self.ctl(&format!("{line} --json"))?).map_err(|error| format!("`{line}`: {error}"))
    }

    /// The first screen of which `holds` is true.
    pub fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Outcome<Value> {
        let deadline = Instant::now() + SCREEN_PATIENCE;
        loop {
            match self.json("screen") {
                Ok(screen) if holds(&screen) => return Ok(screen),
                _ if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(100)),
                Ok(_) => return Err(format!("the screen never showed {what}")),
                failed => return failed,
            }
        }
    }

    /// A slow phone may take minutes over an install or a transfer.
    fn run(&self, line: &str, command: &mut Command) -> Outcome<String> {
        let output = command.stdin(std::process::Stdio::null()).output().map_err(|error| error.to_string())?;
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        self.outcome(line, Ran { code: output.status.code(), stdout, stderr })
    }

    fn outcome(&self, line: &str, ran: Ran) -> Outcome<String> {
        if ran.code == Some(0) {
            return Ok(self.anonymous(&ran.stdout));
        }
        // Further lines list what is on the screen.
        let error = ran.stderr.lines().find(|line| line.contains("error")).or(ran.stderr.lines().next());
        Err(self.anonymous(&format!("`{line}`: {}", error.unwrap_or("it failed"))))
    }

    pub fn anonymous(&self, text: &str) -> String {
        self.names.iter().fold(text.to_owned(), |text, name| text.replace(name, "PHONE"))
    }
}
