//! Delegated tasks and the MCP server, on the background display.

use phoned_proto::v1::*;
use phoned_tests::*;
use serde_json::json;

use crate::rig::*;

/// The owner has Bank in front.
fn phone() -> Rig {
    let rig = Rig::unattended();
    rig.sim.open("bank");
    rig
}

#[track_caller]
fn assert_bluetooth_came_on_in_the_background(rig: &Rig) {
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
    let inputs = rig.sim.inputs();
    assert!(inputs.iter().all(|input| input["display"].as_u64().unwrap() != 0), "{inputs:?}");
}

#[test]
fn a_task_works_beside_one_on_the_main_screen_and_keeps_its_display_while_it_asks_and_when_it_is_resumed() {
    let (rig, model) = (phone(), Model::start());
    let (_service, client) = (serve(&rig, &model, ""), rig.client("me"));
    let behind = start(&client, StartTaskRequest { background: true, ..goal(ASKING_GOAL) });
    let front = start(&client, goal(ASKING_GOAL));
    assert!(task_in(&client, &behind, TaskState::Asking).background);
    assert!(!task_in(&client, &front, TaskState::Asking).background);
    assert_eq!(sharing(&rig).holders().count(), 2);

    for task_id in [behind.clone(), front.clone()] {
        called(client.tasks().stop_task(StopTaskRequest { task_id })).unwrap();
    }
    Ran::of(&mut agent(&rig, &format!("run --remote --background --resume {front}"))).refused("on the main screen");
    called(client.tasks().resume_task(ResumeTaskRequest { task_id: behind.clone(), budgets: None })).unwrap();
    task_in(&client, &behind, TaskState::Asking);
    reply(&client, &behind, CONSENT, 0).unwrap();
    assert_eq!(task_in(&client, &behind, TaskState::Ended).result.unwrap().outcome(), TaskOutcome::Done);
    assert_bluetooth_came_on_in_the_background(&rig);
}

#[test]
fn the_command_line_and_the_delegating_tool_can_each_ask_for_it() {
    let (rig, model) = (phone(), Model::start());
    let _service = serve(&rig, &model, "");
    Ran::of(&mut agent(&rig, "run --remote --background 'Turn on Bluetooth'")).ok();
    assert_bluetooth_came_on_in_the_background(&rig);
    rig.sim.set("settings", "bluetooth", false);
    let asked = json!({ "goal": "Turn on Bluetooth", "background": true });
    has(Assistant::start(&rig, "").ok("phone_task", asked), "answer: Bluetooth is on.");
    assert_bluetooth_came_on_in_the_background(&rig);
    assert_eq!(Ran::of(&mut rig.as_owner("tasks")).ok().matches("(background)").count(), 2);
}

#[test]
fn a_server_takes_its_display_before_it_reads_and_says_when_that_has_gone() {
    let rig = phone();
    let mut assistant = Assistant::start(&rig, "--background");
    has(assistant.process.stdout(), "background display of your own");
    let empty = assistant.ok("look", json!({}));
    assert!(empty.contains("launch") && !empty.contains("4,210"), "{empty}");
    assert_eq!(sharing(&rig).background_holder.unwrap().agent, "assistant");
    assistant.ok("launch", json!({ "app": "Settings" }));
    assistant.ok("tap", json!({ "target": "Bluetooth" }));
    assert_bluetooth_came_on_in_the_background(&rig);

    rig.sim.post("/owner/kill-display", "");
    wait_until("the lease to end", || sharing(&rig).background_holder.is_none());
    assistant.refused("look", json!({}), "your background display was closed");
    assert_eq!(assistant.ok("look", json!({})), empty);
    assistant.process.wait().ok();

    let mut hasty = Assistant::start(&rig, "--background --idle-seconds 1");
    hasty.ok("launch", json!({ "app": "Settings" }));
    wait_until("the lease to end", || sharing(&rig).background_holder.is_none());
    let after = hasty.ok("look", json!({}));
    assert!(after.contains("while you were idle") && after.ends_with(&empty), "{after}");
}

#[test]
fn once_the_owner_takes_the_app_a_server_asks_for_no_display_until_the_assistant_has_finished() {
    let (rig, model) = (phone(), Model::start());
    let mut assistant = Assistant::start(&rig, &format!("--background {}", model.flags()));
    assistant.ok("launch", json!({ "app": "Settings" }));
    rig.sim.open("settings");
    wait_until("the lease to end", || sharing(&rig).background_holder.is_none());
    assistant.refused("tap", json!({ "target": "Bluetooth" }), "OWNER_TOOK_APP");
    assistant.refused("look", json!({}), "OWNER_TOOK_APP");
    assistant.refused("launch", json!({ "app": "Shop" }), "OWNER_TOOK_APP");
    assistant.refused("phone_task", json!({ "goal": "Turn on Bluetooth" }), "OWNER_TOOK_APP");
    assert_eq!(sharing(&rig).holders().count(), 0);
    assistant.ok("finish", json!({}));
    has(assistant.ok("launch", json!({ "app": "Shop" })), "Kettle");
}

#[test]
fn a_servers_tasks_are_in_the_background_too_and_it_sees_no_other() {
    let (rig, model) = (phone(), Model::start());
    let turn_on = json!({ "goal": "Turn on Bluetooth", "background": false });
    // With no service, the task runs in the server.
    let mut assistant = Assistant::start(&rig, &format!("--background {}", model.flags()));
    has(assistant.ok("phone_task", turn_on.clone()), "answer: Bluetooth is on.");
    assert_bluetooth_came_on_in_the_background(&rig);

    rig.sim.set("settings", "bluetooth", false);
    let (_service, client) = (serve(&rig, &model, ""), rig.client("me"));
    assistant.ok("launch", json!({ "app": "Shop" }));
    has(assistant.ok("phone_task", turn_on), "to make way for the task");
    assert_bluetooth_came_on_in_the_background(&rig);

    let looked = start(&client, goal("Only look"));
    task_in(&client, &looked, TaskState::Ended);
    assistant.refused("phone_run_inspect", json!({ "task": looked }), "freer terms");
    assistant.refused("phone_task", json!({ "goal": "Only look", "mode": "readonly" }), "would stay empty");
}

#[test]
fn the_printed_entry_keeps_the_flag_and_a_read_only_server_refuses_it() {
    let daemon = Daemon::new(None);
    let entry = Ran::of(&mut agent(&daemon, "mcp --background --print-config cursor")).json();
    assert!(entry["mcpServers"]["phone"]["args"].as_array().unwrap().contains(&json!("--background")), "{entry}");
    Ran::of(&mut agent(&daemon, "mcp --background --mode readonly")).refused("would stay empty");
}
