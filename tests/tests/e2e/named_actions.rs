//! A view's own actions, and links inside a text.

use phoned_tests::*;
use serde_json::json;

use crate::approvals::{answered, approval};

#[test]
fn an_action_is_judged_by_its_name_and_its_approval_is_for_that_row() {
    let rig = Rig::attended();
    rig.sim.show("controls", "inbox");
    let (ran, asked) = answered(&rig, "action Lunch delete", "deny");
    assert!(asked.contains("choose Delete") && asked.contains("For: Lunch with Grace"), "{asked}");
    ran.refused("delete rule");

    // Another mail takes the row's place, and its words, while the owner thinks.
    let deleting = rig.spawn("action Lunch Delete");
    approval(&rig);
    rig.sim.set("controls", "mails", json!(["Invoice from Ada", "Lunch with Sam"]));
    rig.sim.press("allow");
    deleting.wait().refused("changed after the owner approved");
    assert!(rig.sim.inputs().is_empty());

    answered(&rig, "action Lunch Delete", "allow").0.ok();
    assert_eq!(rig.sim.value("controls", "deleted"), json!(["Lunch with Sam"]));
    assert!(answered(&rig, "action Invoice Archive --effect delete", "deny").1.contains("For: Invoice from Ada"));
}

#[test]
fn an_action_is_done_once_and_an_unknown_one_lists_those_offered() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "inbox");
        if rig.sim.companion.is_empty() {
            rig.ctl("action Invoice Archive").refused("COMPANION_REQUIRED");
            return assert!(rig.sim.inputs().is_empty());
        }
        rig.ctl("action Invoice Snooze").refused("it has \"Archive\", \"Delete\", \"Expand\"");
        rig.ctl("action Inbox Archive").refused("has no actions");
        let line = format!("action {} archive", rig.element("Invoice from Ada")["ref"]);
        for _ in 0..2 {
            assert!(rig.ctl(&format!("{line} --request-id one")).ok().contains("chose \"Archive\""));
        }
        rig.ctl(&line).refused("STALE_REF");
        assert_eq!(rig.sim.value("controls", "archived"), json!(["Invoice from Ada"]));
    });
}

#[test]
fn a_row_with_a_masked_secret_takes_its_action_and_a_covered_one_does_not() {
    let rig = Rig::unattended();
    Ran::with_input(&mut rig.as_owner("secret set word"), "swordfish\n").ok();
    rig.sim.show("controls", "inbox");
    rig.sim.set("controls", "mails", json!(["Your swordfish order", "Photos from Sam"]));
    assert!(!rig.ctl("action order Expand").ok().contains("swordfish"));
    assert_eq!(rig.sim.value("controls", "expanded"), "Your swordfish order");

    let [_, top, _, bottom] = crate::gestures::bounds(&rig, "Photos from Sam");
    rig.sim.faults(json!({ "picture_in_picture": "com.example.feed", "small_window_bounds": [0, top, 1080, bottom] }));
    rig.ctl("action Photos Archive").refused("TARGET_COVERED");
    assert_eq!(rig.sim.inputs().len(), 1);
}

#[test]
fn a_link_is_judged_as_a_button_and_the_checkbox_around_one_is_tapped_beside_it() {
    let rig = Rig::unattended();
    rig.sim.show("controls", "links");
    rig.ctl("tap 'Delete my account'").refused("account rule");
    let counts = || ["agreed", "privacy", "account_deleted"].map(|key| rig.sim.value("controls", key));
    rig.ctl("set '#agree' on").ok();
    assert_eq!(counts(), [json!(true), json!(0), json!(0)]);
    rig.ctl("tap '#agree'").ok();
    rig.ctl("tap 'Privacy notice'").ok();
    assert_eq!(counts(), [json!(false), json!(1), json!(0)]);
}
