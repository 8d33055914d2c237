//! Several actions in one call.

use phoned_tests::*;
use serde_json::{Value, json};

use crate::approvals::approval;

fn metadata(ran: &Ran) -> Value {
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["error"]["metadata"].clone()
}

fn counts(rig: &Rig) -> [Value; 2] {
    ["count", "paid"].map(|key| rig.sim.value("probe", key))
}

fn probe(sim_flags: &[&str], daemon_flags: &[&str]) -> Rig {
    let daemon = Daemon::new(None).with_file("config.toml", "sign_in_apps = ['com.example.probe']");
    let rig = Rig::start(daemon, sim_flags, daemon_flags);
    rig.sim.open("probe");
    rig
}

fn on_both_channels(check: impl Fn(&Rig)) {
    [&["--no-companion"][..], &[]].into_iter().for_each(|flags| check(&probe(flags, &["--unattended"])));
}

#[test]
fn each_step_is_judged_with_its_own_effect_and_a_refusal_says_how_far_it_got() {
    on_both_channels(|rig| {
        for (risky, count) in [(r#"'tap "Pay now"'"#, 2), ("'tap Count --effect pay'", 4)] {
            let ran = rig.ctl(&format!("do 'tap Count' 'tap Count' {risky} 'tap Count' --json"));
            let facts = metadata(&ran);
            assert!(facts["steps_done"] == "2" && facts["input_sent"] == "true" && facts["step_input_sent"].is_null());
            assert!(ran.refused("POLICY_DENIED").contains("steps 1 to 2 were done; step 3 of 4"));
            assert_eq!(counts(rig), [count, 0]);
        }
        rig.ctl("do 'tap Count' --effect pay").refused("inside its step");
        let cut = rig.ctl("do 'type abcdefgh --into Short' 'tap Count' --json");
        assert!(metadata(&cut)["steps_done"] == "0" && metadata(&cut)["step_input_sent"] == "true", "{cut:?}");
        assert_eq!(counts(rig), [4, 0]);
    });
}

#[test]
fn one_approval_covers_one_step_and_repeats_no_other() {
    let rig = probe(&[], &["--countdown", "0"]);
    let steps = rig.spawn(r#"do 'tap Count' 'tap "Pay now"' 'tap "Pay now"' 'tap Count'"#);
    let first = approval(&rig);
    rig.sim.press("allow");
    wait_until("the second question", || rig.sim.value("probe", "paid") == 1 && approval(&rig) != first);
    rig.sim.press("deny");
    steps.wait().refused("step 3 of 4");
    assert_eq!(counts(&rig), [1, 1]);
}

#[test]
fn steps_stop_at_pause_at_talk_and_when_the_caller_goes() {
    for stop in ["pause", "talk", "kill"] {
        let rig = probe(&[], &["--countdown", "0"]);
        let mut steps = rig.spawn(&format!("do {}", "'tap Count' ".repeat(50)));
        wait_until("a tap", || rig.sim.value("probe", "count") != 0);
        match stop {
            "pause" => _ = rig.ctl("pause").ok(),
            "talk" => rig.sim.talk("enough"),
            _ => steps.kill(),
        }
        let ran = steps.wait();
        let journal = || Ran::of(&mut rig.as_owner("log")).ok();
        wait_until("the end", || journal().contains("tried to"));
        let count = rig.sim.value("probe", "count").as_i64().unwrap();
        assert!(count < 50 && (stop == "kill" || ran.code == Some(7)), "{stop}: {count} {ran:?}");
        assert!(stop == "kill" || ran.stderr.contains(&format!("step {} of 50", count + 1)), "{count} {ran:?}");
    }
}

#[test]
fn a_point_is_refused_on_a_scene_that_the_caller_was_never_shown() {
    for has_looked in [false, true] {
        Rig::on_both_channels(|rig| {
            rig.sim.show("controls", "shelves");
            if has_looked {
                rig.ctl("screen").ok();
            }
            rig.ctl("do 'tap Sizes' 'tap 540,1200'").refused("SCREEN_CHANGED");
            if has_looked {
                rig.ctl("tap 540,1200").refused("SCREEN_CHANGED");
            }
            assert_eq!(rig.sim.inputs().len(), 1);
        });
    }
}

#[test]
fn a_point_is_refused_once_another_page_of_the_app_has_something_else_there() {
    let rig = Rig::unattended();
    rig.sim.open("controls");
    let at = &rig.element("Inbox")["center"];
    let tap = format!("'tap {},{}'", at["x"], at["y"]);
    has(rig.ctl(&format!("do {tap} {tap}")).refused("SCREEN_CHANGED"), "something else is at");
    assert_eq!(rig.sim.inputs().len(), 1);
}

#[test]
fn steps_stop_at_a_slider_that_snapped_to_another_value() {
    let rig = Rig::unattended();
    rig.sim.show("controls", "sliders");
    has(rig.ctl("do 'set Tip 21' 'tap Sync'").refused("VALUE_MISMATCH"), "it stopped at 20");
    assert_eq!(rig.sim.value("controls", "sync"), false);
}

#[test]
fn a_mistake_in_any_step_is_found_before_the_first_is_sent() {
    let rig = probe(&["--no-companion"], &["--unattended"]);
    for (step, said) in [
        ("frobnicate", "unrecognized subcommand"),
        ("tap \"Count", "a quote is not closed"),
        ("launch Settings", "cannot be steps"),
        ("type --stdin", "standard input"),
        ("long-press Count --duration 99999", "too much"),
        ("set Toggle \"\"", "the value is empty"),
        ("double-tap Count --effect pay", "twice"),
        ("type {{secret:none}} --into Name", "NOT_FOUND"),
        ("type é --into Name", "COMPANION_REQUIRED"),
        ("pinch out", "COMPANION_REQUIRED"),
    ] {
        assert!(rig.ctl(&format!("do 'tap Count' '{step}'")).refused(said).contains("because of step 2"), "{step}");
    }
    rig.ctl(&format!("do {}", "'tap Count' ".repeat(51))).refused("from 1 to 50");
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn a_form_is_one_call_which_a_repeat_does_not_make_again() {
    on_both_channels(|rig| {
        let form =
            r#"do 'type "Ada #1" --into #name' 'set Toggle on' 'tap Count' 'tap Count' --request-id form --json"#;
        let (first, repeat) = (rig.ctl(form).json(), rig.ctl(form).json());
        assert_eq!(first, repeat);
        let values = ["name", "toggle", "count"].map(|key| rig.sim.value("probe", key));
        assert_eq!(values, [json!("Ada #1"), json!(true), json!(2)]);
        let steps = first["steps"].as_array().unwrap();
        assert!(steps.len() == 4 && steps.iter().all(|step| step["screen"].is_null()));
        assert!(first["screen"]["text"].as_str().unwrap().contains("Count: 2"));

        for _ in 0..2 {
            let ran = rig.ctl("do 'tap Count' 'tap Nowhere' --request-id half");
            assert!(ran.refused("TARGET_NOT_FOUND").contains("step 1 was done"));
        }
        assert_eq!(counts(rig), [3, 0]);
        let journal = Ran::of(&mut rig.as_owner("log")).ok();
        assert!(journal.contains("typed 6 characters") && !journal.contains("Ada #1"), "{journal}");
    });
}
