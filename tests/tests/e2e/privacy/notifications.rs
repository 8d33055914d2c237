//! What the system shows of other apps: the shade, heads-up notifications and the recent apps.

use phoned_tests::*;

use super::*;

const SYSTEM_UI: &str = "com.android.systemui";
const PRIVATE_BUT_NO_BANK: &str = "allow = ['private']\ndeny_apps = ['com.example.bank']";
/// In the shade's first three rows.
const ROWS: [(u32, u32); 3] = [(540, 300), (540, 480), (540, 660)];

fn open_shade(rig: &Rig) {
    rig.sim.set(SYSTEM_UI, "bank_alert", "Your balance is $4,210");
    rig.sim.set(SYSTEM_UI, "stray", "From nowhere");
    rig.sim.post("/owner/key", "NOTIFICATION");
}

fn every_read(rig: &Rig) -> String {
    let mut watcher = rig.spawn("watch --json");
    let reads = ["screen", "screen --json", "shell -- uiautomator dump /dev/tty"].map(|read| rig.ctl(read).ok());
    reads.concat() + &watcher.line_with("snapshot")
}

#[test]
fn the_shade_needs_private() {
    on_both_channels("", |rig| {
        open_shade(rig);
        let shown = every_read(rig);
        assert!(shown.contains("3 notifications withheld: that needs the private rule"), "{shown}");
        assert!(shown.contains("Open settings") && !["Lunch", "4,210", "nowhere"].iter().any(|it| shown.contains(it)));
        assert!(ROWS.into_iter().all(|row| is_blacked_out(rig, row)));
        rig.ctl("find Lunch").refused("nothing matches");
        rig.ctl("tap 540 400").refused("POLICY_DENIED");
        assert!(rig.sim.inputs().is_empty());
    });
}

#[test]
fn with_private_the_shade_lacks_denied_apps_and_what_cannot_be_attributed() {
    on_both_channels(PRIVATE_BUT_NO_BANK, |rig| {
        open_shade(rig);
        let shown = every_read(rig);
        assert!(shown.contains("Lunch at noon?") && !shown.contains("4,210") && !shown.contains("nowhere"), "{shown}");
        assert!(shown.contains("withheld: the app is denied") && shown.contains("withheld: the app cannot be told"));
        assert_eq!(ROWS.map(|row| is_blacked_out(rig, row)), [false, true, true]);
        rig.ctl("tap 540 480").refused("APP_DENIED");
        assert!(rig.ctl("tap --text Ada").ok().contains("com.example.messages"));
    });
}

#[test]
fn a_denied_apps_heads_up_is_withheld_and_the_app_under_it_is_not() {
    on_both_channels(PRIVATE_BUT_NO_BANK, |rig| {
        rig.sim.open("feed");
        rig.sim.set(SYSTEM_UI, "bank_alert", "Your balance is $4,210");
        assert!(!is_blacked_out(rig, (540, 180)));
        rig.sim.set(SYSTEM_UI, "heads_up", true);
        let shown = every_read(rig);
        assert!(shown.contains("Post") && !shown.contains("4,210"), "{shown}");
        assert!(is_blacked_out(rig, (540, 180)));
        // With the companion, the driver's banner covers that place.
        rig.ctl("tap 540 180").refused(if rig.sim.companion.is_empty() { "a notification" } else { "ON_BANNER" });
        assert!(rig.sim.inputs().is_empty());
    });
}

#[test]
fn the_cards_of_recent_apps_obey_the_same_rule_and_filters() {
    for (config, shows_feed) in [("", false), (PRIVATE_BUT_NO_BANK, true)] {
        let rig = configured(config, &[]);
        ["bank", "feed"].into_iter().for_each(|app| rig.sim.open(app));
        let shown = rig.ctl("press recents").ok();
        assert!(shown.contains("withheld") && !shown.contains("Bank"), "{shown}");
        assert_eq!(shown.contains("Feed"), shows_feed, "{shown}");
    }
}

#[test]
fn a_path_or_a_pinch_may_not_cross_what_is_withheld() {
    on_both_channels("", |rig| {
        open_shade(rig);
        rig.ctl("path 540,1500 300,1400 300,420 200,1500").refused("withheld");
        if !rig.sim.companion.is_empty() {
            rig.ctl("pinch 540,900 out").refused("withheld");
        }
        assert!(rig.sim.inputs().is_empty());
    });
}
