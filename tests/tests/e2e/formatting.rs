//! Typing into fields that reshape their text.

use phoned_tests::*;

#[test]
fn a_field_may_add_separators_or_capitals() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "fields");
        for (field, text, held) in [
            ("'Member number'", "1234567890123456", "1234 5678 9012 3456"),
            ("Phone", "555-010-4477", "(555) 010-4477"),
            ("Plate", "xy12zq", "XY12ZQ"),
            ("Quantity", "1250", "1,250"),
            ("Quantity --append", "0", "12,500"),
        ] {
            let typed = rig.ctl(&format!("type --into {field} --submit {text} --json")).json();
            let summary = typed["summary"].as_str().unwrap();
            assert!(typed["verified"] == true && summary.contains(&format!("holds \"{held}\"")), "{typed}");
            assert!(!rig.ctl("log").ok().contains(held));
        }
        assert_eq!(rig.sim.value("controls", "entered"), 5);
    });
}

#[test]
fn a_field_may_not_lose_or_change_characters() {
    let rig = Rig::unattended();
    rig.sim.show("controls", "fields");
    for (field, text) in [("Quantity", "12.50"), ("Handle", "12.50"), ("Handle", "-5"), ("Phone", "55501044779")] {
        rig.ctl(&format!("type --into {field} --submit -- {text}")).refused("TEXT_MISMATCH");
    }
    assert_eq!(rig.sim.value("controls", "entered"), 0);
}

#[test]
fn a_code_is_spread_over_boxes() {
    Rig::on_both_channels(|rig| {
        rig.sim.show("controls", "boxes");
        let keys = Vec::from_iter((1..=6).map(|place| format!("digit{place}")));
        for (spreads, code) in [(true, "482913"), (false, "750266")] {
            rig.sim.set("controls", "spreads", spreads);
            let said = rig.ctl(&format!("type --into '#digit1' --submit {code}")).ok();
            let held: String =
                keys.iter().map(|key| rig.sim.value("controls", key).as_str().unwrap().to_owned()).collect();
            assert!(held == code && said.contains(&format!("hold \"{code}\"")), "{held}: {said}");
            keys.iter().for_each(|key| rig.sim.set("controls", key, ""));
        }
        rig.ctl("type --into '#digit1' --submit 1234567").refused("TEXT_MISMATCH");
        assert_eq!(rig.sim.value("controls", "entered"), 2);
    });
}
