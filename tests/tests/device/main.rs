//! The suite for a real phone or an emulator. It uses only Settings and the companion's test screen, puts back what it
//! changes, and writes a report that can be pasted into an issue.
//!
//!     PHONED_DEVICE=SERIAL cargo test --workspace --test device attached -- --nocapture

mod background;
mod phone;
mod report;
mod steps;

use phone::Phone;
use phoned_tests::*;
use report::Report;
use serde_json::json;

#[test]
fn the_attached_device() {
    let Some(serial) = setting("PHONED_DEVICE") else { return };
    let adbd = std::env::var("PHONED_DEVICE_ADBD").ok();
    let report = steps::run(&Phone::new(None, &serial.to_string_lossy(), adbd.as_deref()));
    let path = repository().join("target/device-report.md");
    std::fs::write(&path, report.to_string()).unwrap();
    println!("{report}\nThis is also in {}", path.display());
    assert!(report.failures().is_empty(), "failed: {}", report.failures().join(", "));
}

/// Also holds the suite to its promises.
fn on_simphone(sim: &Sim, is_direct: bool) -> Option<Report> {
    let server = AdbServer::start()?;
    server.connect(sim);
    let kept =
        || ["/settings", "/companion/installed", "/battery_exempt"].map(|part| sim.state().pointer(part).cloned());
    let before = kept();
    let report = steps::run(&Phone::new(Some(&server), &sim.adb, is_direct.then_some(&sim.adb)));
    println!("{report}");
    assert_eq!(kept(), before);
    let apps = [phoned_wire::frame::PACKAGE, "com.android.settings"];
    let is_elsewhere = |input: &&serde_json::Value| !apps.iter().any(|app| input["package"] == *app);
    assert_eq!(sim.inputs().iter().find(is_elsewhere), None);
    assert!(!report.to_string().contains(&sim.adb) && !report.to_string().contains("HomeNet"));
    Some(report)
}

fn passes(flags: &[&str], is_direct: bool) {
    let sim = Sim::start(flags);
    sim.faults(json!({ "launch_delay_ms": 400, "dump_delay_ms": 300 }));
    let Some(report) = on_simphone(&sim, is_direct) else { return };
    assert_eq!(report.failures(), [""; 0]);
    assert!(report.to_string().contains("| 30 MB transfer | ok |"));
    let has_background = report.to_string().contains("pictured there; on the main screen the keyboard stayed up");
    assert_eq!(has_background, !flags.contains(&"30"));
}

#[test]
fn simphone_11_through_a_server() {
    passes(&["--no-companion", "--api", "30"], false);
}

#[test]
fn simphone_14_straight_to_adbd() {
    passes(&["--no-companion", "--api", "34"], true);
}

#[test]
fn simphone_17_that_had_the_companion() {
    passes(&["--api", "37"], false);
}

#[test]
fn behind_the_real_adbd_on_both_routes() {
    rerun_behind_real_adbd(&["simphone_11", "simphone_14"]);
}

#[test]
fn a_phone_that_fails_is_reported_and_put_back_all_the_same() {
    let sim = Sim::start(&["--no-companion"]);
    sim.faults(json!({ "keyboard_delay_ms": 600_000, "resume_trusts_injection": true }));
    let Some(report) = on_simphone(&sim, false) else { return };
    assert_eq!(report.failures(), ["keyboard", "self-test"]);
}

#[test]
fn a_pause_and_a_battery_setting_of_the_owners_stay() {
    let Some(server) = AdbServer::start() else { return };
    let rig = Rig::attended();
    server.connect(&rig.sim);
    Ran::of(server.command().args(["shell", "dumpsys deviceidle whitelist -app.phoned.companion"])).ok();
    rig.screen();
    rig.sim.press("pause");
    let Rig { sim, daemon } = rig;
    drop(daemon);
    wait_until("the daemon to go", || sim.state()["companion"]["connected"] == false);
    assert_eq!(on_simphone(&sim, false).unwrap().failures(), ["setup"]);
    assert_eq!(sim.overlay()["paused"], true);
}
