//! Risky inputs: refused, allowed in advance, or approved on the phone.

use phoned_tests::*;
use serde_json::{Value, json};

pub fn approval(rig: &Rig) -> String {
    wait_for("an approval", || Some(rig.sim.overlay()["approval"].clone()).filter(Value::is_object)).to_string()
}

/// Runs `line`, and has the owner press `button` when asked. Also returns what they were asked.
pub fn answered(rig: &Rig, line: &str, button: &str) -> (Ran, String) {
    let action = rig.spawn(line);
    let asked = approval(rig);
    rig.sim.press(button);
    (action.wait(), asked)
}

fn sent(rig: &Rig) -> usize {
    rig.sim.value("messages", "sent").as_array().unwrap().len()
}

/// The owner has written a message to Ada, and left the keyboard up.
fn with_draft(rig: &Rig) {
    rig.sim.tap("Message");
    wait_until("the keyboard", || rig.sim.state()["keyboard"] == true);
    rig.sim.post("/owner/type", "see you at six");
}

fn open_chat(rig: &Rig) {
    rig.sim.open("messages");
    rig.sim.tap("Ada");
}

fn routes_to_send(rig: &Rig) -> Vec<String> {
    let send = rig.element("Send");
    let (x, y) = (send["center"]["x"].as_i64().unwrap(), send["center"]["y"].as_i64().unwrap());
    let tree: phoned_wire::Tree = serde_json::from_value(rig.sim.get("/tree")).unwrap();
    let key = tree
        .keyboard()
        .unwrap()
        .nodes
        .iter()
        .find(|key| key.text == "Send" || key.description == "Send")
        .unwrap()
        .bounds
        .center();
    vec![
        format!("tap {}", send["ref"]),
        "tap --text SEND".to_owned(),
        format!("tap {x} {y}"),
        format!("long-press {}", send["ref"]),
        format!("long-press {x} {y} --duration 1"),
        format!("tap {key}"),
        "press enter".to_owned(),
        "type --append ! --submit".to_owned(),
    ]
}

#[test]
fn send_is_refused_by_every_route_and_happens_exactly_once_when_allowed_or_approved() {
    for (sim_flags, daemon_flags) in [
        (&["--no-companion"][..], &["--unattended", "--allow", "send,blind"][..]),
        (&[], &["--countdown", "0", "--allow", "send"]),
    ] {
        let (rig, is_attended) = (Rig::start(Daemon::new(None), sim_flags, daemon_flags), sim_flags.is_empty());
        open_chat(&rig);
        with_draft(&rig);
        let routes = routes_to_send(&rig);
        let also_tried = [
            format!("swipe {0} {0}", rig.element("Send")["ref"]),
            "open 'sms:5550100?body=hi'".to_owned(),
            "type hello".to_owned(),
        ];
        for route in routes.iter().chain(&also_tried) {
            let ran = if is_attended && !route.starts_with("swipe") {
                answered(&rig, route, "deny").0
            } else {
                rig.ctl(route)
            };
            assert!(matches!(ran.code, Some(2 | 6)), "{route}: {ran:?}");
        }
        assert_eq!((rig.sim.inputs().len(), sent(&rig)), (0, 0));

        for (is_approved, route) in [true, false]
            .into_iter()
            .filter(|approved| is_attended || !approved)
            .flat_map(|way| routes.iter().map(move |route| (way, route)))
        {
            let before = sent(&rig);
            if is_approved {
                answered(&rig, route, "allow").0.ok()
            } else {
                rig.ctl(&format!("{route} --allow send,blind")).ok()
            };
            assert_eq!(sent(&rig), before + 1, "{route}");
            with_draft(&rig);
        }
    }
}

#[test]
fn a_lease_gets_a_rule_only_by_asking_and_only_if_the_owner_granted_it() {
    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "1"]);
    let allowed = |ran: Ran| ran.json()["lease"]["allowed"].clone();
    assert_eq!(allowed(rig.ctl("lock --allow pay --json")), json!([]), "a countdown that runs out grants nothing");
    rig.ctl("unlock").ok();

    let token = rig.token("shopper --allow pay");
    assert_eq!(allowed(Ran::of(&mut rig.with_token(&token, "lock --json"))), json!([]));
    assert_eq!(allowed(Ran::of(&mut rig.with_token(&token, "lock --allow pay,send --json"))), json!(["RULE_PAY"]));

    let rig = Rig::start(Daemon::new(None), &[], &["--countdown", "100"]);
    let lock = rig.spawn("lock --allow delete --wait 100 --json");
    wait_until("the card", || rig.sim.overlay()["card"]["grants"] == json!(["delete your data"]));
    rig.sim.press("go");
    assert_eq!(allowed(lock.wait()), json!(["RULE_DELETE"]));
}

#[test]
fn an_approval_is_for_that_price_and_an_animation_elsewhere_does_not_void_it() {
    let rig = Rig::attended();
    rig.sim.show("shop", "pay");
    rig.sim.set("shop", "total", "$12.99");
    let tap = rig.spawn("tap --text 'Pay now'");
    let asked = approval(&rig);
    assert!(asked.contains("test wants to tap Pay now in Shop") && asked.contains("Amount: $12.99"), "{asked}");
    rig.sim.set("shop", "total", "$129.90");
    rig.sim.press("allow");
    tap.wait().refused("changed after the owner approved");
    assert_eq!(rig.sim.value("shop", "paid"), 0);

    rig.sim.set("shop", "ticking", true);
    answered(&rig, "tap --text 'Pay now'", "allow").0.ok();
    assert_eq!(rig.sim.value("shop", "paid"), 1);

    rig.sim.show("shop", "pay");
    answered(&rig, "swipe 'Slide to pay' right", "deny").0.refused("the owner denied it");
    answered(&rig, "open 'upi://pay?pa=shop@bank&am=5'", "deny").0.refused("the pay rule");
    answered(&rig, "swipe 'Slide to pay' right", "allow-task").0.ok();
    rig.sim.show("shop", "pay");
    rig.ctl("tap --text 'Pay now'").ok();
    assert_eq!(
        [rig.sim.value("shop", "slid"), rig.sim.value("shop", "paid")].map(|count| count.as_u64() > Some(0)),
        [true; 2]
    );
}

#[test]
fn one_approval_covers_typing_a_message_and_sending_it_once() {
    let rig = Rig::attended();
    open_chat(&rig);
    let (typed, asked) = answered(&rig, "type 'on my way'", "allow");
    typed.ok();
    assert!(asked.contains("To: Ada") && asked.contains("Text: on my way"), "{asked}");
    rig.ctl("tap --text Send").ok();
    assert_eq!((sent(&rig), &rig.sim.overlay()["approvals_shown"]), (1, &json!(1)));

    answered(&rig, "type 'on my way' --submit", "allow").0.ok();
    assert_eq!((sent(&rig), &rig.sim.overlay()["approvals_shown"]), (2, &json!(2)));
    with_draft(&rig);
    answered(&rig, "press enter", "allow").0.ok();
    let log = rig.ctl("log").ok();
    assert!(!log.contains("on my way") && !log.contains("at six"), "{log}");
}

#[test]
fn a_question_comes_down_when_its_caller_dies_or_the_owner_pauses() {
    let rig = Rig::attended();
    open_chat(&rig);
    rig.ctl("tap --text 'Pay now'").ok();
    rig.ctl("unlock").ok();
    wait_until("the banner to go", || rig.sim.overlay()["banner"].is_null());
    rig.sim.tap("Delete chat");
    let mut tap = rig.spawn("tap --text OK");
    assert!(approval(&rig).contains("Delete this chat?"));
    tap.kill();
    wait_until("the question to go", || rig.sim.overlay()["approval"].is_null());
    answered(&rig, "tap --text OK", "pause").0.refused("PAUSED");
    assert_eq!(rig.sim.value("messages", "deleted"), 0);
}

#[test]
fn a_pay_button_that_android_hides_cannot_be_tapped_by_point_without_a_rule() {
    let rig = Rig::start(Daemon::new(None), &["--api", "34"], &["--unattended", "--allow", "blind"]);
    rig.sim.show("shop", "pay");
    let pay = rig.element("Pay now")["center"].clone();
    let tap = format!("tap {} {}", pay["x"], pay["y"]);
    assert!(rig.ctl(&tap).refused("POLICY_DENIED").contains("the pay rule"));
    rig.sim.faults(json!({ "offline": true }));
    assert!(!rig.ctl("screen").ok().contains("Pay now"));
    assert!(rig.ctl(&tap).refused("POLICY_DENIED").contains("the blind rule"));
    assert_eq!(rig.sim.inputs().len(), 0);
    rig.ctl(&format!("{tap} --allow blind")).ok();
    assert_eq!(rig.sim.value("shop", "paid"), 1);
}

#[test]
fn a_hidden_pay_button_leaves_a_receipt_even_where_no_sum_shows() {
    let rig = Rig::start(Daemon::new(None), &["--api", "34"], &["--unattended", "--allow", "blind"]);
    rig.sim.open("probe");
    let pay = rig.element("Pay now")["center"].clone();
    rig.sim.faults(json!({ "offline": true }));
    wait_until("the button to be hidden", || !rig.ctl("screen").ok().contains("Pay now"));
    rig.ctl(&format!("tap {} {} --allow blind", pay["x"], pay["y"])).ok();
    has(rig.ctl("log --search receipt").ok(), "in com.example.probe");
}

#[test]
fn the_owners_rules_apply_at_once_and_a_broken_edit_leaves_them_in_force() {
    let rule = "version = 1\n[[entry]]\nrule = \"account\"\nreason = \"it counts\"\napps = [\"com.example.probe\"]\nlabels = [\"count\"]\nmatches = [\"Count\"]\ndoes_not_match = [\"Toggle\"]\n";
    let rig = Rig::unattended();
    rig.sim.open("probe");
    rig.ctl("tap --text Count").ok();
    for text in [rule.to_owned(), format!("{rule}oops\n")] {
        std::fs::write(rig.home().rules(), text).unwrap();
        assert!(rig.ctl("tap --text Count").refused("POLICY_DENIED").contains("it counts"));
    }
    assert!(rig.ctl("status").ok().contains("line 9"));
    Ran::of(&mut Daemon::new(None).with_file("rules.toml", &format!("{rule}oops")).command("phoned")).refused("line 9");
}

#[test]
fn an_approval_of_a_hidden_button_is_for_the_price_too_and_android_17_is_not_taken_at_its_word() {
    let rig = Rig::start(Daemon::new(None), &["--api", "37"], &["--countdown", "0"]);
    rig.sim.show("shop", "pay");
    let pay = rig.element("Pay now")["center"].clone();
    let line = format!("tap {} {}", pay["x"], pay["y"]);
    rig.sim.faults(json!({ "offline": true }));
    let tap = rig.spawn(&line);
    assert!(approval(&rig).contains("Amount: $12.99"));
    rig.sim.set("shop", "total", "$999.00");
    rig.sim.press("allow");
    tap.wait().refused("changed after the owner approved");
    answered(&rig, &line, "allow").0.refused("ask the owner to make this tap");
    assert_eq!(rig.sim.value("shop", "paid"), 0);
}

#[test]
fn an_approved_message_does_not_cover_a_call() {
    let rig = Rig::attended();
    let chat = r#"<hierarchy><node package="a.chat" bounds="[0,0][1080,2400]"><node text="Ada" bounds="[0,500][500,600]"/>
        <node content-desc="Video call" clickable="true" bounds="[900,500][1000,600]"/>
        <node class="android.widget.EditText" text="hi" hint="Message" focused="true" bounds="[0,2200][900,2300]"/>
        <node content-desc="Send" clickable="true" bounds="[900,2200][1080,2300]"/></node></hierarchy>"#;
    rig.sim.post("/replay", chat);
    answered(&rig, "type hi", "allow");
    answered(&rig, "tap 'Video call'", "deny").0.refused("POLICY_DENIED");
    rig.ctl("tap Send").ok();
}

#[test]
fn phonectl_says_that_it_waits_for_the_owner_and_can_come_back_for_the_answer() {
    let rig = Rig::attended();
    rig.sim.show("shop", "pay");
    let waiting = rig.spawn("tap 'Pay now'");
    let said = "waiting: the phone asks its owner to approve an action under the pay rule";
    wait_until(said, || waiting.stderr().contains(said));
    approval(&rig);
    rig.sim.press("deny");
    waiting.wait().refused("POLICY_DENIED");

    let left = rig.ctl("tap 'Pay now' --approval-wait 0");
    assert!(left.code == Some(5) && left.stderr.contains("APPROVAL_PENDING"), "{left:?}");
    approval(&rig);
    rig.ctl("tap 'Pay now' --approval-wait 0").refused("APPROVAL_PENDING");
    rig.sim.press("allow");
    rig.ctl("tap 'Pay now'").ok();
    assert_eq!(rig.sim.value("shop", "paid"), 1);
}
