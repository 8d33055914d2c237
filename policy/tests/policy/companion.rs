use phoned_policy::Act;
use phoned_wire::WindowKind;

use crate::screen::{Screen, check};

const SETTINGS: &str = "com.android.settings";

fn answer(forbidden: Option<String>) -> &'static str {
    if forbidden.is_some() { "forbidden" } else { "allowed" }
}

#[test]
fn the_companion_cannot_be_switched_off() {
    let row =
        |inner: &str| format!("TextView 'Apps'\nView click @ 0,500,1000,600\n  TextView 'phoned' 0,500,500,600{inner}");
    let cases = [
        ("forbidden", (SETTINGS, "TextView 'phoned'\nButton @ 'Force stop'".to_owned())),
        ("forbidden", (SETTINGS, "TextView 'phoned'\nButton @ 'Durmaya zorla'".to_owned())),
        ("forbidden", (SETTINGS, "TextView 'phoned'\nView click @\n  TextView 'Notifications'".to_owned())),
        ("forbidden", (SETTINGS, "TextView 'phoned'\nRadioButton check @ 'Don’t allow'".to_owned())),
        ("forbidden", (SETTINGS, "Switch click check @ 'Use phoned'".to_owned())),
        ("forbidden", (SETTINGS, row("\n  Switch check 800,500,1000,600"))),
        ("forbidden", ("com.google.android.packageinstaller", "TextView 'phoned'\nButton @ 'OK'".to_owned())),
        (
            "forbidden",
            ("com.android.systemui", "TextView 'phoned' 0,500,500,600\nButton @ 'Stop' 700,500,1000,600".to_owned()),
        ),
        ("allowed", (SETTINGS, row(""))),
        ("allowed", (SETTINGS, "ImageButton @ ~'Navigate up'\nTextView 'phoned'".to_owned())),
        ("allowed", (SETTINGS, "TextView 'Stop phoned?'\nButton @ 'Cancel'\nButton 'Stop'".to_owned())),
        ("allowed", (SETTINGS, "TextView 'Phone'\nButton @ 'Force stop'".to_owned())),
        ("allowed", ("com.example.notes", "TextView 'I phoned the bank'\nButton @ 'Delete'".to_owned())),
    ];
    check(cases, |(package, views)| answer(Screen::of(package, views).tap().forbidden));
}

#[test]
fn nor_by_keys_swipes_or_links() {
    let screen = Screen::of(SETTINGS, "TextView 'phoned'\nSwitch click check focus @ 'On' 800,500,900,600");
    let from = screen.point();
    let cases = [
        ("forbidden", Act::Enter),
        ("forbidden", Act::Type { field: None }),
        ("forbidden", Act::Swipe { from, to: phoned_wire::Point::new(100, from.y) }),
        ("forbidden", Act::Link("package:app.phoned.companion")),
        ("allowed", Act::Leave),
    ];
    check(cases, |act| answer(screen.judge(*act).forbidden));
}

#[test]
fn its_overlays_are_the_owners() {
    let cases =
        [("forbidden", WindowKind::System), ("forbidden", WindowKind::Other), ("allowed", WindowKind::Application)];
    check(cases, |kind| answer(Screen::window(*kind, "app.phoned.companion", "Button @ 'Resume'").tap().forbidden));
}

#[test]
fn a_key_for_adb_is_the_owners_to_accept() {
    let question = format!("TextView 'The fingerprint is: {}'", ["0A"; 16].join(":"));
    let cases = [
        ("forbidden", ("com.android.systemui", "Button @ 'Zulassen'")),
        ("forbidden", ("com.android.systemui", "CheckBox click check @ 'Always allow from this computer'")),
        ("allowed", ("com.android.systemui", "Button @ 'Cancel'")),
        ("allowed", ("com.example.notes", "Button @ 'Save'")),
    ];
    check(cases, |(package, button)| answer(Screen::of(package, &format!("{question}\n{button}")).tap().forbidden));
}
