//! The agent's files in version 1 of their formats open whole. The samples never change.

use std::process::Command;

use phoned_tests::*;
use serde_json::json;

use crate::script::*;

fn with_samples(names: &[&str]) -> Rig {
    let rig = Rig::unattended();
    let mut copy = Command::new("cp");
    Ran::of(copy.current_dir(repository().join("tests/formats/v1")).arg("-R").args(names).arg(rig.path(""))).ok();
    rig
}

#[test]
fn settings_notes_and_a_task_file_reach_the_run() {
    let rig = with_samples(&["agent.toml", "notes.toml", "tasks"]);
    rig.sim.set("settings", "bluetooth", true);
    let model = Script::new([tap("Bluetooth"), finish("It is on")]);
    let mut run = model.command(&rig, "run --task tasks/bluetooth.toml --json");
    let summary = Ran::of(run.env_remove("PHONE_AGENT_MODEL")).json();
    assert_eq!((&summary["goal"], &summary["verdict"]), (&json!("Turn on Bluetooth"), &json!("pass")));
    has(summary["checks"].to_string(), "is on");
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);

    let request = model.request(0);
    assert_eq!((&request["model"], &request["max_tokens"]), (&json!("stored-model"), &json!(777)));
    has(request["tools"].to_string(), "\"vibrate\"");
    has(request["messages"].to_string(), "The owner's network is HomeNet");
}

#[test]
fn a_macro_replays_and_a_record_is_shown() {
    let rig = with_samples(&["macros", "callers/laptop-4ff08ca38eb3/runs"]);
    let listed = &agent(&rig, "runs --json").json()[0];
    assert_eq!((&listed["outcome"], &listed["steps"]), (&json!("interrupted"), &json!(1)));
    let shown = agent(&rig, "runs show 7bea").ok();
    for expected in ["Ask first, then turn on Bluetooth", "ask \"Which network?\"", "says: HomeNet will do"] {
        has(&shown, expected);
    }

    let summary = agent(&rig, "macro run open-setting --json").json();
    assert_eq!((&summary["goal"], &summary["verdict"]), (&json!("Open Storage by searching Settings"), &json!("pass")));
    assert_eq!(rig.sim.value("settings", "opened"), "Storage");
}
