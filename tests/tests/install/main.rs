//! Getting the programs onto a phone or a computer, and keeping them running there.

mod bootstrap;
mod formats;
mod packaged;
mod reboot;
mod termux;

use std::process::Command;

use phoned_tests::scripted::GOAL;
use phoned_tests::*;

/// On a phone's own ports, so only in a network of the test's own.
fn phone(flags: &[&str]) -> Sim {
    Sim::start(&[&["--adb", "127.0.0.1:5555", "--companion", "127.0.0.1:8766"], flags].concat())
}

/// `agent` is a `phone-agent` with no arguments yet.
fn does_a_task(sim: &Sim, agent: &mut Command, flags: &[&str]) {
    sim.set("settings", "bluetooth", false);
    Ran::of(agent.args(["run", GOAL, "--switch-on", "Bluetooth"]).args(flags)).ok();
    assert_eq!(sim.value("settings", "bluetooth"), true);
}

#[test]
fn the_proof_is_left_and_checked_behind_the_real_adbd() {
    phoned_tests::rerun_behind_real_adbd(&["an_app_that_listens_in_adbds_place"]);
}
