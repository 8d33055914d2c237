//! The MCP server's delegating tools.

use phoned_proto::v1::{Rule, StartTaskRequest, TaskState};
use phoned_tests::*;
use serde_json::json;

use crate::rig::*;

#[test]
fn cancelling_stops_a_task_and_leaving_does_not() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    rig.ctl("lock --note Mine").ok();
    let mut assistant = Assistant::start(&rig, "");
    let id = assistant.begin("phone_task", json!({ "goal": "Never mind" }));
    wait_until("the task to queue", || sharing(&rig).queue.len() == 1);
    assistant.notify("notifications/cancelled", json!({ "requestId": id }));
    wait_until("it to stop", || assistant.ok("phone_task_status", json!({})).contains("stopped: Never mind"));

    assistant.begin("phone_task", json!({ "goal": ASKING_GOAL }));
    wait_until("the task to queue", || sharing(&rig).queue.len() == 1);
    assistant.process.wait().ok();
    let mut next = Assistant::start(&rig, "--wait-seconds 1");
    let task = next.ok("phone_task_status", json!({})).split(' ').nth(1).unwrap().to_owned();
    assert!(next.ok("phone_task_status", json!({ "task": task })).contains("still queued"));
    rig.ctl("unlock").ok();
    task_in(&rig.client("me"), &task, TaskState::Asking);
    assert!(next.ok("phone_task_stop", json!({ "task": task })).contains("its caller stopped it"));
    next.ok("phone_task", json!({ "resume": task }));
    assert_eq!(task_in(&rig.client("me"), &task, TaskState::Asking).runs.len(), 2);
}

#[test]
fn a_server_gains_nothing_from_a_task_that_was_started_on_freer_terms() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    let client = rig.client("me");
    let task = start(&client, StartTaskRequest { allow: vec![Rule::Send.into()], ..goal(ASKING_GOAL) });
    task_in(&client, &task, TaskState::Asking);
    let consent = json!({ "task": task, "text": CONSENT });
    for flags in ["", "--mode readonly", "--allow send --mode ask", "--allow send --app com.example.messages"] {
        let mut assistant = Assistant::start(&rig, flags);
        assistant.refused("phone_reply", consent.clone(), "freer terms");
        assistant.refused("phone_task", json!({ "resume": task }), "freer terms");
    }
    let mut confined = Assistant::start(&rig, "--app com.example.messages");
    confined.refused("phone_run_inspect", json!({ "task": task }), "freer terms");
    assert_eq!(confined.ok("phone_task_status", json!({})), "[there are no tasks]");

    let mut equal = Assistant::start(&rig, "--allow send");
    assert!(equal.ok("phone_run_inspect", json!({ "task": task })).contains("Shall I?"));
    assert!(equal.ok("phone_reply", consent).contains("answer: Bluetooth is on."));
}

#[test]
fn what_the_owner_says_to_a_task_is_passed_on_once() {
    let (rig, model) = (Rig::attended(), Model::start());
    let _service = serve(&rig, &model, "");
    let mut assistant = Assistant::start(&rig, "");
    let task = assistant.ok("phone_task", json!({ "goal": ASKING_GOAL })).split(' ').nth(1).unwrap().to_owned();
    wait_until("the question", || rig.sim.overlay()["banner"].to_string().contains("Shall I?"));
    rig.sim.talk(&format!("{CONSENT}. Be quick"));
    task_in(&rig.client("assistant"), &task, TaskState::Ended);
    let done = assistant.ok("phone_task_status", json!({ "task": task }));
    assert!(done.ends_with(&format!("[the owner says: \"{CONSENT}. Be quick\"]")), "{done}");
    for assistant in [&mut assistant, &mut Assistant::start(&rig, "")] {
        assert!(!assistant.ok("phone_task_status", json!({ "task": task })).contains("Be quick"));
    }
}
