//! `phonectl setup --undo`.

use phoned_tests::*;
use serde_json::json;

use crate::{attended, on_phone};

fn undo(rig: &Rig) -> Ran {
    Ran::of(&mut rig.as_owner("setup --undo"))
}

#[test]
fn it_leaves_the_phone_as_it_was_can_be_repeated_and_setup_works_again() {
    let Some(server) = AdbServer::start() else { return };
    let rig = attended(&["--no-companion", "--talkback", "--api", "34"]);
    server.connect(&rig.sim);
    rig.sim.faults(json!({ "secure_folder": true }));
    let at_first = rig.sim.state();
    rig.ctl("setup").ok();
    on_phone(&server, "T=/data/local/tmp; touch $T/phoned-reader-7.apk $T/phoned.proof-ab $T/theirs");

    let said = undo(&rig).ok();
    for step in ["switched off", "battery", "uninstalled the companion", "files"] {
        assert!(said.contains(step), "{step}: {said}");
    }
    let at_last = rig.sim.state();
    for kept in ["/companion/installed", "/settings/secure/enabled_accessibility_services", "/battery_exempt"] {
        assert_eq!(at_last.pointer(kept).unwrap(), at_first.pointer(kept).unwrap(), "{kept}");
    }
    assert_eq!(on_phone(&server, "ls -1 /data/local/tmp"), "phoned.proof-ab\ntheirs\n");
    assert!(Ran::of(&mut rig.as_owner("log")).ok().contains("undid setup"));
    rig.ctl("press home").refused("COMPANION_REQUIRED");

    assert!(undo(&rig).ok().contains("the companion is not installed"));
    assert!(rig.ctl("setup").ok().contains("installed the companion"));
    rig.ctl("press home").ok();
}

#[test]
fn only_the_owner_may_and_only_through_the_daemon_that_has_the_phone() {
    let rig = attended(&[]);
    rig.screen();
    rig.ctl("setup --undo").refused("FORBIDDEN");
    Ran::of(&mut rig.with_token(&rig.token("driver"), "setup --undo")).refused("FORBIDDEN");
    let second = Daemon::new(None);
    second.use_shared_adb_key();
    Ran::of(&mut second.start(&["--adb", &rig.sim.adb]).as_owner("setup --undo")).refused("PHONE_CLAIMED");
    assert_eq!(rig.sim.state()["companion"]["enabled"], true);
}

#[test]
fn an_app_that_stays_is_a_failure_and_a_makers_block_on_settings_is_none() {
    let rig = attended(&[]);
    rig.screen();
    rig.sim.faults(json!({ "uninstall_blocked": true }));
    assert!(undo(&rig).refused("DELETE_FAILED_USER_RESTRICTED").contains("still installed"));
    assert!(Ran::of(&mut rig.as_owner("log")).ok().contains("switched off"));
    rig.ctl("setup").refused("FORBIDDEN");
    Ran::of(&mut rig.as_owner("setup")).ok();

    rig.sim.faults(json!({ "uninstall_blocked": false, "settings_blocked": "xiaomi" }));
    undo(&rig).ok();
    assert_eq!(rig.sim.state()["companion"]["installed"], false);
}
