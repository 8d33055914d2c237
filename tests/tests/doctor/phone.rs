//! adb, the companion, the screen, and what Android or its maker blocks.

use phoned_tests::*;
use phoned_wire::frame::{PACKAGE, SERVICE};
use serde_json::json;

use crate::{Report, attended, doctor, fix, on_phone};

fn services(sim: &Sim) -> String {
    sim.state()["settings"]["secure"]["enabled_accessibility_services"].as_str().unwrap().to_owned()
}

#[test]
fn with_no_phone_adb_fails_and_nothing_beyond_it_is_called_ok() {
    let report = doctor(&Daemon::new(None).start(&[]));
    report.names(&["fail adb"], "phonectl setup");
    assert_eq!(report.graded("ok"), ["config", "daemon", "token", "versions"]);
    report.says("battery", "it needs adb or the companion");
}

#[test]
fn a_key_that_the_owner_has_not_accepted_is_named() {
    let sim = Sim::start(&["--keys", "ask"]);
    let daemon = Daemon::new(None).start(&["--adb", &sim.adb]);
    wait_until("the question", || daemon.ctl("status --json").json()["adb"]["reason"] == "PHONE_UNAUTHORIZED");
    doctor(&daemon).names(&["fail adb"], "tap Allow");
}

#[test]
fn each_fault_of_the_phone_is_named_and_left_alone() {
    for (api, faults, named, words) in [
        ("36", json!({ "shell_uid": 10234 }), &["fail shell"][..], "10234"),
        ("36", json!({ "scratch_read_only": true }), &["fail shell"], "/data/local/tmp"),
        ("36", json!({ "reader_fails": true }), &["warn shell-reader"], "Appium"),
        ("36", json!({ "settings_blocked": "xiaomi" }), &["fail vendor"], "USB debugging (Security settings)"),
        ("36", json!({ "settings_blocked": "oppo" }), &["fail vendor"], "Disable permission monitoring"),
        ("30", json!({ "inject_blocked": true }), &["fail vendor"], "inject input"),
        ("36", json!({ "advanced_protection": true }), &["warn advanced-protection"], "never changes it"),
        (
            "37",
            json!({ "advanced_protection": true }),
            &["fail companion-enabled", "fail advanced-protection"],
            "see advanced-protection",
        ),
    ] {
        let rig = attended(&["--api", api]);
        rig.sim.faults(faults);
        let before = services(&rig.sim);
        doctor(&rig).names(named, words);
        fix(&rig).names(named, words);
        assert_eq!(services(&rig.sim), before);
        assert!(!rig.sim.state()["shell_lines"].to_string().contains("settings put"));
    }
}

#[test]
fn a_screen_that_is_off_or_locked_is_named() {
    let rig = attended(&[]);
    rig.sim.post("/owner/key", "POWER");
    doctor(&rig).names(&["fail screen"], "it is off `phonectl press wake`");
    rig.sim.faults(json!({ "secure_lock": true }));
    rig.sim.post("/owner/key", "POWER");
    doctor(&rig).names(&["fail screen"], "it is locked, and needs its owner");
}

#[test]
fn fix_installs_revives_updates_and_exempts_the_companion_and_keeps_other_services() {
    let Some(server) = AdbServer::start() else { return };
    let sim = Sim::start(&["--no-companion", "--talkback", "--api", "30"]);
    server.connect(&sim);
    let (daemon, others) = (Daemon::new(Some(&server)).start(&[]), services(&sim));
    wait_until("adb", || daemon.ctl("status --json").json()["adb"]["connected"] == true);
    let is_mended = |part: &str, words: &str| {
        doctor(&daemon).names(&[&format!("fail {part}")], words);
        let report = fix(&daemon);
        report.is_clean();
        assert_eq!((report.fixed(), services(&sim)), (vec![part.to_owned()], format!("{others}:{SERVICE}")));
    };
    is_mended("companion-installed", "phonectl doctor --fix");
    sim.faults(json!({ "companion_crashed": true }));
    is_mended("companion-alive", "is enabled and does not answer");
    sim.faults(json!({ "companion_version": 0 }));
    is_mended("versions", "the companion is version 0");
    on_phone(&server, &format!("dumpsys deviceidle whitelist -{PACKAGE}"));
    is_mended("battery", PACKAGE);

    on_phone(&server, &format!("am force-stop {PACKAGE}"));
    doctor(&daemon).names(&["fail companion-enabled"], "phonectl --owner doctor --fix");
    fix(&daemon).names(&["fail companion-enabled"], "only its owner may undo that");
    assert_eq!(services(&sim), others);
    assert_eq!(Report::of(&mut daemon.as_owner("doctor --fix")).fixed(), ["companion-enabled"]);
    assert!(daemon.ctl("log").ok().contains("had the doctor mend: battery"));
}

#[test]
fn an_unattended_phone_needs_no_companion() {
    doctor(&Rig::adb_only()).names(&["warn companion-installed"], "reads are slow");
}

#[test]
fn a_newer_protocol_and_another_daemon_are_named() {
    let rig = attended(&[]);
    rig.screen();
    let second = Daemon::new(None);
    second.home().create().unwrap();
    std::fs::copy(rig.home().state("adbkey"), second.home().state("adbkey")).unwrap();
    let second = second.start(&["--adb", &rig.sim.adb]);
    wait_until("adb", || second.ctl("status --json").json()["adb"]["connected"] == true);
    fix(&second).names(&["fail companion-alive"], "another daemon has this phone");

    rig.sim.faults(json!({ "companion_protocol": 99 }));
    doctor(&second).names(&["fail versions"], "update phoned");
}

#[test]
fn the_companion_alone_answers_what_it_can_and_the_rest_is_skipped() {
    let rig = attended(&[]);
    rig.leave_companion_alone();
    let report = doctor(&rig);
    report.names(&["warn adb"], "the companion works alone");
    report.says("battery", "exempt: app.phoned.companion");
    let skipped = ["shell", "shell-reader", "vendor", "advanced-protection", "termux-source", "guard", "tailscale"];
    assert_eq!(report.graded("skipped"), skipped);

    rig.sim.faults(json!({ "companion_crashed": true }));
    let report = doctor(&rig);
    assert_eq!(report.faults(), ["fail adb", "fail companion-alive"]);
    report.says("companion-alive", "Settings > Accessibility");
}

#[test]
fn an_update_that_the_phone_would_block_leaves_the_old_companion_working() {
    for block in [json!({ "install_blocked": true }), json!({ "settings_blocked": "xiaomi" })] {
        let rig = attended(&[]);
        rig.sim.faults(json!({ "companion_version": 0 }));
        rig.sim.faults(block);
        fix(&rig).says("versions", "it was not mended");
        assert_eq!(rig.sim.state()["companion"]["enabled"], true);
        rig.ctl("launch Settings").ok();
    }
}

#[test]
fn xiaomis_permission_for_launches_is_named_with_adb_and_without() {
    let mut rig = attended(&[]);
    rig.sim.faults(json!({ "background_launches_blocked": true }));
    rig.daemon.restart();
    wait_until("the phone", || rig.ctl("screen").code == Some(0));
    doctor(&rig).names(&["warn vendor"], "while running in the background");
    rig.leave_companion_alone();
    doctor(&rig).says("vendor", "while running in the background");
}
