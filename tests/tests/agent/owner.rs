//! The owner outranks a run.

use phoned_tests::*;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::script::*;

#[track_caller]
fn await_banner(rig: &Rig, text: &str) {
    wait_until(text, || rig.sim.overlay()["banner"].to_string().contains(text));
}

#[test]
fn talk_reaches_the_model_once_and_stops_a_call_chosen_before_it() {
    let rig = Rig::attended();
    let model = Script::new([launch("Settings")]);
    let running = model.spawn(&rig, "");
    model.request(1);
    await_banner(&rig, "Do the task · launch");
    rig.sim.talk("not Wi-Fi");
    wait_until("the daemon to have it", || rig.sim.overlay()["outbox"] == 0);
    model.queue([tap("Wi-Fi"), finish("a")]);
    running.wait().ok();
    assert_eq!(model.told(2), "<owner>not Wi-Fi</owner>");
    assert_eq!(model.request(2).to_string().matches("not Wi-Fi").count(), 1);
    assert_eq!((verdicts(&rig)[1].as_str(), rig.sim.value("settings", "wifi")), ("not_run", json!(true)));
}

#[test]
fn a_run_that_only_reads_waits_out_a_pause_too() {
    let (rig, model) = (Rig::attended(), Script::new([]));
    rig.ctl("pause").ok();
    let running = model.spawn(&rig, "--mode readonly");
    wait_until("the wait", || running.stderr().contains("paused by the owner"));
    rig.sim.open("bank");
    assert_eq!(model.count(), 0);
    rig.sim.press("resume");
    assert!(model.told(0).contains("Balance"));

    rig.ctl("pause").ok();
    model.queue([call("look", json!({})), finish("a")]);
    wait_until("the second wait", || running.stderr().matches("paused by the owner").count() == 2);
    rig.sim.press("resume");
    running.wait().ok();
}

#[test]
fn a_pause_is_waited_out_and_the_model_sees_what_changed() {
    let (rig, model) = (Rig::attended(), Script::new([]));
    let running = model.spawn(&rig, "");
    model.request(0);
    rig.sim.press("pause");
    wait_until("the Pause", || rig.ctl("status --json").json()["sharing"]["paused"] == true);
    model.queue([launch("Settings"), finish("a")]);
    wait_until("the wait", || running.stderr().contains("paused by the owner"));
    rig.sim.open("bank");
    assert_eq!(model.count(), 1);
    rig.sim.press("resume");
    running.wait().ok();
    assert!(model.told(1).contains("not run") && model.told(1).contains("Balance") && rig.sim.inputs().is_empty());
}

#[test]
fn stop_ends_the_run() {
    let (rig, model) = (Rig::attended(), Script::new([]));
    let running = model.spawn(&rig, "");
    model.request(0);
    rig.sim.press("stop");
    wait_until("the lease to end", || holder(&rig).is_null());
    model.queue([launch("Settings")]);
    exits(running.wait(), 8);
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn on_the_phone_a_change_is_confirmed_on_the_banner() {
    let (rig, model) = (Rig::attended(), Script::new([launch("Settings"), finish("a")]));
    let running =
        Running::start(model.command(&rig, "run x --mode ask --app-in-front Settings").env("TERMUX_VERSION", "1"));
    await_banner(&rig, "May I launch");
    assert!(rig.sim.inputs().is_empty());
    rig.sim.talk("Yes");
    running.wait().ok();
}

#[test]
fn with_the_flag_a_checkpoint_waits_for_the_owner() {
    let rig = Rig::attended();
    rig.sim.show("shop", "captcha");
    let model = Script::new([tap("robot"), finish("a")]);
    let running = model.spawn(&rig, "--wait-for-owner");
    await_banner(&rig, "get past a CAPTCHA");
    rig.sim.show("shop", "thanks");
    running.wait().ok();
    has(model.told(1), "Order placed");
}

#[test]
fn the_lease_is_renewed_while_the_model_thinks() {
    let (rig, model) = (Rig::unattended(), Script::new([]));
    rig.ctl("lock --note mine --ttl 4").ok();
    let running = model.spawn(&rig, "");
    model.request(0);
    wait_until("twice the lease's life", || holder(&rig)["seconds"].as_u64().expect("the lease lapsed") > 8);
    model.queue([launch("Settings"), finish("a")]);
    running.wait().ok();
}

#[test]
fn ctrl_c_releases_the_phone_and_closes_the_record_which_can_be_resumed() {
    let (rig, model) = (Rig::unattended(), Script::new([launch("Settings"), tap("Bluetooth")]));
    let running = model.spawn(&rig, "--switch-on Bluetooth");
    model.request(2);
    running.signal(Signal::INT);
    exits(running.wait(), 130);
    assert_eq!((holder(&rig), &events(&rig, "end")[0]["outcome"]), (Value::Null, &json!("interrupted")));
    assert_eq!(events(&rig, "verdict")[0]["label"], "inconclusive");

    let next = Script::new([call("recall", json!({ "step": 1 })), finish("a")]);
    has(exits(Ran::of(&mut next.command(&rig, "run --resume latest")), 0), "verdict: pass");
    assert!(next.told(0).contains("Do the task") && next.told(0).contains("2. tap \"Bluetooth\""));
    has(next.told(1), "\"Bluetooth\" switch off");
}

#[test]
fn ctrl_c_in_the_queue_gives_up_the_place() {
    let rig = Rig::unattended();
    rig.ctl("--agent other lock --note busy").ok();
    let running = Script::new([]).spawn(&rig, "");
    wait_until("the queue", || running.stderr().contains("waiting: "));
    running.signal(Signal::INT);
    exits(running.wait(), 130);
    assert_eq!(rig.ctl("status --json").json()["sharing"]["queue"], json!([]));
}

#[test]
fn a_line_that_a_finger_stops_between_two_taps_is_not_run_again() {
    let rig = Rig::attended();
    rig.sim.open("probe");
    let center = rig.element("Count")["center"].clone();
    let tap = format!("input tap {} {}", center["x"], center["y"]);
    let model = Script::new([call("shell", json!({ "line": format!("{tap}; getprop between; {tap}") }))]);
    rig.sim.faults(json!({ "slow_line": "getprop between" }));
    let running = model.spawn(&rig, "--pack shell");
    wait_until("the first tap", || rig.sim.value("probe", "count") == 1);
    rig.sim.press("finger-down");
    rig.sim.faults(json!({ "slow_line": null }));
    let told = (model.request(1), model.told(1)).1;
    rig.sim.press("finger-up");
    model.queue([finish("a")]);
    running.wait().ok();
    has(&told, "input may have reached the app");
    has(&told, "the line stopped at command 3 of 3");
    assert_eq!(rig.sim.value("probe", "count"), 1);
}

#[test]
fn two_runs_under_one_name_take_turns() {
    let (rig, first, second) = (Rig::unattended(), Script::new([]), Script::new([launch("Feed"), finish("b")]));
    let running = first.spawn(&rig, "");
    first.request(0);
    let waiting = second.spawn(&rig, "");
    wait_until("the queue", || waiting.stderr().contains("waiting: "));
    assert_eq!(second.count(), 0);
    first.queue([launch("Settings"), finish("a")]);
    running.wait().ok();
    waiting.wait().ok();
    let launched: Vec<_> = rig.sim.inputs().iter().map(|input| input["text"].clone()).collect();
    assert_eq!(launched, ["com.android.settings", "com.example.feed"]);
}
