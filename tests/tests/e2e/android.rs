//! Where Android, or a phone's maker, does not do what it seems to.

use phoned_tests::*;
use serde_json::{Value, json};

const BLIND: [&str; 3] = ["--unattended", "--allow", "blind,shell"];

fn on_form(rig: Rig) -> Rig {
    rig.sim.show("lab", "form");
    rig
}

fn kinds_of_input(rig: &Rig) -> Vec<String> {
    let name = |input: &Value| input[if input["kind"] == "key" { "text" } else { "kind" }].as_str().unwrap().to_owned();
    rig.sim.inputs().iter().map(name).collect()
}

#[test]
fn a_keyboard_that_alone_is_in_the_way_is_hidden() {
    let rig = on_form(Rig::unattended());
    let next = rig.ctl("screen").ok().lines().find(|line| line.ends_with(" \"Next\"")).unwrap().to_owned();
    // The heading has the same word, and is not covered.
    for (count, target) in (1..).zip(["--text Next", next.split(' ').next().unwrap()]) {
        let typed = rig.ctl("type --into '#notes' hello").ok();
        assert!(typed.contains(&format!("{next} covered")), "{typed}");
        rig.ctl(&format!("tap {target}")).ok();
        assert_eq!((rig.sim.value("lab", "next"), &rig.sim.state()["page"]), (json!(count), &json!("form")));
        rig.ctl("tap '#nickname'").ok();
    }
    assert_eq!(kinds_of_input(&rig)[..4], ["tap", "text", "BACK", "tap"]);
}

#[test]
fn a_risky_button_under_the_keyboard_is_still_asked_about() {
    let rig = on_form(Rig::attended());
    rig.sim.set("lab", "for_sale", true);
    rig.ctl("tap '#notes'").ok();
    let buying = rig.spawn("tap --text 'Buy now'");
    wait_until("the question", || !rig.sim.overlay()["approval"].is_null());
    assert_eq!(rig.sim.value("lab", "bought"), 0);
    rig.sim.press("allow");
    buying.wait().ok();
    assert_eq!(rig.sim.value("lab", "bought"), 1);
}

#[test]
fn a_tap_on_a_field_answers_with_the_keyboard_that_came_late() {
    let rig = on_form(Rig::unattended());
    rig.sim.faults(json!({ "keyboard_delay_ms": 350 }));
    assert!(rig.ctl("tap '#notes'").ok().contains("covered"));
}

#[test]
fn a_field_that_the_keyboard_moves_is_found_again() {
    let rig = Rig::unattended();
    rig.sim.show("lab", "low");
    rig.sim.faults(json!({ "keyboard_at_worst_moment": true }));
    rig.ctl("type --into '#plain' hello").ok();
    assert_eq!(rig.sim.value("lab", "plain"), "hello");
    assert_eq!(kinds_of_input(&rig), ["tap", "text"]);
}

#[test]
fn a_sensitive_field_takes_any_text_and_enter() {
    for page in ["form", "guarded"] {
        let rig = Rig::unattended();
        rig.sim.show("lab", page);
        let typed = rig.ctl("type --into '#nickname' --submit 'नमस्ते 👍🏽'").ok();
        assert!(!typed.contains("could not read"), "{typed}");
        rig.ctl("type --append '!'").ok();
        assert_eq!((rig.sim.value("lab", "nickname"), rig.sim.value("lab", "entered")), (json!("नमस्ते 👍🏽!"), json!(1)));
    }
}

#[test]
fn without_adb_a_hidden_field_is_typed_into_blind() {
    let rig = Rig::start(Daemon::new(None), &[], &BLIND);
    rig.leave_companion_alone();
    rig.sim.show("lab", "guarded");
    rig.sim.tap("Nickname");
    wait_until("the keyboard", || rig.sim.state()["keyboard"] == true);
    rig.ctl("--allow blind type --append 'a\nb'").refused("COMPANION_REQUIRED");
    assert!(rig.ctl("type --append --submit é").ok().contains("could not read"));
    assert_eq!((rig.sim.value("lab", "nickname"), rig.sim.value("lab", "entered")), (json!("é"), json!(1)));
}

#[test]
fn enter_adds_a_line_to_a_field_of_several() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("lab", "form");
        rig.ctl("type --into '#notes' one").ok();
        rig.ctl("press enter").ok();
        assert_eq!((rig.sim.value("lab", "notes"), rig.sim.value("lab", "entered")), (json!("one\n"), json!(0)));
    });
}

#[test]
fn a_dump_leaves_the_owners_rotation_lock_as_it_was() {
    let rig = Rig::start(Daemon::new(None), &["--no-companion"], &BLIND);
    rig.ctl("--allow shell shell 'settings put system accelerometer_rotation 0'").ok();
    // An app that forces landscape.
    rig.sim.post("/owner/rotate", "");
    assert_eq!(rig.screen()["channel"], "CHANNEL_ADB");
    assert_eq!(rig.sim.state()["settings"]["system"]["user_rotation"], "0");
}

#[test]
fn a_secure_window_is_named_and_never_passed_off_as_a_picture() {
    for flags in [&[][..], &["--no-companion"], &["--no-companion", "--api", "33"]] {
        let rig = Rig::start(Daemon::new(None), flags, &["--unattended"]);
        rig.sim.open("bank");
        assert!(!rig.ctl("screenshot").ok().contains("black"));
        rig.sim.faults(json!({ "secure_window": true }));
        assert!(rig.ctl("screenshot").refused("SCREEN_UNREADABLE").contains("does not allow screenshots"));
        assert!(rig.ctl("screen").ok().contains("Balance"));
    }
    // With no text that should show, it may just be black.
    let rig = Rig::unattended();
    rig.sim.open("sketch");
    rig.sim.faults(json!({ "secure_window": true }));
    assert!(rig.ctl("screenshot").ok().contains("does not allow screenshots"));
}

#[test]
fn no_read_unbinds_talkback() {
    for api in ["30", "36"] {
        let rig = Rig::start(Daemon::new(None), &["--no-companion", "--talkback", "--api", api], &BLIND);
        rig.ctl("launch Settings").ok();
        rig.ctl("tap --text Bluetooth").ok();
        assert_eq!(rig.sim.value("settings", "bluetooth"), true);
        rig.ctl("--allow shell shell 'A=dump; uiautomator $A'").refused("talkback");
        wait_until("no leftovers", || !rig.ctl("shell ls /data/local/tmp").ok().contains(".apk"));
        rig.sim.post("/owner/lock", "");
        assert_eq!(rig.screen()["locked"], true);

        rig.sim.faults(json!({ "reader_fails": true }));
        wait_until("the refusal", || rig.ctl("screen").stderr.contains("would switch off com.google.android.marvin"));
        assert!(rig.ctl("doctor").stdout.contains("so the screen cannot be read"));
        assert_eq!(rig.sim.state()["counters"]["dumps_over_services"], 0);
    }
}

#[test]
fn a_launch_that_the_maker_drops_goes_by_adb_or_is_explained() {
    let rig = Rig::start(Daemon::new(None), &[], &["--unattended"]);
    rig.sim.faults(json!({ "background_launches_blocked": true }));
    for (line, app) in
        [("launch Settings", "com.android.settings"), ("open https://example.org", "com.example.browser")]
    {
        rig.ctl(line).ok();
        assert_eq!(rig.sim.state()["foreground"], app);
    }
    let Rig { mut daemon, sim } = rig;
    sim.faults(json!({ "offline": true }));
    daemon.restart();
    for line in ["launch Settings", "open https://bank.example/"] {
        daemon.ctl(line).refused("while running in the background");
    }
}

#[test]
fn a_slow_launch_is_waited_for_and_one_that_shows_nothing_is_not_called_opened() {
    let rig = Rig::unattended();
    rig.sim.faults(json!({ "launch_delay_ms": 1200 }));
    assert!(rig.ctl("launch Settings").ok().contains("Bluetooth"));
    rig.sim.faults(json!({ "launch_delay_ms": 600_000 }));
    let said = rig.ctl("open https://example.org").ok();
    assert!(said.contains("nothing opened") && !said.contains("opened a link"), "{said}");
    assert_eq!(kinds_of_input(&rig), ["launch", "launch"]);
}

fn in_hidden_field(daemon: Daemon, page: &str) -> Rig {
    let rig = Rig::start(daemon, &[], &["--unattended", "--allow", "blind,secret"]);
    rig.leave_companion_alone();
    rig.sim.show("lab", page);
    rig.sim.tap("Nickname");
    wait_until("the keyboard", || rig.sim.state()["keyboard"] == true);
    rig
}

#[test]
fn a_window_that_does_not_name_its_app_may_be_a_denied_one() {
    let rig = in_hidden_field(Daemon::new(None).with_file("config.toml", "deny_apps = ['com.example.lab']"), "guarded");
    for line in ["--allow blind type --append --submit x", "--allow blind tap 500 1000", "screenshot", "screen"] {
        rig.ctl(line).refused("APP_DENIED");
    }
    assert_eq!(kinds_of_input(&rig), [""; 0]);
    rig.ctl("press home").ok();
}

#[test]
fn text_for_a_hidden_field_goes_into_no_other_and_a_secret_there_is_not_pictured() {
    let rig = in_hidden_field(Daemon::new(None), "form");
    Ran::with_input(&mut rig.as_owner("secret set pw"), "hunter2secret").ok();
    rig.ctl("type hello").refused("NO_FIELD");
    rig.ctl("screenshot").ok();
    rig.ctl("--allow blind,secret type --append '{{secret:pw}}'").ok();
    assert_eq!((rig.sim.value("lab", "nickname"), rig.sim.value("lab", "notes")), (json!("hunter2secret"), json!("")));
    rig.ctl("screenshot").refused("cannot be blacked out");
    rig.ctl("press home").ok();
    rig.ctl("screenshot").ok();
}

#[test]
fn a_slow_adb_leaves_a_launch_to_the_companion() {
    let rig = Rig::unattended();
    rig.sim.faults(json!({ "slow_line": "query-activities" }));
    rig.ctl("launch Settings").ok();
    assert_eq!(rig.sim.last_input().unwrap()["via"], "companion");
}

#[test]
fn text_is_added_once_to_a_field_that_is_masked_whole() {
    let rig = on_form(Rig::unattended());
    Ran::with_input(&mut rig.as_owner("secret set pw --app com.example.lab"), "hunter2secret").ok();
    rig.ctl("type --into '#notes' '{{secret:pw}}'").ok();
    rig.sim.set("lab", "notes", "my own note");
    rig.ctl("type --append X").refused("TEXT_MISMATCH");
    assert_eq!(rig.sim.value("lab", "notes"), "my own noteX");
}
