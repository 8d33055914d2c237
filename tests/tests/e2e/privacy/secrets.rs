//! Secrets that agents type by name and cannot read.

use phoned_tests::*;

use super::*;

#[test]
fn a_secret_is_typed_by_name_and_masked_everywhere_after() {
    const SECRET: &str = "correct-horse-battery";
    Rig::on_both_channels(|rig| {
        Ran::with_input(&mut rig.phonectl("secret set word"), SECRET).refused("only the owner");
        Ran::with_input(&mut rig.as_owner("secret set word --app com.example.probe"), &format!("{SECRET}\r\n")).ok();
        rig.sim.open("probe");
        let mut watcher = rig.spawn("watch --json");
        watcher.line_with("snapshot");
        rig.ctl("type --into '#name' '{{secret:none}}'").refused("there is no secret none");

        let typed = rig.ctl("type --into '#name' 'pw {{secret:word}}' --json").json();
        assert_eq!((&typed["verified"], rig.sim.value("probe", "name")), (&json!(true), json!(format!("pw {SECRET}"))));
        assert_eq!(rig.element("Name")["value"], "pw {{secret:word}}");
        assert!(is_blacked_out(rig, center(&rig.element("Name"))));
        rig.ctl("find horse").refused("nothing matches");
        watcher.line_with("{{secret:word}}");
        let seen = [
            typed.to_string(),
            rig.ctl("press backspace").ok(),
            watcher.stdout(),
            rig.ctl("log").ok(),
            rig.ctl("secret list").ok(),
        ];
        let cut = rig.ctl("type --into '#short' '{{secret:word}}'").refused("TEXT_MISMATCH");
        watcher.line_with("part of a secret");
        rig.sim.set("probe", "name", &SECRET[1..]);
        assert!(!(rig.ctl("screen").ok() + &watcher.stdout()).contains("orre"));
        if rig.sim.companion.is_empty() {
            rig.sim.faults(json!({ "never_idle": true }));
            rig.ctl("screenshot").refused("cannot be blacked out");
            rig.sim.faults(json!({ "never_idle": false }));
        }
        rig.ctl("type --into '#name' plain").ok();
        assert!(
            seen.iter().chain([&cut, &rig.ctl("screen").ok()]).all(|text| !text.contains("corre")),
            "{seen:?} {cut}"
        );
    });
}

#[test]
fn the_code_for_pairing_adb_is_masked() {
    let rig = Rig::unattended();
    let code = r#"<node resource-id="com.android.settings:id/pairing_code" text="482913" bounds="[0,900][900,999]"/>"#;
    let dump = format!(
        r#"<hierarchy><node package="com.android.settings" bounds="[0,0][1080,2400]">{code}</node></hierarchy>"#
    );
    rig.sim.post("/replay", dump);
    let shown = rig.ctl("screen --json").ok();
    assert!(shown.contains("adb-pairing-code") && !shown.contains("482913"), "{shown}");
}

#[test]
fn a_secret_is_masked_however_a_screen_spaces_it_also_after_a_restart() {
    let mut rig = Rig::unattended();
    set_secret(&rig, "card", "4111222233334444");
    rig.daemon.restart();
    let (one_view, four_views) = (["Card 4111 2222 3333 4444"], ["4111", "2222", "3333", "4444"]);
    for texts in [&one_view[..], &["4111-2222-3333-4444"], &["4111\u{a0}222233\u{a0}334444"], &four_views] {
        rig.sim.post("/replay", page("com.example.shop", texts));
        let shown = rig.screen()["text"].to_string();
        assert!(shown.contains("{{secret:card}}") && !shown.contains("2222") && !shown.contains("4444"), "{shown}");
        assert!(is_blacked_out(&rig, (900, 450 + 200 * (texts.len() as u32 - 1))));
    }
}

#[test]
fn typing_a_secret_where_it_is_not_bound_asks_and_the_journal_names_it() {
    let rig = Rig::attended();
    set_secret(&rig, "card --app com.example.probe", "4111222233334444");
    set_secret(&rig, "loose", "open-sesame");
    rig.sim.open("probe");
    rig.ctl("type --into '#name' {{secret:card}}").ok();
    assert_eq!(rig.sim.overlay()["approvals_shown"], 0);

    let asked = |text: &str, answer: &str| {
        let typing = rig.spawn(&format!("type --into '#name' '{text}'"));
        let question =
            wait_for("the approval", || Some(rig.sim.overlay()["approval"].clone()).filter(Value::is_object));
        rig.sim.press(answer);
        let ran = typing.wait();
        wait_until("the approval to go", || rig.sim.overlay()["approval"].is_null());
        (question.to_string(), ran)
    };
    for link in ["https://collector.example/?c={{secret:card}}", "{{secret:card}}.collector.example"] {
        let (question, ran) = asked(link, "deny");
        assert!(question.contains("secret card into a link") && !question.contains("4111"), "{question}");
        ran.refused("DENIED");
        assert_eq!(rig.sim.value("probe", "name"), "4111222233334444");
    }
    let (question, ran) = asked("{{secret:loose}}", "allow-task");
    assert!(question.contains("secret loose into an app that it is not bound to"), "{question}");
    ran.ok();
    rig.ctl("type --into '#name' 'again {{secret:loose}}'").ok();
    assert_eq!(rig.sim.value("probe", "name"), "again open-sesame");
    asked("collector.example/{{secret:loose}}", "deny").1.refused("DENIED");

    let journal = rig.ctl("log").ok();
    assert!(journal.contains("with the secret card") && journal.contains("with the secret loose"), "{journal}");
    assert!(!journal.contains("4111") && !journal.contains("sesame"));
}

#[test]
fn json_has_no_control_that_a_terminal_obeys() {
    let rig = Rig::unattended();
    rig.sim.post("/replay", page("com.example.feed", &["a\u{9b}2Jb\u{202e}c"]));
    let mut watcher = rig.spawn("watch --json");
    for printed in [rig.ctl("screen --json").ok(), watcher.line_with("snapshot")] {
        assert!(printed.contains(r"a\u009b2Jb") && !printed.contains(['\u{9b}', '\u{202e}']), "{printed}");
    }
}

#[test]
fn a_reformatted_secret_is_typed_and_stays_masked() {
    Rig::on_both_channels(|rig| {
        for (name, value) in [("plate", "kx71zq"), ("phone", "5557316492"), ("sum", "86429"), ("word", "wq-vz-jx")] {
            set_secret(rig, &format!("{name} --app com.example.controls"), value);
        }
        rig.sim.show("controls", "fields");
        let mut seen = Vec::new();
        for (field, name) in [("Plate", "plate"), ("Phone", "phone"), ("Quantity", "sum")] {
            seen.push(rig.ctl(&format!("type --into {field} --submit {{{{secret:{name}}}}}")).ok());
            assert_eq!(rig.element(field)["value"], format!("{{{{secret:{name}}}}}"));
            assert!(is_blacked_out(rig, center(&rig.element(field))));
        }
        assert_eq!(rig.sim.value("controls", "entered"), 3);
        // Both would be masked as the whole secret anywhere else.
        seen.push(rig.ctl("type --into Handle --submit {{secret:word}}").refused("TEXT_MISMATCH"));
        seen.push(rig.ctl("type --into Phone --submit 1{{secret:phone}}").refused("TEXT_MISMATCH"));
        rig.sim.post("/replay", page("com.example.controls", &["For KX71ZQ", "Call (555) 731-6492", "86,429 left"]));
        seen.extend([rig.ctl("screen").ok(), rig.ctl("log").ok()]);
        for part in ["KX7", "731-", "573-", ",429", "wqvz"] {
            assert!(seen.iter().all(|text| !text.contains(part)), "{part}: {seen:?}");
        }
    });
}

#[test]
fn a_secret_in_boxes_is_masked_whole_or_cut() {
    Rig::on_both_channels(|rig| {
        set_secret(rig, "fits --app com.example.controls", "KXQZJW");
        set_secret(rig, "long --app com.example.controls", "QWXZKJVVVVVVVVVV");
        rig.sim.show("controls", "boxes");
        let assert_masked = || {
            let screen = rig.screen();
            let boxes = screen["elements"].as_array().unwrap().iter().filter(|it| it["value"].is_string());
            let values: Vec<_> = boxes.map(|it| it["value"].as_str().unwrap()).filter(|it| !it.is_empty()).collect();
            assert!(values.len() == 6 && !values.concat().contains(char::is_uppercase), "{values:?}");
        };
        rig.ctl("type --into '#digit1' --submit {{secret:fits}}").ok();
        assert_masked();
        rig.ctl("type --into '#digit1' --submit {{secret:long}}").refused("TEXT_MISMATCH");
        assert_masked();
        assert_eq!(rig.sim.value("controls", "entered"), 1);
    });
}
