//! A schedule that was stored in version 1 of its formats opens whole. The samples never change.

use std::process::Command;

use phoned_tests::*;
use serde_json::json;

use crate::rig::*;

#[test]
fn a_stored_trigger_keeps_its_token_terms_and_last_run_and_goes_on() {
    let (daemon, model) = (Daemon::new(None), model());
    daemon.home().create().unwrap();
    let mut copy = Command::new("cp");
    copy.current_dir(repository().join("tests/formats/v1")).args(["-R", "--parents"]);
    Ran::of(copy.args(["schedules", "state/schedules.json", "state/tokens.json"]).arg(daemon.home().folder())).ok();
    let rig = Rig::start(daemon, &[], &["--countdown", "0"]);
    rig.sim.post("/owner/cancel", json!({ "package": "com.example.messages", "tag": "" }).to_string());
    Ran::of(&mut rig.as_owner("setup --notifications --no-guard")).ok();
    let _service = model.serve(&rig);

    let stored = agent_with(&rig, "phoned1_sample", "schedule list --json").json()[0].take();
    assert_eq!((&stored["token"], &stored["plan"]["maxRunsPerHour"]), (&json!("laptop"), &json!(5)));
    assert_eq!(
        (&stored["plan"]["missed"], &stored["plan"]["task"]["allow"]),
        (&json!("MISSED_RUNS_SKIP"), &json!(["RULE_SEND"]))
    );
    assert_eq!(stored["lastRun"]["result"]["outcome"], "TASK_OUTCOME_ERROR");

    wait_until("the listener", || {
        schedules(&rig)[0]["remark"] == "" && rig.ctl("status").ok().contains("laptop: schedule ada")
    });
    message(&rig, "Ada", "Lunch?");
    report(&rig, "ada: done");
    assert_eq!(used(&rig), [format!("reply Ada: {DRAFT}")]);
}
