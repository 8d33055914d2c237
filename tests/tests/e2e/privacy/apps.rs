//! Apps that may not be read or driven, or only so often.

use phoned_tests::*;

use super::*;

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
                "shell dumpsys window windows",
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
    let token = rig.token("narrow --app com.example.feed");
    Ran::of(&mut rig.with_token(&token, "screen")).refused("APP_DENIED");
    assert_eq!(Ran::of(&mut rig.with_token(&token, "apps")).ok().lines().count(), 1);

    rig.screen();
    rig.ctl("lock --deny-app com.example.bank").ok();
    rig.ctl("screen").refused("APP_DENIED");
    rig.ctl("lock --deny-app Bank").refused("is not a package");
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
fn only_its_own_setting_opens_termux() {
    for config in ["deny_apps = ['com.example.bank']", "deny_apps = []", "only_apps = ['com.termux']"] {
        let rig = configured(config, &[]);
        rig.sim.open("com.termux");
        rig.ctl("screen").refused("APP_DENIED");
    }
    let rig = configured("allow_termux = true", &[]);
    rig.sim.open("com.termux");
    assert_eq!(rig.screen()["app"]["package"], "com.termux");
}

#[test]
fn an_edit_that_narrows_the_config_holds_at_once_for_leases_and_watchers() {
    let rig = configured("allow = ['private']", &[]);
    let edit = |text: &str| std::fs::write(rig.home().config(), text).unwrap();
    rig.sim.open("bank");
    rig.ctl("lock --allow private").ok();
    rig.ctl("files list").ok();
    let mut watcher = rig.spawn("watch --agent other");
    watcher.line_with("Balance");

    edit("deny_apps = ['com.example.bank']");
    watcher.line_with("may not be watched");
    rig.ctl("screen").refused("APP_DENIED");
    assert!(rig.ctl("log").ok().contains("tried to read the screen, refused: APP_DENIED"));
    rig.ctl("tap Statements").refused("APP_DENIED");
    rig.ctl("files list").refused("private rule");
    assert!(!rig.ctl("status").ok().contains("restart"));

    edit("allow = ['private', 'pay']\nallow_termux = true");
    rig.sim.open("com.termux");
    rig.ctl("screen").refused("APP_DENIED");
    assert!(rig.ctl("status").ok().contains("the rest needs a restart"));
}

#[test]
fn a_small_floating_window_counts_as_its_app() {
    let window = |kind: &str, is_active: bool, package: &str, text: &str, bounds: &str| {
        let button = format!(r#"<node text="{text}" package="{package}" clickable="true" bounds="{bounds}"/>"#);
        format!(
            r#"<window type="{kind}" active="{is_active}" focused="{is_active}" bounds="{bounds}">
               <hierarchy>{button}</hierarchy></window>"#
        )
    };
    let dump = |bounds: &str| {
        let floating = window("TYPE_SYSTEM", false, "com.example.bank", "Approve", bounds);
        let behind = window("TYPE_APPLICATION", true, "com.example.feed", "Post", "[0,0][1080,2400]");
        format!(r#"<displays><display id="0">{floating}{behind}</display></displays>"#)
    };
    on_both_channels("deny_apps = ['com.example.bank']", |rig| {
        for bounds in ["[500,1400][1000,1520]", "[0,1400][1080,1520]"] {
            rig.sim.post("/replay", dump(bounds));
            for command in ["screen", "screenshot", "tap 700 1450"] {
                rig.ctl(command).refused("APP_DENIED");
            }
        }
        assert!(rig.sim.inputs().is_empty());
    });
    let rig = Rig::unattended();
    rig.sim.post("/replay", dump("[500,1400][1000,1520]"));
    assert!(rig.ctl("screen").ok().contains("Approve"));
}
