//! The background display, input by input: nothing reaches the owner's screen, and the owner loses no task.

use phoned_tests::*;
use serde_json::{Value, json};

const DRAFT: &str = "See you at";
const MESSAGES: &str = "com.example.messages";

fn start(sim_flags: &[&str], allow: &str) -> Rig {
    Rig::start(Daemon::new(None), sim_flags, &["--countdown", "0", "--allow", allow])
}

fn write_draft(rig: &Rig) {
    rig.sim.open("messages");
    rig.sim.tap("Ada");
    rig.sim.tap("Message");
    wait_until("the keyboard", || rig.sim.state()["keyboard"] == true);
    rig.sim.post("/owner/type", DRAFT);
}

/// The owner is in the middle of a message, and the agent has `app` in the background.
fn beside_typist(rig: &Rig, flags: &str, app: &str) {
    write_draft(rig);
    rig.ctl(&format!("lock --background {flags}")).ok();
    rig.ctl(&format!("launch {app}")).ok();
}

fn assert_undisturbed(rig: &Rig) {
    let state = rig.sim.state();
    assert_eq!(
        (&state["foreground"], &state["page"], &state["keyboard"]),
        (&json!(MESSAGES), &json!("chat"), &json!(true))
    );
    assert_eq!(rig.sim.value("messages", "draft"), DRAFT);
    let inputs = rig.sim.inputs();
    assert_eq!(inputs.iter().find(|input| input["via"] != "finger" && input["display"] == 0), None);
}

fn until_gone(rig: &Rig) {
    wait_until("the display to go", || rig.sim.state()["background"].is_null());
}

fn shown(rig: &Rig, key: &str) -> Value {
    rig.sim.state()["background"]["state"][key].clone()
}

/// The owner left a draft in Messages, which allows no second task, and went on to Bank.
fn with_draft_in_recents(rig: &Rig) {
    write_draft(rig);
    rig.sim.open("bank");
    rig.ctl("lock --background").ok();
}

#[test]
fn back_and_each_way_of_typing_stay_on_that_display() {
    let rig = start(&[], "borrow");
    rig.sim.show("lab", "form");
    beside_typist(&rig, "--allow borrow", "Lab");
    rig.ctl("type --into Nickname --submit 'it is 100%s me'").ok();
    rig.ctl("type --append '!'").ok();
    assert_eq!((shown(&rig, "nickname"), shown(&rig, "entered")), (json!("it is 100%s me!"), json!(1)));
    has(rig.ctl("type --into Nickname é").refused("INVALID_ARGUMENT"), "only printable ASCII");
    rig.ctl("press back").ok();
    // This field ignores the action. On the main screen the input connection would serve it.
    rig.ctl("type --into Stubborn hello").refused("TEXT_MISMATCH");
    has(rig.ctl("press back").ok(), "the background display is empty");
    rig.ctl("press back").refused("TARGET_NOT_FOUND");
    rig.ctl("type hello").refused("NO_FIELD");
    assert_undisturbed(&rig);
}

#[test]
fn a_sensitive_button_is_approved_on_the_main_screen_and_tapped_once_on_android_17() {
    let rig = Rig::start(Daemon::new(None), &["--api", "37"], &["--countdown", "0"]);
    rig.sim.set("shop", "signed_in", true);
    beside_typist(&rig, "", "Shop");
    for target in ["Kettle", "'Add to cart'", "Cart", "Checkout"] {
        rig.ctl(&format!("tap {target}")).ok();
    }
    let paying = rig.spawn("tap 'Pay now'");
    let asked = wait_for("the approval", || Some(rig.sim.overlay()["approval"].clone()).filter(Value::is_object));
    has(asked["question"].as_str().unwrap(), "in Shop, in the background");
    assert_eq!(
        (&asked["display"], &rig.sim.overlay()["mark"]),
        (&rig.sim.state()["background"]["display"], &Value::Null)
    );
    rig.sim.press("allow");
    has(paying.wait().ok(), "Order placed");
    assert_eq!(rig.sim.value("shop", "paid"), 1);
    assert_undisturbed(&rig);
}

#[test]
fn links_and_pages_of_settings_open_there_and_never_in_the_owners_app() {
    let rig = Rig::attended();
    beside_typist(&rig, "--deny-app com.example.browser", "Feed");
    has(rig.ctl("open settings:bluetooth").ok(), "Connected devices");
    rig.ctl("open sms:Grace").refused("APP_IN_USE");
    rig.ctl("launch Messages").refused("APP_IN_USE");
    rig.ctl("open https://example.org").refused("APP_DENIED");
    // A force-stop would have closed the owner's chat.
    rig.ctl("stop Messages");
    assert_undisturbed(&rig);
}

#[test]
fn an_app_that_allows_a_second_task_leaves_the_owners_where_it_was() {
    let rig = Rig::attended();
    rig.sim.show("settings", "about");
    beside_typist(&rig, "", "Settings");
    has(rig.ctl("screen").ok(), "Airplane mode");
    rig.ctl("unlock").ok();
    until_gone(&rig);
    assert_undisturbed(&rig);
    rig.sim.open("settings");
    assert_eq!(rig.sim.state()["page"], "about");
}

#[test]
fn a_borrowed_task_comes_back_whole_however_the_lease_ends() {
    let endings: [fn(&mut Rig); 4] = [
        |rig| drop(rig.ctl("unlock").ok()),
        |rig| rig.sim.press("stop"),
        |rig| drop(Ran::of(&mut rig.as_owner("stop-daemon")).ok()),
        |rig| rig.daemon.restart(),
    ];
    for end in endings {
        let mut rig = Rig::attended();
        with_draft_in_recents(&rig);
        let launching = rig.spawn("launch Messages --fresh");
        wait_until("the approval", || rig.sim.overlay()["approval"].is_object());
        assert_eq!(rig.sim.state()["background"]["borrowed"], json!([]));
        rig.sim.press("allow");
        has(launching.wait().ok(), DRAFT);
        assert_eq!(rig.sim.state()["background"]["borrowed"], json!([MESSAGES]));
        end(&mut rig);
        until_gone(&rig);
        assert_eq!(rig.sim.state()["foreground"], "com.example.bank");
        rig.sim.open("messages");
        assert_eq!((&rig.sim.state()["page"], rig.sim.value("messages", "draft")), (&json!("chat"), json!(DRAFT)));
    }
}

#[test]
fn the_owner_is_warned_where_a_killed_process_would_lose_the_borrowed_task() {
    for (api, draft) in [("35", ""), ("36", DRAFT)] {
        let rig = Rig::start(Daemon::new(None), &["--api", api], &["--countdown", "0"]);
        with_draft_in_recents(&rig);
        let launching = rig.spawn("launch Messages");
        let facts =
            wait_for("the approval", || Some(rig.sim.overlay()["approval"]["facts"].clone()).filter(Value::is_array));
        rig.sim.press("allow");
        launching.wait().ok();
        rig.sim.post("/owner/kill-display", "");
        assert_eq!(rig.sim.value("messages", "draft"), draft);
        assert_eq!(facts.to_string().contains("may be lost"), draft.is_empty());
    }
}

#[test]
fn with_nobody_to_ask_nothing_is_borrowed_without_the_rule() {
    let rig = Rig::unattended();
    with_draft_in_recents(&rig);
    has(rig.ctl("launch Messages").refused("POLICY_DENIED"), "borrow");
    assert_eq!(rig.sim.state()["background"]["foreground"], Value::Null);
}

#[test]
fn a_link_borrows_even_an_app_whose_icon_gets_a_second_task() {
    let rig = Rig::unattended();
    rig.sim.open("settings");
    with_draft_in_recents(&rig);
    has(rig.ctl("open settings:wifi").refused("POLICY_DENIED"), "borrow");
    rig.ctl("launch Settings").ok();
    has(rig.ctl("open settings:wifi").refused("POLICY_DENIED"), "borrow");
}

#[test]
fn the_owner_who_opens_the_app_or_brings_it_over_has_it_as_it_was() {
    for take in ["launch", "bring"] {
        let rig = start(&[], "borrow");
        with_draft_in_recents(&rig);
        rig.ctl("launch Messages --allow borrow").ok();
        rig.sim.post(&format!("/owner/{take}"), "Messages");
        until_gone(&rig);
        rig.ctl("tap 'Delete chat'").refused("OWNER_TOOK_APP");
        rig.ctl("screen").refused("OWNER_TOOK_APP");
        has(rig.ctl("unlock").ok(), "released");
        let state = rig.sim.state();
        assert_eq!((&state["foreground"], &state["page"]), (&json!(MESSAGES), &json!("chat")));
        assert_eq!(rig.sim.value("messages", "draft"), DRAFT);
    }
}

#[test]
fn an_agent_on_the_main_screen_cannot_take_or_stop_an_app_that_is_in_the_background() {
    let rig = Rig::unattended();
    rig.ctl("lock --background").ok();
    rig.ctl("launch Settings").ok();
    rig.ctl("launch Shop").ok();
    for line in ["launch Shop", "launch Settings", "stop Shop", "open settings:wifi"] {
        has(rig.ctl(&format!("{line} --agent other")).refused("APP_IN_USE"), "another agent");
    }
    rig.ctl("tap Kettle").ok();
    rig.ctl("stop Settings").ok();
    rig.ctl("launch Settings --agent other").ok();
}

#[test]
fn a_phone_that_cannot_says_why_and_nothing_is_left_on_it() {
    let cases = [
        (&["--api", "33"][..], json!({}), "before Android 14"),
        (&["--no-companion"], json!({}), "needs the companion"),
        (&[], json!({ "trusted_display_denied": true }), "ADD_TRUSTED_DISPLAY"),
        (&[], json!({ "display_drops_no_steal": true }), "focus"),
    ];
    for (flags, faults, why) in cases {
        let rig = Rig::start(Daemon::new(None), flags, &["--unattended"]);
        rig.sim.faults(faults);
        has(rig.ctl("lock --background").refused("BACKGROUND_UNAVAILABLE"), why);
        assert_eq!((rig.sim.inputs(), &rig.sim.state()["background"]), (Vec::new(), &Value::Null));
    }
    let rig = Rig::unattended();
    rig.leave_companion_alone();
    has(rig.ctl("lock --background").refused("BACKGROUND_UNAVAILABLE"), "only adb");
}

#[test]
fn a_companion_that_would_ignore_the_display_is_never_sent_one() {
    let rig = Rig::unattended();
    beside_typist(&rig, "", "Settings");
    rig.sim.faults(json!({ "companion_version": 11, "companion_crashed": true }));
    wait_until("the crash", || rig.ctl("status --json").json()["companion"]["connected"] == false);
    rig.sim.faults(json!({ "companion_crashed": false }));
    wait_until("the old companion", || rig.ctl("status").ok().contains("version 11 on"));
    for line in ["screen", "screenshot", "tap 500,900", "lock --background --agent other"] {
        has(rig.ctl(line).refused("BACKGROUND_UNAVAILABLE"), "too old");
    }
    assert_undisturbed(&rig);
}

#[test]
fn it_stops_while_the_phone_is_locked_and_passes_no_lock_at_all() {
    for is_secure in [true, false] {
        let rig = Rig::attended();
        rig.sim.faults(json!({ "secure_lock": is_secure }));
        rig.ctl("lock --background").ok();
        rig.sim.post("/owner/lock", "");
        for line in ["launch Settings", "screen", "screenshot", "press back"] {
            rig.ctl(line).refused("PHONE_LOCKED");
        }
        assert_eq!((rig.sim.inputs(), &rig.sim.state()["locked"]), (Vec::new(), &json!(true)));
        rig.sim.post("/owner/unlock", "");
        has(rig.ctl("launch Settings").ok(), "Airplane mode");
    }
}

#[test]
fn the_lease_ends_with_the_reason_when_the_process_or_adb_dies() {
    let kills: [fn(&Rig); 2] =
        [|rig| rig.sim.post("/owner/kill-display", ""), |rig| rig.sim.faults(json!({ "offline": true }))];
    for kill in kills {
        let rig = Rig::attended();
        beside_typist(&rig, "", "Settings");
        kill(&rig);
        wait_until("the lease to end", || rig.ctl("status --json").json()["sharing"]["backgroundHolder"].is_null());
        has(rig.ctl("tap 500,900").refused("LEASE_LOST"), "its process died, or adb was lost");
        wait_until("the mark to go", || rig.sim.overlay()["background"].is_null());
        assert_undisturbed(&rig);
    }
}

#[test]
fn a_tap_that_was_held_up_lands_on_no_display_once_its_own_has_gone() {
    let rig = Rig::attended();
    beside_typist(&rig, "", "Settings");
    rig.sim.faults(json!({ "stall_next_input": true }));
    let tapping = rig.spawn("tap Bluetooth");
    wait_until("the stall", || rig.sim.state()["last_stall"].is_object());
    rig.sim.post("/owner/kill-display", "");
    rig.sim.faults(json!({ "companion_frozen": false }));
    assert_ne!(tapping.wait().code, Some(0));
    assert!(rig.sim.inputs().iter().all(|input| input["kind"] != "tap" || input["via"] == "finger"));
    assert_undisturbed(&rig);
}

#[test]
fn nothing_of_the_main_screen_comes_by_a_watch_a_dump_or_a_toast() {
    let rig = Rig::attended();
    rig.sim.show("shop", "product");
    let mut earlier = rig.spawn("watch");
    earlier.line_with("Add to cart");
    rig.ctl("lock --background").ok();
    earlier.line_with("may not watch the main screen");
    rig.ctl("launch Settings").ok();
    rig.sim.tap("Add to cart");
    for line in ["screen", "shell 'uiautomator dump /dev/tty'"] {
        let printed = rig.ctl(line).ok();
        assert!(printed.contains("Airplane mode") && !printed.to_lowercase().contains("cart"), "{printed}");
    }
    rig.ctl("shell 'dumpsys window'").refused("FORBIDDEN");
}

#[test]
fn the_main_screens_agent_gets_no_toast_dump_or_denied_name_from_the_background() {
    let rig = Rig::attended();
    rig.sim.open("settings");
    rig.ctl("lock --agent front --deny-app com.example.shop").ok();
    for line in ["lock --background", "launch Shop", "tap Kettle", "shell 'uiautomator dump'"] {
        rig.ctl(line).ok();
    }
    has(rig.ctl("tap 'Add to cart'").ok(), "Added to cart");
    assert!(!rig.ctl("screen --agent front").ok().contains("cart"));
    for line in ["cat /sdcard/window_dump.xml", "dumpsys window"] {
        rig.ctl(&format!("--agent front shell '{line}'")).refused("APP_DENIED");
    }
    has(rig.ctl("shell 'cat /sdcard/window_dump.xml'").ok(), "Kettle");
}

#[test]
fn it_works_behind_the_real_adbd() {
    rerun_behind_real_adbd(&["background::back_and_each", "background::a_borrowed_task"]);
}
