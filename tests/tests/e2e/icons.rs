//! Apps with a second launcher icon, a clone, or a copy in a work profile.

use phoned_tests::*;
use serde_json::{Value, json};

const EXTRA: [&str; 4] =
    ["com.example.bank@10", "com.example.messages@10", "com.example.shop/.CartActivity", "com.example.shop@999"];

fn extra_names(rig: &Rig) -> Vec<String> {
    let listed = rig.ctl("apps").ok();
    let names = listed.lines().filter_map(|line| line.split(' ').next()).filter(|name| name.contains(['/', '@']));
    let mut names: Vec<_> = names.map(str::to_owned).collect();
    names.sort();
    names
}

fn started(rig: &Rig) -> Value {
    rig.sim.state()["started"].clone()
}

#[test]
fn each_icon_is_listed_with_a_name_that_launches_and_stops_it() {
    Rig::on_both_channels(|rig| {
        rig.sim.faults(json!({ "more_icons": true, "secure_folder": true }));
        assert_eq!(extra_names(rig), EXTRA);
        assert!(!rig.ctl("launch com.example.shop").ok().contains("Your cart"));
        assert!(rig.ctl("launch com.example.shop/.CartActivity").ok().contains("Your cart"));
        rig.ctl("launch Messages").ok();
        assert_eq!(started(rig), json!([["com.example.messages", null], ["com.example.shop", null]]));
        assert!(rig.ctl("launch com.example.shop@999").ok().contains("com.example.shop@999"));
        rig.ctl("launch Messages@10").ok();
        assert_eq!(started(rig).as_array().unwrap().len(), 4);
        rig.ctl("stop com.example.messages@10").ok();
        let left = json!([["com.example.messages", null], ["com.example.shop", null], ["com.example.shop", 999]]);
        assert_eq!(started(rig), left);

        assert!(rig.ctl("launch com.example.shop@150").refused("APP_NOT_FOUND").contains("profile 150"));
        rig.ctl("stop com.example.shop@150").refused("APP_NOT_FOUND");
        rig.ctl("launch com.example.shop/.Hidden").refused("APP_NOT_FOUND");
        rig.ctl("open sms:5550100 --app Messages@10").refused("INVALID_ARGUMENT");
        assert_eq!(started(rig), left);
    });
}

#[test]
fn a_profile_that_bars_adb_is_reached_by_the_companion_which_cannot_stop_its_apps() {
    let rig = Rig::unattended();
    rig.sim.faults(json!({ "more_icons": true, "work_profile_bars_adb": true }));
    assert_eq!(rig.ctl("launch Messages@10 --json").json()["channel"], "CHANNEL_COMPANION");
    assert!(rig.ctl("stop Messages@10").refused("PHONE_FAILED").contains("closed to adb"));
    assert_eq!(started(&rig), json!([["com.example.messages", 10]]));

    rig.leave_companion_alone();
    assert!(rig.ctl("launch Basket").ok().contains("Your cart"));
}

#[test]
fn a_denied_app_is_denied_in_every_profile() {
    let daemon = Daemon::new(None).with_file("config.toml", "deny_apps = ['com.example.bank']");
    let rig = Rig::start(daemon, &[], &["--unattended"]);
    rig.sim.faults(json!({ "more_icons": true }));
    assert_eq!(extra_names(&rig), EXTRA[1..]);
    for line in ["launch com.example.bank@10", "launch Bank@10", "stop com.example.bank@10"] {
        rig.ctl(line).refused("APP_DENIED");
    }
    assert_eq!(started(&rig), json!([]));
}
