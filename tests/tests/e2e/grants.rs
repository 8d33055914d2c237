//! A token's limits, on simphone's own apps.

use phoned_tests::*;

use crate::approvals::approval;

/// Runs `line` with `token`. If the owner is asked they deny it, and this is what they were asked.
fn asked(rig: &Rig, token: &str, line: &str) -> Option<String> {
    let mut action = Running::start(&mut rig.with_token(token, line));
    wait_until("an end or a question", || action.has_ended() || rig.sim.overlay()["approval"].is_object());
    if action.has_ended() {
        action.wait().ok();
        return None;
    }
    let question = approval(rig);
    rig.sim.press("deny");
    action.wait().refused("POLICY_DENIED");
    Some(question)
}

#[test]
fn a_cap_is_on_the_card_holds_over_a_restart_and_asks_about_other_currencies_and_unread_sums() {
    let mut rig = Rig::start(Daemon::new(None), &[], &["--countdown", "60"]);
    let token = rig.token("shopper --allow pay --max-amount $20");
    let take_phone = |rig: &Rig| {
        let locking = Running::start(&mut rig.with_token(&token, "lock --ttl 600 --note 'buy a notebook'"));
        let card = wait_for("the card", || Some(rig.sim.overlay()["card"].clone()).filter(|card| card.is_object()));
        rig.sim.press("go");
        locking.wait().ok();
        card["standing"].to_string()
    };
    let pay = |rig: &Rig, total: &str| {
        rig.sim.set("shop", "total", total);
        rig.sim.show("shop", "pay");
        asked(rig, &token, "tap --text 'Pay now' --allow pay")
    };
    let standing = take_phone(&rig);
    ["ay", "$20"].iter().for_each(|words| has(&standing, words));
    has(pay(&rig, "$9,999.00").unwrap(), "$9,999.00");
    for total in ["€5.00", "see the next page"] {
        assert!(pay(&rig, total).is_some(), "{total}");
    }
    assert_eq!(pay(&rig, "$12.99"), None);

    rig.daemon.restart();
    take_phone(&rig);
    assert!(pay(&rig, "$7.02").is_some());
    assert_eq!(pay(&rig, "$7.01"), None);
    assert_eq!(rig.sim.inputs().len(), 2);
    has(Ran::of(&mut rig.as_owner("token list")).ok(), "spent in 24 h: $20\n");
    has(
        rig.ctl("log --by 'shopper: test'").ok(),
        "shopper: test  receipt: pay $12.99 in com.example.shop, allowed by the token's grant",
    );
}

#[test]
fn recipients_and_apps_bound_a_grant() {
    let rig = Rig::attended();
    let send = |token: &str, chat: &str| {
        rig.sim.show("messages", "main");
        rig.sim.tap(chat);
        rig.sim.tap("Message");
        wait_until("the keyboard", || rig.sim.state()["keyboard"] == true);
        rig.sim.post("/owner/type", "see you at six");
        let question = asked(&rig, token, &format!("tap {} --allow send", rig.element("Send")["ref"]));
        Ran::of(&mut rig.with_token(token, "unlock")).ok();
        question
    };
    let to_ada = rig.token("friend --allow send --to ada");
    has(send(&to_ada, "Sam").unwrap(), "Sam");
    assert_eq!(send(&to_ada, "Ada"), None);
    assert!(send(&rig.token("elsewhere --allow send --in com.example.mail"), "Ada").is_some());
    assert_eq!(send(&rig.token("here --allow send --in com.example.messages"), "Sam"), None);
    assert_eq!(rig.sim.value("messages", "sent").as_array().unwrap().len(), 2);
}

#[test]
fn a_deleted_file_has_a_receipt() {
    let rig = Rig::start(Daemon::new(None), &[], &["--unattended", "--allow", "files,delete"]);
    rig.ctl("files write note.txt hello --allow files,delete").ok();
    rig.ctl("files delete note.txt --allow files,delete").ok();
    has(rig.ctl("log").ok(), "receipt: delete");

    let rig = Rig::start(Daemon::new(None), &[], &["--unattended", "--allow", "shell"]);
    rig.ctl("shell --allow shell 'rm -f /sdcard/note.txt'").ok();
    has(rig.ctl("log").ok(), "receipt: delete, allowed by the config's grant");
}

fn show(rig: &Rig, views: &[(&str, &str)]) {
    let view = |(at, (text, more)): (usize, &(&str, &str))| {
        format!(
            r#"<node text="{text}" enabled="true" {more} bounds="[40,{}][1040,{}]"/>"#,
            900 + at * 200,
            1050 + at * 200
        )
    };
    let views: String = views.iter().enumerate().map(view).collect();
    rig.sim.post(
        "/replay",
        format!(r#"<hierarchy><node package="a.b" bounds="[0,0][1080,2400]">{views}</node></hierarchy>"#),
    );
}

#[test]
fn neither_a_tip_nor_a_line_that_cannot_be_judged_gets_a_payment_past_the_cap() {
    let rig = Rig::attended();
    let token = rig.token("shopper --allow pay,shell --max-amount $20");
    let tip = r#"class="android.widget.EditText" hint="Tip amount" resource-id="a.b:id/amount" focusable="true""#;
    show(&rig, &[("Total $520.00 $499.00", ""), ("$2.00", tip), ("Place order", r#"clickable="true""#)]);
    has(asked(&rig, &token, "tap --text 'Place order' --allow pay").unwrap(), "$499.00");
    assert!(asked(&rig, &token, "shell --allow shell \"sh -c 'input tap 540 1400'\"").is_some());
    assert_eq!(rig.sim.inputs().len(), 0);
}

#[test]
fn a_receipt_does_not_take_the_message_in_a_row_for_a_recipient() {
    let rig = Rig::start(Daemon::new(None), &[], &["--unattended", "--allow", "send,delete"]);
    for button in ["Send now", "Delete"] {
        let text = r#"<node text="the key is under the mat" bounds="[0,900][700,1000]"/>"#;
        let control =
            format!(r#"<node text="{button}" clickable="true" enabled="true" bounds="[700,900][1080,1000]"/>"#);
        let row = format!(r#"<node bounds="[0,900][1080,1000]">{text}{control}</node>"#);
        let list = format!(r#"<node scrollable="true" bounds="[0,800][1080,2400]">{row}</node>"#);
        rig.sim.post(
            "/replay",
            format!(r#"<hierarchy><node package="a.b" bounds="[0,0][1080,2400]">{list}</node></hierarchy>"#),
        );
        rig.ctl(&format!("tap --text '{button}' --allow send,delete")).ok();
    }
    let receipts = rig.ctl("log --search receipt").ok();
    assert!(receipts.lines().count() == 2 && !receipts.contains("the mat"), "{receipts}");
}

#[test]
fn a_token_that_expires_loses_its_lease_and_its_streams() {
    let rig = Rig::attended();
    let token = rig.token("brief --expires 5s");
    Ran::of(&mut rig.with_token(&token, "lock --ttl 600")).ok();
    let watched = Running::start(&mut rig.with_token(&token, "watch")).wait();
    assert_ne!(watched.code, Some(0));
    wait_until("the lease to end", || rig.ctl("status --json").json()["sharing"]["holder"].is_null());
    Ran::of(&mut rig.with_token(&token, "screen")).refused("expired");
    has(Ran::of(&mut rig.as_owner("token list")).ok(), "EXPIRED");
}

#[test]
fn a_limit_that_cannot_be_kept_is_refused_and_makes_no_token() {
    let rig = Rig::attended();
    for (flags, why) in [
        ("--allow pay --max-amount ''", "single quotes"),
        ("--allow pay --max-amount 0", "currency"),
        ("--allow pay --max-amount lots", "sum"),
        ("--allow pay --in 'not a package'", "package"),
        ("--expires 2020-01-01", "expired already"),
        ("--access owner --max-amount $5", "owner"),
    ] {
        let ran = Ran::of(&mut rig.as_owner(&format!("token create odd {flags}")));
        assert_eq!(ran.code, Some(2), "{flags}: {ran:?}");
        has(ran.stderr, why);
    }
    has(Ran::of(&mut rig.as_owner("token list")).ok(), "no tokens");
}
