//! Checkpoints, denied apps, secrets and read limits.

use phoned_tests::*;
use serde_json::json;

fn configured(config: &str, sim_flags: &[&str]) -> Rig {
    Rig::start(Daemon::new(None).with_file("config.toml", config), sim_flags, &["--unattended"])
}

#[test]
fn a_checkpoint_is_announced_and_can_only_be_left_whatever_is_allowed() {
    let rig = configured("allow = ['send', 'pay', 'account', 'blind']", &[]);
    for (page, checkpoint) in
        [("sign_in", "CHECKPOINT_SIGN_IN"), ("code", "CHECKPOINT_CODE"), ("captcha", "CHECKPOINT_CAPTCHA")]
    {
        rig.sim.show("shop", page);
        assert_eq!(rig.screen()["checkpoint"], checkpoint);
        assert!(rig.ctl("screen").ok().contains("only a person may go on"));
        for read in ["screenshot", "find Nothing", "wait Nothing --timeout 1"] {
            let ran = rig.ctl(read);
            assert!((ran.stdout + &ran.stderr).contains("only a person may go on"), "{read}");
        }
        let inputs = rig.sim.inputs().len();
        for action in ["tap 540 900", "type 123456", "press enter", "swipe up", "open https://example.org"] {
            rig.ctl(&format!("{action} --allow send,pay,account,blind")).refused("HUMAN_REQUIRED");
        }
        assert_eq!(rig.sim.inputs().len(), inputs);
        wait_until("the banner to call the owner", || rig.sim.overlay()["banner"]["needs_owner"] != "");
        rig.ctl("press home").ok();
        wait_until("the call to end", || rig.sim.overlay()["banner"]["needs_owner"] == "");
    }
}

#[test]
fn the_config_can_open_an_apps_sign_in_but_never_its_captcha() {
    let rig = configured("sign_in_apps = ['com.example.shop']", &[]);
    rig.sim.show("shop", "code");
    rig.ctl("type 123").ok();
    rig.sim.show("shop", "captcha");
    rig.ctl("tap --text robot").refused("HUMAN_REQUIRED");
}

#[test]
fn no_agent_can_switch_off_the_companion() {
    let rig = configured("allow = ['permission', 'delete', 'account', 'blind']", &[]);
    for (page, label) in [("service", "Use phoned"), ("app_info", "Force stop"), ("app_info", "Uninstall")] {
        rig.sim.show("settings", page);
        rig.ctl(&format!("tap --text '{label}' --allow permission,delete,account,blind")).refused("FORBIDDEN");
    }
    rig.ctl("stop app.phoned.companion").refused("FORBIDDEN");
    rig.ctl("stop-daemon --agent other").refused("another agent has the phone");
    assert_eq!(rig.sim.inputs().len(), 0);

    rig.ctl("unlock").ok();
    wait_until("the banner to go", || rig.sim.overlay()["banner"].is_null());
    rig.sim.show("settings", "service");
    rig.sim.tap("Use phoned");
    wait_until("the companion to go", || rig.ctl("status --json").json()["companion"]["connected"] == false);
    rig.ctl("setup").refused("only its owner may undo that");
    Ran::of(&mut rig.as_owner("setup")).ok();
}

#[test]
fn a_denied_app_is_neither_read_nor_driven_however_it_was_reached() {
    for sim_flags in [&["--no-companion"][..], &[]] {
        let rig = configured("deny_apps = ['com.example.bank']", sim_flags);
        let mut watcher = rig.spawn("watch");
        watcher.line_with("[snapshot");
        rig.ctl("launch com.example.bank").refused("APP_DENIED");
        for way in ["tap --text Bank", "open https://bank.example/"] {
            let said = rig.ctl(way).ok();
            assert!(said.contains("APP_DENIED") && !said.contains("Balance"), "{said}");
            let inputs = rig.sim.inputs().len();
            for command in [
                "screen",
                "find Balance",
                "wait Balance --timeout 1",
                "screenshot",
                "screenshot --refs",
                "tap 500 900",
                "tap Balance",
                "scroll --until Balance",
            ] {
                assert!(!rig.ctl(command).refused("APP_DENIED").contains("4,210"));
            }
            assert_eq!(rig.sim.inputs().len(), inputs);
            watcher.line_with("may not be watched");
            rig.ctl("press home").ok();
        }
        watcher.line_with("after a gap");
        let first = watcher.stdout().split([' ', ']']).nth(1).unwrap().to_owned();
        let mut resumed = rig.spawn(&format!("watch --after {first}"));
        resumed.line_with("after a gap");
        assert!(!(watcher.stdout() + &resumed.stdout()).contains("Balance"));
    }
}

#[test]
fn termux_is_denied_by_default_and_a_token_or_a_lease_can_deny_more() {
    let rig = Rig::unattended();
    rig.sim.open("com.termux");
    rig.ctl("type 'rm -rf ~'").refused("APP_DENIED");
    rig.sim.open("bank");
    let token = Ran::of(&mut rig.as_owner("token create narrow --app com.example.feed --json")).json()["secret"]
        .as_str()
        .unwrap()
        .to_owned();
    Ran::of(&mut rig.with_token(&token, "screen")).refused("APP_DENIED");
    assert_eq!(Ran::of(&mut rig.with_token(&token, "apps")).ok().lines().count(), 1);

    rig.screen();
    rig.ctl("lock --deny-app com.example.bank").ok();
    rig.ctl("screen").refused("APP_DENIED");
    rig.ctl("lock --deny-app Bank").refused("is not a package");
}

#[test]
fn a_secret_is_typed_by_name_and_masked_everywhere_after() {
    const SECRET: &str = "correct-horse-battery";
    Rig::on_both_channels(|rig| {
        Ran::with_input(&mut rig.phonectl("secret set word"), SECRET).refused("only the owner");
        Ran::with_input(&mut rig.as_owner("secret set word"), &format!("{SECRET}\r\n")).ok();
        rig.sim.open("probe");
        let mut watcher = rig.spawn("watch --json");
        watcher.line_with("snapshot");
        rig.ctl("type --into '#name' '{{secret:none}}'").refused("there is no secret none");

        let typed = rig.ctl("type --into '#name' 'pw {{secret:word}}' --json").json();
        assert_eq!((&typed["verified"], rig.sim.value("probe", "name")), (&json!(true), json!(format!("pw {SECRET}"))));
        assert_eq!(rig.element("Name")["value"], "pw {{secret:word}}");
        rig.ctl("screenshot shot.png").ok();
        let center = &rig.element("Name")["center"];
        let shot = image::open(rig.path("shot.png")).unwrap().into_rgb8();
        assert_eq!(
            shot.get_pixel(center["x"].as_u64().unwrap() as u32, center["y"].as_u64().unwrap() as u32).0,
            [0; 3]
        );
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
fn reads_of_an_app_can_be_limited() {
    let rig = configured("[reads_per_minute]\n'com.example.feed' = 2", &[]);
    rig.sim.open("feed");
    rig.screen();
    rig.ctl("find Post").ok();
    assert!(rig.ctl("screen").refused("RATE_LIMITED").contains("try again in"));
    assert!(rig.ctl("scroll").ok().contains("RATE_LIMITED"));
    assert!(rig.ctl("launch Settings").ok().contains("Bluetooth"));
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
