//! The owner's rule file.

use phoned_policy::{Act, Rule, Rules, Sight};

use crate::screen::{Screen, check, name};

const FILE: &str = r#"version = 1

[[entry]]
rule = "pay"
reason = "points are money"
apps = ["com.example.shop"]
labels = ["redeem *"]
except = ["redeem later", "pay now"]
ids = ["spend points"]
matches = ["Redeem 500 points", "id:btnSpendPoints"]
does_not_match = ["Redeemed"]"#;

#[test]
fn entries_add_to_the_built_in_rules_in_their_apps() {
    let rules = Rules::with_owner_rules(FILE).unwrap();
    let cases = [
        ("pay", ("com.example.shop", "Button @ 'REDEEM now'")),
        ("pay", ("com.example.shop", "ImageButton @ #shop:id/spend_points")),
        ("pay", ("com.example.shop", "Button @ 'Pay now'")),
        ("pay", ("com.example.shop", "TextView 'Redeem 5 points?'\nButton 'Cancel'\nButton @ 'OK'")),
        ("none", ("com.example.shop", "Button @ 'Redeem later'")),
        ("none", ("com.example.game", "Button @ 'Redeem now'")),
    ];
    check(cases, |(package, views)| {
        let screen = Screen::of(package, views);
        name(rules.judge(&screen.outline, Act::Tap(screen.point()), Sight::Full).rule)
    });
}

#[test]
fn a_file_from_windows_loads() {
    assert!(Rules::with_owner_rules(&format!("\u{feff}{}", FILE.replace('\n', "\r\n"))).is_ok());
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let cases = [
        ("version = 1", "", "line 1: the file must begin with `version = 1`"),
        ("version = 1", "version = 2\nfuture = true", "line 1: this phoned reads version 1, not 2"),
        ("[[entry]]", "[[entries]]", "line 3: there is no key `entries`; did you mean `entry`?"),
        ("\"pay\"\n", "\"pya\"\n", "line 4: there is no rule `pya`; did you mean `pay`?"),
        ("labels", "lables", "line 7: there is no key `lables`; did you mean `labels`?"),
        ("reason = \"points are money\"", "", "line 3: this entry needs a `reason`"),
        ("rule = \"pay\"", "cue = \"harmless\"", "line 4: cues are built in"),
        ("com.example.shop", "Shop", "line 6: \"Shop\" is not a package name"),
        ("redeem *", "(redeem *", "line 7: bad pattern \"(redeem *\": a `(` is never closed"),
        ("[\"redeem *\"]", "\"redeem *\"", "line 7: invalid type: string \"redeem *\", expected a list"),
        ("Redeem 500", "Spend 500", "line 10: \"Spend 500 points\" is listed in `matches`"),
        ("Redeemed", "Redeem it", "line 11: \"Redeem it\" is listed in `does_not_match`"),
        ("money\"", "money", "line 5: "),
    ];
    for (right, wrong, expected) in cases {
        let error = Rules::with_owner_rules(&FILE.replace(right, wrong)).err().unwrap().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn the_example_in_the_manual_loads() {
    let example =
        include_str!("../../../docs/rules.md").split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(Rules::with_owner_rules(example).err(), None);
}

#[test]
fn rules_are_read_back_from_their_names() {
    assert!(Rule::ALL.into_iter().all(|rule| rule.name().parse() == Ok(rule)));
}
