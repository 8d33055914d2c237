//! The tool that makes several calls as one.

use phoned_tests::*;
use serde_json::{Value, json};

use crate::script::*;

fn steps(steps: Value) -> Reply {
    call("do", json!({ "steps": steps }))
}

fn record(rig: &Rig) -> String {
    json!([events(rig, "intent"), events(rig, "step")]).to_string()
}

#[test]
fn a_password_stays_out_of_the_record_on_whichever_screen_a_step_types_it() {
    let daemon = Daemon::new(None).with_file("config.toml", "sign_in_apps = ['com.example.shop']");
    let rig = Rig::start(daemon, &[], &["--unattended"]);
    rig.sim.show("shop", "cart");
    rig.sim.set("shop", "cart", json!(["Kettle $24.00"]));
    let typing = |target, text| json!({ "tool": "type", "target": target, "text": text });
    let model = Script::new([
        steps(
            json!([{ "tool": "tap", "target": "Checkout" }, typing("Email", "ada@example.org"), typing("Password", "hunter22")]),
        ),
        steps(json!([typing("Password", "hunter33"), { "tool": "look" }])),
        steps(json!([typing("Password", "hunter44"), { "tool": "tap", "target": "Nowhere" }])),
        call("set", json!({ "target": "Password", "value": "hunter55" })),
        finish("a"),
    ]);
    let everything = model.run(&rig, "").stderr + &record(&rig);
    assert_eq!(verdicts(&rig), ["allowed", "INVALID_ARGUMENT", "TARGET_NOT_FOUND", "INVALID_ARGUMENT", "allowed"]);
    assert!(rig.sim.value("shop", "password") == "hunter44" && !everything.contains("hunter"), "{everything}");
    assert_eq!(events(&rig, "step")[0]["choice"]["arguments"]["steps"][1]["text"], "ada@example.org");
    has(model.told(2), "look cannot be a step");
}

#[test]
fn text_for_a_field_that_an_earlier_step_may_bring_up_is_not_recorded() {
    let rig = Rig::unattended();
    rig.sim.show("controls", "pickers");
    let choose = json!({ "tool": "set", "target": "Country", "value": "Egypt" });
    let model =
        Script::new([steps(json!([choose, { "tool": "type", "target": "Key", "text": "hunter22" }])), finish("a")]);
    let everything = model.run(&rig, "").stderr + &record(&rig);
    assert!(everything.contains("Egypt") && !everything.contains("hunter"), "{everything}");
}

#[test]
fn steps_are_confirmed_kept_from_a_read_only_run_and_noticed_in_a_loop() {
    let rig = Rig::unattended();
    rig.sim.show("controls", "sliders");
    let sync = || {
        steps(
            json!([{ "tool": "set", "target": "Sync", "value": "on", "key": "" }, r#"{"tool": "press", "key": "tab"}"#]),
        )
    };
    Script::new([sync(), finish("a")]).run(&rig, "--mode readonly").ok();
    assert_eq!(verdicts(&rig)[0], "FORBIDDEN");

    let unseen = steps(json!([{ "tool": "tap", "target": "Sync" }, { "tool": "type", "text": "hello" }]));
    let model = Script::new([sync(), unseen, finish("a")]);
    let asked = Ran::with_input(&mut model.command(&rig, "run x --mode ask"), "n\ny\n");
    has(asked.stderr + &asked.stdout, r#"do set "Sync" value="on"; press "tab""#);
    assert!(verdicts(&rig)[..2] == ["declined"; 2] && rig.sim.inputs().is_empty());

    let model = Script::new((0..6).map(|_| sync()));
    assert_eq!(serde_json::from_str::<Value>(&model.run(&rig, "--json").stdout).unwrap()["outcome"], "stuck");
    assert_eq!(rig.sim.value("controls", "sync"), true);
}

#[test]
fn a_macro_has_each_step_that_was_done_and_finds_its_target_afresh() {
    let rig = Rig::unattended();
    rig.sim.open("controls");
    let pickers = rig.element("Pickers")["ref"].clone();
    let model = Script::new([
        steps(json!([
            { "tool": "tap", "target": pickers },
            { "tool": "set", "target": "Country", "value": "Egypt" },
            { "tool": "press", "key": "back" },
            { "tool": "tap", "target": "Nowhere" },
            { "tool": "tap", "target": "Pad" },
        ])),
        steps(json!([{ "tool": "tap", "target": "Inbox" }, { "tool": "tap", "target": "Lunch", "action": "Archive" }])),
        finish("a"),
    ]);
    model.run(&rig, "--on-screen Inbox").ok();
    let file = std::fs::read_to_string(agent(&rig, "macro make latest --name it").ok().trim()).unwrap();
    let tools: Vec<_> = file.lines().filter_map(|line| line.strip_prefix("tool = ")).collect();
    assert_eq!(tools.join(" "), r#""tap" "set" "press" "tap" "tap""#, "{file}");

    rig.ctl("press back").ok();
    rig.sim.set("controls", "country", "Brazil");
    rig.sim.set("controls", "mails", json!(["Lunch with Grace", "Tickets for Friday"]));
    agent(&rig, "macro run it").ok();
    assert_eq!(
        ["country", "mails"].map(|key| rig.sim.value("controls", key)),
        [json!("Egypt"), json!(["Tickets for Friday"])]
    );
}

#[test]
fn gestures_are_tools_too() {
    let rig = Rig::unattended();
    for (page, name, arguments, key) in [
        ("photo", "double_tap", json!({ "target": "Harbour" }), "double_taps"),
        ("photo", "pinch", json!({ "target": "Harbour", "direction": "out" }), "zoom"),
        ("pad", "path", json!({ "points": ["200,800", [800, 800], "800,1400"] }), "paths"),
    ] {
        rig.sim.show("controls", page);
        let before = rig.sim.value("controls", key);
        agent(&rig, &format!("tool {name} --args '{arguments}'")).ok();
        assert_ne!(rig.sim.value("controls", key), before, "{name}");
    }
}
