//! Schedules, listeners and replies to notifications, as the owner sees them.

use std::path::Path;

use phoned_tests::scripted::{GOAL, ScriptedModel};
use phoned_tests::*;
use serde_json::json;

use crate::desk::*;

fn notify(phone: &Rig, sender: &str, text: &str) {
    let posted = json!({ "package": "com.example.messages", "title": sender, "text": text });
    phone.sim.post("/owner/notify", posted.to_string());
}

#[test]
fn a_schedule_shows_in_its_own_zone_with_its_markup_as_text_and_is_removed_once_the_owner_confirms() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, .. } = &desk;
    let wait_for_empty = |words: &str| {
        let shown = "getComputedStyle(schedules, '::before').content";
        wait_until(words, || browser.value(shown).as_str().unwrap().contains(words));
    };
    let home = Agent::new(pixel, "home --allow send,private", "planner");
    browser.devtools("Emulation.setTimezoneOverride", json!({ "timezoneId": "America/Los_Angeles" }));
    desk.open();
    wait_for_empty("No task service");
    let model = ScriptedModel::start();
    let _service = model.serve(pixel);
    wait_for_empty("phone-agent schedule add");

    home.schedule(&format!("'{MARKUP}' --name morning --cron '30 7 * * *' --zone Asia/Tokyo --allow send"));
    let shown = browser.wait_for_text("#schedules", MARKUP);
    for fact in ["morning", "of home", "waiting", "30 7 * * * (Asia/Tokyo)", "send", " 07:30", "$0.00 of $2"] {
        has(&shown, fact);
    }
    let file = "version = 1\ngoal = \"Go home\"\n[[step]]\ntool = \"press\"\narguments = { key = \"home\" }\n";
    std::fs::write(pixel.path("home.toml"), file).unwrap();
    home.schedule(&format!("--macro '{}' --at '2099-03-01 09:30' --zone UTC", pixel.path("home.toml").display()));
    has(browser.wait_for_text("#schedules", "Once, at 2099-03-01 09:30 (UTC)"), "Macro");
    turn_listener_on(pixel);
    home.schedule(&format!("Answer --name deaf --sender '{MARKUP}' --pattern '{MARKUP}'"));
    browser.wait_for_text("#listeners", "schedule deaf");
    pixel.sim.post("/owner/listener", json!({ "on": false }).to_string());
    let shown = browser.wait_for_text("#schedules li:last-child", "it hears no notifications");
    has(&shown, "held");
    has(&shown, &format!("of any app from “{MARKUP}” that matches {MARKUP}"));
    desk.assert_markup_stayed_text();

    browser.value("void (window.asked = [], window.confirm = (words) => asked.push(words) > 1)");
    browser.click("//button[@aria-label = 'Remove deaf']");
    browser.click("//button[@aria-label = 'Remove morning']");
    wait_until("it to go", || !browser.text("#schedules").contains("morning"));
    has(browser.value("asked[0]").as_str().unwrap(), "Remove deaf?");
    has(browser.text("#schedules"), "deaf");
}

/// It leaves pictures in `target/tmp`.
#[test]
fn a_scheduled_run_is_marked_among_the_tasks_and_a_failed_one_shows_from_another_phones_page() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, shelf, .. } = &desk;
    let home = Agent::new(shelf, "home --allow private", "planner");
    let model = ScriptedModel::start();
    let _service = model.serve(shelf);
    turn_listener_on(shelf);
    desk.open();
    desk.choose("shelf");
    home.schedule(&format!("'{GOAL}' --name car --sender Ada"));
    home.schedule(&format!("'{GOAL}' --name strict --sender Grace --expect 'is off'"));
    home.schedule("'Read out the weather' --name weather --cron '30 7 1 1 *' --zone Europe/Berlin");
    for listener in ["home: schedule car", "home: schedule strict"] {
        browser.wait_for_text("#listeners", listener);
    }

    notify(shelf, "Ada", "I am in the car");
    has(browser.wait_for_text("#schedules", "Bluetooth is on."), "done");
    browser.wait_for_text("#tasks", "done scheduled Turn on Bluetooth");
    assert_eq!(browser.text("#phones .bad, #schedules .failed"), "");

    desk.choose("pixel");
    notify(shelf, "Grace", "So am I");
    browser.wait_for_text("#phones", "1 run failed");
    assert_eq!(browser.text("#schedules"), "");
    desk.choose("shelf");
    let shown = browser.wait_for_text("#schedules .failed:first-child", "strict");
    has(&shown, "failed a check");
    has(&shown, "Not met: the answer matches /is off/");
    wait_until("the screen", || browser.value("!!document.querySelector('#picture image')") == true);
    for (width, height, scheme) in [(1440, 1400, "light"), (1440, 1400, "dark"), (390, 2900, "light")] {
        browser.show_as(width, height, scheme);
        assert_eq!(browser.value("document.documentElement.scrollWidth - document.documentElement.clientWidth"), 0);
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("schedules-{width}-{scheme}.png"));
        std::fs::write(path, browser.picture()).unwrap();
    }
}

#[test]
fn the_owner_sees_who_listens_and_evicts_one_of_them() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, .. } = &desk;
    turn_listener_on(pixel);
    desk.open();
    let [mut nosy, mut welcome] = ["nosy", "welcome"].map(|token| {
        let watch = Agent::new(pixel, &format!("{token} --allow private"), "ears").spawn("notifications --watch");
        browser.wait_for_text("#listeners", &format!("{token}: ears"));
        watch
    });
    browser.click("//button[@aria-label = 'Evict nosy: ears']");
    nosy.line_with("OWNER_BUSY");
    wait_until("it to go", || !browser.text("#listeners").contains("nosy"));
    notify(pixel, "Ada", "Dinner?");
    welcome.line_with("Dinner?");
    has(browser.text("#listeners"), "welcome: ears");
    assert!(!nosy.stdout().contains("Dinner?"));
}

#[test]
fn a_reply_with_no_lease_is_denied_and_allowed_by_its_facts_and_no_picture_is_taken_for_it() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, .. } = &desk;
    let mailer = Agent::new(pixel, "mailer --allow private", "inbox");
    turn_listener_on(pixel);
    let key = wait_for("Ada's message", || {
        let listed = mailer.run("notifications --json").json();
        listed["notifications"][0]["key"].as_str().filter(|key| !key.is_empty()).map(str::to_owned)
    });
    desk.open();
    browser.wait_for_text("#readers", "console");
    let pictures = "performance.getEntriesByType('resource').filter(it => /Screenshot/.test(it.name))";
    let is_at_rest = format!("performance.now() - {pictures}.at(-1)?.responseEnd > 1500");
    wait_until("the last of the pictures that the page opens with", || browser.value(&is_at_rest) == true);
    let asked = browser.value("performance.now()");

    let reply = |text: &str| mailer.spawn(&format!("notifications reply '{key}' '{text}'"));
    let denied = reply(MARKUP);
    let facts = browser.wait_for_text("#approvals .facts", MARKUP);
    has(&facts, "To\nAda");
    assert_eq!(browser.text("#approvals button"), "Deny\nAllow once");
    assert_eq!(browser.value("document.querySelectorAll('.approval .target').length"), 0);
    has(browser.text("#driver"), "Nobody");
    desk.assert_markup_stayed_text();
    desk.answer("Ada", "Deny");
    denied.wait().refused("POLICY_DENIED");
    assert_eq!(browser.value(&format!("{pictures}.filter(it => it.startTime > {asked}).length")), 0);

    let allowed = reply("See you there");
    desk.answer("See you there", "Allow once");
    allowed.wait().ok();
    let used = pixel.sim.state()["notifications_used"].clone();
    assert_eq!((used.as_array().unwrap().len(), &used[0]["text"]), (1, &json!("See you there")));
}
