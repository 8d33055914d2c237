//! The shell, files and the adb guard, through the real programs.

mod adb;
mod files;
mod lines;
mod loss;
mod private;
mod remote;
mod search;
mod shell;
mod tools;

use std::process::Command;

use phoned_tests::*;

const ALL_RULES: [&str; 3] = ["--unattended", "--allow", "shell,files,delete,private"];

/// For the runs behind the real adbd: that test needs a second user, and the namespace has only one.
const WITH_ONE_USER: [&str; 2] = ["--skip", "the_tcp_port_serves_only_its_own_user"];

/// Runs `check` straight to adbd, and then through an adb server. Behind the real adbd, each route has a run of its own.
fn on_both_routes(check: impl Fn(&Rig)) {
    check(&Rig::start(Daemon::new(None), &[], &ALL_RULES));
    if !is_behind_real_adbd()
        && let Some((_server, rig)) = through_server(&ALL_RULES)
    {
        println!("through a server");
        check(&rig);
    }
}

fn through_server(flags: &[&str]) -> Option<(AdbServer, Rig)> {
    let (server, sim) = (AdbServer::start()?, Sim::start(&[]));
    server.connect(&sim);
    let daemon = Daemon::new(Some(&server)).start(&[&["--serial", &sim.adb], flags].concat());
    wait_until("the phone", || daemon.ctl("screen").code == Some(0));
    Some((server, Rig { daemon, sim }))
}

fn shell(rig: &Rig, flags: &str, line: &str) -> Ran {
    Ran::of(rig.phonectl(&format!("{flags} shell --")).arg(line))
}

/// A line for the computer's shell, under the guard.
fn guarded(daemon: &Daemon, flags: &str, script: &str) -> Command {
    let mut command = daemon.phonectl(&format!("{flags} guard exec -- sh -c"));
    command.arg(script).env("HOME", daemon.path("")).env_remove("ANDROID_SERIAL").env_remove("ANDROID_HOME");
    command
}

fn owner(rig: &Rig, line: &str) -> String {
    Ran::of(&mut rig.as_owner(line)).ok()
}

/// Every byte value, in no short period.
fn noise(length: usize) -> Vec<u8> {
    (0..length as u64).map(|at| (at.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u8).collect()
}

fn center(rig: &Rig, label: &str) -> String {
    let bounds = &rig.element(label)["bounds"];
    let middle = |a: &str, b: &str| (bounds[a].as_i64().unwrap() + bounds[b].as_i64().unwrap()) / 2;
    format!("{} {}", middle("left", "right"), middle("top", "bottom"))
}

#[test]
fn the_whole_suite_passes_behind_the_real_adbd() {
    rerun_behind_real_adbd(&WITH_ONE_USER);
}

#[test]
fn the_whole_suite_passes_behind_the_real_adbd_and_a_server() {
    rerun_behind_real_adbd_and_server(&WITH_ONE_USER);
}
