//! How the page looks, and what it says of its own accord.

use std::path::Path;

use phoned_tests::scripted::{GOAL, QUESTION, ScriptedModel};
use phoned_tests::*;
use serde_json::json;

use crate::desk::*;

/// It leaves the manual's pictures in `target/tmp`.
#[test]
fn the_page_fits_a_laptop_and_a_phone_in_the_light_and_in_the_dark() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, shelf, .. } = &desk;
    let shopper = Agent::new(pixel, "shopper --allow pay --max-amount $20 --expires 30d", "claude");
    let mailer = Agent::new(pixel, "mailer --allow send,private --to Ada", "inbox");
    let model = ScriptedModel::asking();
    let _services = [model.serve(pixel), model.serve(shelf)];
    let mut finished = mailer.delegate(GOAL);
    wait_until("the question", || finished.stderr().contains(QUESTION));
    finished.write("yes\n");
    finished.wait().ok();
    turn_listener_on(pixel);
    mailer
        .schedule("'Draft a reply to Ada' --name ada --allow send --on-notification com.example.messages --sender Ada");
    let _asking = Agent::new(shelf, "home", "evening").delegate(GOAL);

    shopper.run("lock --allow pay --ttl 600 --note 'Buy a notebook and a kettle'").ok();
    show_checkout(pixel, "$12.99");
    shopper.run("tap --text 'Pay now'").ok();
    show_checkout(pixel, "$34.50");
    let _waiting = mailer.spawn("lock --allow send --note 'Tell Ada that I am late'");
    let _paying = shopper.spawn("tap --text 'Pay now'");
    wait_until("the phone to ask", || pixel.sim.overlay()["approval"].is_object());
    desk.open();
    for (place, text) in [("#inbox-title", "2 things"), ("#queue", "mailer"), ("#tokens", "$12.99"), ("#tasks", "done")]
    {
        browser.wait_for_text(place, text);
    }
    browser.wait_for_text("#listeners", "schedule ada");
    browser.wait_for_text("#schedules", "Draft a reply");
    let is_drawn = "document.querySelectorAll('.mark').length === 2 && !document.querySelector('[aria-disabled=true]')";
    wait_until("the pictures", || browser.value(is_drawn) == true);

    let mut backgrounds = Vec::new();
    for (name, width, height, scheme) in
        [("console", 1440, 1360, "light"), ("console-dark", 1440, 1360, "dark"), ("console-narrow", 390, 1000, "dark")]
    {
        browser.show_as(width, height, scheme);
        let overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(browser.value(overflow), 0, "{name}");
        let picture = browser.picture();
        backgrounds.push(image::load_from_memory(&picture).unwrap().into_luma8().get_pixel(2, height / 2).0[0]);
        std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png")), picture).unwrap();
    }
    assert!(backgrounds[0] > 200 && backgrounds[1] < 50, "{backgrounds:?}");
    let elsewhere = "performance.getEntriesByType('resource').filter(it => !it.name.startsWith(location.origin))";
    assert_eq!(browser.value(elsewhere), json!([]));
}

#[test]
fn a_new_approval_is_notified_without_its_facts_and_the_notification_goes_with_it() {
    let Some(desk) = Desk::new() else { return };
    let browser = &desk.browser;
    browser.devtools(
        "Browser.grantPermissions",
        json!({ "origin": desk.console.origin, "permissions": ["notifications"] }),
    );
    desk.open();
    browser.value(
        "void (window.told = [], window.Notification = class extends Notification {
            constructor(...all) { super(...all); told.push(`${this.title}: ${this.body}`); }
            close() { super.close(); told.push('closed'); }
        })",
    );
    show_checkout(&desk.shelf, "$12.99");
    let paying = desk.shelf.spawn("tap --text 'Pay now'");
    browser.wait_for_text("#approvals", "$12.99");
    assert_eq!(browser.value("document.title"), "(1) phoned");
    desk.shelf.sim.press("deny");
    paying.wait().refused("POLICY_DENIED");
    browser.wait_for_text("#inbox-title", "Nothing needs you");
    assert_eq!(browser.value("told"), json!(["Approval: test, on shelf", "closed"]));
}

#[test]
fn the_page_says_when_it_has_lost_a_daemon_or_the_console_and_offers_no_stale_approval() {
    let Some(mut desk) = Desk::new() else { return };
    desk.open();
    show_checkout(&desk.pixel, "$12.99");
    let _paying = desk.pixel.spawn("tap --text 'Pay now'");
    desk.browser.wait_for_text("#approvals", "$12.99");

    desk.pixel.daemon.process = None;
    desk.browser.wait_for_text("#lost", "Lost the daemon of pixel");
    desk.browser.wait_for_text("#inbox-title", "Nothing needs you");
    assert_eq!(desk.browser.value("getComputedStyle(queue, '::before').content"), "\"Not known.\"");
    desk.pixel.daemon.environment.push(("PHONED_LISTEN", desk.pixel.address.clone()));
    desk.pixel.daemon.restart();
    wait_until("the daemon", || desk.browser.text("#lost").is_empty());

    desk.console.process.kill();
    desk.browser.wait_for_text("#lost", "Lost the console");
}

#[test]
fn the_picture_follows_the_phone_and_the_owner_is_seen_to_read() {
    let Some(desk) = Desk::new() else { return };
    let picture = || desk.browser.value("document.querySelector('#picture image')?.getAttribute('href') ?? null");
    desk.open();
    desk.browser.click("//summary[. = 'Screen as text']");
    let first = wait_for("a picture", || Some(picture()).filter(|picture| picture.is_string()));
    desk.pixel.sim.open("settings");
    desk.browser.wait_for_text("#screen-text", "Bluetooth");
    assert_ne!(picture(), first);
    desk.browser.wait_for_text("#readers", "laptop: console");
}

#[test]
fn the_demo_opens_on_the_console_with_a_payment_to_answer() {
    /// It ends its own programs only if it is asked to stop.
    struct Demo(Running);
    impl Drop for Demo {
        fn drop(&mut self) {
            self.0.signal(rustix::process::Signal::TERM);
            wait_until("the demo to end", || self.0.has_ended());
        }
    }
    let Some(browser) = Browser::start() else { return };
    let mut demo = Demo(Running::start(Daemon::new(None).command("demo").current_dir("/")));
    browser.open(demo.0.line_with("console is at").rsplit(' ').next().unwrap());
    browser.click("//button[. = 'Go ahead']");
    demo.0.line_with("bluetooth is true");
    browser.click("//button[. = 'Allow once']");
    browser.wait_for_text("#journal", "receipt: pay $12.99");
}
