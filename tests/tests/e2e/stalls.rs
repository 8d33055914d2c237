//! A link stops with something in it.

use phoned_tests::*;
use serde_json::{Value, json};

/// Starts `line`, has its input caught on the way, and lets that through once `meanwhile` has run and the phone's clock
/// has gone on by `held_ms`.
fn held_up(rig: &Rig, fault: Value, line: &str, held_ms: u64, meanwhile: impl FnOnce()) -> Ran {
    let (uptime, earlier) =
        (|| rig.sim.get("/tree")["uptime_ms"].as_u64().unwrap(), rig.sim.state()["last_stall"].clone());
    rig.sim.faults(fault);
    let action = rig.spawn(line);
    wait_until("the stall", || {
        let _ = rig.sim.try_post("/owner/allow", "");
        rig.sim.state()["last_stall"] != earlier
    });
    let since = uptime();
    meanwhile();
    wait_until("the phone's clock", || uptime() >= since + held_ms);
    rig.sim.faults(json!({ "freeze": false, "companion_frozen": false }));
    action.wait()
}

fn next_input() -> Value {
    json!({ "stall_next_input": true })
}

#[test]
fn a_harmless_tap_that_is_held_up_does_not_land_on_the_checkout_that_came_meanwhile() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("shop", "pay");
        let center = rig.element("Pay now")["center"].clone();
        for verb in ["tap", "shell input tap"] {
            rig.sim.open("settings");
            rig.screen();
            let line = format!("{verb} {} {}", center["x"], center["y"]);
            let ran = held_up(rig, next_input(), &line, 1100, || rig.sim.show("shop", "pay"));
            assert!(matches!(ran.code, Some(4 | 5)) && ran.stderr.contains("so the phone dropped it"), "{ran:?}");
            assert_eq!((rig.sim.value("shop", "paid"), rig.sim.inputs()), (json!(0), vec![]));
        }
    });
}

#[test]
fn the_companion_drops_a_tap_that_is_in_time_if_its_window_has_gone() {
    let rig = Rig::unattended();
    rig.sim.open("probe");
    held_up(&rig, next_input(), "tap --text Count", 0, || rig.sim.show("shop", "pay")).refused("SCREEN_CHANGED");
    assert!(rig.sim.inputs().is_empty());
}

#[test]
fn an_approved_payment_that_adb_holds_up_does_not_land_in_a_pause_at_another_price() {
    let rig = Rig::start(Daemon::new(None), &["--api", "36"], &["--countdown", "0"]);
    rig.sim.show("shop", "pay");
    let ran = held_up(&rig, next_input(), "tap --text 'Pay now'", 1100, || {
        assert_eq!(rig.sim.state()["faults"]["freeze"], true, "it should have gone through adb");
        rig.sim.press("pause");
        rig.sim.set("shop", "total", "$1,299.00");
    });
    assert_eq!(ran.code, Some(5), "{ran:?}");
    assert_eq!(rig.sim.value("shop", "paid"), 0);
}

#[test]
fn a_shell_line_or_a_file_call_that_is_held_up_changes_nothing() {
    let rig = Rig::start(Daemon::new(None), &[], &["--unattended", "--allow", "shell,files,delete"]);
    rig.ctl("--allow shell,files,delete files write kept.txt old").ok();
    for (text, line) in [
        ("mv -f", "files write kept.txt new"),
        ("mv -", "files move kept.txt moved.txt"),
        // With the path, since the daemon may be removing a temporary file of an earlier step just then.
        ("rm -f /storage/emulated/0/kept.txt", "files delete kept.txt"),
        ("rm /sdcard/kept.txt", "shell rm /sdcard/kept.txt"),
        ("sh -c", "shell -n \"sh -c 'echo new > /sdcard/kept.txt'\""),
    ] {
        println!("{line}");
        held_up(&rig, json!({ "stall_line": text }), line, 1100, || {}).refused("INPUT_EXPIRED");
        assert!(rig.sim.state()["last_stall"]["held"].as_str().unwrap().contains("kept.txt"));
        assert_eq!(rig.ctl("files read kept.txt").ok().trim(), "old");
    }
}

#[test]
fn one_slow_command_fails_alone() {
    let rig = Rig::adb_only();
    rig.sim.faults(json!({ "slow_line": "getprop slow" }));
    let bystander = rig.spawn("shell -n getprop slow");
    wait_until("the bystander", || rig.sim.state()["running_commands"] == 1);
    // The daemon's own commands have a deadline that no caller sets.
    rig.sim.faults(json!({ "slow_line": "slow" }));
    rig.ctl("files list /sdcard/slow").refused("PHONE_UNRESPONSIVE");
    rig.ctl("screen").ok();
    rig.sim.faults(json!({ "slow_line": null }));
    bystander.wait().ok();
}
