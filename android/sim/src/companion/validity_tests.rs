//! An input is dropped if it comes late, or on another screen than it was meant for.

use std::collections::HashSet;
use std::time::Duration;

use phoned_wire::frame::{Call, Failure, GlobalAction, Outcome, Validity};
use phoned_wire::{Point, Tree};
use serde_json::{Value, json};
use tokio::time::advance;

use super::tests::{ALWAYS, DONE, Daemon, press};
use crate::phone::{Phone, Replay};
use crate::testing::Rig;

const HOME: Call = Call::Global { action: GlobalAction::Home };
const VALID_FOR: Duration = Duration::from_secs(1);

async fn connected(app: &str) -> (Rig, Daemon) {
    let rig = Rig::showing(36, app).await;
    let (daemon, _) = Daemon::connect(&rig, "a").await;
    (rig, daemon)
}

fn valid_on(tree: &Tree, point: Point) -> Validity {
    Validity {
        short_side: Some(tree.width.min(tree.height)),
        until_ms: tree.uptime_ms + VALID_FOR.as_millis() as u64,
        rotation: Some(tree.rotation),
        focused_window: tree.focused_window(),
        touched_window: tree.window_at(point),
    }
}

async fn failure(daemon: &mut Daemon, call: Call, valid: Validity) -> Option<Failure> {
    daemon.raw_failure(&json!(call), &json!(valid)).await
}

/// One of each, and a call that the companion does not know.
async fn assert_all_inputs(daemon: &mut Daemon, valid: Value, refusal: Failure) {
    for call in [
        json!(press(Point::new(500, 2000), 0)),
        json!(HOME),
        json!({"set_text": {"field": [0, 0, 1, 1], "text": "x", "append": false, "via": "action"}}),
        json!({"editor_action": {}}),
        json!({"launch": {"package": "com.example.shop"}}),
        json!({"open_link": {"url": "tel:1", "package": ""}}),
        json!({"set_clipboard": {"text": "x"}}),
        json!({"wake": {}}),
        json!({"open_test_screen": {}}),
        json!({"teleport": {}}),
    ] {
        assert_eq!(daemon.raw_failure(&call, &valid).await, Some(refusal), "{call}");
    }
}

fn show(rig: &Rig, package: &str, page: &str) {
    let app = rig.0.phone().launchable().find(|spec| spec.package == package).unwrap();
    rig.0.update(|phone| phone.show_page(app, page)).unwrap();
}

fn dropped_inputs(rig: &Rig) -> u64 {
    rig.0.phone().counters.dropped_inputs
}

#[tokio::test(start_paused = true)]
async fn an_input_needs_a_well_formed_validity() {
    let (rig, mut daemon) = connected("Probe").await;
    assert_all_inputs(&mut daemon, Value::Null, Failure::Unsupported).await;
    for valid in [json!({}), json!({"until_ms": -1}), json!({"until_ms": u64::MAX})] {
        assert_all_inputs(&mut daemon, valid, Failure::BadRequest).await;
    }
    assert_eq!(rig.0.phone().foreground_package(), "com.example.probe");
    assert_eq!(dropped_inputs(&rig), 0);
}

#[tokio::test(start_paused = true)]
async fn pause_refuses_all_but_reads_and_the_owners_controls() {
    let (_rig, mut daemon) = connected("Probe").await;
    daemon.call(Call::SetPaused { paused: true }).await;
    for valid in [json!(ALWAYS), json!({"until_ms": 0}), Value::Null] {
        assert_all_inputs(&mut daemon, valid, Failure::Paused).await;
    }
    let reads = ["ping", "read", "screenshot", "get_clipboard", "list_apps", "describe_packages", "describe_resume"];
    let arguments = json!({"id": "x", "avoid": [], "paused": true});
    for name in reads.into_iter().chain(["show", "sync", "ack", "set_paused", "move_banner", "close_test_screen"]) {
        assert_eq!(daemon.raw_failure(&json!({name: arguments}), &Value::Null).await, None, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn every_input_expires_at_its_deadline() {
    let (rig, mut daemon) = connected("Probe").await;
    let count = rig.centre("Count");
    let valid = valid_on(&daemon.read().await, count);
    advance(VALID_FOR - Duration::from_millis(1)).await;
    assert_eq!(failure(&mut daemon, press(count, 0), valid).await, None);
    advance(Duration::from_millis(1)).await;
    assert_all_inputs(&mut daemon, json!(valid), Failure::Expired).await;
    assert_eq!((rig.state("count"), dropped_inputs(&rig)), (json!(1), 10));
}

#[tokio::test(start_paused = true)]
async fn an_input_expires_behind_a_long_gesture_that_itself_runs_to_its_end() {
    let (rig, mut daemon) = connected("Probe").await;
    let count = rig.centre("Count");
    let valid = valid_on(&daemon.read().await, count);
    daemon.request(1, press(count, 3000), valid).await;
    daemon.request(2, HOME, valid).await;
    assert_eq!(daemon.reply().await, (1, DONE));
    assert!(matches!(daemon.reply().await, (2, Outcome::Failed { code: Failure::Expired, .. })));
    assert_eq!(rig.state("count"), 1);

    // The queue is the companion's, not the connection's.
    daemon.request(3, press(count, 3000), ALWAYS).await;
    rig.0.until(|phone| phone.touch_landed().is_some()).await;
    let (mut daemon, _) = Daemon::connect(&rig, "a").await;
    let valid = valid_on(&daemon.read().await, count);
    assert_eq!(failure(&mut daemon, HOME, valid).await, Some(Failure::Expired));
}

#[tokio::test(start_paused = true)]
async fn an_input_needs_the_same_focus_and_rotation() {
    let (rig, mut daemon) = connected("Lab").await;
    let valid = Validity { touched_window: None, ..valid_on(&daemon.read().await, Point::default()) };
    show(&rig, "com.example.lab", "question");
    assert_all_inputs(&mut daemon, json!(valid), Failure::WindowChanged).await;
    rig.run("input keyevent BACK").await;
    rig.0.update(Phone::rotate);
    assert_all_inputs(&mut daemon, json!(valid), Failure::WindowChanged).await;
    rig.0.update(Phone::rotate);
    assert_eq!((failure(&mut daemon, HOME, valid).await, dropped_inputs(&rig)), (None, 20));
}

#[tokio::test(start_paused = true)]
async fn a_gesture_needs_the_same_window_where_it_begins() {
    let (rig, mut daemon) = connected("Probe").await;
    let (low, high) = (Point::new(500, 2000), Point::new(5, 1400));
    let valid = valid_on(&daemon.read().await, low);
    rig.tap("Name").await;
    assert_eq!(failure(&mut daemon, press(low, 0), valid).await, Some(Failure::WindowChanged));
    let onto_the_keyboard = Call::Gesture { from: high, to: low, hold_ms: 0, move_ms: 20 };
    assert_eq!(failure(&mut daemon, onto_the_keyboard, valid).await, None);
    assert_eq!(failure(&mut daemon, HOME, valid).await, None);
}

#[tokio::test(start_paused = true)]
async fn a_stalled_input_is_judged_when_the_companion_thaws() {
    let (rig, mut daemon) = connected("Probe").await;
    let count = rig.centre("Count");
    for (stall, is_done) in [(VALID_FOR, false), (VALID_FOR / 2, true)] {
        rig.fault(json!({"stall_next_input": true}));
        let valid = valid_on(&daemon.read().await, count);
        daemon.request(1, press(count, 0), valid).await;
        rig.0.until(|phone| phone.faults.companion_frozen).await;
        advance(stall).await;
        assert_eq!(rig.state("count"), 0);
        rig.fault(json!({"companion_frozen": false}));
        assert_eq!(daemon.reply().await.1 == DONE, is_done);
    }
    assert_eq!(daemon.call(press(count, 0)).await, DONE, "the fault fires once");
    assert_eq!((rig.state("count"), dropped_inputs(&rig)), (json!(2), 1));
}

#[tokio::test(start_paused = true)]
async fn a_stalled_input_lands_even_if_its_daemon_has_hung_up() {
    let (rig, mut daemon) = connected("Probe").await;
    rig.fault(json!({"stall_next_input": true}));
    daemon.request(1, press(rig.centre("Count"), 0), ALWAYS).await;
    rig.0.until(|phone| phone.faults.companion_frozen).await;
    drop(daemon);
    rig.fault(json!({"companion_frozen": false}));
    let landed = rig.0.until(|phone| phone.app().number("count") == 1);
    tokio::time::timeout(Duration::from_secs(60), landed).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn each_window_has_its_own_id_for_as_long_as_it_lives() {
    let (rig, mut daemon) = connected("Probe").await;
    let mut seen = HashSet::new();
    let mut new_ids = async || {
        let tree = daemon.read().await;
        tree.windows.iter().filter(|window| seen.insert(window.id.unwrap())).count()
    };
    assert_eq!(new_ids().await, 2, "the status bar and the app");
    rig.tap("Name").await;
    assert_eq!(new_ids().await, 1, "the keyboard");
    for (line, expected) in [
        ("input text a; input keyevent BACK", 0),
        ("cmd statusbar expand-notifications", 1),
        ("cmd statusbar collapse", 0),
        ("input keyevent HOME", 1),
        ("input keyevent APP_SWITCH", 1),
    ] {
        rig.run(line).await;
        assert_eq!(new_ids().await, expected, "{line}");
    }
    for page in ["main", "main", "question", "question"] {
        show(&rig, "com.example.lab", page);
        assert_eq!(new_ids().await, 1, "{page}");
    }
    rig.run("input keyevent BACK").await;
    assert_eq!(new_ids().await, 0, "the page under the dialog");
    for _ in 0..2 {
        let dump = br#"<hierarchy><node package="a.b" bounds="[0,0][400,800]"/></hierarchy>"#;
        rig.0.update(|phone| phone.screen.replay = Some(Replay::new(dump.into()).0));
        assert_eq!(new_ids().await, 1);
        rig.run("input tap 5 5").await;
        assert_eq!(new_ids().await, 0);
    }
}

#[tokio::test(start_paused = true)]
async fn reads_and_proc_uptime_share_a_clock_that_a_reboot_restarts() {
    let (rig, mut daemon) = connected("Probe").await;
    assert_eq!(daemon.read().await.uptime_ms, 12_345_000);
    advance(Duration::from_millis(1059)).await;
    assert_eq!(daemon.read().await.uptime_ms, 12_346_059);
    let brief = daemon.call(Call::Read { skip_windows: true }).await;
    assert!(matches!(brief, Outcome::Screen(Tree { uptime_ms: 12_346_059, .. })));
    assert_eq!(rig.stdout("cat /proc/uptime").await, "12346.05 74076.35\n");
    rig.0.reboot();
    assert!(rig.stdout("cat /proc/uptime").await.starts_with("20.00 "));
}
