//! Phones with more than one user or profile, and a package manager that does not answer.

use phoned_tests::*;
use serde_json::json;

use crate::doctor;

fn phone_with(api: &str, faults: serde_json::Value) -> Rig {
    let flags = ["--unattended", "--allow", "shell"];
    let rig = Rig::start(Daemon::new(None), &["--no-companion", "--api", api], &flags);
    rig.sim.faults(faults);
    rig
}

#[test]
fn beside_a_secure_folder_the_companion_is_installed_once_and_outside_it() {
    for api in ["33", "34", "37"] {
        let rig = phone_with(api, json!({ "secure_folder": true }));
        assert!(rig.ctl("setup").ok().contains("installed the companion"));
        let again = rig.ctl("setup").ok();
        assert!(again.contains("up to date"), "{again}");
        let record = rig.ctl("--allow shell shell dumpsys package app.phoned.companion").ok();
        assert!(record.contains("User 150: ceDataInode=0 installed=false"), "{record}");
        rig.sim.faults(json!({ "companion_crashed": true }));
        wait_until("the crash", || rig.ctl("status --json").json()["companion"]["connected"] == false);
        doctor(&rig).says("companion-installed", "version");
    }
}

#[test]
fn a_second_user_is_set_up() {
    for api in ["30", "34"] {
        let rig = phone_with(api, json!({ "current_user": 11 }));
        rig.ctl("setup").ok();
        assert!(rig.ctl("setup").ok().contains("up to date"));
        doctor(&rig).is_clean();
    }
}

#[test]
fn a_package_manager_that_fails_is_not_taken_to_have_no_apps() {
    let rig = phone_with("34", json!({ "missing_service": "package" }));
    for line in ["apps", "launch com.example.shop", "--allow shell clear-data com.example.shop", "setup"] {
        let said = rig.ctl(line).refused("Can't find service");
        assert!(!said.contains("not installed"), "{said}");
    }
    let report = doctor(&rig);
    for part in ["companion-installed", "battery", "termux-source"] {
        report.says(part, "Can't find service");
    }
}

#[test]
fn an_exemption_that_was_not_made_is_not_reported() {
    let said = phone_with("34", json!({ "missing_service": "deviceidle" })).ctl("setup").ok();
    assert!(said.contains("not exempt") && said.contains("connected to it"), "{said}");
}
