//! Screens that only a person may pass.

use phoned_tests::*;

use super::*;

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
fn what_a_person_enters_at_a_sign_in_is_withheld_except_in_sign_in_apps() {
    for (config, is_withheld) in [("", true), ("sign_in_apps = ['com.example.shop']", false)] {
        on_both_channels(config, |rig| {
            for (page, key, value) in [("sign_in", "email", "ada@example.org"), ("code", "code", "493817")] {
                rig.sim.show("shop", page);
                let field = rig.ctl(&format!("find --id {key} --json")).json()["elements"][0].clone();
                rig.sim.set("shop", key, value);
                let mut watcher = rig.spawn("watch --json");
                let dump = rig.ctl("shell -- uiautomator dump /dev/tty").ok();
                for read in [rig.ctl("screen --json").ok(), watcher.line_with("snapshot"), dump] {
                    assert_eq!(read.contains(value), !is_withheld, "{read}");
                }
                assert_eq!(rig.ctl(&format!("find {}", &value[..3])).code != Some(0), is_withheld);
                assert_eq!(is_blacked_out(rig, center(&field)), is_withheld);
            }
        });
    }
}
