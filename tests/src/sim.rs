//! A simphone, and its web routes.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::jail::Jail;
use crate::{Running, is_behind_real_adbd, program, wait_until};

pub struct Sim {
    pub adb: String,
    pub web: String,
    /// Empty with `--no-companion`.
    pub companion: String,
    pub process: Running,
    jail: Option<Jail>,
    folder: TempDir,
    http: reqwest::blocking::Client,
}

impl Sim {
    pub fn start(flags: &[&str]) -> Self {
        let (mut flags, mut jail_address) = (flags.to_vec(), "127.0.0.1:0");
        if let Some(at) = flags.iter().position(|flag| *flag == "--adb").filter(|_| is_behind_real_adbd()) {
            std::mem::swap(&mut flags[at + 1], &mut jail_address);
        }
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(program("simphone"));
        command.arg("--log").arg(folder.path().join("log")).args(&flags);
        let companion = (!flags.contains(&"--no-companion") || is_behind_real_adbd()).then_some("--companion");
        for port in ["--adb", "--web"].into_iter().chain(companion).filter(|port| !flags.contains(port)) {
            command.args([port, "127.0.0.1:0"]);
        }
        let mut process = Running::start(&mut command);
        let line = process.line_with("simphone adb=");
        let value = |key: &str| line.split(' ').find_map(|word| word.strip_prefix(key)).unwrap_or_default().to_owned();
        let (adb, web, companion) = (value("adb="), value("web="), value("companion="));
        let jail = is_behind_real_adbd().then(|| Jail::start(jail_address, &adb, &companion));
        let adb = jail.as_ref().map_or(adb, |jail| jail.adb.clone());
        let companion = if flags.contains(&"--no-companion") { String::new() } else { companion };
        let sim = Self { adb, web, companion, process, jail, folder, http: crate::http_client() };
        if sim.jail.is_some() {
            // An input is timed by the companion's clock and checked against the shell's, which is now the kernel's.
            sim.post("/uptime", std::fs::read_to_string("/proc/uptime").unwrap());
        }
        sim
    }

    pub fn is_running_a_command(&self) -> bool {
        self.jail.as_ref().map_or_else(|| self.state()["running_commands"] != 0, Jail::is_running_a_command)
    }

    pub fn get(&self, path: &str) -> Value {
        self.http.get(format!("{}{path}", self.web)).send().unwrap().json().unwrap()
    }

    pub fn try_post(&self, path: &str, body: impl Into<Vec<u8>>) -> Result<(), String> {
        let response = self.http.post(format!("{}{path}", self.web)).body(body.into()).send().unwrap();
        if response.status().is_success() { Ok(()) } else { Err(format!("{path}: {}", response.text().unwrap())) }
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: impl Into<Vec<u8>>) {
        self.try_post(path, body).unwrap();
    }

    /// A post that has an answer.
    pub fn ask(&self, path: &str) -> Value {
        self.http.post(format!("{}{path}", self.web)).send().unwrap().json().unwrap()
    }

    pub fn state(&self) -> Value {
        self.get("/state")
    }

    /// One value of an app's state. `app` is the last part of its package.
    pub fn value(&self, app: &str, key: &str) -> Value {
        self.state()["apps"][package(app)][key].clone()
    }

    pub fn overlay(&self) -> Value {
        self.state()["overlay"].clone()
    }

    #[track_caller]
    pub fn faults(&self, faults: Value) {
        self.post("/faults", faults.to_string());
    }

    /// The owner opens an app.
    #[track_caller]
    pub fn open(&self, app: &str) {
        self.post("/owner/launch", package(app));
    }

    #[track_caller]
    pub fn show(&self, app: &str, page: &str) {
        self.post("/owner/show", json!({ "package": package(app), "page": page }).to_string());
    }

    #[track_caller]
    pub fn set(&self, app: &str, key: &str, value: impl Into<Value>) {
        self.post("/owner/set", json!({ "package": package(app), "key": key, "value": value.into() }).to_string());
    }

    /// An app posts a notification, with the keys of `/owner/notify`.
    #[track_caller]
    pub fn notify(&self, app: &str, mut notification: Value) {
        notification["package"] = package(app).into();
        self.post("/owner/notify", notification.to_string());
    }

    /// The owner taps a label in the app.
    #[track_caller]
    pub fn tap(&self, text: &str) {
        self.post("/owner/tap", json!({ "text": text }).to_string());
    }

    /// The owner presses a button of the overlay, as soon as it is there.
    #[track_caller]
    pub fn press(&self, button: &str) {
        wait_until(button, || self.try_post(&format!("/owner/{button}"), "").is_ok());
    }

    #[track_caller]
    pub fn talk(&self, text: &str) {
        wait_until("Talk", || self.try_post("/owner/talk", text).is_ok());
    }

    /// Every input that reached an app and was not the owner's.
    pub fn inputs(&self) -> Vec<Value> {
        self.log().lines().filter_map(injected).collect()
    }

    pub fn last_input(&self) -> Option<Value> {
        self.last_input_that(|_| true)
    }

    pub fn last_input_that(&self, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        self.log().lines().rev().filter_map(injected).find(is_wanted)
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }
}

fn injected(line: &str) -> Option<Value> {
    serde_json::from_str::<Value>(line).ok().filter(|input| input["via"] != "finger")
}

fn package(app: &str) -> String {
    match app {
        "settings" => "com.android.settings".to_owned(),
        _ if app.contains('.') => app.to_owned(),
        _ => format!("com.example.{app}"),
    }
}
