//! A daemon that takes itself to be in Termux, with scripts that print what Termux:API documents.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use phoned_tests::*;

/// What each prints. Those with nothing here print nothing.
const SCRIPTS: [(&str, &str); 25] = [
    (
        "battery-status",
        r#"echo '{"health":"GOOD","percentage":64,"plugged":"PLUGGED_AC","status":"NOT_CHARGING","temperature":29.299999237}'"#,
    ),
    (
        "sms-list",
        r#"echo '[{"threadid":1,"type":"sent","read":true,"number":"+15550101","received":"2025-01-01 09:00:00","body":"Old","_id":1},
        {"type":"inbox","read":false,"number":"+15550102","received":"2025-01-02 09:00:00","body":"New hunter2-secret"}, {}]'"#,
    ),
    (
        "call-log",
        r#"echo '[{"name":"Ada","phone_number":"+15550101","type":"OUTGOING","date":"2025-01-01 09:00:00","duration":"01:02:03"}]'"#,
    ),
    ("contact-list", r#"echo '[{"name":"Zed","number":"1"},{"name":"ada","number":"+1 555 0101"}]'"#),
    (
        "camera-info",
        r#"echo '[{"id":"0","facing":"back","jpeg_output_sizes":[{"width":640,"height":480},{"width":4000,"height":3000}],"focal_lengths":[4.5]}]'"#,
    ),
    ("camera-photo", r#"if [ "$2" = 0 ]; then printf JPEG > "$3"; fi"#),
    (
        "microphone-record",
        r#"if [ "$1" = -f ]; then printf audio > "$2"; echo "Recording started: $2"; else echo 'Recording finished'; fi"#,
    ),
    ("speech-to-text", "echo turn left"),
    (
        "location",
        r#"echo '{"latitude":48.85,"longitude":2.29,"altitude":35.0,"accuracy":8.0,"elapsedMs":12,"provider":"gps"}'"#,
    ),
    (
        "sensor",
        r#"if [ "$1" = -l ]; then echo '{"sensors":["BMI Gyro","TMD Light"]}'; else echo '{"TMD Light":{"values":[120]}}'; fi"#,
    ),
    (
        "volume",
        r#"if [ $# = 2 ]; then echo $2 > level; else echo "[{\"stream\":\"music\",\"volume\":$(cat level || echo 3),\"max_volume\":25}]"; fi"#,
    ),
    (
        "wifi-connectioninfo",
        r#"echo '{"bssid":"02:00:00:00:00:01","frequency_mhz":2412,"ip":"192.0.2.9","link_speed_mbps":72,"rssi":-60,"ssid":"Attic","supplicant_state":"COMPLETED"}'"#,
    ),
    (
        "wifi-scaninfo",
        r#"echo '[{"bssid":"02:00:00:00:00:03","frequency_mhz":5200,"rssi":-80,"ssid":"Far","capabilities":"[ESS]"}]'"#,
    ),
    (
        "telephony-deviceinfo",
        r#"echo '{"data_enabled":"true","device_id":"490154203237518","network_operator_name":"Tel","network_country_iso":"fr","network_type":"lte","network_roaming":false,"sim_state":"ready"}'"#,
    ),
    (
        "notification-list",
        r#"echo '[{"id":1,"packageName":"com.example.bank","title":"Balance","content":"5"},{"packageName":"a.chat","title":"Sam","content":"Hi"}]'"#,
    ),
    ("clipboard-get", "printf copied"),
    ("clipboard-set", ""),
    ("sms-send", ""),
    ("telephony-call", ""),
    ("tts-speak", ""),
    ("torch", ""),
    ("vibrate", ""),
    ("brightness", r#"if [ "$1" = auto ]; then echo 0; else echo "$1"; fi > brightness"#),
    ("notification", ""),
    ("toast", ""),
];

pub struct Termux {
    pub daemon: Daemon,
    pub sim: Sim,
    pub home: PathBuf,
    flags: Vec<String>,
}

impl Termux {
    /// With no adb, and so with no token for the companion: Termux:API is all that it has.
    pub fn start(config: &str) -> Self {
        let sim = Sim::start(&[]);
        let flags = ["--companion".to_owned(), sim.companion.clone()];
        Self::over(Daemon::new(None), sim, config, &flags)
    }

    /// With adb too, and no companion.
    pub fn with_adb(config: &str) -> Self {
        let Rig { mut daemon, sim } = Rig::adb_only();
        daemon.process = None;
        let flags = ["--adb".to_owned(), sim.adb.clone()];
        let termux = Self::over(daemon, sim, config, &flags);
        wait_until("adb", || termux.daemon.ctl("status --json").json()["adb"]["connected"] == true);
        termux
    }

    fn over(daemon: Daemon, sim: Sim, config: &str, flags: &[String]) -> Self {
        let (daemon, home) = (daemon.with_file("config.toml", config), tempfile::tempdir().unwrap().keep());
        let mut termux = Self { daemon, sim, home, flags: flags.to_vec() };
        fs::create_dir(termux.home.join("bin")).unwrap();
        SCRIPTS.iter().chain(&[("download", "")]).for_each(|(name, body)| termux.script(name, body));
        termux.sim_slots("LOADED,ABSENT");
        termux.restart_daemon();
        termux
    }

    pub fn restart_daemon(&mut self) {
        self.daemon.process = None;
        let path = format!("{}/bin:{}", self.home.display(), std::env::var("PATH").unwrap());
        let mut phoned = self.daemon.command("phoned");
        phoned.args(&self.flags).arg("--unattended").env("HOME", &self.home).env("PATH", path);
        let mut phoned = Running::start(phoned.env("TERMUX_VERSION", "0.118"));
        self.daemon.address = phoned.line_with("grpcurl ").rsplit(' ').nth(1).unwrap().to_owned();
        self.daemon.process = Some(phoned);
    }

    /// Each also logs its arguments, and its standard input.
    pub fn script(&self, name: &str, body: &str) {
        let log = format!(
            r#"{{ printf {name}; for word; do printf ' <%s>' "$word"; done; printf ' | '; cat; echo; }} >> log"#
        );
        self.program(&format!("termux-{name}"), &format!("{log}\n{body}"));
    }

    pub fn program(&self, name: &str, body: &str) {
        let path = self.home.join("bin").join(name);
        fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn sim_slots(&self, states: &str) {
        self.program("getprop", &format!(r#"[ "$1" != gsm.sim.state ] || echo {states}"#));
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.home.join("log")).unwrap_or_default()
    }

    /// Makes a command hang in a child, as it does with no add-on app.
    pub fn hang(&self, name: &str) {
        self.script(name, &format!("sleep 600 & echo $! > {name}.pid; wait"));
    }

    pub fn await_killing_of(&self, name: &str) {
        let pid = fs::read_to_string(self.home.join(format!("{name}.pid"))).unwrap();
        let status = format!("/proc/{}/status", pid.trim());
        wait_until("its child to die", || fs::read_to_string(&status).map_or(true, |status| status.contains("zombie")));
    }
}

impl Drop for Termux {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.home);
    }
}

impl std::ops::Deref for Termux {
    type Target = Daemon;

    fn deref(&self) -> &Daemon {
        &self.daemon
    }
}
