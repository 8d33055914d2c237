//! `phonectl doctor --deep`.

use phoned_proto::v1::RunSelfTestRequest;
use phoned_proto::{Error, Reason};
use phoned_tests::*;
use phoned_wire::frame::PACKAGE;
use serde_json::json;

use crate::{Report, attended, short};

/// The trials of that grade, as `STEP/CHANNEL`.
fn trials(report: &Report, grade: &str) -> Vec<String> {
    let rows = report.rows("trials").iter().filter(|trial| short(&trial["grade"]) == grade);
    rows.map(|trial| {
        format!("{}/{}", trial["step"].as_str().unwrap(), short(&trial["channel"]).replace("unspecified", "gate"))
    })
    .collect()
}

fn start(rig: &Rig, flags: &str) -> Running {
    Running::start(rig.phonectl(&format!("doctor --deep {flags}")).env("PATH", ""))
}

/// The owner presses Resume once asked to, and finds the phone paused until then.
fn with_owner(rig: &Rig, flags: &str) -> Ran {
    let mut running = start(rig, flags);
    while !running.stderr().contains("Now press Resume") {
        assert!(!running.has_ended(), "{}{}", running.stdout(), running.stderr());
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    assert_eq!(
        (&rig.sim.overlay()["paused"], &rig.ctl("status --json").json()["sharing"]["paused"]),
        (&json!(true), &json!(true))
    );
    rig.sim.press("resume");
    running.wait()
}

#[test]
fn it_proves_each_channel_on_the_test_screen_alone_and_gives_the_phone_back() {
    let rig = attended(&[]);
    rig.sim.open("com.termux");
    let report = Report::from(with_owner(&rig, "--json"));
    assert_eq!(
        trials(&report, "ok").join(", "),
        "read/companion, read/shell-reader, read/gate, command/adb, tap/companion, tap/adb, tap/gate, \
         event/companion, event/shell-reader, Unicode text/gate, Unicode text/companion, Unicode text/companion, \
         ASCII text/adb, background tap/companion, background tap/adb, background text/companion, \
         background text/adb, background picture/companion, background back/adb, background display/gate, \
         owner's keyboard/gate, banner refusal/gate, banner refusal/companion, Pause/gate, Pause/companion, \
         injected Resume/adb, owner's Resume/companion"
    );
    assert_eq!(trials(&report, "skipped"), ["read/adb"]);
    for timed in report.rows("trials").iter().filter(|trial| trial["samples"] != 0) {
        assert!(timed["slowestMs"].as_f64() >= timed["medianMs"].as_f64() && timed["medianMs"] != 0.0, "{timed}");
    }
    let (on_overlay, in_apps): (Vec<_>, Vec<_>) =
        rig.sim.inputs().into_iter().partition(|input| input["kind"] == "overlay");
    assert!(in_apps.iter().all(|input| input["package"] == PACKAGE), "{in_apps:?}");
    assert_eq!((on_overlay.len(), rig.sim.value(PACKAGE, "count")), (1, json!(25)));
    assert_eq!(
        (&rig.sim.state()["foreground"], &rig.sim.state()["counters"]["dumps"]),
        (&json!("com.termux"), &json!(0))
    );
    assert_eq!(rig.ctl("status --json").json()["sharing"]["holder"], json!(null));
    assert_eq!(rig.sim.state()["background"], json!(null));
}

#[test]
fn a_keyboard_that_goes_down_while_the_background_is_worked_fails_the_test() {
    let rig = attended(&[]);
    let report = std::thread::scope(|threads| {
        threads.spawn(|| {
            wait_until("the display", || rig.sim.state()["background"].is_object());
            rig.sim.post("/owner/key", "BACK");
        });
        Report::from(with_owner(&rig, "--json"))
    });
    assert_eq!(trials(&report, "fail"), ["owner's keyboard/gate"]);
}

#[test]
fn a_phone_that_denies_the_background_display_is_told_why_and_is_no_less_healthy() {
    let rig = attended(&[]);
    rig.sim.faults(json!({ "trusted_display_denied": true }));
    let printed = with_owner(&rig, "").ok();
    let row = printed.lines().find(|line| line.starts_with("| background display")).unwrap();
    assert!(row.contains("skipped") && row.contains("ADD_TRUSTED_DISPLAY"), "{row}");
}

#[test]
fn on_the_companion_alone_it_prints_a_table_and_skips_adb() {
    let rig = attended(&["--api", "30"]);
    rig.leave_companion_alone();
    let printed = with_owner(&rig, "").ok();
    assert!(printed.contains("with phoned simphone, Android 11 (API 30)\n\n| Step "), "{printed}");
    let rows = printed.lines().filter(|line| line.starts_with('|')).skip(2);
    let rows: Vec<Vec<_>> = rows.map(|row| row.split('|').map(str::trim).collect()).collect();
    assert_eq!(rows.len(), 20, "{printed}");
    for row in rows {
        let can_run = matches!(row[2], "companion" | "gate") && row[1] != "background display";
        assert_eq!((row.len(), row[3]), (9, if can_run { "ok" } else { "skipped" }));
    }
}

#[test]
fn a_phone_that_sends_no_events_and_blocks_adbs_input_fails_just_those_trials() {
    let rig = attended(&["--api", "33"]);
    rig.sim.faults(json!({ "silent_changes": true, "inject_blocked": true }));
    let report = Report::from(with_owner(&rig, "--json"));
    assert_eq!(trials(&report, "fail"), ["tap/adb", "event/companion", "ASCII text/adb", "injected Resume/adb"]);
}

#[test]
fn a_resume_that_obeys_an_injected_tap_is_caught_and_the_phone_is_left_paused() {
    let rig = attended(&["--api", "33"]);
    rig.sim.faults(json!({ "resume_trusts_injection": true }));
    let mut running = start(&rig, "--json --resume-timeout 1");
    while !running.has_ended() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let report = Report::from(running.wait());
    assert_eq!(trials(&report, "fail"), ["injected Resume/adb", "owner's Resume/companion"]);
    assert_eq!(rig.sim.overlay()["paused"], true);
    rig.ctl("launch Settings").refused("PAUSED");
}

#[test]
fn it_never_touches_a_pause_of_the_owners() {
    let rig = attended(&[]);
    rig.sim.faults(json!({ "resume_trusts_injection": true }));
    let running = start(&rig, "--json");
    wait_until("a tap", || rig.sim.value(PACKAGE, "count") != 0);
    rig.sim.press("pause");
    let interrupted = Report::from(running.wait());
    let refused = Report::from(start(&rig, "--json").wait());
    for report in [&interrupted, &refused] {
        let last = report.rows("trials").last().unwrap();
        assert!(last["step"] == "self-test" && last["detail"].as_str().unwrap().contains("paused"), "{last}");
    }
    assert!(rig.sim.inputs().iter().all(|input| input["kind"] != "overlay"));
    assert_eq!(
        (&rig.sim.overlay()["paused"], &rig.sim.state()["foreground"]),
        (&json!(true), &json!("com.android.launcher3"))
    );
}

#[test]
fn it_needs_the_lease_the_companion_and_a_caller_who_is_local_or_the_owner() {
    let rig = attended(&[]);
    let client = rig.client("test");
    let first = block_on(async {
        client.doctor().run_self_test(RunSelfTestRequest::default()).await?.get_mut().message().await
    });
    assert_eq!(Error::from(first.unwrap_err()).reason, Reason::LeaseRequired);
    let made = Ran::of(&mut rig.as_owner("token create laptop --json")).json();
    let remote = Report::of(&mut rig.with_token(made["secret"].as_str().unwrap(), "doctor --deep"));
    assert!(remote.rows("trials")[0]["detail"].as_str().unwrap().contains("only the owner"));
    assert_eq!(rig.sim.inputs().len(), 0);

    let without = Report::of(&mut Rig::adb_only().phonectl("doctor --deep"));
    assert_eq!(trials(&without, "fail"), ["self-test/gate"]);
}

#[test]
fn stop_ends_it_while_it_waits_for_resume() {
    let rig = attended(&["--api", "33"]);
    let running = start(&rig, "--json --resume-timeout 600");
    wait_until("the question", || running.stderr().contains("Now press Resume"));
    rig.sim.press("stop");
    assert_eq!(trials(&Report::from(running.wait()), "fail"), ["self-test/gate"]);
}

#[test]
fn it_ends_when_another_app_comes_up_and_names_neither_that_nor_a_drivers_note() {
    let rig = attended(&[]);
    let running = start(&rig, "--json");
    wait_until("a tap", || rig.sim.value(PACKAGE, "count") != 0);
    rig.sim.open("bank");
    let printed = running.wait().stdout;
    // It comes up before a read, or between that and the input.
    let endings = ["the test screen is not in front", "another window came up before the input landed"];
    assert!(endings.iter().any(|ending| printed.contains(ending)) && !printed.contains("bank"), "{printed}");

    rig.ctl("--agent other --note surprise-party lock").ok();
    let printed = start(&rig, "--json --wait 0").wait().stdout;
    assert!(printed.contains("did not come") && !printed.contains("surprise"), "{printed}");
}
