//! The background display, beside the main screen.

use std::path::Path;

use fantoccini::key::Key;
use phoned_tests::*;
use serde_json::Value;

use crate::desk::*;

/// It leaves a picture in `target/tmp`.
#[test]
fn each_display_has_its_own_picture_driver_queue_talk_and_evict() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, .. } = &desk;
    let [front, behind, next] =
        [("a", "front"), ("b", "behind"), ("c", "next")].map(|it| Agent::new(pixel, it.0, it.1));
    desk.open();
    front.run("launch Shop --ttl 600").ok();
    browser.wait_for_text("#driver", "a: front");
    let are_hidden = "['background', 'background-screen'].map(id => document.getElementById(id).hidden).join()";
    assert_eq!(browser.value(are_hidden), "true,true");

    behind.run("lock --background --note 'Turn on Bluetooth'").ok();
    behind.run("launch Settings").ok();
    behind.run("tap Bluetooth").ok();
    let waiting = next.spawn("lock --background --wait 600");
    has(browser.wait_for_text("#background-driver", "Turn on Bluetooth"), "b: behind");
    browser.wait_for_text("#background-queue", "c: next");
    assert_eq!(browser.text("#queue"), "");
    browser.click("//summary[. = 'Screen as text']");
    browser.click("//summary[. = 'Background as text']");
    assert!(!browser.wait_for_text("#background-screen-text", "Bluetooth").contains("Kettle"));
    assert!(!browser.wait_for_text("#screen-text", "Kettle").contains("Bluetooth"));
    wait_until("the mark", || browser.value("document.querySelectorAll('#background-picture .mark').length") == 1);
    browser.show_as(1440, 1560, "light");
    browser.value("void (document.querySelectorAll('.screen details').forEach(it => it.open = false), scrollTo(0, 0))");
    std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("console-background.png"), browser.picture()).unwrap();

    browser.click("//summary[. = 'Background as text']");
    browser.click("//input[@id = 'background-talk-text']");
    browser.press(&format!("Leave Wi-Fi alone{}", Key::Enter));
    browser.wait_for_text("#toast", "Sent to b: behind");
    has(behind.run("screen").ok(), "Leave Wi-Fi alone");
    assert!(!front.run("screen").ok().contains("Leave Wi-Fi alone"));
    browser.click("//*[@id = 'background-evict']");
    waiting.wait().ok();
    browser.wait_for_text("#background-driver", "c: next");
    browser.wait_for_text("#background-screen-text", "launch an app");
    has(browser.text("#driver"), "a: front");
    next.run("unlock").ok();
    wait_until("it to go", || browser.value(are_hidden) == "true,true");
}

#[test]
fn an_approvals_target_is_pictured_on_the_display_that_it_is_on() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, console, .. } = &desk;
    let behind = Agent::new(pixel, "b", "behind");
    for line in ["lock --background", "launch Messages", "tap Sam"] {
        behind.run(line).ok();
    }
    let deleting = behind.spawn("tap 'Delete chat'");
    wait_until("the phone to ask", || pixel.sim.overlay()["approval"].is_object());
    has(Ran::of(&mut pixel.as_owner("approvals")).ok(), "Where: the background display");
    desk.open();
    has(browser.wait_for_text("#approvals", "Delete chat"), "background");
    let drawn = "document.querySelector('.target svg:has(.mark) image')?.getAttribute('href') ?? null";
    let drawn = wait_for("the picture", || browser.value(drawn).as_str().map(str::to_owned));

    let key = browser.value("localStorage.getItem('phoned-console-key')");
    let picture_of = |display: &str| {
        let path = format!("/api/phones/pixel/{display}TakeScreenshot");
        let request = console.request(reqwest::Method::POST, &path, key.as_str().unwrap());
        let shot: Value = request.body(r#"{"maxSize": 1400}"#).send().unwrap().json().unwrap();
        format!("data:image/png;base64,{}", shot["png"].as_str().unwrap())
    };
    assert!(drawn == picture_of("background/") && drawn != picture_of(""));
    desk.answer("Delete chat", "Allow once");
    has(deleting.wait().ok(), "Cancel");
    assert_ne!(pixel.sim.last_input().unwrap()["display"].as_u64().unwrap(), 0);
}
