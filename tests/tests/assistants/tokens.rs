//! A task has its caller's rights and no others.

use phoned_proto::Reason;
use phoned_proto::v1::*;
use phoned_tests::*;

use crate::rig::*;

#[test]
fn a_read_only_token_cannot_start_a_driving_task() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    let reader = with_token(&rig, &rig.token("reader --access read"));
    for mode in [TaskMode::Unspecified, TaskMode::Auto, TaskMode::Ask] {
        let request = StartTaskRequest { mode: mode.into(), ..goal("Turn on Bluetooth") };
        assert_eq!(called(reader.tasks().start_task(request)).unwrap_err().reason, Reason::Forbidden);
    }
    let id = start(&reader, StartTaskRequest { mode: TaskMode::Readonly.into(), ..goal("Only look") });
    assert_eq!(task_in(&reader, &id, TaskState::Ended).result.unwrap().answer, "I looked.");
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn a_task_meets_its_tokens_limits_and_has_none_of_the_local_notes() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    Ran::of(&mut agent(&rig, r#"tool remember --args '{"note": "The gate code is 4711", "keep": true}'"#)).ok();
    let limited = with_token(&rig, &rig.token("limited --deny-app com.android.settings"));
    let budgets = Some(TaskBudgets { max_steps: Some(1), ..Default::default() });
    let id = start(&limited, StartTaskRequest { budgets, ..goal("Turn on Bluetooth") });
    assert_eq!(task_in(&limited, &id, TaskState::Ended).result.unwrap().outcome(), TaskOutcome::OverBudget);
    let steps = called(limited.tasks().inspect_run(InspectRunRequest { task_id: id, step: 0 })).unwrap().steps;
    assert_eq!(steps[0].verdict, "APP_DENIED");
    assert!(!model.last_prompt().contains("gate code"));

    let local = rig.client("me");
    task_in(&local, &start(&local, goal("Only look")), TaskState::Ended);
    assert!(model.last_prompt().contains("gate code"));
}

#[test]
fn a_task_is_its_tokens_alone_and_ends_with_it() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    let secret = rig.token("laptop");
    let laptop = with_token(&rig, &secret);
    let id = start(&laptop, goal(ASKING_GOAL));
    task_in(&laptop, &id, TaskState::Asking);

    let is_hidden_from = |other: &phoned_proto::client::Client| {
        let (task_id, mut tasks) = (|| id.clone(), other.tasks());
        let refusals = [
            called(tasks.get_task(GetTaskRequest { task_id: task_id() })).map(drop),
            called(tasks.watch_task(WatchTaskRequest { task_id: task_id(), after: 0 })).map(drop),
            called(tasks.inspect_run(InspectRunRequest { task_id: task_id(), step: 0 })).map(drop),
            called(tasks.stop_task(StopTaskRequest { task_id: task_id() })).map(drop),
            called(tasks.resume_task(ResumeTaskRequest { task_id: task_id(), budgets: None })).map(drop),
            reply(other, &id, CONSENT, 0).map(drop),
        ];
        refusals.into_iter().for_each(|refusal| assert_eq!(refusal.unwrap_err().reason, Reason::NotFound));
        assert_eq!(called(tasks.list_tasks(ListTasksRequest::default())).unwrap().tasks, []);
    };
    is_hidden_from(&rig.client("me"));
    is_hidden_from(&with_token(&rig, &rig.token("other")));
    let registered = called(laptop.task_host().register_task_service(RegisterTaskServiceRequest {}));
    assert_eq!(registered.unwrap_err().reason, Reason::Forbidden);

    let stored = all_text(rig.home().folder());
    assert!(stored.contains(ASKING_GOAL) && !stored.contains(&secret));

    Ran::of(&mut rig.as_owner("token revoke laptop")).ok();
    wait_until("the task to go", || !all_text(&rig.path("delegated")).contains(ASKING_GOAL));
    assert!(sharing(&rig).holder.is_none());
    is_hidden_from(&with_token(&rig, &rig.token("laptop")));
}
