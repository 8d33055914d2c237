//! Schedules whose runs work on the background display.

use phoned_tests::*;
use serde_json::json;

use crate::rig::*;

const ADD: &str = "schedule add 'Open Settings' --name quiet --cron '30 7 1 1 *' --zone UTC --background";

#[test]
fn a_schedule_keeps_its_display_through_a_restart_and_runs_while_another_agent_drives() {
    let (rig, model) = (phone(""), model());
    let mut service = model.serve(&rig);
    has(Ran::of(&mut agent(&rig, ADD)).ok(), "where  on the background display");
    service.kill();
    miss_all_runs(&rig);
    rig.ctl("lock --ttl 600").ok();
    let _service = model.serve(&rig);
    assert_eq!(report(&rig, "quiet: done")["text"], "It is open.");
    let inputs = rig.sim.inputs();
    assert!(!inputs.is_empty() && inputs.iter().all(|input| input["display"].as_u64().unwrap() != 0), "{inputs:?}");
    assert_eq!(schedules(&rig)[0]["plan"]["task"]["background"], true);
}

#[test]
fn a_run_that_only_answers_a_notification_needs_no_display() {
    let (rig, model) = (phone(""), model());
    let _service = model.serve(&rig);
    let token = rig.token("home --allow send,private");
    agent_with(&rig, &token, "schedule add Reply --name ada --sender Ada --allow send --background").ok();
    message(&rig, "Ada", "Lunch?");
    report(&rig, "ada: done");
    assert_eq!(used(&rig), [format!("reply Ada: {DRAFT}")]);
    assert!(!Ran::of(&mut rig.as_owner("log")).ok().contains("  took "));
}

#[test]
fn on_a_phone_that_cannot_the_run_fails_and_the_owner_is_told_why() {
    let (rig, model) = (Rig::start(Daemon::new(None), &["--api", "33"], &["--countdown", "0"]), model());
    let _service = model.serve(&rig);
    Ran::of(&mut agent(&rig, "schedule add 'Open Settings' --name quiet --at 'in 2s' --background")).ok();
    let report = report(&rig, "quiet: error");
    has(report["text"].to_string(), "BACKGROUND_UNAVAILABLE");
    assert_eq!((&report["is_failure"], rig.sim.inputs()), (&json!(true), vec![]));
}
