//! The phone, the daemon and the adb server of a run, with a disk and a clock that are the daemon's alone.
//! It mounts file systems, so it is only for a test that is `in_own_network`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, MutexGuard};

use phoned_proto::client::{Address, Client};
use phoned_proto::v1::{
    AcquireLeaseRequest, EntryKind, LaunchAppRequest, ReadJournalRequest, ReadScreenRequest, Rect, ReleaseLeaseRequest,
};
use phoned_tests::{AdbServer, Daemon, Ran, Sim, block_on, skip, wait_for, wait_until};
use serde_json::Value;

use crate::history::{CAP_DOLLARS, Display, Input, PRICE_DOLLARS, Pixel, Time};

/// Room for both of the journal's files.
const DISK_BYTES: u64 = 12 << 20;

/// Where the agents append, each request to a file of its own.
pub const FILES: &str = "/storage/emulated/0/ledger";

/// What the agents in the background work in. The owner has no task of it.
pub const BACKGROUND_APP: &str = "com.example.lab";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    Server,
    ServerAndCompanion,
    Straight,
}

pub struct Stage {
    daemon: Mutex<Daemon>,
    pub server: Option<Mutex<AdbServer>>,
    pub sim: Sim,
}

impl Stage {
    /// `None` if an outside program is missing.
    pub fn set(route: Route) -> Option<Self> {
        let faketime = format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
        (Path::new(&faketime).exists() || skip("libfaketime is not installed")).then_some(())?;
        let server = if route == Route::Straight { None } else { Some(AdbServer::start()?) };
        let sim = Sim::start(&[]);
        sim.open("probe");
        sim.set("lab", "has_offer", true);
        server.iter().for_each(|server| server.connect(&sim));

        let mut daemon = Daemon::new(server.as_ref());
        daemon.home().create().unwrap();
        mount_small_disk(&daemon.home().state(""));
        // libfaketime leaves files here when its process is killed.
        mount_small_disk(Path::new("/dev/shm"));
        daemon.use_shared_adb_key();
        daemon = daemon.with_file("clock", "+0");
        daemon.environment = vec![
            ("LD_PRELOAD", faketime),
            ("FAKETIME_TIMESTAMP_FILE", daemon.path("clock").display().to_string()),
            ("FAKETIME_NO_CACHE", "1".into()),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()),
            ("NO_FAKE_STAT", "1".into()),
        ];
        let links = match route {
            Route::Server => vec![],
            Route::ServerAndCompanion => vec!["--companion", &sim.companion],
            Route::Straight => vec!["--companion", &sim.companion, "--adb", &sim.adb],
        };
        let daemon = daemon.start(&[links.as_slice(), &["--countdown", "0", "--allow", "pay,files,private"]].concat());
        Some(Self { daemon: Mutex::new(daemon), server: server.map(Mutex::new), sim })
    }

    pub fn daemon(&self) -> MutexGuard<'_, Daemon> {
        self.daemon.lock().unwrap()
    }

    pub fn owner(&self) -> Client {
        block_on(Client::connect(&Address::LocalOwner(self.daemon().home()), "owner")).unwrap()
    }

    /// Shows a checkout that stays as it is when it is paid, and gives a token that may pay up to the cap.
    pub fn set_checkout(&self) -> String {
        let view = |text: &str, top: u32, is_button: bool| {
            let bounds = format!("[40,{top}][1040,{}]", top + 150);
            format!(r#"<node text="{text}" enabled="true" clickable="{is_button}" bounds="{bounds}"/>"#)
        };
        let total = format!("Total ${PRICE_DOLLARS}.00");
        let views = [view("Help", 500, true), view(&total, 1800, false), view("Pay now", 2000, true)].concat();
        let root = format!(r#"<node package="com.example.shop" bounds="[0,0][1080,2400]">{views}</node>"#);
        self.sim.post("/replay", format!("<hierarchy>{root}</hierarchy>"));
        self.button(&["Help"]);
        self.daemon().token(&format!("capped --allow pay,files --max-amount ${CAP_DOLLARS}"))
    }

    /// How many receipts each agent has.
    pub fn receipts(&self) -> BTreeMap<String, usize> {
        let request = ReadJournalRequest { limit: 10_000, search: "receipt".to_owned(), ..Default::default() };
        let mut counts = BTreeMap::new();
        for entry in block_on(self.owner().owner().read_journal(request)).unwrap().into_inner().entries {
            *counts.entry(entry.agent.clone()).or_default() += usize::from(entry.kind() == EntryKind::Receipt);
        }
        counts
    }

    /// The first that has one of these labels.
    pub fn button(&self, labels: &[&str]) -> Rect {
        let client = self.daemon().client("stage");
        wait_for(labels[0], || {
            let screen =
                block_on(client.screen().read_screen(ReadScreenRequest::default())).ok()?.into_inner().screen?;
            screen.elements.into_iter().find(|element| labels.contains(&&*element.label))?.bounds
        })
    }

    /// Where these are in the background app, which has to be started for that.
    pub fn background_buttons(&self, labels: [&str; 2]) -> [Rect; 2] {
        let client = self.daemon().client("stage");
        let asked = AcquireLeaseRequest { background: true, ..Default::default() };
        let lease = block_on(client.lease().acquire_lease(asked)).unwrap().into_inner().lease.unwrap().id;
        let launch = LaunchAppRequest { lease: lease.clone(), app: BACKGROUND_APP.to_owned(), ..Default::default() };
        block_on(client.apps().launch_app(launch)).unwrap();
        let buttons = labels.map(|label| self.button(&[label]));
        block_on(client.lease().release_lease(ReleaseLeaseRequest { lease, ..Default::default() })).unwrap();
        buttons
    }

    /// Ends when the adb server, if there is one, has the phone again. By itself it would wait ten seconds.
    pub fn reconnect_adb(&self) {
        let Some(server) = &self.server else { return };
        let adb = |words: &[&str]| Ran::of(server.lock().unwrap().command().args(words)).stdout;
        let is_listed = || adb(&["devices"]).contains("\tdevice");
        wait_until("the adb server to have the phone", || {
            is_listed() || {
                adb(&["disconnect", &self.sim.adb]);
                adb(&["connect", &self.sim.adb]);
                is_listed()
            }
        });
    }

    pub fn fill_disk(&self) {
        let mut filler = File::create(self.daemon().home().state("filler")).unwrap();
        let filled = io::copy(&mut io::repeat(0).take(DISK_BYTES + 1), &mut filler);
        assert_eq!(filled.unwrap_err().kind(), ErrorKind::StorageFull);
    }

    pub fn free_disk(&self) {
        fs::remove_file(self.daemon().home().state("filler")).unwrap();
    }

    /// Puts the daemon's wall clock this far from the true one.
    pub fn set_clock(&self, offset_seconds: i64) {
        let daemon = self.daemon();
        fs::write(daemon.path("clock.new"), format!("{offset_seconds:+}")).unwrap();
        fs::rename(daemon.path("clock.new"), daemon.path("clock")).unwrap();
    }

    pub fn inputs(&self) -> Vec<Input> {
        let coordinate = |value: &Value| value.as_i64().map_or(-1, |number| number.try_into().unwrap());
        let input = |line: &Value| Input {
            pixel: (coordinate(&line["x"]), coordinate(&line["y"])),
            display_id: line["display"].as_u64().unwrap(),
            began: line["began_unix_us"].as_u64().unwrap(),
            by_adb: line["via"] == "adb",
        };
        self.sim.inputs().iter().filter(|line| line["kind"] != "launch").map(input).collect()
    }

    pub fn launches(&self) -> Vec<u64> {
        let launches = self.sim.inputs().into_iter().filter(|line| line["kind"] == "launch");
        launches.map(|line| line["display"].as_u64().unwrap()).collect()
    }

    /// When the last touch on that display began.
    pub fn last_touch(&self, display: Display) -> Option<Time> {
        let is_there = |line: &Value| line["display"].as_u64().map(Display::of) == Some(display);
        self.sim.last_input_that(|line| line["kind"] != "launch" && is_there(line))?["began_unix_us"].as_u64()
    }

    pub fn displays_ended(&self) -> BTreeMap<u64, Time> {
        serde_json::from_value(self.sim.state()["displays_ended_unix_us"].take()).unwrap()
    }

    /// Each append adds one byte.
    pub fn appends(&self) -> BTreeMap<Pixel, u64> {
        let listing = wait_for("the files", || {
            let ran = self.daemon().ctl(&format!("files list {FILES} --json"));
            (ran.code == Some(0) || ran.stderr.contains("NOT_FOUND")).then_some(ran.stdout)
        });
        let files = serde_json::from_str::<Value>(&listing).unwrap()["files"].as_array().cloned().unwrap_or_default();
        let size = |file: &Value| file["size"].as_str().unwrap().parse().unwrap();
        files.iter().filter_map(|file| Some((pixel_after(file["path"].as_str()?, FILES)?, size(file)))).collect()
    }

    /// The request whose input a link has stalled with since `armed`, and when.
    pub fn stalled(&self, armed: Time) -> Option<(Option<Pixel>, Time)> {
        let stall = self.sim.state()["last_stall"].clone();
        let (held, at) = (stall["held"].as_str()?, stall["unix_us"].as_u64().filter(|at| *at >= armed)?);
        let file = held.rsplit_once(FILES).and_then(|(_, name)| pixel_after(name, ""));
        Some((
            file.or(["input tap", "input swipe", "\"from\"", "\"at\""].iter().find_map(|mark| pixel_after(held, mark))),
            at,
        ))
    }

    /// From the disk, where it outlasts the daemon.
    pub fn journal(&self) -> Vec<(String, String)> {
        let home = self.daemon().home();
        let bytes = ["journal.old.jsonl", "journal.jsonl"].map(|name| fs::read(home.state(name)).unwrap_or_default());
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let lines = bytes.iter().flat_map(|bytes| bytes.split(|byte| *byte == b'\n'));
        lines
            .filter_map(|line| serde_json::from_slice::<Value>(line).ok())
            .filter(|entry| entry["kind"] == "action" && entry["reason"].is_null())
            .map(|entry| (text(&entry["agent"]), text(&entry["text"])))
            .collect()
    }
}

impl Drop for Stage {
    /// A folder with a mount in it cannot be removed.
    fn drop(&mut self) {
        if let Ok(daemon) = self.daemon.get_mut() {
            Ran::of(Command::new("umount").arg("--lazy").arg(daemon.home().state("")));
        }
    }
}

/// The first two numbers after `mark`. A hidden file, which is a temporary one, has none.
fn pixel_after(text: &str, mark: &str) -> Option<Pixel> {
    let rest = text.split_once(mark).filter(|(_, rest)| !rest.starts_with("/."))?.1;
    let mut numbers = rest.split(|character: char| !character.is_ascii_digit()).filter_map(|word| word.parse().ok());
    numbers.next().zip(numbers.next())
}

fn mount_small_disk(at: &Path) {
    Ran::of(Command::new("mount").args(["-t", "tmpfs", "-o", &format!("size={DISK_BYTES},mode=700"), "tmpfs"]).arg(at))
        .ok();
}
