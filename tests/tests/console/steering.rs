//! What the owner does on the page, and what then happens on the phones.

use fantoccini::key::Key;
use phoned_tests::scripted::{GOAL, QUESTION, ScriptedModel};
use phoned_tests::*;

use crate::desk::*;

#[test]
fn with_five_agents_on_two_phones_the_owner_approves_denies_talks_evicts_and_finds_the_receipt() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, shelf, .. } = &desk;
    let shopper = Agent::new(pixel, "shopper --allow pay --max-amount $10", "notebook");
    let (mailer, backup) = (Agent::new(pixel, "mailer", "inbox"), Agent::new(pixel, "backup", "photos"));
    let (grocer, tidier) = (Agent::new(shelf, "grocer", "weekly"), Agent::new(shelf, "tidier", "settings"));
    let model = ScriptedModel::asking();
    let _service = model.serve(shelf);
    desk.open();

    show_checkout(pixel, "$12.99");
    show_checkout(shelf, "$9,999.00");
    shopper.run("lock --allow pay --ttl 600 --note 'buy a notebook'").ok();
    let mailing = mailer.spawn("lock --ttl 600 --note 'answer Ada'");
    browser.wait_for_text("#queue", "mailer: inbox");
    let backing_up = backup.spawn("lock --ttl 600");
    browser.wait_for_text("#queue", "backup: photos");
    has(browser.text("#driver"), "buy a notebook");
    let (notebook, groceries) = (shopper.spawn("tap --text 'Pay now'"), grocer.spawn("tap --text 'Pay now'"));
    browser.wait_for_text("#inbox-title", "2 things need you");
    for fact in ["$12.99", "$9,999.00", "buy a notebook", "may pay $10 a day", "pixel", "shelf"] {
        has(browser.text("#approvals"), fact);
    }
    wait_until("both targets", || browser.value("document.querySelectorAll('.approval .mark').length") == 2);

    desk.answer("$12.99", "Allow once");
    notebook.wait().ok();
    desk.answer("$9,999.00", "Deny");
    groceries.wait().refused("POLICY_DENIED");
    assert_eq!([pixel, shelf].map(|phone| phone.sim.inputs().len()), [1, 0]);
    assert_eq!([pixel, shelf].map(|phone| phone.sim.overlay()["approval"].is_null()), [true; 2]);
    browser.wait_for_text("#last-target", "Pay now");
    browser.wait_for_text("#tokens", "$12.99");

    browser.click("//input[@id = 'talk-text']");
    browser.press(&format!("that is all{}", Key::Enter));
    browser.wait_for_text("#toast", "Sent to shopper: notebook");
    let read = shopper.run("screen");
    has(read.stdout + &read.stderr, "that is all");

    browser.click("//li[contains(., 'backup: photos')]/button[. = 'Move up']");
    browser.wait_for_text("#queue li:first-child", "backup: photos");
    browser.click("//button[@id = 'evict']");
    backing_up.wait().ok();
    browser.wait_for_text("#driver", "backup: photos");
    assert_ne!(shopper.run("press back").code, Some(0));
    browser.click("//li[contains(., 'mailer: inbox')]/button[. = 'Drop']");
    mailing.wait().refused("OWNER_BUSY");
    assert_eq!(pixel.sim.inputs().len(), 1);

    browser.click("//input[@id = 'search']");
    browser.press("receipt 12.99");
    wait_until("the search", || browser.value("document.querySelectorAll('#journal .entry').length") == 1);
    has(browser.text("#journal .receipt"), "pay $12.99 in com.example.shop, allowed by the owner, from afar");

    grocer.run("unlock").ok();
    desk.choose("shelf");
    let mut task = tidier.delegate(GOAL);
    browser.wait_for_text(".approval.question", QUESTION);
    browser.click("//summary[contains(., 'Bluetooth')]");
    browser.wait_for_text("#tasks .steps", "Settings");
    browser.click("//article//input");
    browser.press(&format!("yes{}", Key::Enter));
    task.line_with("Bluetooth is on.");
    browser.wait_for_text("#tasks", "done");
    browser.wait_for_text("#inbox-title", "Nothing needs you");
}

#[test]
fn markup_in_a_label_a_name_a_note_a_question_and_a_goal_stays_text() {
    let Some(desk) = Desk::new() else { return };
    let (browser, pixel) = (&desk.browser, &desk.pixel);
    let model = ScriptedModel::looking();
    let _service = model.serve(pixel);
    let label = format!("Pay {}", MARKUP.replace('<', "&lt;"));
    let button = format!(r#"<node text="{label}" clickable="true" bounds="[40,600][1040,700]"/>"#);
    let root = format!(r#"<node package="com.example.shop" bounds="[0,0][1080,2400]">{button}</node>"#);
    pixel.sim.post("/replay", format!("<hierarchy>{root}</hierarchy>"));
    let agent = Agent::new(pixel, "odd", "<script>ran=1</script>");
    desk.open();

    agent.run(&format!("lock --ttl 600 --note '{MARKUP}'")).ok();
    let _task = Agent::new(pixel, "other", "<script>ran=1</script>").delegate(MARKUP);
    let paying = agent.spawn("tap 540 650 --effect pay");
    browser.click("//summary[. = 'Screen as text']");
    for place in
        ["#approvals h3", "#approvals dd", "#driver", "#phones", "#queue", "#tasks", "#journal", "#screen-text"]
    {
        browser.wait_for_text(place, "<script>ran=1</script>");
    }
    desk.answer("Pay", "Deny");
    paying.wait().refused("POLICY_DENIED");
    let _asking = agent.spawn(&format!("ask '{MARKUP}' --timeout 60"));
    browser.wait_for_text(".approval.question", MARKUP);
    desk.assert_markup_stayed_text();
}

#[test]
fn the_keyboard_answers_pauses_and_stops_and_a_second_enter_answers_nothing() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, shelf, .. } = &desk;
    let press = |label: &str| {
        wait_until(label, || {
            browser.press(&Key::Tab.to_string());
            browser.value("!document.activeElement.closest('[aria-disabled]') && document.activeElement.innerText")
                == label
        });
        browser.press(&Key::Enter.to_string());
    };
    desk.open();
    let payments = [pixel, shelf].map(|phone| {
        show_checkout(phone, "$12.99");
        phone.spawn("tap --text 'Pay now'")
    });
    browser.wait_for_text("#inbox-title", "2 things");
    // Or Tab could pass the first card's button just before it is armed, and stop at the second's.
    wait_until("the buttons", || browser.value("!document.querySelector('#approvals [aria-disabled]')") == true);
    press("Allow once");
    browser.wait_for_text("#inbox-title", "1 thing");
    assert_eq!(browser.value("document.activeElement.id"), "inbox-title");
    browser.press(&Key::Enter.to_string());
    press("Deny");
    assert_eq!(payments.map(|payment| payment.wait().code), [Some(0), Some(6)]);

    press("Pause");
    browser.wait_for_text("#state", "Paused");
    assert_eq!(browser.value("document.activeElement.id"), "resume");
    wait_until("Pause on the phone", || pixel.sim.overlay()["paused"] == true);
    press("Resume");
    browser.wait_for_text("#state", "In use");
    press("Stop all");
    browser.wait_for_text("#state", "Stopped");
    pixel.ctl("press back").refused("OWNER_BUSY");
}

#[test]
fn a_click_that_lands_as_a_button_appears_does_nothing() {
    let Some(desk) = Desk::new() else { return };
    let Desk { browser, pixel, .. } = &desk;
    desk.open();
    browser.value(
        "void new MutationObserver(() => {
            for (const button of document.querySelectorAll('#approvals button, #evict:enabled, #resume:not([hidden])')) {
                if (!button.wasClicked) button.click();
                button.wasClicked = true;
            }
        }).observe(document.body, { subtree: true, childList: true })",
    );
    show_checkout(pixel, "$12.99");
    let paying = pixel.spawn("tap --text 'Pay now'");
    desk.answer("$12.99", "Deny");
    has(paying.wait().refused("POLICY_DENIED"), "the owner denied it");
    browser.click("//button[@id = 'pause']");
    browser.wait_for_text("#state", "Paused");
    browser.click("//button[@id = 'stop']");
    let journal = browser.wait_for_text("#journal", "pressed Stop");
    assert!(["evicted", "allowed", "resumed"].iter().all(|act| !journal.contains(act)), "{journal}");
}
