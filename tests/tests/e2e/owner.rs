//! The countdown, the banner, Pause and Talk.

use phoned_proto::v1::WatchLeaseRequest;
use phoned_tests::*;
use serde_json::{Value, json};

fn with_countdown() -> Rig {
    Rig::start(Daemon::new(None), &[], &["--countdown", "100"])
}

fn sharing(rig: &Rig) -> Value {
    rig.ctl("status --json --agent observer").json()["sharing"].clone()
}

fn pause(rig: &Rig) {
    rig.sim.press("pause");
    wait_until("the Pause", || sharing(rig)["paused"] == true);
}

#[test]
fn the_card_says_who_and_why_and_go_ahead_brings_the_banner() {
    let rig = with_countdown();
    rig.sim.post("/owner/key", "SLEEP");
    let tap = rig.spawn("launch Settings --agent helper --note 'check the alarm' --wait 100");
    let card = wait_for("the card", || Some(rig.sim.overlay()["card"].clone()).filter(Value::is_object));
    assert_eq!([&card["agent"], &card["note"]], ["helper", "check the alarm"]);
    assert_eq!(
        (&rig.sim.overlay()["vibrations"], &rig.sim.state()["screen_on"], rig.sim.inputs().len()),
        (&json!(1), &json!(true), 0)
    );

    rig.sim.press("go");
    tap.wait().ok();
    let waiter = rig.spawn("lock --agent next --wait 100");
    wait_until("the banner", || rig.sim.overlay()["banner"]["waiting"] == 1);
    assert!(rig.sim.overlay()["banner"]["doing"].as_str().unwrap().starts_with("launch Settings"));
    rig.ctl("unlock --agent helper").ok();
    waiter.wait().ok();
    assert_eq!(rig.sim.overlay()["cards_shown"], 1, "a handover needs no countdown");
    rig.ctl("unlock --agent next").ok();
    wait_until("the banner to go", || rig.sim.overlay()["banner"].is_null());
}

#[test]
fn busy_and_stop_turn_everyone_down_and_that_outlasts_a_restart() {
    let mut rig = with_countdown();
    let waiters = ["a", "b"].map(|name| rig.spawn(&format!("lock --agent {name} --wait 100")));
    wait_until("two waiters", || sharing(&rig)["queue"].as_array().unwrap().len() == 2);
    rig.sim.press("busy");
    for waiter in waiters {
        assert!(waiter.wait().refused("OWNER_BUSY").contains("try again in"));
    }
    rig.daemon.restart();
    rig.ctl("tap --text Settings").refused("OWNER_BUSY");
    assert_eq!(rig.sim.overlay()["cards_shown"], 1);

    Ran::of(&mut rig.as_owner("resume")).ok();
    let lock = rig.spawn("lock --wait 100");
    rig.sim.press("go");
    lock.wait().ok();
    rig.sim.press("stop");
    wait_until("the lease to end", || sharing(&rig)["holder"].is_null());
    rig.ctl("tap --text Settings").refused("OWNER_BUSY");
    assert_eq!(rig.sim.inputs().len(), 0);
}

#[test]
fn a_swipe_lock_is_dismissed_and_a_secure_one_waits_for_the_owner() {
    for rig in [Rig::attended(), Rig::adb_only()] {
        rig.sim.post("/owner/lock", "");
        rig.ctl("launch Settings").ok();
        rig.ctl("unlock").ok();
    }
    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "1"]);
    rig.sim.faults(json!({ "secure_lock": true }));
    rig.sim.post("/owner/lock", "");
    assert!(rig.ctl("launch Settings").refused("PHONE_LOCKED").contains("number 1 in the queue"));
    assert_eq!((&rig.sim.overlay()["card"]["needs_unlock"], &rig.sim.state()["locked"]), (&json!(true), &json!(true)));
    rig.sim.post("/owner/unlock", "");
    wait_until("the launch", || rig.ctl("launch Settings").code == Some(0));
}

#[test]
fn pause_outlasts_release_and_a_restart_of_either_side_and_only_the_owner_resumes() {
    let mut rig = Rig::attended();
    rig.ctl("launch Probe").ok();
    pause(&rig);
    let inputs = rig.sim.inputs().len();
    for action in
        ["tap --text Count", "press tab", "type x --into Name", "launch Lab", "stop Probe", "open https://example.org"]
    {
        assert_eq!(rig.ctl(action).code, Some(5), "{action}");
    }
    rig.ctl("unlock").ok();
    rig.ctl("tap --text Count --agent other --wait 0").refused("PAUSED");
    rig.ctl("resume").refused("FORBIDDEN");
    rig.ctl("resume --owner").refused("needs a terminal");

    // The companion's copy alone.
    rig.daemon.process = None;
    let state = rig.home().state("daemon.json");
    std::fs::write(&state, std::fs::read_to_string(&state).unwrap().replace("\"paused\": true", "\"paused\": false"))
        .unwrap();
    rig.daemon.restart();
    wait_until("the Pause", || sharing(&rig)["paused"] == true);
    // The daemon's copy alone: a reinstall leaves the companion with nothing.
    rig.sim.faults(json!({ "companion_version": 0 }));
    rig.ctl("setup").ok();
    wait_until("the Resume button", || rig.sim.overlay()["paused"] == true);
    assert_eq!(rig.sim.inputs().len(), inputs);

    rig.sim.press("resume");
    wait_until("a tap", || rig.ctl("tap --text Count").code == Some(0));
    rig.ctl("pause").ok();
    assert_eq!(rig.sim.overlay()["paused"], true);
    Ran::of(&mut rig.as_owner("resume")).ok();
    rig.ctl("tap --text Count").ok();
}

#[test]
fn pause_stops_a_long_action_between_steps_and_ends_a_running_gesture() {
    let rig = Rig::attended();
    rig.ctl("launch Feed").ok();
    let scroll = rig.spawn("scroll --until Nowhere --max 100");
    wait_until("scrolling", || rig.sim.inputs().len() > 2);
    rig.sim.press("pause");
    let inputs = rig.sim.inputs().len();
    assert!(matches!(scroll.wait().code, Some(5 | 7)));
    assert_eq!(rig.sim.inputs().len(), inputs);

    rig.sim.press("resume");
    wait_until("a launch", || rig.ctl("launch Lab").code == Some(0));
    let hold = rig.spawn("long-press 'Hold me' --duration 10000");
    wait_until("the hold", || rig.sim.overlay()["banner"]["doing"] == "long-press Hold me");
    rig.sim.press("pause");
    assert!(matches!(hold.wait().code, Some(5 | 7)));
    assert_eq!(rig.sim.value("lab", "held"), 0);
}

#[test]
fn talk_reaches_the_holder_on_the_stream_and_in_each_reply_until_a_call_is_refused_with_it() {
    let mut rig = Rig::attended();
    rig.ctl("lock").ok();
    let mut stream =
        block_on(rig.client("test").lease().watch_lease(WatchLeaseRequest::default())).unwrap().into_inner();
    let mut talk = |rig: &Rig, text: &str| {
        rig.sim.talk(text);
        let next = async || loop {
            if let Some(message) = stream.message().await.unwrap().unwrap().owner_messages.pop() {
                break message.text;
            }
        };
        assert_eq!(block_on({ next }()), text);
    };
    talk(&rig, "the \"blue\" one");
    assert!(!rig.ctl("screen --agent other").ok().contains("blue"));
    for command in ["screen", "find Nothing", "status", "apps --json", "lock", "launch Probe"] {
        let ran = rig.ctl(command);
        assert_eq!((ran.stdout + &ran.stderr).matches(r#"the \"blue\" one"#).count(), 1, "{command}");
    }
    assert!(rig.sim.inputs().is_empty() && !rig.ctl("screen").ok().contains("blue"));

    talk(&rig, "large");
    assert!(rig.ctl("ask 'Which size?'").refused("OWNER_SPOKE").contains("large"), "it is no answer to that");
    let question = rig.spawn("ask 'Which size?'");
    wait_until("the question", || rig.sim.overlay()["banner"]["message"] == "Which size?");
    rig.sim.talk("medium");
    assert!(question.wait().ok().contains("[the owner says: \"medium\"]"));

    rig.sim.talk("not lost");
    wait_until("the daemon to have it", || rig.sim.overlay()["outbox"] == 0);
    rig.daemon.restart();
    assert!(rig.ctl("screen").ok().contains("not lost"));
    assert!(!rig.ctl("log").ok().contains("not lost"));
}

#[test]
fn no_agent_input_reaches_the_banner_and_what_is_under_it_is_reached_by_ref() {
    let rig = Rig::attended();
    rig.ctl("launch Settings").ok();
    let banner: phoned_wire::Rect = serde_json::from_value(rig.sim.overlay()["bounds"][0].clone()).unwrap();
    let (center, inputs) = (banner.center(), rig.sim.inputs().len());
    for action in [
        format!("tap {center}"),
        format!("long-press {center}"),
        format!("swipe 500,1200 {center}"),
        "swipe 500,1200 500,5".into(),
        format!("drag Bluetooth {center}"),
    ] {
        rig.ctl(&action).refused("ON_BANNER");
    }
    for (begin, end) in [("talk-open", "talk-close"), ("finger-down", "finger-up")] {
        rig.sim.press(begin);
        for action in ["tap --text Bluetooth", "type x", "press tab", "press back"] {
            rig.ctl(action).refused("OWNER_ACTIVE");
        }
        rig.sim.press(end);
    }
    assert_eq!(rig.sim.inputs().len(), inputs);

    let screen = rig.screen();
    let is_under =
        |element: &&Value| element["ref"] != 0 && element["center"]["y"].as_i64().unwrap() < banner.bottom.into();
    let hidden = screen["elements"].as_array().unwrap().iter().find(is_under).unwrap();
    rig.ctl(&format!("tap {}", hidden["ref"])).ok();
    assert_eq!(rig.sim.inputs()[inputs]["y"], hidden["center"]["y"]);
}

#[test]
fn driving_stops_without_the_banner_and_the_banner_goes_with_the_daemon() {
    let mut rig = Rig::attended();
    rig.ctl("launch Probe").ok();
    rig.sim.faults(json!({ "companion_crashed": true }));
    rig.ctl("press tab").refused("COMPANION_UNAVAILABLE");
    rig.ctl("setup").ok();
    rig.ctl("tap --text Count").ok();
    assert_eq!((&rig.sim.overlay()["banner"]["agent"], rig.sim.inputs().len()), (&json!("test"), 2));

    rig.daemon.process = None;
    wait_until("the banner to go", || rig.sim.overlay()["banner"].is_null());
}
