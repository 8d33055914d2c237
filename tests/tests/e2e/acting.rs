//! Actions, checked in the simulator's own state and log.

use phoned_tests::*;
use serde_json::json;

fn typed(rig: &Rig, flags: &str, text: &str) -> Ran {
    Ran::of(rig.phonectl(&format!("type {flags} --")).arg(text))
}

#[test]
fn any_text_arrives_exactly_and_without_the_companion_only_ascii_is_tried() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("probe");
        for text in ["#general", "~/notes", "a$a", "100%s", "it's \"so\"", "$(id)", "-d a  b\\n;`x`&", ""] {
            typed(rig, "--into '#name'", text).ok();
            assert_eq!(rig.sim.value("probe", "name"), text);
        }
        for text in ["שלום", "नमस्ते", "👍🏽"] {
            let inputs = rig.sim.inputs().len();
            let ran = typed(rig, "--into '#name'", text);
            if rig.sim.companion.is_empty() {
                ran.refused("COMPANION_REQUIRED");
                assert_eq!(rig.sim.inputs().len(), inputs);
            } else {
                ran.ok();
                assert_eq!(rig.sim.value("probe", "name"), text);
            }
        }
    });
}

#[test]
fn text_is_replaced_appended_and_read_back_on_old_and_new_android() {
    for flags in [&["--api", "30", "--no-companion"][..], &["--no-companion"], &["--api", "30"], &[]] {
        let rig = Rig::start(
            Daemon::new(None).with_file("config.toml", "sign_in_apps = ['com.example.probe']"),
            flags,
            &["--unattended"],
        );
        rig.sim.open("probe");
        rig.ctl("type x").refused("NO_FIELD");
        typed(&rig, "--into '#name' --append", "a long first draft").ok();
        typed(&rig, "--into '#secret'", "hunter").ok();
        assert!(!typed(&rig, "--append", "22").ok().contains("hunter"));
        typed(&rig, "--into '#name' --append", "!").ok();
        assert_eq!(
            [rig.sim.value("probe", "name"), rig.sim.value("probe", "secret")],
            ["a long first draft!", "hunter22"],
            "{flags:?}"
        );
        assert_eq!(typed(&rig, "--json", "new").json()["verified"], true);
        assert_eq!(rig.sim.value("probe", "name"), "new");

        let cut = typed(&rig, "--into '#short'", "abcdefgh");
        assert_eq!(cut.code, Some(7));
        assert!(cut.refused("TEXT_MISMATCH").contains("holds \"abcde\""));
    }
}

#[test]
fn a_field_that_ignores_set_text_gets_the_input_connection() {
    let rig = Rig::unattended();
    rig.sim.open("lab");
    typed(&rig, "--into Stubborn", "né").ok();
    typed(&rig, "--append", "e").ok();
    assert_eq!(rig.sim.value("lab", "stubborn"), "née");
}

#[test]
fn a_tap_follows_its_target_or_is_refused_with_the_reason() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("lab");
        let target = rig.element("Target");
        rig.sim.tap("Move");
        let tapped = rig.ctl(&format!("tap {} --json", target["ref"])).json();
        assert_ne!(tapped["point"], target["center"]);
        assert_eq!(rig.sim.value("lab", "target"), 1);

        let inputs = rig.sim.inputs().len();
        rig.sim.tap("Remove");
        assert!(rig.ctl(&format!("tap {}", target["ref"])).refused("STALE_REF").contains(" is gone"));
        rig.ctl("tap --text Twin").refused("TARGET_AMBIGUOUS");
        rig.ctl("tap --text Nothing").refused("TARGET_NOT_FOUND");
        for point in ["1080 10", "10 2400", "-5 10"] {
            rig.ctl(&format!("tap {point}")).refused("OFF_SCREEN");
        }
        rig.sim.open("probe");
        rig.ctl("tap --text Disabled").refused("TARGET_DISABLED");
        assert_eq!(rig.sim.inputs().len(), inputs);

        rig.sim.open("lab");
        rig.ctl("tap --text Twin --nth 2").ok();
        assert_eq!([rig.sim.value("lab", "twin_left"), rig.sim.value("lab", "twin_right")], [0, 1]);
    });
}

#[test]
fn a_rotation_a_dialog_or_the_lock_between_read_and_tap_refuses_it() {
    Rig::on_both_channels(|rig| {
        rig.ctl("launch Lab").ok();
        type Step<'a> = &'a dyn Fn();
        let interruptions: [(Step, Step, [&str; 2]); 3] = [
            (&|| rig.sim.post("/owner/rotate", ""), &|| rig.sim.post("/owner/rotate", ""), ["rotated", "rotated"]),
            (&|| rig.sim.tap("Dialog"), &|| rig.sim.tap("Cancel"), ["dialog", "dialog"]),
            (
                &|| rig.sim.post("/owner/lock", ""),
                &|| rig.sim.post("/owner/unlock", ""),
                ["PHONE_LOCKED", "PHONE_LOCKED"],
            ),
        ];
        let inputs = rig.sim.inputs().len();
        for (interrupt, undo, reasons) in interruptions {
            let slow = rig.element("Slow");
            interrupt();
            for (target, reason) in
                [slow["ref"].to_string(), format!("{} {}", slow["center"]["x"], slow["center"]["y"])]
                    .iter()
                    .zip(reasons)
            {
                rig.ctl(&format!("tap {target}")).refused(reason);
            }
            undo();
        }
        assert_eq!(rig.sim.inputs().len(), inputs);
    });
}

#[test]
fn the_keyboard_is_avoided_and_hidden_only_when_it_is_up() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("lab");
        assert!(rig.ctl("press hide-keyboard").ok().contains("the keyboard is not up"));
        assert_eq!(rig.sim.inputs(), [json!(null); 0]);

        rig.ctl("tap --role field --nth 1").ok();
        rig.ctl("tap --text 'Half covered'").ok();
        assert_eq!(rig.sim.state()["keyboard"], true);
        rig.ctl("press hide-keyboard").ok();
        rig.ctl("tap --text 'Under keyboard'").ok();
        assert_eq!([rig.sim.value("lab", "half_covered"), rig.sim.value("lab", "under_keyboard")], [1, 1]);
    });
}

#[test]
fn taps_land_under_a_size_override_and_below_the_reported_height() {
    for faults in [json!({ "size_override": "720x1600" }), json!({ "short_display": true })] {
        let rig = Rig::adb_only();
        rig.sim.faults(faults);
        rig.ctl("launch Settings").ok();
        let screen = rig.screen();
        let lowest =
            screen["elements"].as_array().unwrap().iter().rfind(|element| element["role"] == "ROLE_BUTTON").unwrap();
        assert!(lowest["bounds"]["bottom"].as_i64().unwrap() > screen["height"].as_i64().unwrap() - 300);
        let tapped = rig.ctl(&format!("tap {} --json", lowest["ref"])).json();
        let (landed, bounds) = (rig.sim.inputs().last().unwrap()["y"].as_i64(), &tapped["target"]["bounds"]);
        assert!(bounds["top"].as_i64() <= landed && landed < bounds["bottom"].as_i64());
    }
}

#[test]
fn a_slow_button_or_a_dropped_link_gets_one_tap_and_an_honest_outcome() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("lab");
        let tapped = rig.ctl("tap --text Slow --json").json();
        assert_eq!(tapped["changed"], tapped["screen"]["text"].as_str().unwrap().contains("\nDone"));
        rig.ctl("wait Done --timeout 60").ok();
        assert_eq!(rig.sim.value("lab", "slow"), 1);

        rig.sim.faults(json!({ "drop_link_after_input": true }));
        for _ in 0..2 {
            assert_eq!(rig.ctl("tap --text Target --request-id once").code, Some(7));
        }
        assert_eq!(rig.sim.value("lab", "target"), 1);
        rig.ctl("tap --text Move --request-id once").refused("another action");
        rig.ctl("tap --text Target").ok();
    });
}

#[test]
fn a_repeat_sends_nothing_even_after_the_daemon_was_killed() {
    let mut rig = Rig::unattended();
    rig.sim.open("lab");
    rig.ctl("tap --text Target --request-id made").ok();
    rig.ctl("tap --text Nowhere --request-id refused").refused("NOT_FOUND");
    rig.daemon.restart();
    rig.ctl("tap --text Target --request-id made").refused("OUTCOME_UNKNOWN");
    assert_eq!(rig.sim.value("lab", "target"), 1);
    rig.ctl("tap --text Target --request-id refused").ok();
    rig.ctl("unlock").ok();
    rig.ctl("--agent other tap --text Target --request-id made").refused("OUTCOME_UNKNOWN");
    assert_eq!(rig.sim.value("lab", "target"), 2);
}

#[test]
fn nothing_is_sent_under_a_request_id_that_cannot_be_stored() {
    let rig = Rig::unattended();
    rig.sim.open("lab");
    let file = rig.home().state("requests.jsonl");
    std::fs::create_dir(&file).unwrap();
    rig.ctl("tap --text Target --request-id once").refused("nothing was sent");
    assert!(rig.sim.inputs().is_empty());
    std::fs::remove_dir(&file).unwrap();
    rig.ctl("tap --text Target --request-id once").ok();
}

#[test]
fn holds_drags_swipes_and_scrolls_do_what_a_finger_would() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("lab");
        rig.ctl("long-press 'Hold me'").ok();
        rig.ctl("drag 'Drag me' 'Drop here'").ok();
        assert_eq!([rig.sim.value("lab", "held"), rig.sim.value("lab", "dropped")], [1, 1]);
        rig.ctl("swipe 500 900 505 905").refused("take it for a tap");
        rig.ctl("scroll right --until 'Card 12'").ok();

        rig.ctl("launch settings").ok();
        let swiped = rig.ctl("swipe up --json").json();
        assert_eq!(rig.sim.state()["moving"], false);
        assert_eq!((&swiped["changed"], &swiped["screen"]["elements"]), (&json!(true), &rig.screen()["elements"]));
        let found = rig.ctl("scroll --until 'About phone' --json").json();
        assert!(rig.ctl(&format!("tap {}", found["target"]["ref"])).ok().contains("Android version"));
        rig.ctl("press back").ok();
        rig.ctl("scroll --until Nowhere").refused("goes no further");
    });
}

#[test]
fn waits_end_when_something_appears_or_goes_and_time_out_otherwise() {
    Rig::on_both_channels(|rig| {
        rig.sim.open("lab");
        rig.ctl("wait Loaded --timeout 1").refused("WAIT_TIMEOUT");
        rig.sim.tap("Load");
        rig.ctl("wait --role progress --gone --timeout 60").ok();
        assert!(rig.ctl("wait Loaded").ok().contains("\nLoaded"));
    });
}

#[test]
fn apps_and_links_are_data_and_unknown_ones_are_named() {
    Rig::on_both_channels(|rig| {
        let link = "https://example.org/../a?b=$(id);c='d'&e=`f` g";
        Ran::of(rig.phonectl("open").arg(link)).ok();
        assert_eq!(rig.sim.value("browser", "url"), link);
        rig.ctl("open nosuchscheme://x").refused("APP_NOT_FOUND");
        rig.ctl("open example.org").refused("is not a link");
        for app in ["'com.example.lab; input tap 1 1'", "../../etc", "Nonesuch"] {
            rig.ctl(&format!("launch {app}")).refused("APP_NOT_FOUND");
            rig.ctl(&format!("stop {app}")).refused("APP_NOT_FOUND");
        }
        rig.ctl("press bakc").refused("did you mean back?");
        assert_eq!(rig.sim.inputs().len(), 1);

        assert!(rig.ctl("apps feed").ok().starts_with("com.example.feed"));
        rig.ctl("launch com.example.feed").ok();
        rig.ctl("stop Feed").ok();
        assert_ne!(rig.sim.state()["foreground"], "com.example.feed");
        rig.ctl("stop app.phoned.companion").refused("error: ");
    });
}

#[test]
fn a_vendor_that_blocks_input_has_its_developer_option_named() {
    let rig = Rig::adb_only();
    rig.sim.faults(json!({ "inject_blocked": true }));
    assert!(rig.ctl("tap --text Settings").refused("BLOCKED_BY_PHONE").contains("USB debugging (Security settings)"));
}

#[test]
fn a_long_text_over_adb_stops_when_another_app_comes_to_the_front() {
    let rig = Rig::adb_only();
    rig.sim.open("probe");
    let typing = Running::start(rig.phonectl("type --into Name").arg("x".repeat(9000)));
    wait_until("the typing", || rig.sim.inputs().iter().any(|input| input["kind"] == "text"));
    rig.sim.open("com.termux");
    typing.wait().refused("lost focus");
    assert!(rig.sim.inputs().iter().filter(|input| input["package"] == "com.termux").count() <= 1);
}
