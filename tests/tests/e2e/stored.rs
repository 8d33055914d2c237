//! What is stored stays stored, whoever else writes, and what a kill left behind goes.

use std::fs;

use phoned_tests::*;
use serde_json::json;

#[test]
fn phones_that_are_added_at_once_are_all_kept() {
    let rig = Rig::unattended();
    let token = fs::read_to_string(rig.home().owner_token()).unwrap();
    let add = |number| format!("phone add phone-{number} --url http://{} --token {}", rig.address, token.trim());
    let laptop = Daemon::new(None);
    let adding: Vec<_> = (0..10).map(|number| laptop.spawn(&add(number))).collect();
    adding.into_iter().for_each(|added| drop(added.wait().ok()));
    assert_eq!(laptop.ctl("phone list").ok().matches("phone-").count(), 10);
}

#[test]
fn temporary_files_that_a_kill_left_are_removed_at_the_next_start() {
    let mut rig = Rig::start(Daemon::new(None), &[], &["--unattended", "--allow", "files"]);
    let listing = |rig: &Rig| Ran::of(&mut rig.as_owner("shell ls -a /sdcard/Download")).stdout;
    rig.sim.faults(json!({ "slow_line": "mv -f" }));
    let _upload = rig.spawn("--allow files files write Download/note.txt text");
    wait_until("the part", || listing(&rig).contains(".part"));
    let drafts = [".phoned-draft-a1B2c3", ".tmpA1b2C3"].map(|name| rig.home().state(name));
    drafts.iter().for_each(|draft| fs::write(draft, "a secret").unwrap());

    rig.daemon.restart();
    assert!(drafts.iter().all(|draft| !draft.exists()));
    wait_until("the part to go", || {
        let listing = listing(&rig);
        listing.contains("..") && !listing.contains(".part") && !listing.contains("note.txt")
    });
}
