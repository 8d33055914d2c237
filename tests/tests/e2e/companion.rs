//! The companion channel: setup, the shell reader, watching and settling.

use phoned_tests::*;
use serde_json::{Value, json};

fn services(sim: &Sim) -> String {
    sim.state()["settings"]["secure"]["enabled_accessibility_services"].as_str().unwrap().to_owned()
}

fn messages(watcher: &Running) -> Vec<Value> {
    watcher.stdout().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn sequence(message: &Value) -> u64 {
    message["sequence"].as_str().unwrap().parse().unwrap()
}

#[test]
fn setup_installs_enables_updates_and_revives_it_and_keeps_other_services() {
    for server in [None, AdbServer::start()] {
        let sim = Sim::start(&["--no-companion", "--talkback"]);
        server.iter().for_each(|server| server.connect(&sim));
        let flags = if server.is_some() { vec![] } else { vec!["--adb", &sim.adb] };
        let daemon = Daemon::new(server.as_ref()).start(&flags);
        wait_until("adb", || daemon.ctl("screen").code == Some(0));
        daemon.ctl("tap --text Settings").refused("COMPANION_REQUIRED");
        let others = services(&sim);

        assert!(daemon.ctl("setup").ok().contains("installed the companion"));
        assert_eq!(daemon.screen()["channel"], "CHANNEL_SHELL_READER");
        assert!(daemon.ctl("setup").ok().contains("up to date"));

        sim.faults(json!({ "companion_crashed": true }));
        let dumps = sim.state()["counters"]["dumps"].clone();
        daemon.ctl("screen").refused("COMPANION_UNAVAILABLE");
        assert_eq!(sim.state()["counters"]["dumps"], dumps, "a dump would unbind every service");
        daemon.ctl("setup").ok();

        sim.faults(json!({ "companion_version": 0 }));
        assert!(daemon.ctl("setup").ok().contains("updated the companion from version 0"));
        daemon.screen();
        assert_eq!(services(&sim), format!("{others}:{}", phoned_wire::frame::SERVICE));
    }
}

#[test]
fn setup_explains_vendor_blocks_and_advanced_protection() {
    for (faults, explanation) in [
        (json!({ "settings_blocked": "xiaomi" }), "USB debugging (Security settings)"),
        (json!({ "settings_blocked": "oppo" }), "Disable permission monitoring"),
        (json!({ "advanced_protection": true }), "Advanced Protection is on"),
    ] {
        let rig = Rig::start(Daemon::new(None), &["--no-companion", "--api", "37"], &[]);
        let before = services(&rig.sim);
        rig.sim.faults(faults);
        assert!(rig.ctl("setup").refused("BLOCKED_BY_PHONE").contains(explanation));
        assert_eq!(services(&rig.sim), before);
        assert_eq!(rig.screen()["channel"], "CHANNEL_ADB");
    }
}

#[test]
fn a_version_mismatch_says_which_side_to_update() {
    for (protocol, advice) in [(0, "update the companion"), (99, "update phoned")] {
        let sim = Sim::start(&[]);
        sim.faults(json!({ "companion_protocol": protocol }));
        let daemon = Daemon::new(None).start(&["--adb", &sim.adb]);
        wait_until(advice, || daemon.ctl("screen").stderr.contains(advice));
    }
}

#[test]
fn it_carries_on_with_the_companion_alone_even_after_a_restart() {
    let mut rig = Rig::attended();
    rig.screen();
    rig.sim.faults(json!({ "offline": true }));
    rig.daemon.restart();
    rig.ctl("launch Settings").ok();
    rig.ctl("tap --text Bluetooth").ok();
    assert_eq!(rig.sim.value("settings", "bluetooth"), true);
    assert_eq!((&rig.screen()["channel"], &rig.screen()["incomplete"]), (&json!("CHANNEL_COMPANION"), &json!(true)));
    rig.ctl("screenshot").ok();
    rig.ctl("press tab").refused("ADB_REQUIRED");
}

#[test]
fn the_shell_reader_shows_sensitive_views_whose_taps_go_through_adb_on_android_17() {
    let rig = Rig::start(Daemon::new(None), &["--api", "37"], &["--unattended", "--allow", "pay"]);
    rig.sim.open("probe");
    assert_eq!(rig.ctl("tap --text 'Pay now' --allow pay --json").json()["channel"], "CHANNEL_ADB");
    assert_eq!(rig.sim.value("probe", "paid"), 1);
    assert_eq!(rig.ctl("tap --text Toggle --json").json()["channel"], "CHANNEL_COMPANION");

    rig.sim.faults(json!({ "reader_fails": true }));
    let text = rig.ctl("screen").ok();
    assert!(!text.contains("Pay now") && text.contains("[Android may be hiding sensitive views]"), "{text}");
}

#[test]
fn a_change_that_sends_no_event_is_still_seen() {
    let rig = Rig::unattended();
    rig.sim.open("probe");
    rig.sim.faults(json!({ "silent_changes": true }));
    rig.screen();
    rig.sim.tap("Count");
    assert!(rig.ctl("screen").ok().contains("Count: 1"));
    assert!(rig.ctl("tap --text Count").ok().contains("Count: 2"));
}

#[test]
fn a_screen_that_never_rests_is_flagged_and_its_still_controls_can_be_tapped() {
    let rig = Rig::unattended();
    // On a busy machine the simulator's own animation can stall, and that is rest.
    wait_until("a flagged screen", || rig.ctl("launch Maps --json").json()["screen"]["unsettled"] == true);
    let before = rig.sim.value("maps", "zoom");
    rig.ctl(&format!("tap {}", rig.element("Zoom in")["ref"])).ok();
    assert_ne!(rig.sim.value("maps", "zoom"), before);
}

#[test]
fn watching_gives_a_snapshot_then_numbered_changes_and_can_resume() {
    Rig::on_both_channels(|rig| {
        let mut watcher = rig.spawn("watch --json");
        watcher.line_with("\"snapshot\"");
        rig.sim.open("probe");
        watcher.line_with("[now in ");
        rig.sim.tap("Toggle");
        watcher.line_with("switch on");
        rig.sim.tap("Name");
        watcher.line_with("[keyboard up]");
        if !rig.sim.companion.is_empty() {
            rig.sim.tap("Toast");
            watcher.line_with("\"toasts\":[\"Hello\"]");
        }
        let seen = messages(&watcher);
        assert!(seen.windows(2).all(|pair| sequence(&pair[1]) == sequence(&pair[0]) + 1));
        assert_eq!(seen[1]["change"]["app"]["package"], "com.example.probe");
        drop(watcher);

        rig.sim.tap("Count");
        let mut resumed = rig.spawn(&format!("watch --json --after {}", sequence(&seen[1])));
        resumed.line_with("Count: 1");
        assert_eq!(messages(&resumed)[0], seen[2]);
        let mut lost = rig.spawn("watch --after 7");
        lost.line_with("after a gap]");
    });
}

#[test]
fn a_stalled_watcher_delays_no_action_and_is_told_of_the_gap() {
    let rig = Rig::unattended();
    let client = rig.client("stalled");
    let mut stream =
        block_on(client.screen().watch_screen(phoned_proto::v1::WatchScreenRequest::default())).unwrap().into_inner();
    // Far more than HTTP/2's window and the daemon's history together.
    for page in 0..24 {
        let row = |row| format!(r#"<node text="{page} {row} {}" bounds="[0,{row}][9,2400]"/>"#, "x".repeat(2000));
        rig.sim.post(
            "/replay",
            format!(
                "<hierarchy><node package=\"a.b\" bounds=\"[0,0][1080,2400]\">{}</node></hierarchy>",
                (0..100).map(row).collect::<String>()
            ),
        );
        rig.ctl("screen").ok();
    }
    assert_eq!(rig.ctl("press back --json").json()["channel"], "CHANNEL_COMPANION");
    block_on(async { while !stream.message().await.unwrap().unwrap().gap {} });
}
