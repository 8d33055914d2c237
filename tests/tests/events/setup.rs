//! The listener is the owner's to turn on.

use phoned_tests::*;
use serde_json::json;

use crate::rig::*;

fn finding(rig: &Rig) -> String {
    rig.ctl("doctor").stdout.lines().find(|line| line.contains("notification-listener")).unwrap().to_owned()
}

#[test]
fn it_is_off_until_the_owner_turns_it_on_and_undo_removes_it() {
    let rig = Rig::start(Daemon::new(None).with_file("config.toml", "allow = ['private']"), &[], &["--countdown", "0"]);
    let is_on = || rig.sim.state()["companion"]["listener"] == true;
    rig.ctl("setup --no-guard").ok();
    has(rig.ctl("notifications --watch").refused("LISTENER_OFF"), "phonectl setup --notifications");
    has(finding(&rig), "it is off");
    has(rig.ctl("notifications").ok(), "Lunch at noon?");
    rig.ctl("setup --notifications").refused("FORBIDDEN");
    Ran::of(&mut rig.with_token(&rig.token("laptop"), "setup --notifications")).refused("FORBIDDEN");
    assert!(!is_on());

    has(Ran::of(&mut rig.as_owner("setup --notifications --no-guard")).ok(), "listener is on");
    has(finding(&rig), "it is on");
    rig.ctl("setup --no-guard").ok();
    let mut watch = rig.spawn("notifications --watch");
    watch.line_with("Lunch at noon?");
    Ran::of(&mut rig.as_owner("setup --no-notifications --no-guard")).ok();
    watch.line_with("[LISTENER_OFF");
    rig.sim.post("/owner/listener", json!({ "on": true }).to_string());
    watch.line_with("showing, after a gap");

    has(Ran::of(&mut rig.as_owner("setup --undo")).ok(), "switched off its notification listener");
    assert!(!is_on());
}

#[test]
fn it_stays_on_through_an_update_of_the_companion() {
    let rig = phone("allow = ['private']");
    rig.sim.faults(json!({ "companion_version": 1 }));
    let steps = rig.ctl("setup --no-guard").ok();
    has(&steps, "updated the companion");
    has(&steps, "listener is on");
    assert_eq!(rig.sim.state()["companion"]["may_post"], true);
    message(&rig, "Ada", "Still there?");
    key_of(&rig, "Ada");
}
