//! A task's life: starting, watching, asking, stopping, and surviving its caller and its service.

use phoned_proto::Reason;
use phoned_proto::v1::*;
use phoned_tests::*;
use rustix::process::Signal;
use serde_json::Value;

use crate::rig::*;

fn events(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn run_remote_shows_the_steps_takes_a_reply_and_exits_as_a_run_would() {
    let (rig, model) = (Rig::unattended(), Model::start());
    Ran::of(&mut agent(&rig, "run --remote Anything")).refused("NO_TASK_SERVICE");
    let _service = serve(&rig, &model, "");
    Ran::of(&mut agent(&rig, &format!("serve {}", model.flags()))).refused("running already");

    let mut run = agent(&rig, &format!("run --remote '{ASKING_GOAL}' --switch-on Bluetooth"));
    run.env("PHONED_URL", &rig.address).env("PHONED_TOKEN", rig.token("laptop"));
    let ran = Ran::with_input(&mut run, &format!("{CONSENT}\n"));
    for shown in ["the model asks: Shall I?", " 3. tap \"Bluetooth\"", "verdict: pass"] {
        assert!(ran.stderr.contains(shown), "{}", ran.stderr);
    }
    assert_eq!(ran.ok(), "Bluetooth is on.\n");
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);

    assert_eq!(Ran::of(&mut agent(&rig, "run --remote 'Only look' --reached Nowhere")).code, Some(10));
    assert!(Ran::of(&mut agent(&rig, "tasks show --step 1")).ok().contains("| I looked."));
}

#[test]
fn a_client_killed_mid_task_reconnects_and_gets_every_event_once() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    let mut starter = Running::start(&mut agent(&rig, &format!("run --remote '{ASKING_GOAL}'")));
    wait_until("the question", || starter.stderr().contains("Shall I?"));
    starter.kill();
    let mut watcher = Running::start(&mut agent(&rig, "tasks watch --json"));
    watcher.line_with("TASK_STATE_ASKING");
    watcher.kill();
    let mut heard = events(&watcher.stdout());

    Ran::of(&mut agent(&rig, &format!("tasks reply latest '{CONSENT}'"))).ok();
    let after = &heard.last().unwrap()["sequence"];
    heard.extend(events(&Ran::of(&mut agent(&rig, &format!("tasks watch --json --after {after}"))).ok()));
    assert_eq!(heard, events(&Ran::of(&mut agent(&rig, "tasks watch --json")).ok()));
    assert!((1..).zip(&heard).all(|(sequence, event)| event["sequence"] == sequence), "{heard:?}");
    assert_eq!(heard.last().unwrap()["result"]["answer"], "Bluetooth is on.");
    Ran::of(&mut agent(&rig, "tasks watch --after 999")).refused("no event 999");
}

#[test]
fn after_a_crash_a_task_is_interrupted_keeps_its_request_id_and_resumes() {
    let (mut rig, model) = (Rig::unattended(), Model::start());
    let mut service = serve(&rig, &model, "");
    let client = rig.client("me");
    let request = StartTaskRequest { request_id: "once".to_owned(), ..goal(ASKING_GOAL) };
    let id = start(&client, request.clone());
    assert_eq!(start(&client, request.clone()), id);
    let other = called(client.tasks().start_task(StartTaskRequest { goal: "Other".to_owned(), ..request.clone() }));
    assert_eq!(other.unwrap_err().reason, Reason::InvalidArgument);
    task_in(&client, &id, TaskState::Asking);
    let watcher = Running::start(&mut agent(&rig, "tasks watch --json"));
    wait_until("the watcher", || watcher.stdout().contains("TASK_STATE_ASKING"));

    assert!(sharing(&rig).holder.is_some());
    service.kill();
    wait_until("the phone to be free", || sharing(&rig).holder.is_none());
    assert!(!rig.ctl("log").ok().contains("lapsed"));
    let _service = serve(&rig, &model, "");
    task_in(&client, &id, TaskState::Interrupted);
    let watched = watcher.wait();
    assert_eq!(watched.code, Some(130), "{}", watched.stderr);
    assert!((1..).zip(events(&watched.stdout)).all(|(sequence, event)| event["sequence"] == sequence));
    assert!(called(client.tasks().start_task(request)).unwrap().already_started);
    let steps = called(client.tasks().inspect_run(InspectRunRequest { task_id: id.clone(), step: 0 })).unwrap().steps;
    assert_eq!((steps[0].tool.as_str(), steps[0].verdict.as_str()), ("ask", ""));

    // It does not queue behind the lease of the run that died, and the daemon's own restart interrupts it again.
    called(client.tasks().resume_task(ResumeTaskRequest { task_id: id.clone(), budgets: None })).unwrap();
    let again = task_in(&client, &id, TaskState::Asking);
    assert_eq!(again.steps, 2);
    assert!(!std::fs::read_to_string(rig.path(&format!("delegated/{id}.jsonl"))).unwrap().contains("waiting: "));
    rig.daemon.restart();
    let client = rig.client("me");
    task_in(&client, &id, TaskState::Interrupted);

    wait_until("the phone", || rig.ctl("screen").code == Some(0));
    let resumed = Ran::with_input(&mut agent(&rig, "run --remote --resume latest"), &format!("{CONSENT}\n"));
    assert_eq!(resumed.ok(), "Bluetooth is on.\n");
    assert!(model.last_prompt().contains("has been resumed"));
    assert_eq!(Ran::of(&mut agent(&rig, "run --remote --resume latest")).ok(), "Bluetooth is on.\n");
    assert_eq!(task_in(&client, &id, TaskState::Ended).runs.len(), 3, "a task that is done is not run again");
    assert_eq!(called(client.tasks().list_tasks(ListTasksRequest::default())).unwrap().tasks.len(), 1);
}

#[test]
fn a_task_queues_like_anyone_and_stopping_it_gives_up_its_place_or_the_phone() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let service = serve(&rig, &model, "");
    let client = rig.client("me");
    rig.ctl("lock --note Mine").ok();
    let run = Running::start(&mut agent(&rig, "run --remote 'Turn on Bluetooth'"));
    wait_until("its place", || run.stderr().contains("waiting: "));
    run.signal(Signal::INT);
    assert_eq!(run.wait().code, Some(8));
    assert!(sharing(&rig).queue.is_empty() && rig.sim.inputs().is_empty());

    let ids = [start(&client, goal(ASKING_GOAL)), start(&client, goal(ASKING_GOAL))];
    wait_until("both to queue", || sharing(&rig).queue.len() == 2);
    let stopped = called(client.tasks().stop_task(StopTaskRequest { task_id: ids[0].clone() })).unwrap().task.unwrap();
    assert_eq!(stopped.result.unwrap().outcome(), TaskOutcome::Stopped);
    rig.ctl("unlock").ok();
    task_in(&client, &ids[1], TaskState::Asking);
    service.signal(Signal::TERM);
    service.wait().ok();
    assert!(sharing(&rig).holder.is_none());
}

#[test]
fn a_second_registration_does_not_unseat_the_service() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    let client = rig.client("me");
    let mut second = called(client.task_host().register_task_service(RegisterTaskServiceRequest {})).unwrap();
    block_on(second.message()).unwrap();
    drop(second);
    task_in(&client, &start(&client, goal("Only look")), TaskState::Ended);
}

#[test]
fn ask_mode_in_the_callers_config_holds_for_a_remote_run() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    std::fs::write(rig.path("agent.toml"), "mode = \"ask\"\n").unwrap();
    let run = Running::start(&mut agent(&rig, "run --remote 'Turn on Bluetooth'"));
    wait_until("the question", || run.stderr().contains("launch \"Settings\"? [yes"));
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn in_ask_mode_a_reply_confirms_only_the_action_that_it_names() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "--mode ask --max-steps 10");
    let client = rig.client("me");
    let id = start(&client, goal("Turn on Bluetooth"));
    let first = task_in(&client, &id, TaskState::Asking).question.unwrap();
    assert!(first.is_confirmation && rig.sim.inputs().is_empty());
    reply(&client, &id, "yes", first.id).unwrap();
    let second = task_in(&client, &id, TaskState::Asking).question.unwrap();
    assert_eq!(reply(&client, &id, "yes", first.id).unwrap_err().reason, Reason::NotFound);
    assert_eq!(rig.sim.value("settings", "bluetooth"), false);
    reply(&client, &id, "yes", second.id).unwrap();
    task_in(&client, &id, TaskState::Ended);
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);

    for (flags, why) in [
        ("--mode auto", "stricter"),
        ("--max-steps 11", "the most here is 10"),
        ("--max-cost 2", "the most here is 1"),
        ("--pack nil", "no pack"),
    ] {
        Ran::of(&mut agent(&rig, &format!("run --remote Anything {flags}"))).refused(why);
    }
    assert_eq!(called(client.tasks().start_task(goal(" "))).unwrap_err().reason, Reason::InvalidArgument);
    (0..16).for_each(|_| drop(start(&client, goal(ASKING_GOAL))));
    assert_eq!(called(client.tasks().start_task(goal("One more"))).unwrap_err().reason, Reason::Overloaded);
}
