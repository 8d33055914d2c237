//! Termux's faults, which fail a daemon that runs there and only warn one that does not.

use phoned_tests::*;
use serde_json::json;

use crate::{attended, doctor, fix};

fn in_termux() -> Rig {
    listening_in_termux("127.0.0.1:0")
}

fn listening_in_termux(address: &str) -> Rig {
    let mut rig = attended(&["--api", "37"]);
    rig.daemon.process = None;
    let mut command = rig.command("phoned");
    command.args(["--adb", &rig.sim.adb, "--companion", &rig.sim.companion, "--listen", address]);
    let mut process = Running::start(command.env("TERMUX_VERSION", "0.118").env("HOME", rig.path("")));
    process.line_with("grpcurl ");
    rig.daemon.process = Some(process);
    wait_until("adb", || rig.ctl("status --json").json()["adb"]["connected"] == true);
    rig
}

#[test]
fn each_is_named_through_adb_and_through_the_companion_alone() {
    let (on_computer, on_phone, alone) = (attended(&["--api", "37"]), in_termux(), in_termux());
    for rig in [&on_phone, &alone] {
        doctor(rig).names(&["warn battery"], "com.termux");
        assert_eq!(fix(rig).fixed(), ["battery"]);
    }
    alone.leave_companion_alone();
    for (fault, grade, part, words) in [
        ("foreign_termux_add_on", "fail", "termux-source", "pm uninstall com.termux.boot"),
        ("termux_in_work_profile", "fail", "termux-profile", "main profile"),
        ("termux_from_play", "warn", "termux-network", "F-Droid"),
    ] {
        let found = format!("{grade} {part}");
        for (rig, expected) in [
            (&on_computer, vec![format!("warn {part}")]),
            (&on_phone, vec![found.clone()]),
            (&alone, vec![found.clone()]),
        ] {
            rig.sim.faults(json!({ fault: true }));
            let report = doctor(rig);
            assert_eq!(Vec::from_iter(report.faults().into_iter().filter(|fault| fault != "warn adb")), expected);
            report.says(part, words);
            rig.sim.faults(json!({ fault: false }));
        }
    }
}

#[test]
fn before_android_17_any_build_reaches_the_local_network() {
    let rig = attended(&["--api", "36"]);
    rig.sim.faults(json!({ "termux_from_play": true }));
    doctor(&rig).is_clean();
}

#[test]
fn an_add_on_from_the_same_source_passes() {
    let rig = attended(&[]);
    rig.sim.faults(json!({ "termux_api_installed": true }));
    doctor(&rig).says("termux-source", "have one signer");
}

#[test]
fn an_add_on_in_another_profile_is_named() {
    let rig = attended(&[]);
    rig.sim.faults(json!({ "termux_api_installed": true, "add_ons_in_work_profile": true }));
    doctor(&rig).names(&["warn termux-profile"], "com.termux.api is in another profile");
}

#[test]
fn a_build_with_no_local_network_fails_a_daemon_that_listens_there() {
    in_own_network(|| {
        let rig = listening_in_termux("0.0.0.0:0");
        rig.sim.faults(json!({ "termux_from_play": true }));
        doctor(&rig).names(&["fail termux-network", "warn battery"], "F-Droid");
    });
}
