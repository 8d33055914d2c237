//! `phonectl lock --background`, under which an agent of any make works there.

use phoned_tests::*;
use serde_json::Value;

use crate::background::{background_holder, kill_display};
use crate::beside_owner::assert_off_the_main_screen;
use crate::script::*;

/// The owner has Bank in front, and the agent Settings behind it.
fn locked() -> Rig {
    let rig = Rig::unattended();
    rig.sim.open("bank");
    has(rig.ctl("lock --background --note Tidying").ok(), "has the background display, until `phonectl unlock` or 600");
    rig.ctl("launch Settings").ok();
    rig
}

#[test]
fn each_command_of_the_name_goes_there_and_others_can_look_queue_and_steer() {
    let rig = locked();
    rig.ctl("tap Bluetooth").ok();
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
    has(rig.ctl("screen").ok(), "Bluetooth");
    has(exits(rig.ctl("press home"), 6), "FORBIDDEN");
    has(exits(rig.ctl("launch Bank"), 5), "APP_IN_USE");

    has(rig.ctl("screen --agent other").ok(), "4,210");
    has(Ran::of(&mut rig.as_owner("screen --background")).ok(), "Bluetooth");
    rig.spawn("watch --background --agent other").line_with("Bluetooth");
    let picture = |flag: &str| {
        rig.ctl(&format!("screenshot shot.png --agent other {flag}")).ok();
        std::fs::read(rig.path("shot.png")).unwrap()
    };
    assert_ne!(picture("--background"), picture(""));

    let next = rig.spawn("lock --background --agent next");
    wait_until("the queue", || rig.ctl("status").ok().contains("waiting    1. next"));
    let status = rig.ctl("status").ok();
    has(&status, "driver     nobody\nbackground test (you)");
    rig.ctl("lock --agent front").ok();
    has(Ran::of(&mut rig.as_owner("talk Hurry --to test")).ok(), "sent to test");
    has(rig.ctl("screen").ok(), "Hurry");
    has(Ran::of(&mut rig.as_owner("evict test")).ok(), "evicted test");
    has(next.wait().ok(), "next has the background display");
    assert_eq!(holder(&rig)["agent"], "front");
    assert_off_the_main_screen(&rig);
}

#[test]
fn a_lost_lease_fails_every_call_until_it_is_given_up() {
    let rig = locked();
    kill_display(&rig);
    // A refused tool must not give up the lease as it leaves, which would send the next to the main screen.
    for _ in 0..2 {
        agent(&rig, r#"tool launch --args '{"app": "Shop"}'"#).refused("LEASE_LOST");
        for line in ["launch Shop", "screen", "shell screencap -p", "lock"] {
            has(exits(rig.ctl(line), 5), "LEASE_LOST");
        }
    }
    has(rig.ctl("lock --background").ok(), "it is empty");
    rig.ctl("launch Settings").ok();
    rig.sim.open("settings");
    wait_until("the lease to end", || background_holder(&rig).is_null());
    has(exits(rig.ctl("tap Bluetooth"), 6), "OWNER_TOOK_APP");
    assert_off_the_main_screen(&rig);
    rig.ctl("unlock").ok();
    has(rig.ctl("screen").ok(), "Bluetooth");
    has(exits(rig.ctl("screen --background"), 5), "there is no background display");
}

#[test]
fn a_command_is_held_there_and_its_name_is_free_afterwards_even_if_the_lease_was_lost() {
    let rig = Rig::unattended();
    let script = format!("{0} launch Settings && read go; {0} tap Bluetooth", program("phonectl").display());
    let mut held = Running::start(rig.phonectl("lock --background -- sh -c").arg(script));
    held.line_with("Bluetooth");
    kill_display(&rig);
    held.write("\n");
    has(exits(held.wait(), 5), "LEASE_LOST");
    assert_off_the_main_screen(&rig);
    has(rig.ctl("lock").ok(), "has the phone");
    has(exits(rig.ctl("lock --background -- true"), 2), "INVALID_ARGUMENT");
    assert_eq!(holder(&rig)["agent"], "test");
}

#[test]
fn a_run_under_that_name_is_there_too_and_is_told_so() {
    let rig = locked();
    let model = Script::new([launch("Settings"), tap("Bluetooth"), finish("On.")]);
    model.run(&rig, "").ok();
    has(model.request(0).to_string(), "background display of your own");
    assert_eq!(background_holder(&rig)["agent"], "test");

    // The new display that such a run gets is its own, and the name is not let onto the main screen when that ends.
    let run = model.spawn(&rig, "");
    model.request(3);
    kill_display(&rig);
    model.queue([launch("Shop"), launch("Shop"), finish("Open.")]);
    run.wait().ok();
    has(exits(rig.ctl("launch Feed"), 5), "LEASE_LOST");
    assert_off_the_main_screen(&rig);
}

#[test]
fn such_a_run_is_resumed_there_once_the_lock_has_gone() {
    let rig = locked();
    let model = Script::new([launch("Settings"), launch("Shop"), finish("Open.")]);
    exits(model.run(&rig, "--max-steps 1"), 6);
    rig.ctl("unlock").ok();
    Ran::of(&mut model.command(&rig, "run --resume latest")).ok();
    assert_off_the_main_screen(&rig);
}

#[test]
fn the_guard_stays_on_that_display_or_refuses() {
    if !have("adb") {
        return;
    }
    let rig = locked();
    let adb = |line: &str| rig.ctl(&format!("guard adb -- shell {line}"));
    let center = &rig.element("Bluetooth")["center"];
    adb(&format!("input tap {} {}", center["x"], center["y"])).ok();
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
    let dump = adb("uiautomator dump /dev/tty");
    assert!(!dump.stdout.contains("4,210") && (dump.stdout.contains("Bluetooth") || dump.code != Some(0)), "{dump:?}");
    // A line that names the main display does not get there either.
    adb("input -d 0 tap 500 500");
    for line in ["input keyevent HOME", "dumpsys window", "cmd statusbar expand-notifications"] {
        assert_ne!(adb(line).code, Some(0), "{line}");
    }
    kill_display(&rig);
    has(adb("input tap 500 500").stderr, "LEASE_LOST");
    assert_eq!(holder(&rig), Value::Null);
    assert_off_the_main_screen(&rig);
}

#[test]
fn a_phone_that_cannot_says_so_and_a_script_that_goes_on_does_not_get_the_main_screen() {
    let rig = Rig::start(Daemon::new(None), &["--api", "33"], &["--unattended"]);
    has(exits(rig.ctl("lock --background"), 3), "BACKGROUND_UNAVAILABLE");
    assert_eq!((holder(&rig), background_holder(&rig)), (Value::Null, Value::Null));
    has(exits(rig.ctl("launch Settings"), 5), "phonectl unlock");
    rig.ctl("unlock").ok();
    rig.ctl("launch Settings").ok();
}
