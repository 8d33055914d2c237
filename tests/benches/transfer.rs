//! A 500 MB file each way on each adb route, with the daemon's peak memory and how promptly it reads and pauses.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use phoned_proto::v1::ReadScreenRequest;
use phoned_tests::*;

const MEGABYTES: u64 = 500;
const FLAGS: [&str; 3] = ["--unattended", "--allow", "files"];

fn main() {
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
    for (way, line) in [("push", "--allow files push sent /sdcard/large"), ("pull", "pull /sdcard/large received")] {
        let (started, mut transfer, mut reads) = (Instant::now(), rig.spawn(line), Vec::new());
        while !transfer.has_ended() {
            let asked = Instant::now();
            block_on(client.screen().read_screen(ReadScreenRequest::default())).unwrap();
            reads.push(asked.elapsed());
            std::thread::sleep(Duration::from_millis(50));
        }
        transfer.wait().ok();
        reads.sort();
        let (median, worst) = (reads[reads.len() / 2], reads[reads.len() - 1]);
        println!(
            "{route}: {way} {:.1?}; {} reads meanwhile, median {median:.1?}, worst {worst:.1?}",
            started.elapsed(),
            reads.len()
        );
    }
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
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", rig.process.as_ref().unwrap().id())).unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    println!("{route}: intact; Pause ended a push in {stopped:.0?}; the daemon's peak memory was {peak}");
}
