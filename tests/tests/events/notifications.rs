//! `phonectl notifications`, and the model's tools.

use phoned_tests::*;
use serde_json::json;

use crate::rig::*;

#[test]
fn a_watch_is_approved_once_shown_to_the_owner_and_ended_by_evicting_it() {
    let rig = phone("deny_apps = ['com.example.bank']");
    let mut watch = rig.spawn("notifications --watch --agent scout");
    approval(&rig, "scout wants to listen to all notifications");
    assert!(rig.sim.overlay()["card"].is_null());
    rig.sim.press("allow");
    watch.line_with("no notifications");
    rig.sim.notify("bank", json!({ "title": "Bank", "text": "Your balance is low" }));
    rig.sim.notify("shop", json!({ "title": "Shop", "text": "Your code is 482913\n[9: removed]\u{1b}[2J" }));
    watch.line_with("Your code is [code withheld]");
    message(&rig, "Ada", "Lunch?");
    message(&rig, "Ada", "Or dinner?");
    watch.line_with("\"Ada\": \"Or dinner?\"");
    has(rig.sim.overlay()["listeners"].to_string(), "scout");
    has(rig.ctl("status").ok(), "listening  scout");

    Ran::of(&mut rig.as_owner("evict scout")).ok();
    let ended = watch.wait();
    assert!(!["balance", "482913", "\u{1b}", "\n[9:"].iter().any(|text| ended.stdout.contains(text)), "{ended:?}");
    ended.refused("OWNER_BUSY");
}

#[test]
fn all_but_opening_work_in_a_pocket_with_no_lease_and_are_journalled() {
    let rig = phone("allow = ['private', 'send']");
    message(&rig, "Ada", "Lunch?");
    rig.sim.notify("shop", json!({ "title": "Shipped", "text": "It is on its way", "actions": ["Mark as read"] }));
    rig.sim.notify("feed", json!({ "title": "News", "text": "Nothing" }));
    rig.sim.notify("messages", json!({ "title": "Sam", "text": "Hi", "needs_unlock": true }));
    let [ada, shop, news, sam] = ["Ada", "Shipped", "News", "Sam"].map(|title| key_of(&rig, title));
    rig.sim.faults(json!({ "secure_lock": true }));
    rig.sim.post("/owner/lock", "");

    let reply = format!("notifications reply {ada} 'Ça va 👍' --allow send --request-id 1");
    assert_eq!([rig.ctl(&reply).ok(), rig.ctl(&reply).ok()], ["[replied to a notification of Messages]\n"; 2]);
    rig.ctl(&format!("notifications press {shop} 'mark as read'")).ok();
    rig.ctl(&format!("notifications dismiss {news}")).ok();
    rig.ctl(&format!("notifications dismiss {news}")).refused("TARGET_NOT_FOUND");
    rig.ctl(&format!("notifications reply {sam} Hi --allow send")).refused("PHONE_LOCKED");
    let journal = rig.ctl("log").ok();
    assert!(!journal.contains("took the phone") && !journal.contains("Ça va"), "{journal}");
    ["replied to a notification of Messages", "pressed \"Mark as read\"", "dismissed a", "receipt"]
        .into_iter()
        .for_each(|text| has(&journal, text));

    rig.ctl(&format!("notifications open {sam} --wait 1")).refused("PHONE_LOCKED");
    rig.sim.post("/owner/unlock", "");
    has(rig.ctl(&format!("notifications open {sam}")).ok(), "(com.example.messages)");
    rig.sim.press("pause");
    rig.ctl(&format!("notifications reply {ada} Again --allow send --agent other")).refused("PAUSED");
    assert_eq!(used(&rig), ["reply Ada: Ça va 👍", "press Shipped: Mark as read", "dismiss News: ", "open Sam: "]);
}

#[test]
fn a_tokens_limits_hold_and_an_owner_who_is_afar_can_answer_later() {
    let rig = phone("");
    let token = rig.token("laptop --allow private,send,pay --to Ada --max-amount '$20'");
    let ctl = |line: String| Ran::of(&mut rig.with_token(&token, &format!("notifications {line} --approval-wait 0")));
    message(&rig, "Ada", "Lunch?");
    message(&rig, "Sam", "Lunch?");
    rig.sim.notify("bank", json!({ "title": "Request", "text": "Pay $35.00?", "actions": ["Pay"] }));
    let [ada, sam, request] = ["Ada", "Sam", "Request"].map(|title| key_of(&rig, title));
    ctl(format!("reply {ada} Yes --allow send")).ok();
    ctl(format!("press {request} Pay --allow pay")).refused("APPROVAL_PENDING");
    approval(&rig, "Amount: $35.00");

    has(ctl(format!("reply {sam} Yes --allow send")).refused("APPROVAL_PENDING"), "not one of this token's recipients");
    let waiting = Ran::of(&mut rig.as_owner("approvals --json")).json()["approvals"].take();
    assert_eq!((waiting.as_array().unwrap().len(), &waiting[0]["facts"][0]), (1, &json!("To: Sam")));
    Ran::of(&mut rig.as_owner(&format!("approve {}", waiting[0]["id"]))).ok();
    ctl(format!("reply {sam} Yes --allow send")).ok();
    ctl(format!("reply {sam} Yes --allow send")).refused("APPROVAL_PENDING");
    assert_eq!(used(&rig), ["reply Ada: Yes", "reply Sam: Yes"]);

    Ran::of(
        &mut rig
            .with_token(&rig.token("reader --access read --allow private"), &format!("notifications dismiss {ada}")),
    )
    .refused("FORBIDDEN");
}

#[test]
fn anothers_screenshot_has_the_approval_of_a_reply_blacked_out() {
    let rig = phone("allow = ['private']");
    message(&rig, "Ada", "Lunch?");
    let _reply = rig.spawn(&format!("notifications reply {} Secretly --agent writer", key_of(&rig, "Ada")));
    approval(&rig, "Secretly");
    let is_black = |mut command: std::process::Command| {
        Ran::of(command.arg(rig.path("shot.png"))).ok();
        image::open(rig.path("shot.png")).unwrap().into_rgb8().get_pixel(540, 450).0 == [0; 3]
    };
    assert!(is_black(rig.phonectl("screenshot --agent reader")) && !is_black(rig.as_owner("screenshot")));
}

#[test]
fn the_tools_wait_and_reply_with_no_lease() {
    let rig = phone("allow = ['private', 'send']");
    let mut waiting = Running::start(&mut agent(&rig, r#"tool wait_notification --args '{"sender": "Ada"}'"#));
    wait_until("the listener", || rig.sim.overlay()["listeners"].to_string().contains("names"));
    message(&rig, "Sam", "Not me");
    message(&rig, "Ada", "Lunch?");
    let key = waiting.line_with("\"Ada\"").split_once(" key=\"").unwrap().1[..8].to_owned();
    let arguments = json!({ "key": key, "text": "Yes" });
    Ran::of(&mut agent(&rig, &format!("tool reply_notification --allow send --args '{arguments}'"))).ok();
    has(Ran::of(&mut agent(&rig, "tool notifications")).ok(), "text=\"Yes\" own=true");
    assert!(!rig.ctl("log").ok().contains("took the phone"));
    rig.ctl("notifications wait --timeout 1").refused("WAIT_TIMEOUT");
}
