//! A 500 MB file each way on each adb route, with the daemon's peak memory and how promptly it reads and pauses.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use phoned_tests::*;

use crate::measure::{peak_megabytes, row, timed};
use crate::screens::{daemon_id, read};

const MEGABYTES: u64 = 500;
const FLAGS: [&str; 3] = ["--unattended", "--allow", "files,private"];

pub fn run() {
    measure("straight to adbd", &Rig::start(Daemon::new(None), &[], &FLAGS));
    let (Some(server), sim) = (AdbServer::start(), Sim::start(&[])) else { return };
    server.connect(&sim);
    let daemon = Daemon::new(Some(&server)).start(&FLAGS);
    wait_until("the phone", || daemon.ctl("screen").code == Some(0));
    measure("through a server", &Rig { daemon, sim });
}

fn measure(route: &str, rig: &Rig) {
    let mut block: Vec<u8> = (0..1_000_000u64).map(|at| (at.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u8).collect();
    let mut file = std::fs::File::create(rig.path("sent")).unwrap();
    for number in 0..MEGABYTES {
        block[..8].copy_from_slice(&number.to_le_bytes());
        file.write_all(&block).unwrap();
    }
    let client = rig.client("reader");
    let mut slowest_read = Duration::ZERO;
    let [push, pull] = ["--allow files push sent /sdcard/large", "pull /sdcard/large received"].map(|line| {
        let (started, mut transfer) = (Instant::now(), rig.spawn(line));
        while !transfer.has_ended() {
            slowest_read = slowest_read.max(timed(|| read(&client)));
            std::thread::sleep(Duration::from_millis(50));
        }
        transfer.wait().ok();
        started.elapsed()
    });
    Ran::of(Command::new("cmp").args([rig.path("sent"), rig.path("received")])).ok();

    let transfer = rig.spawn("push sent /sdcard/Documents/large");
    wait_until("the upload", || {
        rig.ctl("files list Documents").ok().contains(".part")
            || rig.sim.state()["shell_lines"].to_string().contains("mkdir -p /storage/emulated/0/Documents")
    });
    let asked = Instant::now();
    Ran::of(&mut rig.as_owner("pause")).ok();
    transfer.wait().refused("PAUSED");
    let stopped = asked.elapsed();
    let peak = peak_megabytes(daemon_id(rig));
    let result = format!(
        "push {push:.1?}, pull {pull:.1?}, peak {peak:.0} MB; slowest read {slowest_read:.0?}; Pause ends it in {stopped:.0?}"
    );
    row(&format!("A 500 MB file, {route}"), "under 50 MB", result);
}
