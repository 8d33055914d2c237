//! A run passes only on what its screens showed, and its record keeps no password.

use phoned_tests::*;
use serde_json::json;

use crate::script::*;

#[test]
fn a_resumed_run_is_judged_with_what_it_saw_before() {
    let rig = Rig::unattended();
    Script::new([launch("Bank"), press("home")]).run(&rig, "--never Balance --max-steps 2");
    Ran::of(&mut Script::new([finish("a")]).command(&rig, "run --resume latest"));
    assert_eq!(events(&rig, "verdict")[0]["label"], "fail");
    has(agent(&rig, "verify latest --reached Balance").ok(), "verdict: pass");
}

#[test]
fn finishing_proves_nothing_by_itself_and_cannot_get_round_a_checkpoint() {
    let rig = Rig::unattended();
    Script::new([finish("a")]).run(&rig, "--outcome done");
    assert_eq!(events(&rig, "verdict")[0]["label"], "inconclusive");
    rig.sim.show("shop", "code");
    Script::new([finish("a")]).run(&rig, "--app-in-front Shop");
    assert_eq!(events(&rig, "end")[0]["outcome"], "human_required");
}

#[test]
fn a_password_in_prose_or_in_a_bad_call_stays_out_of_the_record() {
    let rig = Rig::unattended();
    rig.sim.open("probe");
    let bad_call = call("type", json!({ "text": 987654321, "target": "#secret", "bogus": 1 }));
    Script::new([bad_call, prose("I will type 987654321 now"), finish("a")]).run(&rig, "");
    let steps = json!([events(&rig, "intent"), events(&rig, "step")]);
    assert!(steps[1].as_array().unwrap().len() == 3 && !steps.to_string().contains("987654321"), "{steps}");
}
