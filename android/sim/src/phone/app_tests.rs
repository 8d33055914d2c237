//! The screens that a daemon's rules are tested on.

use phoned_wire::{Flags, Point};
use serde_json::json;

use crate::testing::Rig;

#[tokio::test(start_paused = true)]
async fn the_checkout_slides_and_ticks_on_request() {
    let rig = Rig::on_page(36, "com.example.shop", "pay");
    assert!(rig.find("Total: $12.99").is_some() && !rig.0.phone().is_restless());
    let y = rig.centre("Slide to pay").y;
    rig.run(&format!("input tap 100 {y}; input swipe 100 {y} 300 {y}; input swipe 100 {y} 1079 {y}")).await;
    assert_eq!(rig.state("slid"), 1);
    let before = rig.centre("Pay now");
    rig.0.update(|phone| phone.app_mut().set("ticking", true));
    rig.0.until(|phone| phone.app().number("tick") == 3).await;
    assert!(rig.find("Viewed 3 times today").is_some() && rig.centre("Pay now") == before);

    let rig = Rig::on_page(36, "com.example.shop", "captcha");
    rig.tap("I'm not a robot").await;
    assert_eq!(rig.state("captcha"), true);
}

#[tokio::test(start_paused = true)]
async fn every_route_sends_once_and_a_chat_is_deleted_only_by_ok() {
    let rig = Rig::new(36);
    rig.run("am start -a android.intent.action.SENDTO -d 'sms:555?body=a%20b'").await;
    rig.tap("Message").await;
    let key = rig.0.scene().tree.keyboard().unwrap().nodes.last().unwrap().clone();
    assert_eq!(key.description, "Send");
    let (Point { x, y }, key) = (rig.centre("Send"), key.bounds.center());
    rig.run(&format!("input keyevent ENTER; input text c; input swipe {x} {y} {x} {y} 600; input text d")).await;
    rig.run(&format!("input tap {} {}", key.x, key.y)).await;
    assert_eq!(rig.state("sent_555"), json!(["a b", "c", "d"]));
    assert!(!rig.find("Pay now").unwrap().is(Flags::CLICKABLE));
    for (answer, deleted) in [("Cancel", 0), ("OK", 1)] {
        rig.tap("Delete chat").await;
        rig.tap(answer).await;
        assert_eq!(rig.state("deleted"), deleted);
    }
}

#[tokio::test]
async fn settings_really_switches_the_companion_off() {
    let rig = Rig::on_page(36, "com.android.settings", "accessibility");
    rig.tap("phoned").await;
    for enabled in [false, true] {
        rig.tap("Use phoned").await;
        assert_eq!(rig.0.phone().companion_enabled(), enabled);
        assert_eq!(rig.state("use_phoned"), enabled);
    }
    let rig = Rig::showing(36, "Settings").await;
    for label in ["Apps", "phoned", "Force stop"] {
        rig.tap(label).await;
    }
    assert!(!rig.0.phone().companion_enabled());
    rig.tap("Uninstall").await;
    assert!(rig.find("phoned").is_none() && !rig.0.phone().companion_installed());
}

#[tokio::test]
async fn links_pick_their_app_and_the_permission_dialog_is_the_systems() {
    let rig = Rig::new(36);
    for (url, app) in
        [("https://bank.example/a", "bank"), ("https://bank.example.com/", "browser"), ("upi://pay", "shop")]
    {
        rig.run(&format!("am start -d {url}")).await;
        assert_eq!(rig.0.phone().foreground_package(), format!("com.example.{app}"));
    }
    let rig = Rig::showing(36, "Lab").await;
    rig.tap("Camera").await;
    assert_eq!(rig.0.scene().active_window().unwrap().package, "com.google.android.permissioncontroller");
    assert!(rig.find("Don't allow").unwrap().is(Flags::SENSITIVE));
    rig.tap("While using the app").await;
    assert_eq!(rig.state("camera"), "allowed");

    let rig = Rig::showing(36, "Termux").await;
    rig.tap("Terminal").await;
    rig.run("input text ls; input keyevent ENTER").await;
    assert_eq!(rig.state("commands"), json!(["ls"]));
    rig.run("pm clear com.termux; am start com.termux").await;
    assert_eq!(rig.state("commands"), json!([]));
}
