//! A task that was stored in version 1 of the format opens whole. The sample never changes.

use std::process::Command;

use phoned_proto::v1::*;
use phoned_tests::*;

use crate::rig::*;

const ID: &str = "20261226-072633029-7bea";

fn with_stored_task() -> (Rig, Model, Running) {
    let (daemon, model) = (Daemon::new(None), Model::start());
    daemon.home().create().unwrap();
    let stored = ["delegated", "callers", "state/tokens.json"];
    let mut copy = Command::new("cp");
    copy.current_dir(repository().join("tests/formats/v1")).args(["-R", "--parents"]).args(stored);
    Ran::of(copy.arg(daemon.home().folder())).ok();
    let rig = Rig::start(daemon, &[], &["--unattended"]);
    let service = serve(&rig, &model, "");
    (rig, model, service)
}

#[test]
fn a_stored_task_keeps_its_token_terms_events_and_record_and_resumes() {
    let (rig, model, _service) = with_stored_task();
    let laptop = with_token(&rig, "phoned1_sample");

    let request = StartTaskRequest {
        request_id: "sample".to_owned(),
        mode: TaskMode::Auto.into(),
        allow: vec![Rule::Send.into()],
        checks: Some(TaskChecks { switch_on: vec!["Bluetooth".to_owned()], ..Default::default() }),
        budgets: Some(TaskBudgets { max_steps: Some(9), ..Default::default() }),
        ..goal(ASKING_GOAL)
    };
    assert_eq!(start(&laptop, request), ID);
    assert_eq!(task_in(&laptop, ID, TaskState::Interrupted).last_sequence, 11);
    let mut events = called(laptop.tasks().watch_task(WatchTaskRequest { task_id: ID.to_owned(), after: 0 })).unwrap();
    let numbers = std::iter::from_fn(|| block_on(events.message()).unwrap()?.event).map(|event| event.sequence);
    assert_eq!(Vec::from_iter(numbers), Vec::from_iter(1..=11));

    called(laptop.tasks().resume_task(ResumeTaskRequest { task_id: ID.to_owned(), budgets: None })).unwrap();
    assert_eq!(task_in(&laptop, ID, TaskState::Asking).steps, 3);
    assert!(model.last_prompt().contains("HomeNet will do"));
    reply(&laptop, ID, CONSENT, 0).unwrap();
    assert_eq!(task_in(&laptop, ID, TaskState::Ended).result.unwrap().verdict(), TaskVerdict::Pass);
}

#[test]
fn a_stored_tasks_record_outlasts_its_token_until_it_is_pruned() {
    let (rig, _model, _service) = with_stored_task();
    let laptop = with_token(&rig, "phoned1_sample");
    let new = start(&laptop, StartTaskRequest { mode: TaskMode::Readonly.into(), ..goal("Only look") });
    task_in(&laptop, &new, TaskState::Ended);
    let listed = || Ran::of(&mut agent(&rig, "runs")).ok();
    Ran::of(&mut rig.as_owner("token revoke laptop")).ok();
    wait_until("the new record to go", || !listed().contains(&new));
    assert!(listed().contains(ID));
    Ran::of(&mut agent(&rig, "runs prune --caller laptop")).ok();
    assert!(!listed().contains(ID) && all_text(&rig.path("delegated")).is_empty());
}
