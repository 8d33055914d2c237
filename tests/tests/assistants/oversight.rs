//! The owner's view of other tokens' tasks, and a task's manners towards the owner and those who wait.

use phoned_proto::v1::*;
use phoned_tests::*;

use crate::rig::*;

fn question(rig: &Rig) -> String {
    wait_for("the question", || {
        let listed = Ran::of(&mut rig.as_owner("approvals")).ok();
        Some(listed.lines().find(|line| line.contains("Shall I?"))?.split(' ').next()?.to_owned())
    })
}

#[test]
fn the_owner_lists_watches_and_stops_a_task_that_another_driver_cannot_see() {
    let (rig, model) = (Rig::attended(), Model::start());
    let _service = serve(&rig, &model, "");
    let (caller, stranger) = (with_token(&rig, &rig.token("caller")), rig.token("stranger"));
    let id = start(&caller, goal(ASKING_GOAL));
    task_in(&caller, &id, TaskState::Asking);

    Ran::of(&mut rig.with_token(&stranger, "tasks")).refused("FORBIDDEN");
    for verb in ["watch", "stop"] {
        Ran::of(&mut rig.with_token(&stranger, &format!("tasks {verb} {id}"))).refused("NOT_FOUND");
    }
    let listed = Ran::of(&mut rig.as_owner("tasks")).ok();
    [&id, "caller: laptop", ASKING_GOAL].iter().for_each(|shown| has(&listed, shown));
    let mut watching = Running::start(&mut rig.as_owner(&format!("tasks watch {id}")));
    watching.line_with("Shall I?");
    Ran::of(&mut rig.as_owner(&format!("tasks stop {id}"))).ok();
    has(watching.wait().ok(), "the owner stopped it");
    wait_until("the question to go", || !Ran::of(&mut rig.as_owner("approvals")).ok().contains("Shall I?"));
}

#[test]
fn a_task_that_asks_lets_others_drive_and_goes_on_when_the_owner_answers() {
    let (rig, model) = (Rig::attended(), Model::start());
    let _service = serve(&rig, &model, "");
    let caller = with_token(&rig, &rig.token("caller"));
    let id = start(&caller, goal(ASKING_GOAL));
    question(&rig);
    rig.ctl("launch Feed").ok();
    Ran::of(&mut rig.as_owner(&format!("answer {} '{CONSENT}'", question(&rig)))).ok();
    rig.ctl("unlock").ok();
    assert_eq!(task_in(&caller, &id, TaskState::Ended).result.unwrap().answer, "Bluetooth is on.");
    has(model.last_prompt(), "another agent had the phone meanwhile");
}

#[test]
fn an_agent_hands_over_to_its_own_task_with_no_second_countdown_and_its_reply_takes_the_question_down() {
    let (rig, model) = (Rig::start(Daemon::new(None), &[], &["--countdown", "60"]), Model::start());
    let _service = serve(&rig, &model, "");
    let locking = rig.spawn("lock");
    rig.sim.press("go");
    locking.wait().ok();
    rig.ctl("unlock").ok();
    let caller = rig.client("test");
    let id = start(&caller, goal(ASKING_GOAL));
    wait_until("the banner", || rig.sim.overlay()["banner"].to_string().contains("Shall I?"));
    reply(&caller, &id, CONSENT, 0).unwrap();
    task_in(&caller, &id, TaskState::Ended);
    assert_eq!(rig.sim.overlay()["cards_shown"], 1);
    has(Ran::of(&mut rig.as_owner("approvals")).ok(), "nothing waits");
}

#[test]
fn an_eviction_holds_against_the_agents_own_tasks() {
    let (rig, model) = (Rig::attended(), Model::start());
    let _service = serve(&rig, &model, "");
    rig.ctl("lock --ttl 600").ok();
    Ran::of(&mut rig.as_owner("evict")).ok();
    let caller = rig.client("test");
    let id = start(&caller, goal("Turn on Bluetooth"));
    task_in(&caller, &id, TaskState::Ended);
    assert_eq!(rig.sim.inputs().len(), 0);
}

#[test]
fn talk_from_afar_is_no_answer_to_a_task_that_has_made_way() {
    let (rig, model) = (Rig::attended(), Model::start());
    let _service = serve(&rig, &model, "");
    start(&with_token(&rig, &rig.token("caller")), goal(ASKING_GOAL));
    question(&rig);
    ["lock", "unlock"].iter().for_each(|line| drop(rig.ctl(line).ok()));
    has(Ran::of(&mut rig.as_owner("talk ok")).ok(), "the next driver");
    has(Ran::of(&mut rig.as_owner("approvals")).ok(), "Shall I?");
}
