use std::time::Duration;

use phoned_wire::Point;
use phoned_wire::frame::{FromCompanion, GlobalAction, TextRoute};
use serde_json::json;
use tokio::time::Instant;

use super::*;

const BACK: Call = Call::Global { action: GlobalAction::Back };

fn set_text(stage: &Stage, via: TextRoute) -> Call {
    Call::SetText { field: stage.find("Name").unwrap().bounds, text: "Bo".into(), append: false, via, hidden: None }
}

#[tokio::test(start_paused = true)]
async fn work_there_leaves_the_owners_keyboard_cursor_and_finger_alone() {
    let mut stage = Stage::working_in(PROBE).await;
    let (before, send) = (stage.rig.0.scene().tree.windows.clone(), stage.rig.centre("Send"));
    stage.rig.0.update(|phone| phone.touch_down(send, Via::Finger, Instant::now()));
    stage.tap("Name").await;
    assert_eq!(stage.call(set_text(&stage, TextRoute::Action)).await, DONE);
    for call in [key(DisplayKey::SelectAll), key(DisplayKey::MoveToEnd), text("b")] {
        assert_eq!(stage.process.call(call).await, DONE);
    }
    stage.rig.run("input -d 2 text by").await;
    assert!(stage.find("Bobby").is_some() && stage.tree().keyboard().is_none());
    assert_eq!(stage.rig.0.scene().tree.windows[1..], before[1..]);

    stage.owner_types("lo");
    stage.rig.0.update(|phone| phone.touch_up(send, Duration::ZERO));
    assert_eq!((stage.rig.state("sent"), stage.logged_displays()), (json!(["Hello"]), vec![2; 7]));
}

#[tokio::test(start_paused = true)]
async fn what_names_no_display_and_the_systems_keys_reach_the_owner() {
    let mut stage = Stage::working_in(PROBE).await;
    stage.tap("Name").await;
    stage.rig.run("input text p").await;
    assert_eq!(stage.rig.state("draft"), "Help");
    stage.service.call(BACK).await;
    assert!(stage.rig.0.scene().tree.keyboard().is_none());
    stage.rig.run("input -d 2 keyevent HOME; input -d 9 tap 100 400").await;
    assert_eq!(
        (stage.owner_sees().0, stage.tree().windows[0].package.as_str()),
        ("com.android.launcher3".into(), PROBE)
    );
    assert_eq!(stage.logged_displays(), [2, 2, 0, 0, 0]);
}

#[tokio::test(start_paused = true)]
async fn an_input_must_name_a_window_there_and_take_no_path_to_the_main_display() {
    let mut stage = Stage::working_in(PROBE).await;
    stage.tap("Name").await;
    let owners = Validity { focused_window: stage.rig.0.scene().tree.focused_window(), ..ALWAYS };
    let (tap, valid) = (stage.press("Count", 0), stage.valid());
    for (display, call, valid, failure) in [
        (2, tap.clone(), ALWAYS, Some(Failure::WindowChanged)),
        (2, tap.clone(), owners, Some(Failure::WindowChanged)),
        (3, tap, valid, Some(Failure::WindowChanged)),
        (2, BACK, valid, Some(Failure::Unsupported)),
        (2, set_text(&stage, TextRoute::InputConnection), valid, Some(Failure::Unsupported)),
        (2, Call::Check { at: None }, owners, Some(Failure::WindowChanged)),
        (2, Call::Check { at: None }, ALWAYS, None),
    ] {
        assert_eq!(code(ask(&mut stage.service, display, call, valid).await), failure);
    }
    assert_eq!(stage.logged_displays(), [2, 2]);
}

#[tokio::test(start_paused = true)]
async fn only_the_process_reaches_a_sensitive_view() {
    let mut stage = Stage::working_in(PROBE).await;
    let Outcome::Screen(tree) = stage.call(Call::Read { skip_windows: false }).await else { panic!("no screen") };
    let says = |text| tree.windows[0].nodes.iter().any(|node| node.text == text);
    assert_eq!((tree.display_id, says("Count"), says("Pay now")), (2, true, false));
    stage.tap("Pay now").await;
    assert_eq!(stage.logged_displays(), [2]);
    assert_eq!(stage.process.call(stage.press("Pay now", 0)).await, DONE);
    assert_eq!(stage.rig.0.phone().on_background(|phone| phone.app().number("paid")), Some(1));
}

#[tokio::test(start_paused = true)]
async fn the_keyguard_stops_it() {
    let mut stage = Stage::working_in(PROBE).await;
    let (tap, valid) = (stage.press("Count", 0), stage.valid());
    stage.rig.0.update(|phone| phone.lock());
    assert!(stage.tree().locked && stage.tree().windows.is_empty());
    assert_eq!(code(ask(&mut stage.service, 2, tap.clone(), valid).await), Some(Failure::Locked));
    assert_eq!(code(stage.process.call(tap).await), Some(Failure::Locked));
    stage.rig.run("input -d 2 swipe 500 2000 500 200; input -d 2 keyevent BACK").await;
    assert!(stage.rig.0.phone().locked);
    stage.rig.0.update(|phone| phone.unlock());
    assert_eq!((stage.valid(), stage.logged_displays()), (valid, vec![2]));
}

#[tokio::test(start_paused = true)]
async fn each_display_has_its_own_lane_and_its_own_changes() {
    let mut stage = Stage::working_in(PROBE).await;
    let held = ToCompanion::Request { id: 7, call: stage.press("Count", 5000), valid: Some(stage.valid()), display: 2 };
    stage.service.send(held).await;
    stage.service.request(8, press(Point::new(500, 900), 0), ALWAYS).await;
    assert_eq!([stage.service.reply().await, stage.service.reply().await], [(8, DONE), (7, DONE)]);
    assert_eq!(stage.service.receive().await, Some(FromCompanion::Changed { background: true }));
    assert!(stage.find("Count: 1").is_some());
}

#[tokio::test(start_paused = true)]
async fn an_old_companion_ignores_the_display() {
    let mut stage = Stage::working_in(PROBE).await;
    stage.rig.fault(json!({"companion_version": 11}));
    let Outcome::Screen(tree) = stage.call(Call::Read { skip_windows: false }).await else { panic!("no screen") };
    assert!(tree.display_id == 0 && tree.keyboard().is_some());
    assert_eq!(ask(&mut stage.service, 2, BACK, ALWAYS).await, DONE);
    assert_eq!(stage.logged_displays(), [2, 0]);
}
