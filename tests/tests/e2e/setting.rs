//! Switches, sliders, pickers and drop-downs.

use phoned_tests::*;
use serde_json::{Value, json};

use crate::approvals::answered;

fn value(rig: &Rig, key: &str) -> Value {
    rig.sim.value("controls", key)
}

/// Whether it was verified, and what was read back.
fn set(rig: &Rig, words: &str) -> Value {
    let reply = rig.ctl(&format!("set {words} --json")).json();
    json!([reply["verified"], reply["value"]])
}

#[test]
fn setting_a_slider_that_pays_needs_pay_and_pays_once() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "pay");
        for wanted in ["max", "100%", "50%"] {
            assert!(rig.ctl(&format!("set 'Slide to pay' {wanted}")).refused("POLICY_DENIED").contains("pay rule"));
        }
        assert!(rig.sim.inputs().is_empty());
    });
    let rig = Rig::attended();
    rig.sim.show("controls", "pay");
    let (ran, asked) = answered(&rig, "set 'Slide to pay' max", "allow");
    assert!(asked.contains("Amount: $12.99") && ran.ok().contains("it is back at 0"), "{asked}");
    assert_eq!((value(&rig, "paid"), rig.sim.inputs().len()), (json!(1), 1));

    // Nor is a finger that an approval let through sent again, to correct it.
    rig.sim.show("controls", "sliders");
    answered(&rig, "set Brightness 77 --effect pay", "allow").0.ok();
    assert_eq!(rig.sim.inputs().len(), 2);
}

#[test]
fn a_drop_downs_option_is_judged_by_its_own_name() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "pickers");
        let refusal = rig.ctl("set Country 'Delete account'").refused("POLICY_DENIED");
        assert!(refusal.contains("account rule") && refusal.contains("closed again"), "{refusal}");
        assert_eq!([value(rig, "account_deleted"), value(rig, "country")], [json!(0), json!("Canada")]);
        assert!(rig.ctl("screen").ok().contains("Pickers"));
    });
    let rig = Rig::attended();
    rig.sim.show("controls", "pickers");
    let (ran, asked) = answered(&rig, "set Country 'delete account'", "allow");
    assert!(ran.code == Some(0) && asked.contains("tap Delete account"), "{ran:?} {asked}");
    assert_eq!(value(&rig, "account_deleted"), 1);
    let taps = rig.sim.inputs().iter().filter(|input| input["kind"] == "tap").count();
    assert_eq!(taps, 2, "the approval did not open the list again");
    rig.sim.set("controls", "country", "Peru");
    assert!(answered(&rig, "set Country Spain --effect pay", "allow").1.contains("tap Spain"));
}

#[test]
fn a_switch_that_is_already_so_is_left_alone() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "sliders");
        for (words, read, inputs) in [
            ("Sync off", "off", 0),
            ("Newsletter yes", "on", 0),
            ("Sync ON", "on", 1),
            ("Sync true", "on", 1),
            ("--id newsletter no", "off", 2),
        ] {
            assert_eq!((set(rig, words), rig.sim.inputs().len()), (json!([true, read]), inputs), "{words}");
        }
        assert_eq!([value(rig, "sync"), value(rig, "newsletter")], [true, false]);
        rig.ctl("set Sync 40%").refused("give on or off");
        rig.ctl("set Sliders on").refused("is no switch");
        rig.sim.open("settings");
        assert_eq!(set(rig, "Bluetooth on"), json!([true, "on"]));
    });
}

#[test]
fn a_slider_takes_any_value_and_says_where_it_stopped() {
    for faults in [json!({}), json!({ "right_to_left": true, "gesture_navigation": true })] {
        let rig = Rig::unattended();
        rig.sim.faults(faults);
        rig.sim.show("controls", "sliders");
        rig.ctl("set Volume 16").refused("goes from 0 to 15");
        rig.ctl("set Volume 101%").refused("INVALID_ARGUMENT");
        rig.ctl("set Volume NaN").refused("INVALID_ARGUMENT");
        assert_eq!((set(&rig, "Volume 5"), rig.sim.inputs().len()), (json!([true, "5"]), 0));
        for (key, wanted, read) in [
            ("volume", "11", 11.0),
            ("volume", "40%", 6.0),
            ("volume", "max", 15.0),
            ("balance", "-0.25", -0.25),
            ("brightness", "200", 200.0),
            ("brightness", "201", 201.0),
            ("brightness", "max", 255.0),
            ("brightness", "min", 0.0),
            ("brightness", "3", 3.0),
        ] {
            assert_eq!(set(&rig, &format!("{key} {wanted}")), json!([true, read.to_string()]), "{key} {wanted}");
            assert_eq!(value(&rig, key).as_f64(), Some(read));
        }
        // An app that saves only when the finger lifts has the value too.
        assert_eq!((set(&rig, "Volume 9"), value(&rig, "released_at")), (json!([true, "9"]), json!(9.0)));
        assert!(rig.ctl("set Tip 21").ok().contains("it stopped at 20"));
        assert!(rig.ctl("set Tip 21").ok().contains("it stopped at 20"));
    }
}

#[test]
fn with_only_a_dump_a_slider_takes_a_percentage_and_is_not_read_back() {
    let rig = Rig::adb_only();
    rig.sim.show("controls", "sliders");
    rig.ctl("set Volume 7").refused("COMPANION_REQUIRED");
    assert!(rig.sim.inputs().is_empty());
    for (wanted, least, most) in [("max", 255, 255), ("min", 0, 0), ("40%", 100, 104), ("50%", 125, 130)] {
        assert!(rig.ctl(&format!("set Brightness {wanted}")).ok().contains("could not read it back"));
        assert!((least..=most).contains(&value(&rig, "brightness").as_i64().unwrap()), "{wanted}");
    }
    assert_eq!(set(&rig, "Volume max"), json!([false, ""]));
}

#[test]
fn a_picker_turns_the_shorter_way_and_looks_both_ways_for_a_name() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "pickers");
        assert_eq!((set(rig, "Minute 58"), rig.sim.inputs().len()), (json!([true, "58"]), 0));
        assert_eq!((&set(rig, "Minute 02")[0], rig.sim.inputs().len()), (&json!(true), 4));
        assert_eq!(value(rig, "minute"), 2);
        rig.ctl("set Minute 9000").refused("VALUE_MISMATCH");
        assert_eq!(rig.sim.inputs().len(), 4);
        rig.sim.set("controls", "month", "November");
        assert_eq!(set(rig, "Month september"), json!([true, "September"]));
        assert_eq!(value(rig, "month"), "September");
        has(rig.ctl("set Month Jan").refused("VALUE_MISMATCH"), "turned back");
        assert_eq!(value(rig, "month"), "September");
    });
}

#[test]
fn a_drop_down_scrolls_to_its_option_or_lists_those_that_it_has() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "pickers");
        assert_eq!((set(rig, "Country canada"), rig.sim.inputs().len()), (json!([true, "Canada"]), 0));
        for country in ["Thailand", "Argentina"] {
            assert_eq!(
                (set(rig, &format!("Country {country}")), value(rig, "country")),
                (json!([true, country]), json!(country))
            );
        }
        let refusal = rig.ctl("set Country Atlantis").refused("TARGET_NOT_FOUND");
        assert!(
            ["closed again", "\"Argentina\", \"Brazil\"", "\"Thailand\""].iter().all(|it| refusal.contains(it)),
            "{refusal}"
        );
        assert!(rig.ctl("screen").ok().contains("Pickers") && value(rig, "country") == "Argentina");
    });
}

#[test]
fn a_slider_that_springs_back_is_moved_only_once() {
    let rig = Rig::unattended();
    rig.sim.show("controls", "snooze");
    rig.ctl("set Snooze 50").refused("springs back");
    assert_eq!((value(&rig, "snoozed"), rig.sim.inputs().len()), (json!(0), 1));
    assert_eq!(rig.ctl("set Snooze max").code, Some(7));
    assert_eq!(value(&rig, "snoozed"), 1);
}
