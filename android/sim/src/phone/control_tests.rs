//! The Controls app and the display's modes, by a finger.

use phoned_wire::{Flags, Node, Point};
use serde_json::json;

use crate::testing::Rig;

const CONTROLS: &str = "com.example.controls";
const FEED: &str = "com.example.feed";

fn links(rig: &Rig) -> Vec<Node> {
    rig.0.scene().active_window().unwrap().nodes.iter().filter(|node| node.is(Flags::LINK)).cloned().collect()
}

#[tokio::test(start_paused = true)]
async fn a_slider_follows_the_finger_along_its_track() {
    let rig = Rig::on_page(36, CONTROLS, "sliders");
    let volume = rig.find("Volume").unwrap();
    assert!(!volume.is(Flags::CLICKABLE) && volume.state == "33%");
    // The track runs from 58 to 1022.
    for (label, key, x, value) in [
        ("Volume", "volume", 80, json!(0)),
        ("Volume", "volume", 1000, json!(15)),
        ("Balance", "balance", 781, json!(0.5)),
        ("Tip", "tip", 660, json!(20)),
    ] {
        rig.run(&format!("input tap {x} {}", rig.centre(label).y)).await;
        assert_eq!(rig.state(key), value, "{label}");
    }
    let rig = Rig::on_page(36, CONTROLS, "pay");
    let y = rig.centre("Slide to pay").y;
    rig.run(&format!("input swipe 60 {y} 900 {y}; input swipe 60 {y} 1040 {y}")).await;
    assert_eq!((rig.state("paid"), rig.state("slide")), (json!(1), json!(0)));
}

#[tokio::test(start_paused = true)]
async fn pickers_step_and_a_dropdown_opens_a_window() {
    let rig = Rig::on_page(36, CONTROLS, "pickers");
    for label in ["59", "0", "January"] {
        rig.tap(label).await;
    }
    assert_eq!((rig.state("minute"), rig.state("month")), (json!(0), json!("January")));
    assert!(rig.find("December").is_none());
    rig.run("input swipe 800 900 800 580").await;
    assert_eq!(rig.state("month"), "March");

    rig.tap("Country").await;
    assert!(rig.find("Pickers").is_none() && rig.find("Brazil").is_none() && rig.find("Thailand").is_none());
    rig.tap("Egypt").await;
    assert_eq!(rig.state("country"), "Egypt");
    rig.tap("Country").await;
    rig.run("input tap 500 300").await;
    assert!(rig.find("Pickers").is_some());
}

#[tokio::test(start_paused = true)]
async fn links_take_taps_and_are_in_no_dump() {
    let rig = Rig::on_page(36, CONTROLS, "links");
    let links = links(&rig);
    let continued: Vec<_> = links.iter().map(|link| link.is(Flags::LINK_CONTINUED)).collect();
    assert_eq!(continued, [false, false, true, false, false]);
    rig.tap("I have now read the Privacy notice and accept it").await;
    let Point { x, y } = links[2].bounds.center();
    rig.run(&format!("input tap {x} {y}")).await;
    assert_eq!([rig.state("privacy"), rig.state("agreed"), rig.state("terms")], [json!(1), json!(true), json!(1)]);
    let dump = rig.stdout("uiautomator dump /sdcard/d; cat /sdcard/d").await;
    assert!(dump.contains("Had enough?") && !dump.contains("class=\"link\""));
}

#[tokio::test(start_paused = true)]
async fn two_taps_are_a_double_tap_only_when_near_in_time_and_place() {
    for (api, between, x, doubles) in
        [(36, "true", 500, 1), (30, "true", 500, 0), (36, "sleep 0.3", 500, 0), (36, "true", 800, 0)]
    {
        let rig = Rig::on_page(api, CONTROLS, "photo");
        rig.run(&format!("input tap 500 900; {between}; input tap {x} 900")).await;
        assert_eq!((rig.state("double_taps"), rig.state("taps")), (json!(doubles), json!(2 - 2 * doubles)));
    }
    let rig = Rig::on_page(36, CONTROLS, "pad");
    rig.run("input motionevent DOWN 1 600; input motionevent MOVE 90 700; input motionevent UP 5 800").await;
    assert_eq!(rig.state("path"), json!([[1, 600], [90, 700], [5, 800]]));
}

#[tokio::test(start_paused = true)]
async fn fields_reshape_what_is_typed() {
    let rig = Rig::on_page(36, CONTROLS, "fields");
    for (label, key, typed, held) in [
        ("Phone", "phone", "5550104477", "(555) 010-4477"),
        ("Plate", "plate", "ab1", "AB1"),
        ("Quantity", "amount", "12.50", "1,250"),
        ("Handle", "letters", "a-b", "ab"),
    ] {
        rig.tap(label).await;
        rig.run(&format!("input text {typed}")).await;
        assert_eq!(rig.state(key), held);
    }
    let rig = Rig::on_page(36, CONTROLS, "boxes");
    rig.run("input tap 90 540; input text 1234567").await;
    assert_eq!([rig.state("digit1"), rig.state("digit6")], ["1", "6"]);
}

#[tokio::test(start_paused = true)]
async fn focus_follows_the_finger_between_apps_but_not_into_a_picture() {
    let rig = Rig::on_page(36, CONTROLS, "main");
    let focused = || rig.0.scene().active_window().unwrap().package.clone();
    rig.fault(json!({"split_screen": FEED}));
    assert_eq!((rig.0.scene().tree.windows.len(), focused()), (4, CONTROLS.into()));
    rig.run("input tap 900 1250").await;
    assert!(focused() == FEED && rig.find("Sliders").is_some());
    rig.tap("Controls").await;
    rig.fault(json!({"split_screen": null, "picture_in_picture": FEED}));
    rig.run("input tap 900 1900").await;
    assert!(focused() == CONTROLS && rig.find("Sliders").is_some());

    rig.fault(json!({"picture_in_picture": null, "tablet": true}));
    rig.tap("Links").await;
    rig.tap("Inbox").await;
    assert!(rig.centre("Sliders").x < 1024 && rig.centre("Invoice from Ada").x > 1024 && rig.find("Details").is_none());
    assert_eq!(rig.stdout("wm size").await, "Physical size: 2560x1600\n");
}

#[tokio::test(start_paused = true)]
async fn from_right_to_left_a_shelf_runs_leftwards() {
    let rig = Rig::on_page(36, CONTROLS, "shelves");
    rig.fault(json!({"right_to_left": true}));
    assert!(rig.centre("Book 1").x > rig.centre("Book 2").x);
    assert!(
        rig.find("Books").unwrap().is(Flags::SCROLLS_BACKWARD) && rig.find("Films").unwrap().is(Flags::SCROLLS_FORWARD)
    );
    rig.run("input swipe 100 580 900 580 3000").await;
    assert!(rig.find("Book 5").is_some());
}

#[tokio::test(start_paused = true)]
async fn the_system_takes_swipes_from_the_edges() {
    for (swipe, shows) in [
        ("500 2350 500 1900", "Termux"),
        ("20 2300 500 2300", "Sliders"),
        ("500 110 500 400", "Notifications"),
        ("500 2300 500 1900", "Player"),
        ("20 2300 20 1900", "Player"),
    ] {
        let rig = Rig::on_page(36, CONTROLS, "player");
        rig.fault(json!({"gesture_navigation": true}));
        rig.run(&format!("input swipe {swipe}")).await;
        assert!(rig.find(shows).is_some() && rig.find("Now playing").is_some() == (shows == "Player"), "{swipe}");
    }
}
