//! Whatever the client, the call after the owner's message does nothing, and answers with the message.

use phoned_tests::*;
use rustix::process::Signal;
use serde_json::json;

use crate::rig::*;

const SAID: &str = "[the owner says: \"stop, use the other card\"]";

/// `pay` returns whether it paid, and all that it printed.
fn check(mut pay: impl FnMut(&Rig) -> (bool, String)) {
    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "0", "--allow", "pay"]);
    rig.sim.open("probe");
    rig.ctl("lock --allow pay").ok();
    assert!(pay(&rig).0);
    rig.sim.talk("stop, use the other card");
    let (paid, printed) = pay(&rig);
    assert!(!paid && printed.contains("OWNER_SPOKE") && printed.contains(SAID), "{printed}");
    assert_eq!(rig.sim.value("probe", "paid"), 1);
    let (paid, printed) = pay(&rig);
    assert!(paid && !printed.contains(SAID), "{printed}");
    assert_eq!(rig.sim.value("probe", "paid"), 2);
}

fn outcome(ran: Ran) -> (bool, String) {
    (ran.code == Some(0), ran.stdout + &ran.stderr)
}

#[test]
fn phonectl() {
    check(|rig| outcome(rig.ctl("tap --text 'Pay now'")));
}

#[test]
fn phonectl_after_a_read_whose_end_was_thrown_away() {
    check(|rig| {
        Ran::of(rig.outside_command("sh").args(["-c", "\"$0\" screen | head -2"]).arg(program("phonectl"))).ok();
        outcome(rig.ctl("tap --text 'Pay now'"))
    });
}

#[test]
fn a_tool_from_the_command_line() {
    check(|rig| outcome(Ran::of(&mut agent(rig, r#"tool tap --args '{"target": "Pay now"}'"#))));
}

#[test]
fn adb_under_the_guard() {
    if have("adb") {
        check(|rig| {
            let center = rig.ctl("--agent onlooker find 'Pay now' --json").json()["elements"][0]["center"].clone();
            let line = format!("guard exec -- adb shell input tap {} {}", center["x"], center["y"]);
            outcome(Ran::of(rig.phonectl(&line).env("HOME", rig.path("")).env_remove("ANDROID_SERIAL")))
        });
    }
}

#[test]
fn an_assistant_even_if_a_read_has_shown_it_the_message() {
    let mut assistant = None;
    check(|rig| {
        let assistant = assistant.get_or_insert_with(|| {
            rig.ctl("unlock").ok();
            Assistant::start(rig, "--allow pay")
        });
        assistant.ok("look", json!({}));
        let id = assistant.begin("tap", json!({ "target": "Pay now" }));
        let is_error = assistant.result(id)["isError"] == true;
        (!is_error, assistant.text(id, is_error))
    });
}

#[test]
fn an_assistant_that_sends_two_calls_at_once() {
    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "0", "--allow", "pay"]);
    rig.sim.open("probe");
    let mut assistant = Assistant::start(&rig, "--allow pay");
    assistant.ok("tap", json!({ "target": "Count" }));
    rig.sim.talk("stop, use the other card");
    // So that the first cannot be answered before the second has arrived.
    rig.process.as_ref().unwrap().signal(Signal::STOP);
    let ids = ["Count", "Pay now"].map(|target| assistant.begin("tap", json!({ "target": target })));
    let ping = assistant.request("tools/list", json!({}));
    assistant.result(ping);
    rig.process.as_ref().unwrap().signal(Signal::CONT);
    assert!(ids.iter().all(|id| assistant.text(*id, true).contains("OWNER_SPOKE")));
    assert_eq!((rig.sim.value("probe", "count"), rig.sim.value("probe", "paid")), (json!(1), json!(0)));
}
