use phoned_wire::{Flags, Point};
use serde_json::json;

use super::catalog::{self, AppSpec, Effect, ViewSpec};
use crate::testing::Rig;

fn check_pages_exist(app: &AppSpec, views: &[ViewSpec]) {
    for view in views {
        for effect in view.tap.iter().chain(&view.hold).chain(&view.drop).chain(&view.slide).chain(&view.enter) {
            if let Effect::Open(page) | Effect::Dialog(page) = effect {
                assert!(app.pages.contains_key(page), "{} has no page {page}", app.label);
                assert_eq!(app.pages[page].dialog, matches!(effect, Effect::Dialog(_)), "{page}");
            } else if let Effect::Run(name) = effect {
                assert!(app.routines.contains_key(name), "{} has no routine {name}", app.label);
            }
        }
        check_pages_exist(app, &view.children);
    }
}

#[tokio::test]
async fn every_app_opens_from_its_icon_and_has_the_pages_it_names() {
    let rig = Rig::new(36);
    for app in catalog::load().unwrap() {
        app.pages.values().for_each(|page| check_pages_exist(app, &page.views));
        if !app.unlisted {
            rig.tap(&app.label).await;
            assert_eq!(rig.0.phone().foreground_package(), app.package);
            rig.run("input keyevent HOME").await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn settings_toggles_scrolls_and_filters() {
    let rig = Rig::showing(36, "Settings").await;
    rig.tap("Dark theme").await;
    assert_eq!((rig.state("dark_theme"), rig.state("wifi")), (json!(true), json!(true)));

    let mut swipes = 0;
    while rig.find("About phone").is_none() {
        rig.run("input swipe 500 1800 500 800").await;
        let released = rig.0.scene().tree.clone();
        rig.0.until(|phone| !phone.is_moving()).await;
        let coasted = released.windows[1] != rig.0.scene().tree.windows[1];
        assert!(coasted || rig.find("About phone").is_some());
        swipes += 1;
        assert!(swipes < 10);
    }
    assert!(swipes >= 3);
    rig.tap("About phone").await;
    assert!(rig.find("Android version").is_some() && rig.find("16").is_some());

    rig.run("input keyevent BACK").await;
    rig.tap("Search settings").await;
    rig.run("input text blue").await;
    assert!(rig.find("Bluetooth").is_some() && rig.find("Wi-Fi").is_none());
}

#[tokio::test]
async fn the_keyboard_takes_the_touches_that_it_covers() {
    let rig = Rig::showing(36, "Lab").await;
    rig.tap("Stubborn").await;
    rig.tap("Under keyboard").await;
    rig.tap("Half covered").await;
    assert_eq!((rig.state("under_keyboard"), rig.state("half_covered")), (json!(0), json!(0)));
    assert_ne!(rig.state("stubborn"), "");

    rig.run(&format!("input tap 500 {}", rig.find("Half covered").unwrap().bounds.top + 5)).await;
    rig.run("input keyevent BACK").await;
    rig.tap("Under keyboard").await;
    assert_eq!((rig.state("under_keyboard"), rig.state("half_covered")), (json!(1), json!(1)));
}

#[tokio::test]
async fn a_dialog_and_the_lock_screen_keep_touches_from_the_app() {
    let rig = Rig::showing(36, "Lab").await;
    let Point { x, y } = rig.centre("Target");
    let tap_target = format!("input tap {x} {y}");
    rig.tap("Dialog").await;
    assert!(rig.find("Target").is_none());
    rig.run(&tap_target).await;
    rig.tap("OK").await;
    rig.run(&format!("input keyevent SLEEP; {tap_target}; input keyevent WAKEUP; {tap_target}")).await;
    assert_eq!((rig.state("target"), rig.state("ok")), (json!(0), json!(1)));
    rig.run(&format!("wm dismiss-keyguard; {tap_target}")).await;
    assert_eq!(rig.state("target"), 1);
}

#[tokio::test(start_paused = true)]
async fn holds_drags_and_late_reactions() {
    let rig = Rig::showing(36, "Lab").await;
    let Point { x, y } = rig.centre("Hold me");
    rig.run(&format!("input swipe {x} {y} {x} {y} 100; input swipe {x} {y} {x} {y} 600")).await;
    assert_eq!((rig.state("hold_me"), rig.state("held")), (json!(1), json!(1)));

    let (from, to) = (rig.centre("Drag me"), rig.centre("Drop here"));
    let path = format!("{} {} {} {} 1000", from.x, from.y, to.x, to.y);
    rig.run(&format!("input swipe {path}")).await;
    assert_eq!(rig.state("dropped"), 0);
    rig.run(&format!("input draganddrop {path}")).await;
    assert_eq!(rig.state("dropped"), 1);

    let y = rig.centre("Card 1").y;
    rig.run(&format!("input swipe 900 {y} 100 {y}")).await;
    assert!(rig.find("Card 1").is_none() && rig.find("Card 5").is_some());

    rig.tap("Slow").await;
    assert!(rig.find("Done").is_none());
    rig.0.until(|phone| phone.app().is_truthy("done")).await;
    assert!(rig.find("Done").is_some());
}

#[tokio::test]
async fn fields_limit_mask_and_edit_their_text() {
    let rig = Rig::showing(36, "Probe").await;
    assert!(rig.find("Name").unwrap().is(Flags::SHOWING_HINT));
    rig.tap("Name").await;
    rig.run("input text ab%scd; input keyevent 67 DPAD_LEFT FORWARD_DEL TAB; input text 1234567").await;
    rig.run("input keyevent KEYCODE_TAB; input text abc").await;
    assert_eq!([rig.state("name"), rig.state("short"), rig.state("secret")], ["ab ", "12345", "abc"]);
    assert_eq!(rig.find("Secret").unwrap().text, "•••");
}

#[tokio::test]
async fn a_message_is_sent_from_above_the_keyboard() {
    let rig = Rig::showing(36, "Messages").await;
    rig.tap("Ada").await;
    rig.tap("Message").await;
    rig.run("input text '{chat}'").await;
    rig.tap("Send").await;
    assert_eq!(rig.state("sent"), json!(["{chat}"]));
    assert!(rig.find("{chat}").is_some());
}

#[tokio::test]
async fn the_shop_asks_for_a_sign_in_and_a_code_before_payment() {
    let rig = Rig::showing(36, "Shop").await;
    for label in ["Kettle", "Add to cart", "Cart", "Checkout", "Email", "Password", "Sign in", "Verification code"] {
        rig.tap(label).await;
        rig.run("input text 1").await;
    }
    rig.tap("Verify").await;
    assert!(rig.find("Pay now").unwrap().is(Flags::SENSITIVE));
    rig.tap("Pay now").await;
    assert_eq!((rig.state("paid"), rig.state("cart")), (json!(1), json!([])));
}

#[tokio::test]
async fn taps_land_after_rotation_and_a_size_override() {
    let rig = Rig::showing(36, "Probe").await;
    rig.fault(json!({"size_override": "720x1600"}));
    rig.0.update(|phone| phone.rotate());
    assert_eq!(rig.stdout("wm size").await, "Physical size: 1080x2400\nOverride size: 720x1600\n");
    assert_eq!(rig.0.scene().tree.width, 1600);
    rig.tap("Count").await;
    assert!(rig.find("Count: 1").is_some());
}

#[tokio::test]
async fn a_self_drawn_app_has_an_empty_tree_yet_takes_taps() {
    let rig = Rig::showing(36, "Sketch").await;
    assert_eq!(rig.0.scene().active_window().unwrap().nodes.len(), 1);
    rig.run("input tap 540 280").await;
    assert_eq!(rig.state("colour"), "Red");
}
