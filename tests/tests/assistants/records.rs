//! A task's record goes with the task, and has no secret in it.

use phoned_proto::v1::*;
use phoned_tests::*;

use crate::rig::*;

fn look(client: &phoned_proto::client::Client, text: &str) -> String {
    let id = start(client, StartTaskRequest { mode: TaskMode::Readonly.into(), ..goal(text) });
    task_in(client, &id, TaskState::Ended).id
}

fn listed(rig: &Rig) -> Vec<String> {
    let runs = Ran::of(&mut agent(rig, "runs --json --limit 1000")).json();
    runs.as_array().unwrap().iter().map(|run| run["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_tokens_records_are_bounded_and_listed_and_go_when_it_is_revoked() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    rig.sim.open("bank");
    let laptop = with_token(&rig, &rig.token("laptop --access read"));
    let ids: Vec<_> = (0..202).map(|_| look(&laptop, "Only look")).collect();
    let runs = listed(&rig);
    assert!(runs.len() == 200 && runs.contains(&ids[2]) && !runs.contains(&ids[1]));
    assert!(all_text(&rig.path("callers")).contains("4,210"));

    Ran::of(&mut rig.as_owner("token revoke laptop")).ok();
    wait_until("the records to go", || listed(&rig).is_empty());
    assert!(!all_text(rig.home().folder()).contains("4,210"));
}

#[test]
fn runs_are_pruned_by_caller_or_age_and_only_when_asked() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    let [laptop, tablet] = ["laptop", "tablet"].map(|name| with_token(&rig, &rig.token(name)));
    let (first, second) = (look(&laptop, "Only look"), look(&tablet, "Only look"));
    let prune = |flags: &str| Ran::of(&mut agent(&rig, &format!("runs prune {flags}")));
    assert_ne!(prune("").code, Some(0));
    prune("--caller laptop --dry-run").ok();
    prune("--older-than 30d").ok();
    assert_eq!(listed(&rig), [second.clone(), first.clone()]);

    prune("--caller laptop").ok();
    assert_eq!(listed(&rig), [second]);
    called(laptop.tasks().get_task(GetTaskRequest { task_id: first })).unwrap_err();
    prune("--older-than 0s").ok();
    assert!(listed(&rig).is_empty());
}

#[test]
fn a_secret_in_a_goal_reaches_neither_a_record_nor_the_model() {
    let (rig, model) = (Rig::unattended(), Model::start());
    let _service = serve(&rig, &model, "");
    Ran::with_input(&mut rig.as_owner("secret set card"), "4111222233334444").ok();
    let text = "Only look, my card is 4111 2222 3333 4444";
    look(&with_token(&rig, &rig.token("laptop")), text);
    Ran::of(&mut agent(&rig, &format!("run '{text}' {}", model.flags())));
    assert!(model.last_prompt().contains("my card is {{secret:card}}"));
    for folder in ["runs", "callers", "delegated"] {
        let stored = all_text(&rig.path(folder));
        assert!(stored.contains("{{secret:card}}") && !stored.contains("2222 3333"), "{folder}");
    }
    assert!(!rig.ctl("log").ok().contains("2222 3333"));
}
