//! What asks, as a user meets it: a purchase, a dialog that is not known, a declared effect, a file of the owner's.

use phoned_tests::*;
use serde_json::json;

use crate::approvals::{answered, approval};

#[test]
fn an_ordinary_purchase_asks_once_with_true_facts_and_its_target_marked() {
    let rig = Rig::attended();
    rig.sim.set("shop", "signed_in", true);
    for line in ["launch Shop", "tap Kettle", "tap 'Add to cart'", "tap --exact --text Cart", "tap Checkout"] {
        rig.ctl(line).ok();
    }
    let tap = rig.spawn("tap 'Pay now'");
    let asked = approval(&rig);
    assert!(
        asked.contains("Amount: $24.00") && asked.contains("For: Kettle $24.00") && !asked.contains("To:"),
        "{asked}"
    );
    let bounds = &rig.element("Pay now")["bounds"];
    let target = ["left", "top", "right", "bottom"].map(|side| bounds[side].as_i64().unwrap_or(0));
    assert_eq!(rig.sim.overlay()["approval"]["target"], json!(target));
    assert!(!rig.sim.overlay()["mark"].is_null());
    rig.sim.press("allow");
    tap.wait().ok();
    assert_eq!((rig.sim.value("shop", "paid"), &rig.sim.overlay()["approvals_shown"]), (json!(1), &json!(1)));
}

#[test]
fn the_owner_allows_a_control_for_good_and_takes_that_back() {
    let rig = Rig::attended();
    let owner = |line: &str| Ran::of(&mut rig.as_owner(line)).ok();
    rig.ctl("launch Lab").ok();
    rig.ctl("tap Dialog").ok();
    answered(&rig, "tap OK", "allow-always").0.ok();
    rig.ctl("tap Dialog").ok();
    rig.ctl("tap OK").ok();
    assert!(owner("allowed list").starts_with(r#"1  com.example.lab  "OK" under "Go ahead? This is a dialog""#));
    owner("allowed withdraw 1");
    rig.ctl("tap Dialog").ok();
    answered(&rig, "tap OK", "deny").0.refused("the unsure rule");
    assert_eq!(rig.sim.value("lab", "ok"), 2);
}

#[test]
fn a_declared_effect_needs_its_rule_and_is_never_ignored() {
    let rig = Rig::start(Daemon::new(None), &[], &["--unattended", "--allow", "pay"]);
    rig.sim.open("probe");
    for action in ["tap Count", "long-press Count", "swipe left", "type --into Name x", "press tab", "open geo:1,1"] {
        assert!(rig.ctl(&format!("{action} --effect pay")).refused("POLICY_DENIED").contains("its effect is pay"));
    }
    rig.ctl("shell --effect pay input tap 1 1").refused("takes no --effect");
    assert_eq!(rig.sim.value("probe", "count"), 0);
    rig.ctl("tap Count --effect pay --allow pay").ok();
    assert_eq!(rig.sim.value("probe", "count"), 1);
}
